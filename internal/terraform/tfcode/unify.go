package tfcode

import (
	"reflect"
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
)

// Terraform gives both arms of a conditional one type, so the arm not taken can turn 1 into "1", and a tuple into a set.

const whyType = "it depends on a type that only a run can give"

func (r *run) conditional(x *hclsyntax.ConditionalExpr, e *env) *value {
	condition := r.eval(x.Condition, e)
	truth, ok := condition.truth()
	if condition.isOpen() {
		return unknownValue(condition.why, &thunk{expr: x.TrueResult, env: e}, &thunk{expr: x.FalseResult, env: e})
	} else if !ok {
		return unusable(condition, x.SrcRange)
	}
	chosen, other := x.TrueResult, x.FalseResult
	if !truth {
		chosen, other = other, chosen
	}
	v := r.eval(chosen, e)
	if v.isOpen() || v.kind == failed || !e.strict && v.kind == plain && v.cty.Type() == cty.String {
		return v
	}
	beside := r.armNotTaken(other, e)
	if beside == nil {
		return v
	}
	type arms struct {
		chosen, other *value
		strict        bool
	}
	larger := v
	if v.memory() == nil {
		larger = beside
	}
	return larger.derived(arms{v, beside, e.strict}, func() *value { return r.unify(v, beside, truth, e.strict, x.SrcRange) })
}

// armNotTaken is a value with the type of that arm, or nil if it has none. Terraform drops its errors.
func (r *run) armNotTaken(expr hclsyntax.Expression, e *env) *value {
	switch x := expr.(type) {
	case *hclsyntax.ParenthesesExpr:
		return r.armNotTaken(x.Expression, e)
	case *hclsyntax.TemplateExpr:
		return textValue("")
	case *hclsyntax.IndexExpr:
		if _, ofReference := x.Collection.(*hclsyntax.ScopeTraversalExpr); !ofReference {
			return r.eval(expr, e.strictly())
		}
	case *hclsyntax.RelativeTraversalExpr:
		return r.eval(expr, e.strictly())
	case *hclsyntax.FunctionCallExpr, *hclsyntax.ScopeTraversalExpr:
	default:
		return r.eval(expr, e.leniently())
	}
	// A call or a reference that fails has no type at all.
	if v := r.eval(expr, e.strictly()); v.kind != failed {
		return v
	}
	return nil
}

// maxPairs bounds the comparisons of types that are left to the library, which compares each element with every other.
const maxPairs = 1 << 16

// unify converts the chosen arm as Terraform does if both are known, and otherwise marks what the conversion could change.
func (r *run) unify(chosen, other *value, truth, strict bool, at hcl.Range) *value {
	if other.isNull() && other.cty.Type() == cty.DynamicPseudoType {
		return chosen
	}
	var s solid
	var both extent
	a, b := r.solidify(chosen, &s), r.solidify(other, &s)
	both.add(a)
	both.add(b)
	exact := a.IsWhollyKnown() && b.IsWhollyKnown() && !s.loose
	switch {
	case exact && a.Type().Equals(b.Type()):
		return chosen
	case !exact || both.pairs > maxPairs || both.huge:
		loosened := r.loosen(chosen, []cty.Type{shapeOf(a), shapeOf(b)})
		if strict && !chosen.isNull() { // The two may have no type in common.
			return doubted(loosened, whyType)
		}
		return loosened
	}
	if !truth {
		a, b = b, a
	}
	literal := func(v cty.Value) hclsyntax.Expression { return &hclsyntax.LiteralValueExpr{Val: v} }
	result, diagnostics := (&hclsyntax.ConditionalExpr{Condition: literal(cty.BoolVal(truth)), TrueResult: literal(a), FalseResult: literal(b)}).Value(nil)
	if diagnostics.HasErrors() {
		return failure(at)
	}
	return plainValue(result, "")
}

// nullType stands for a null of no type, which fits any other. An unknown of no type could be anything.
var nullType = cty.Capsule("null", reflect.TypeFor[struct{}]())

// shapeOf is a value's type, with nullType in it.
func shapeOf(v cty.Value) cty.Type {
	t := v.Type()
	switch {
	case t == cty.DynamicPseudoType && v.IsNull():
		return nullType
	case !t.HasDynamicTypes() || !v.IsKnown() || v.IsNull():
	case t.IsTupleType():
		var elements []cty.Type
		for _, element := range v.Elements() {
			elements = append(elements, shapeOf(element))
		}
		return cty.Tuple(elements)
	case t.IsObjectType():
		attributes := map[string]cty.Type{}
		for name, attribute := range v.AsValueMap() {
			attributes[name] = shapeOf(attribute)
		}
		return cty.Object(attributes)
	}
	return t
}

