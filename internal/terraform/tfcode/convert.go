package tfcode

import (
	"cmp"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/ext/typeexpr"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"
)

// typeOf returns the type of a variable or an output. It is cty.NilType where that is not valid.
func (r *run) typeOf(b *Block) cty.Type {
	a := b.Body.Attributes["type"]
	if a == nil {
		return cty.DynamicPseudoType
	}
	declared, _ := r.typeIn(a.Expr)
	return declared
}

func (r *run) typeIn(expr hclsyntax.Expression) (cty.Type, *typeexpr.Defaults) {
	// Older code names a collection without the type of its elements.
	switch cmp.Or(hcl.ExprAsKeyword(expr), textOf(literal(expr))) {
	case "string":
		return cty.String, nil
	case "list":
		return cty.List(cty.DynamicPseudoType), nil
	case "map":
		return cty.Map(cty.DynamicPseudoType), nil
	}
	// The library evaluates the defaults of optional attributes with no limit, so they are weighed first.
	affordable := true
	_ = hclsyntax.VisitAll(expr, func(n hclsyntax.Node) hcl.Diagnostics {
		if x, ok := n.(*hclsyntax.FunctionCallExpr); ok && x.Name == "optional" && len(x.Args) == 2 {
			_, why := r.export(r.constant(x.Args[1]))
			affordable = affordable && why == ""
		}
		return nil
	})
	if !affordable {
		return cty.NilType, nil
	}
	t, defaults, diagnostics := typeexpr.TypeConstraintWithDefaults(expr)
	if diagnostics.HasErrors() {
		return cty.NilType, nil
	}
	return t, defaults
}

// conform converts a value to the type of a variable or an output.
func (r *run) conform(v *value, b *Block) *value {
	if a := b.Body.Attributes["type"]; a != nil {
		return r.convertTo(v, a.Expr, b.Address)
	}
	return v
}

// convertTo converts a value to the type that expr spells. subject is what a reason calls it.
func (r *run) convertTo(v *value, expr hclsyntax.Expression, subject string) *value {
	if v.isOpen() {
		return v
	}
	return v.derived(expr, func() *value {
		t, defaults := r.typeIn(expr)
		if t == cty.DynamicPseudoType {
			return v
		}
		var s solid
		converted := r.solidify(v.firm(), &s)
		unfit := unknownValue("it depends on "+subject+", whose type or value has an error or is too large", ready(v))
		if t == cty.NilType || s.failure != nil {
			return unfit
		}
		if defaults != nil && !converted.IsNull() {
			converted = defaults.Apply(converted)
		}
		converted = r.pack(converted, t)
		if !r.affordable("convert", []cty.Value{converted}) {
			return unfit
		}
		converted, err := convert.Convert(converted, t)
		if err != nil {
			return unknownValue(cmp.Or(s.why, "it depends on "+subject+", whose value does not fit its type"), ready(v))
		}
		result := plainValue(converted, s.why)
		if s.linked {
			result = r.graft(result, v)
		}
		if s.why != "" && t.IsCollectionType() && t.HasDynamicTypes() {
			return r.loosenAmongItself(result)
		}
		return result
	})
}

// pack turns large tuples into lists and large objects into maps before v is converted to t, because the library takes
// quadratic time to do that. Where it cannot, it returns v.
func (r *run) pack(v cty.Value, t cty.Type) cty.Value {
	from := v.Type()
	if size(v) > 0 && from.IsObjectType() && t.IsObjectType() {
		attributes := v.AsValueMap()
		for name, inner := range t.AttributeTypes() {
			if attribute, has := attributes[name]; has {
				attributes[name] = r.pack(attribute, inner)
			}
		}
		return cty.ObjectVal(attributes)
	}
	toMap := t.IsMapType() && (from.IsObjectType() || from.IsMapType())
	if size(v) < large || !toMap && (!from.IsTupleType() || !t.IsListType() && !t.IsSetType()) {
		return v
	}
	var elements []cty.Value
	byKey := map[string]cty.Value{}
	for key, element := range v.Elements() {
		var err error
		element = r.pack(element, t.ElementType())
		if !r.affordable("convert", []cty.Value{element}) {
			return v
		}
		element, err = convert.Convert(element, t.ElementType())
		if err != nil || element.Type().HasDynamicTypes() || len(elements) > 0 && !element.Type().Equals(elements[0].Type()) {
			return v
		}
		elements = append(elements, element)
		if toMap {
			byKey[key.AsString()] = element
		}
	}
	if toMap {
		return cty.MapVal(byKey)
	}
	return cty.ListVal(elements)
}

// graft puts back into a converted value the reads that were in the original.
func (r *run) graft(converted, original *value) *value {
	switch {
	case original.isOpen():
		return original
	case original.kind != list && original.kind != object:
		return converted
	}
	entries, unsure := r.entries(converted, hcl.Range{})
	if unsure != nil {
		return &value{why: unsure.why, items: original.items}
	} else if converted.cty.Type().IsSetType() {
		return converted
	}
	grafted := &value{kind: original.kind, loose: converted.cty.Type().IsCollectionType()}
	for _, item := range entries {
		grafted.items = append(grafted.items, ready(r.graft(r.force(item.value), r.index(original, item.key, hcl.Range{}))))
		if original.kind == object {
			grafted.keys = append(grafted.keys, textOf(item.key.cty))
		}
	}
	return grafted
}
