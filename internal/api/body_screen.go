package api

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/danielgtaylor/huma/v2"
	"github.com/tidwall/gjson"

	"github.com/weir/weir/internal/domain/plan"
	"github.com/weir/weir/internal/domain/problem"
)

// The limits of a JSON body. huma decodes all of one and builds an error for each fault, so they are checked first.
const (
	maxDepth  = 16
	maxValues = 500_000
	// maxMisfits is how many values of the wrong type or in unknown fields huma may be left to describe.
	maxMisfits = 100
)

var errMisfits = errors.New("too many values do not fit the schema")

// screen walks a body that is known to be JSON, without decoding it. Beside the limits, it refuses two things that
// JSON allows: a NUL, which Postgres cannot store, and a field given twice, of which one would be dropped without a word.
type screen struct {
	schemas         huma.Registry
	path            []string
	values, misfits int
	faults          []faultJSON
}

// screenBody returns a refusal, and with it the faults that it rests on.
func screenBody(schemas huma.Registry, schema *huma.Schema, body gjson.Result) ([]faultJSON, error) {
	s := screen{schemas: schemas, path: []string{"body"}}
	err := s.value(schema, body, false)
	if errors.Is(err, errMisfits) {
		return s.faults, invalidRequest("%s", describeFaults(s.faults))
	}
	return nil, err
}

// value checks v against schema, which is nil if anything will do. stray says that v lies within a misfit.
func (s *screen) value(schema *huma.Schema, v gjson.Result, stray bool) error {
	if schema != nil && schema.Ref != "" {
		schema = s.schemas.SchemaFromRef(schema.Ref)
	}
	if schema != nil && schema.OneOf != nil {
		schema = schema.OneOf[max(0, slices.IndexFunc(schema.OneOf, func(form *huma.Schema) bool { return fits(form, v) }))]
	}
	if schema != nil && !fits(schema, v) {
		s.note("expected " + schema.Type)
		schema, stray = nil, true
	}
	s.values++
	if stray {
		s.misfits++
	}
	switch {
	case s.misfits > maxMisfits:
		return errMisfits
	case s.values > maxValues:
		return invalidRequest("The request's body holds more than %d values. Send it in smaller parts.", maxValues)
	case len(s.path) > maxDepth:
		return invalidRequest("The request's body is nested more than %d levels deep.", maxDepth)
	case strings.ContainsRune(v.Str, 0):
		return s.malformed(`holds the character \u0000, which Weir cannot store`)
	case v.IsObject():
		return s.object(schema, v, stray)
	case v.IsArray():
		return s.list(schema, v, stray)
	}
	return nil
}

func (s *screen) object(schema *huma.Schema, v gjson.Result, stray bool) (err error) {
	seen := map[string]bool{}
	v.ForEach(func(key, item gjson.Result) bool {
		// Fields match without regard to case.
		name := strings.ToLower(key.Str)
		s.path = append(s.path, "."+key.Str)
		var property *huma.Schema
		if schema != nil {
			property = schema.Properties[name]
		}
		switch {
		case seen[name]:
			err = s.malformed("is given twice")
		case schema != nil && property == nil && schema.AdditionalProperties == false:
			s.note(unknownField)
			err = s.value(nil, item, true)
		case item.Type == gjson.Null:
			// It stands for a field that is left out.
			err = s.value(nil, item, stray)
		default:
			err = s.value(property, item, stray)
		}
		seen[name], s.path = true, s.path[:len(s.path)-1]
		return err == nil
	})
	return err
}

func (s *screen) list(schema *huma.Schema, v gjson.Result, stray bool) (err error) {
	var items *huma.Schema
	if schema != nil {
		items = schema.Items
	}
	n := 0
	v.ForEach(func(_, item gjson.Result) bool {
		if n >= plan.MaxSteps && item.IsObject() {
			err = invalidRequest("%s holds more than %d items.", s.location(), plan.MaxSteps)
			if strings.EqualFold(s.location(), "body.steps") {
				err = plan.TooManySteps(int(v.Get("#").Int()))
			}
			return false
		}
		s.path = append(s.path, "["+strconv.Itoa(n)+"]")
		err = s.value(items, item, stray)
		n, s.path = n+1, s.path[:len(s.path)-1]
		return err == nil
	})
	return err
}

func fits(schema *huma.Schema, v gjson.Result) bool {
	switch schema.Type {
	case huma.TypeObject:
		return v.IsObject()
	case huma.TypeArray:
		return v.IsArray()
	case huma.TypeString:
		return v.Type == gjson.String
	case huma.TypeBoolean:
		return v.IsBool()
	case huma.TypeInteger, huma.TypeNumber:
		return v.Type == gjson.Number
	}
	return true
}

func (s *screen) location() string { return fmt.Sprintf("%.100s", strings.Join(s.path, "")) }

func (s *screen) note(message string) {
	if len(s.faults) < maxFaults {
		s.faults = append(s.faults, faultJSON{Location: s.location(), Message: message})
	}
}

func (s *screen) malformed(fault string) error {
	return problem.New(problem.Malformed, "malformed_request", "The request is not valid: %q %s.", s.location(), fault)
}