// anyType is passed to loosen where nothing is known of the types that a value is converted along with.
var anyType = []cty.Type{cty.DynamicPseudoType}

// loosen marks the parts of v that could change when Terraform converts v and values of the types in peers to one type.
func (r *run) loosen(v *value, peers []cty.Type) *value {
	peers = slices.DeleteFunc(slices.Clone(peers), func(t cty.Type) bool { return t == nullType })
	switch {
	case v.isOpen() || v.kind == failed || v.kind == plain && v.cty.Type() == cty.String:
		return v
	case v.kind == plain && v.why == "" && !slices.ContainsFunc(peers, func(t cty.Type) bool { return !t.Equals(v.cty.Type()) }):
		return v
	case v.isNull() || !v.isSequence() && !v.isMapping():
		return &value{kind: plain, cty: v.cty, loose: true}
	}
	entries, unsure := r.entries(v, hcl.Range{})
	isList, isSet := v.kind == plain && v.cty.Type().IsListType(), v.kind == plain && v.cty.Type().IsSetType()
	mayBecomeSet := slices.ContainsFunc(peers, func(t cty.Type) bool { return t == cty.DynamicPseudoType || t.IsSetType() })
	switch {
	case isSet && v.cty.Type().ElementType() == cty.String && !slices.ContainsFunc(peers, func(t cty.Type) bool { return t == cty.DynamicPseudoType || t.IsListType() }):
		return v
	case unsure != nil || isSet || v.isSequence() && !isList && mayBecomeSet && len(entries) > 0:
		return &value{why: whyType, items: v.items}
	}
	alike := (v.kind != plain || !v.cty.Type().IsCollectionType()) && !slices.ContainsFunc(peers, func(t cty.Type) bool { return !hasKeys(t, entries) })
	loosened := &value{kind: list, loose: v.loose || !alike}
	var pooled []cty.Type
	if !alike {
		pooled = elementTypes(peers)
	}
	for i, item := range entries {
		inner := pooled
		if alike {
			inner = typesAt(peers, i, textOf(item.key.cty))
		}
		loosened.items = append(loosened.items, r.derive([]*thunk{item.value}, func(element *value) *value { return r.loosen(element, inner) })...)
		if v.isMapping() {
			loosened.keys = append(loosened.keys, textOf(item.key.cty))
		}
	}
	if r.stopped != "" {
		return unknownValue(r.stopped)
	} else if v.isMapping() {
		loosened.kind = object
	}
	return loosened
}

// hasKeys reports whether t is a tuple or an object with just the keys of these entries.
func hasKeys(t cty.Type, entries []entry) bool {
	if t.IsTupleType() {
		return t.Length() == len(entries)
	}
	return t.IsObjectType() && len(t.AttributeTypes()) == len(entries) &&
		!slices.ContainsFunc(entries, func(item entry) bool { return !t.HasAttribute(textOf(item.key.cty)) })
}

func typesAt(peers []cty.Type, index int, name string) (types []cty.Type) {
	for _, t := range peers {
		if t.IsTupleType() {
			types = append(types, t.TupleElementType(index))
		} else {
			types = append(types, t.AttributeType(name))
		}
	}
	return types
}

// elementTypes lists the types of all elements of the peers, each once. Of too many it makes anyType.
func elementTypes(peers []cty.Type) (types []cty.Type) {
	add := func(t cty.Type) {
		if len(types) <= large && !slices.ContainsFunc(types, t.Equals) {
			types = append(types, t)
		}
	}
	for _, t := range peers {
		switch {
		case t.IsCollectionType():
			add(t.ElementType())
		case t.IsTupleType():
			for _, element := range t.TupleElementTypes() {
				add(element)
			}
		case t.IsObjectType():
			for _, attribute := range t.AttributeTypes() {
				add(attribute)
			}
		default:
			add(cty.DynamicPseudoType)
		}
	}
	if len(types) > large {
		return anyType
	}
	return types
}

// loosenAmongItself is for a collection whose elements are given one type.
func (r *run) loosenAmongItself(v *value) *value {
	if !v.isSequence() && !v.isMapping() {
		return v
	}
	return r.loosen(v, []cty.Type{shapeOf(r.solidify(v, &solid{})), cty.List(nullType)})
}

// firm drops the mark of loosen. It is for uses in which 1 and "1" give the same result.
func (v *value) firm() *value {
	if v.loose && v.kind == plain {
		return plainValue(v.cty, "")
	}
	return v
}
