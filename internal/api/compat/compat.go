// Package compat finds the changes between two OpenAPI descriptions that would break a client of the first.
//
// A request may come to accept more, and a reply to promise more. A reply's enum may also gain values, as the
// description tells clients to expect that.
package compat

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
)

type description struct {
	Servers    []struct{ URL string }
	Paths      map[string]map[string]operation
	Components struct {
		Schemas         map[string]*schema
		SecuritySchemes map[string]struct{ Type, Scheme, In, Name string }
	}
}

type operation struct {
	OperationID string
	Parameters  []parameter
	RequestBody body
	Responses   map[string]body
}

type parameter struct {
	Name, In string
	Required bool
	Schema   *schema
}

// body is a request's or a reply's.
type body struct {
	Required bool
	Headers  map[string]any
	Content  map[string]struct{ Schema *schema }
}

type comparison struct {
	before, after description
	breaks        []string
	// open holds the pairs of schemas that are being compared, as a schema may contain itself.
	open map[[2]*schema]bool
}

// Breaks lists what after takes away from before, one sentence each.
func Breaks(before, after []byte) ([]string, error) {
	c := comparison{open: map[[2]*schema]bool{}}
	if err := json.Unmarshal(before, &c.before); err != nil {
		return nil, fmt.Errorf("read the earlier description: %w", err)
	}
	if err := json.Unmarshal(after, &c.after); err != nil {
		return nil, fmt.Errorf("read the later description: %w", err)
	}
	if len(c.before.Paths) == 0 {
		return nil, errors.New("the earlier description has no routes, so nothing could break")
	}
	c.server()
	for path, operations := range c.before.Paths {
		for method, was := range operations {
			at := strings.ToUpper(method) + " " + path
			if is, ok := c.after.Paths[path][method]; ok {
				c.operation(at, was, is)
			} else {
				c.report(at, "is gone")
			}
		}
	}
	slices.Sort(c.breaks)
	return c.breaks, nil
}

func (c *comparison) report(at, format string, args ...any) {
	c.breaks = append(c.breaks, at+" "+fmt.Sprintf(format, args...))
}

func (c *comparison) server() {
	if !slices.Equal(c.before.Servers, c.after.Servers) {
		c.report("the API", "has moved")
	}
	for name, scheme := range c.before.Components.SecuritySchemes {
		if c.after.Components.SecuritySchemes[name] != scheme {
			c.report("the credential "+name, "has changed")
		}
	}
}

func (c *comparison) operation(at string, was, is operation) {
	if was.OperationID != is.OperationID {
		c.report(at, "is no longer called %s", was.OperationID)
	}
	c.parameters(at, byPlace(was.Parameters), byPlace(is.Parameters))
	if is.RequestBody.Required && !was.RequestBody.Required {
		c.report(at+" body", "has become required")
	}
	c.body(at+" body", request, was.RequestBody, is.RequestBody)
	for status, response := range was.Responses {
		if kept, ok := is.Responses[status]; ok {
			c.body(at+" "+status, reply, response, kept)
		} else {
			c.report(at+" "+status, "is gone")
		}
	}
}

func byPlace(parameters []parameter) map[string]parameter {
	placed := map[string]parameter{}
	for _, p := range parameters {
		placed[p.In+" parameter "+p.Name] = p
	}
	return placed
}

func (c *comparison) parameters(at string, was, is map[string]parameter) {
	for place, p := range was {
		if kept, ok := is[place]; ok {
			c.schema(at+" "+place, request, p.Schema, kept.Schema)
		} else {
			c.report(at+" "+place, "is gone")
		}
	}
	for place, p := range is {
		if p.Required && !was[place].Required {
			c.report(at+" "+place, "has become required")
		}
	}
}

func (c *comparison) body(at string, dir direction, was, is body) {
	for name := range was.Headers {
		if _, ok := is.Headers[name]; !ok {
			c.report(at+" header "+name, "is gone")
		}
	}
	for mediaType, content := range was.Content {
		if kept, ok := is.Content[mediaType]; ok {
			c.schema(at+" $", dir, content.Schema, kept.Schema)
		} else {
			c.report(at+" "+mediaType, "is gone")
		}
	}
}
