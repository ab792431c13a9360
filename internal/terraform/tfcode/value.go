package tfcode

import (
	"cmp"
	"maps"
	"slices"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"
)

type kind uint8

const (
	// unknown may be any of oneOf, a collection of some of items, or something else.
	unknown kind = iota
	// failed is an error in Terraform too, which try and can catch.
	failed
	// plain is a cty value that is known, although its elements may not be.
	plain
	// list and object have elements that are evaluated when they are needed.
	list
	object
	// source is the data source of a read, and outputs the object in it that holds the producer's outputs.
	source
	outputs
)

// value is the result of an expression. Unlike a cty.Value it is lazy, and remembers which reads flow into it.
type value struct {
	kind kind
	cty  cty.Value
	// why says why it, or a part of it, is not known.
	why   string
	items []*thunk
	// keys is sorted, and names an object's items.
	keys  []string
	oneOf []*thunk
	// of is the data source that this value is, or for an unknown value the resource. attr is set if it is only that attribute of it.
	of   *Instance
	attr string
	// loose says that Terraform may have given it another type: a string for a number or a bool, some type for a null,
	// or a list or a map for a tuple or an object.
	loose bool

	worked *worked
	parts  remembered
}

func unknownValue(why string, oneOf ...*thunk) *value {
	return &value{why: cmp.Or(why, whyRun), oneOf: oneOf}
}

func plainValue(v cty.Value, why string) *value {
	if !v.IsKnown() {
		return unknownValue(why)
	}
	if v.Type() == cty.Number && !v.IsNull() && !modest(v) {
		return unknownValue(whySize)
	}
	return &value{kind: plain, cty: v, why: why}
}

func textValue(s string) *value { return &value{kind: plain, cty: cty.StringVal(s)} }

func objectValue(items map[string]*thunk) *value {
	v := &value{kind: object, keys: slices.Sorted(maps.Keys(items))}
	for _, key := range v.keys {
		v.items = append(v.items, items[key])
	}
	return v
}

func (v *value) isNull() bool { return v.kind == plain && v.cty.IsNull() }

// isOpen reports whether not even the shape of v is known.
func (v *value) isOpen() bool { return v.kind == unknown || v.kind == source || v.kind == outputs }

func (v *value) as(t cty.Type) (cty.Value, bool) {
	if v.kind != plain || v.cty.IsNull() || !v.cty.Type().IsPrimitiveType() || t == cty.Number && hugeNumber(v.cty) {
		return cty.NilVal, false
	}
	converted, err := convert.Convert(v.cty, t)
	return converted, err == nil
}

func (v *value) text() (string, bool) {
	s, ok := v.as(cty.String)
	if !ok {
		return "", false
	}
	return s.AsString(), true
}

func (v *value) truth() (truth, ok bool) {
	b, ok := v.as(cty.Bool)
	return ok && b.True(), ok
}

// maxWhole stands for any larger number.
const maxWhole = 1 << 30

func (v *value) whole() (int, bool) {
	n, ok := v.as(cty.Number)
	if !ok || !n.AsBigFloat().IsInt() {
		return 0, false
	}
	i, _ := n.AsBigFloat().Int64()
	return int(min(i, maxWhole)), i >= 0
}

// thunk is a value that is worked out at most once, from expr in env or by compute.
type thunk struct {
	value   *value
	expr    hclsyntax.Expression
	env     *env
	compute func() *value
	// from is the input of compute. A read can flow into this value only through it.
	from *thunk
	// named marks a local, an argument or an output. Its errors are its own, and no try around a reference catches them.
	named bool

	busy    bool
	carries carrying
}

func ready(v *value) *thunk { return &thunk{value: v} }

func (r *run) force(t *thunk) *value {
	switch {
	case t.value != nil:
		return t.value
	case t.busy:
		return unknownValue(whyLoop)
	case !r.enter():
		return unknownValue(r.stopped)
	}
	defer r.leave()
	t.busy = true
	var v *value
	if t.compute != nil {
		v = t.compute()
	} else {
		v = r.eval(t.expr, t.env)
	}
	if t.named && v.kind == failed {
		v = unknownValue(v.why)
	}
	t.value, t.busy = v, false
	return v
}

// derive applies f to each of ts, when that is needed.
func (r *run) derive(ts []*thunk, f func(*value) *value) []*thunk {
	if !r.spend(len(ts)) {
		return nil
	}
	derived := make([]*thunk, len(ts))
	for i, t := range ts {
		derived[i] = &thunk{from: t, compute: func() *value { return f(r.force(t)) }}
	}
	return derived
}

// solid collects what solidify cannot put into a cty value: why a part is unknown, and any error.
type solid struct {
	why     string
	failure *value
	// linked says that a read may have been dropped on the way.
	linked bool
	// loose says that a collection or a null may have another type than it was given.
	loose bool
}

// solidify evaluates all of v.
func (r *run) solidify(v *value, s *solid) cty.Value {
	if !r.enter() {
		s.why = r.stopped
		return cty.DynamicVal
	}
	defer r.leave()
	if v.loose && v.kind == plain && !v.isNull() {
		s.why = cmp.Or(s.why, whyType)
		return cty.DynamicVal
	}
	s.loose = s.loose || v.loose
	switch v.kind {
	case plain:
		s.why = cmp.Or(s.why, v.why)
		if !r.weigh(v.cty) {
			s.why = whySize
			return cty.DynamicVal
		}
		return v.cty
	case list, object:
		return shaped(v, func(t *thunk) cty.Value { return r.solidify(r.force(t), s) })
	case failed:
		s.failure = cmp.Or(s.failure, v)
	}
	s.why = cmp.Or(s.why, v.why, whyRun)
	s.linked = s.linked || v.of != nil || len(v.items)+len(v.oneOf) > 0
	return cty.DynamicVal
}

// shaped makes a tuple of a list, or a cty object of an object.
func shaped(v *value, element func(*thunk) cty.Value) cty.Value {
	if v.kind == list {
		elements := make([]cty.Value, len(v.items))
		for i, t := range v.items {
			elements[i] = element(t)
		}
		return cty.TupleVal(elements)
	}
	attributes := make(map[string]cty.Value, len(v.items))
	for i, t := range v.items {
		attributes[v.keys[i]] = element(t)
	}
	return cty.ObjectVal(attributes)
}
