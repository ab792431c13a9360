package tfcode

import (
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
)

// A value carries a read if an output can still be taken from it. Telling that from the syntax, where possible,
// keeps all other code unevaluated. A wrong yes costs time, and a wrong no would lose a use.

type carrying uint8

const (
	unasked carrying = iota
	yes
	no
)

func answer(b bool) carrying {
	if b {
		return yes
	}
	return no
}

func (r *run) carries(t *thunk) bool {
	if t.carries == unasked && r.enter() {
		t.carries = yes // While it is being asked: modules may refer to each other.
		if t.expr != nil {
			t.carries = answer(r.mayCarry(t.expr, t.env))
		} else {
			t.carries = answer((t.from == nil || r.carries(t.from)) && r.holds(r.force(t)))
		}
		r.leave()
	}
	return t.carries == yes
}

func (r *run) holds(v *value) bool {
	memory := v.memory()
	if memory != nil && memory.holds != unasked {
		return memory.holds == yes
	}
	holds := v.kind == source || v.kind == outputs || slices.ContainsFunc(v.items, r.carries) || slices.ContainsFunc(v.oneOf, r.carries)
	if memory != nil {
		memory.holds = answer(holds)
	}
	return holds
}

func (r *run) mayCarry(expr hclsyntax.Expression, e *env) bool {
	anyOf := func(exprs ...hclsyntax.Expression) bool {
		return slices.ContainsFunc(exprs, func(x hclsyntax.Expression) bool { return r.mayCarry(x, e) })
	}
	switch x := expr.(type) {
	case *hclsyntax.LiteralValueExpr, *hclsyntax.TemplateExpr, *hclsyntax.TemplateJoinExpr, *hclsyntax.BinaryOpExpr, *hclsyntax.UnaryOpExpr:
		return false
	case *hclsyntax.ParenthesesExpr:
		return anyOf(x.Expression)
	case *hclsyntax.TemplateWrapExpr:
		return anyOf(x.Wrapped)
	case *hclsyntax.TupleConsExpr:
		return anyOf(x.Exprs...)
	case *hclsyntax.ObjectConsExpr:
		return anyOf(objectValues(x)...)
	case *hclsyntax.ConditionalExpr:
		return anyOf(x.TrueResult, x.FalseResult)
	case *hclsyntax.FunctionCallExpr:
		return roles[functionName(x)] != 0 && anyOf(x.Args...) && r.holds(r.eval(x, e))
	case *hclsyntax.IndexExpr:
		return anyOf(x.Collection) && r.holds(r.eval(x, e))
	case *hclsyntax.RelativeTraversalExpr:
		return anyOf(x.Source) && r.holds(r.eval(x, e))
	}
	return r.touches(expr, e) && r.holds(r.eval(expr, e))
}

// touches reports whether an expression refers to anything that carries a read.
func (r *run) touches(expr hclsyntax.Expression, e *env) (found bool) {
	_ = hclsyntax.VisitAll(expr, func(n hclsyntax.Node) hcl.Diagnostics {
		if found || !r.spend(1) {
			return nil
		}
		switch x := n.(type) {
		case *hclsyntax.ScopeTraversalExpr:
			found = r.refersToRead(x.Traversal, e)
		case *hclsyntax.AnonSymbolExpr:
			item := e.lookup(splatItem)
			found = item != nil && r.carries(item)
		}
		return nil
	})
	return found
}

func (r *run) refersToRead(t hcl.Traversal, e *env) bool {
	if bound := e.lookup(t.RootName()); bound != nil {
		return r.carries(bound)
	}
	address, _ := split(t)
	switch b := e.module.byAddress[address]; {
	case t.RootName() == "local" || t.RootName() == "var":
		return r.carries(e.module.thing(address))
	case b == nil:
		return false
	case b.Type == "module":
		return e.module.follows(b)
	default:
		return readKind(b) != ""
	}
}

// follows reports whether a block can hold a use: it refers to a read, or calls a module that makes one.
func (m *Module) follows(b *Block) bool {
	r := m.run
	if m.followed[b] == unasked && r.enter() {
		m.followed[b] = yes
		references := b.references()
		m.followed[b] = answer(b.Type == "module" && r.mayRead(r.child(m.node, b)) ||
			r.spend(len(references)) && slices.ContainsFunc(references, func(t hcl.Traversal) bool { return r.refersToRead(t, m.env) }))
		r.leave()
	}
	return m.followed[b] == yes
}
