package tfcode

import "github.com/hashicorp/hcl/v2/hclsyntax"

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
