package tfcode

import (
	"cmp"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/ext/typeexpr"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"
)

// variable returns the value of a variable block in this module.
func (m *Module) variable(b *Block) *thunk {
	r := m.run
	var argument *thunk
	if m.Call != nil {
		if a := m.Call.Block.Body.Attributes[b.Labels[0]]; a != nil {
			argument = &thunk{expr: a.Expr, env: m.Call.env, named: true}
		}
	}
	t := &thunk{from: argument, named: true, compute: func() *value {
		var given *value
		if argument != nil {
			given = r.force(argument)
		} else if m.Call == nil {
			given = r.input(b)
		}
		if fallback := b.Body.Attributes["default"]; given == nil || given.isNull() && flagIs(b.Body, "nullable", false) {
			if fallback == nil {
				return unknownValue("it depends on " + b.Address + ", which has no value")
			}
			given = r.constant(fallback.Expr)
		}
		return r.conform(given, b)
	}}
	if argument == nil {
		t.carries = no
	}
	return secretIf(b, t)
}

// constant evaluates an expression that may refer to nothing.
func (r *run) constant(expr hclsyntax.Expression) *value {
	return r.eval(expr, &env{module: newModule(r, &node{folder: &Folder{}}, nil)})
}

// typeOf returns a variable's type. It is cty.NilType where that is not valid.
func (r *run) typeOf(b *Block) (cty.Type, *typeexpr.Defaults) {
	a := b.Body.Attributes["type"]
	if a == nil {
		return cty.DynamicPseudoType, nil
	}
	// Older code names a collection without the type of its elements.
	switch cmp.Or(hcl.ExprAsKeyword(a.Expr), textOf(literal(a.Expr))) {
	case "string":
		return cty.String, nil
	case "list":
		return cty.List(cty.DynamicPseudoType), nil
	case "map":
		return cty.Map(cty.DynamicPseudoType), nil
	}
	// The library evaluates the defaults of optional attributes with no limit, so they are weighed first.
	affordable := true
	_ = hclsyntax.VisitAll(a.Expr, func(n hclsyntax.Node) hcl.Diagnostics {
		if x, ok := n.(*hclsyntax.FunctionCallExpr); ok && x.Name == "optional" && len(x.Args) == 2 {
			_, why := r.export(r.constant(x.Args[1]))
			affordable = affordable && why == ""
		}
		return nil
	})
	if !affordable {
		return cty.NilType, nil
	}
	t, defaults, diagnostics := typeexpr.TypeConstraintWithDefaults(a.Expr)
	if diagnostics.HasErrors() {
		return cty.NilType, nil
	}
	return t, defaults
}

// conform converts a value to a variable's type.
func (r *run) conform(v *value, b *Block) *value {
	t, defaults := r.typeOf(b)
	if t == cty.DynamicPseudoType || v.isOpen() {
		return v
	}
	var s solid
	converted := r.solidify(v, &s)
	if t == cty.NilType || s.failure != nil || !r.affordable("convert", []cty.Value{converted}) {
		return unknownValue("it depends on "+b.Address+", whose type or value has an error or is too large", ready(v))
	}
	if defaults != nil && !converted.IsNull() {
		converted = defaults.Apply(converted)
	}
	converted, err := convert.Convert(converted, t)
	switch {
	case err != nil:
		return unknownValue(cmp.Or(s.why, "it depends on "+b.Address+", whose value does not fit its type"), ready(v))
	case s.linked:
		return r.graft(plainValue(converted, s.why), v)
	}
	return plainValue(converted, s.why)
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
	grafted := &value{kind: original.kind}
	for _, en := range entries {
		grafted.items = append(grafted.items, ready(r.graft(r.force(en.value), r.index(original, en.key, hcl.Range{}))))
		if original.kind == object {
			grafted.keys = append(grafted.keys, textOf(en.key.cty))
		}
	}
	return grafted
}
