package tfcode

import (
	"cmp"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
)

// Elsewhere an error fails the plan, so a part of an expression that nothing needs is left alone. Inside try and can
// an error in any part changes the result, so there evaluation is strict.

func (e *env) strictly() *env {
	if e.strict {
		return e
	}
	return &env{module: e.module, outer: e, strict: true}
}

func (e *env) leniently() *env {
	if !e.strict {
		return e
	}
	return &env{module: e.module, outer: e}
}

// attempt evaluates an argument of try or can. sure says that it is known whether that succeeds.
func (r *run) attempt(expr hclsyntax.Expression, e *env) (v *value, sure bool) {
	v = r.eval(expr, e.strictly())
	return v, v.kind != unknown
}

func (r *run) try(x *hclsyntax.FunctionCallExpr, e *env) *value {
	for i, arg := range x.Args {
		v, sure := r.attempt(arg, e)
		switch {
		case functionName(x) == "can" && sure:
			return plainValue(cty.BoolVal(v.kind != failed), "")
		case !sure:
			return unknownValue(v.why, append(delay(x.Args[i+1:], e), ready(v))...)
		case v.kind != failed:
			return v
		}
	}
	return failure(x.Range())
}

// settle evaluates the elements of a collection that was just built, if e is strict. The result fails if one of them
// does, and is unknown if one may.
func (r *run) settle(v *value, e *env) *value {
	if !e.strict || v.kind != list && v.kind != object {
		return v
	}
	var doubt string
	for _, t := range v.items {
		element := r.force(t)
		if t.expr == nil { // A group in a for expression.
			element = r.settle(element, e)
		}
		if element.kind == failed {
			return element
		} else if mayHaveFailed(t.expr, element) {
			doubt = cmp.Or(doubt, element.why, whyRun)
		}
	}
	if doubt != "" {
		return &value{why: doubt, items: v.items}
	}
	return v
}

// mayHaveFailed reports whether v, the value of expr, is unknown and could turn out to be an error. A plain reference such as var.x never fails.
func mayHaveFailed(expr hclsyntax.Expression, v *value) bool {
	if x, ok := expr.(*hclsyntax.ScopeTraversalExpr); ok {
		root := x.Traversal.RootName()
		if len(x.Traversal) == 1 || len(x.Traversal) == 2 && (root == "var" || root == "local" || root == "each") {
			return false
		}
	}
	return v.kind == unknown
}

// doubted returns an unknown value, which is v unless evaluating it fails.
func doubted(v *value, why string) *value {
	if v.kind == unknown || v.kind == failed {
		return v
	}
	return unknownValue(why, ready(v))
}
