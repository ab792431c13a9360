package compat

import (
	"encoding/json"
	"path"
	"reflect"
	"slices"
)

// direction says who writes a value: the client a request, the server a reply.
type direction int

const (
	request direction = iota
	reply
)

type schema struct {
	Ref                  string `json:"$ref"`
	AnyOf                []*schema
	Type                 types
	Format, Pattern      string
	Enum                 []any
	Default              any
	Items                *schema
	Properties           map[string]*schema
	Required             []string
	AdditionalProperties json.RawMessage

	Minimum, MinLength, MinItems *float64
	Maximum, MaxLength, MaxItems *float64
}

// types is one type or a list of them. None means any.
type types []string

func (t *types) UnmarshalJSON(data []byte) error {
	if data[0] == '"' {
		data = slices.Concat([]byte("["), data, []byte("]"))
	}
	return json.Unmarshal(data, (*[]string)(t))
}

func (t types) within(other types) bool {
	return len(other) == 0 || len(t) > 0 && !slices.ContainsFunc(t, func(name string) bool { return !slices.Contains(other, name) })
}

// resolve follows a reference, and turns "this or null" into one schema with both types.
func (d description) resolve(s *schema) schema {
	switch {
	case s == nil:
		return schema{}
	case s.Ref != "":
		return d.resolve(d.Components.Schemas[path.Base(s.Ref)])
	case len(s.AnyOf) > 0:
		merged := d.resolve(s.AnyOf[0])
		for _, other := range s.AnyOf[1:] {
			merged.Type = slices.Concat(merged.Type, d.resolve(other).Type)
		}
		return merged
	}
	return *s
}

func (c *comparison) schema(at string, dir direction, before, after *schema) {
	pair := [2]*schema{before, after}
	if c.open[pair] {
		return
	}
	c.open[pair] = true
	defer delete(c.open, pair)

	was, is := c.before.resolve(before), c.after.resolve(after)
	if dir == request && !was.Type.within(is.Type) || dir == reply && !is.Type.within(was.Type) {
		c.report(at, "was %v and is %v", was.Type, is.Type)
		return
	}
	if was.Format != is.Format && (dir == request && is.Format != "" || dir == reply && was.Format != "") {
		c.report(at, "had the format %q and has %q", was.Format, is.Format)
	}
	for _, value := range was.Enum {
		if is.Enum != nil && value != nil && !slices.Contains(is.Enum, value) {
			c.report(at, "has lost the value %v", value)
		}
	}
	if dir == request {
		c.limits(at, was, is)
	}
	c.schema(at+"[]", dir, was.Items, is.Items)
	c.schema(at+".*", dir, was.values(), is.values())
	c.properties(at, dir, was, is)
}

// values is the schema of a map's values, or nil for any other schema.
func (s schema) values() *schema {
	var values *schema
	if json.Unmarshal(s.AdditionalProperties, &values) != nil {
		return nil
	}
	return values
}

func (c *comparison) limits(at string, was, is schema) {
	raised := func(was, is *float64) bool { return is != nil && (was == nil || *is > *was) }
	lowered := func(was, is *float64) bool { return is != nil && (was == nil || *is < *was) }
	if raised(was.Minimum, is.Minimum) || raised(was.MinLength, is.MinLength) || raised(was.MinItems, is.MinItems) ||
		lowered(was.Maximum, is.Maximum) || lowered(was.MaxLength, is.MaxLength) || lowered(was.MaxItems, is.MaxItems) ||
		is.Pattern != "" && is.Pattern != was.Pattern || was.Enum == nil && is.Enum != nil {
		c.report(at, "accepts less")
	}
	if !reflect.DeepEqual(was.Default, is.Default) {
		c.report(at, "had the default %v and has %v", was.Default, is.Default)
	}
}

func (c *comparison) properties(at string, dir direction, was, is schema) {
	for name, property := range was.Properties {
		kept, ok := is.Properties[name]
		if !ok {
			c.report(at+"."+name, "is gone")
			continue
		}
		if dir == reply && slices.Contains(was.Required, name) && !slices.Contains(is.Required, name) {
			c.report(at+"."+name, "may be left out")
		}
		c.schema(at+"."+name, dir, property, kept)
	}
	for _, name := range is.Required {
		if dir == request && !slices.Contains(was.Required, name) {
			c.report(at+"."+name, "has become required")
		}
	}
}
