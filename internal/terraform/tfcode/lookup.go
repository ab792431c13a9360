package tfcode

import (
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"
)

// lookupCall is lookup in code. In a map, unlike an object, the default takes the type of the elements.
func (r *run) lookupCall(x *hclsyntax.FunctionCallExpr, e *env) *value {
	from, key, fallback, at := r.eval(x.Args[0], e), r.eval(x.Args[1], e), delay(x.Args[2:], e), x.Range()
	switch {
	case len(fallback) == 0 || !from.isMapping():
	case from.kind == plain && from.cty.Type().IsMapType():
		fallback = r.derive(fallback, func(v *value) *value { return r.asElementOf(from, v, at) })
	case from.loose:
		fallback = r.derive(fallback, func(v *value) *value {
			if e.strict && !v.isNull() {
				return doubted(v, whyType)
			} else if v.isSequence() {
				return r.loosenAmongItself(v)
			}
			return r.loosen(v, anyType)
		})
	}
	found := r.lookup(from, key, fallback, at)
	if e.strict && len(fallback) > 0 {
		if v := r.force(fallback[0]); v.kind == failed {
			return v
		} else if v.kind == unknown {
			return doubted(found, v.why)
		}
	}
	return found
}

func (r *run) asElementOf(collection, v *value, at hcl.Range) *value {
	var s solid
	given := r.solidify(v, &s)
	switch {
	case v.isOpen() || v.kind == failed:
		return v
	case !given.IsWhollyKnown() || !r.affordable("convert", []cty.Value{given}):
		return unknownValue(s.why, ready(v))
	}
	converted, err := convert.Convert(given, collection.cty.Type().ElementType())
	if err != nil {
		return failure(at)
	}
	return plainValue(converted, "")
}

func (r *run) lookup(from, key *value, fallback []*thunk, at hcl.Range) *value {
	name, named := key.text()
	switch {
	case from.isOpen() || key.isOpen():
		found := r.index(from, key, at)
		if from.kind == source && found.kind == outputs || found.kind == failed {
			return found
		}
		return unknownValue(found.why, append(fallback, ready(found))...)
	case !from.isMapping():
		return unusable(from, at)
	case !named:
		return unusable(key, at)
	}
	_, has := slices.BinarySearch(from.keys, name)
	found := r.index(from, key, at)
	if found.kind == failed && !has && len(fallback) > 0 {
		return r.force(fallback[0])
	}
	return found
}
