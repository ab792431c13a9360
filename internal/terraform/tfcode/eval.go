package tfcode

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
)

// env is a module instance and the names bound inside it by each, count, for expressions and dynamic blocks.
type env struct {
	module *Module
	outer  *env
	name   string
	bound  *thunk
	// strict is set inside try and can.
	strict bool
	// results holds what the loops inside this scope would otherwise work out in each round.
	results remembered
}

// splatItem is the name under which a splat binds its element.
const splatItem = "*"

func (e *env) with(name string, t *thunk) *env {
	return &env{module: e.module, outer: e, name: name, bound: t, strict: e.strict}
}

func (e *env) lookup(name string) *thunk {
	for ; e != nil; e = e.outer {
		if e.name == name {
			return e.bound
		}
	}
	return nil
}

func failure(at hcl.Range) *value {
	return &value{kind: failed, why: fmt.Sprintf("the expression at %s:%d has an error", at.Filename, at.Start.Line)}
}

// unusable is the result of an expression that cannot work with v.
func unusable(v *value, at hcl.Range) *value {
	switch {
	case v.kind == failed:
		return v
	case v.isOpen():
		return unknownValue(v.why)
	}
	return failure(at)
}

// eval has no side effects and does not trace reads, so a cycle that it meets is a real cycle in the Terraform code.
func (r *run) eval(expr hclsyntax.Expression, e *env) *value {
	if !r.enter() {
		return unknownValue(r.stopped)
	}
	defer r.leave()
	home := r.home(expr, e)
	if home == nil {
		return r.evalHere(expr, e)
	}
	return home.results.once(evaluation{expr, e.strict}, func() *value {
		if e.strict {
			return r.evalHere(expr, home.strictly())
		}
		return r.evalHere(expr, home.leniently())
	})
}

func (r *run) evalHere(expr hclsyntax.Expression, e *env) *value {
	switch x := expr.(type) {
	case *hclsyntax.LiteralValueExpr:
		return plainValue(x.Val, "")
	case *hclsyntax.ParenthesesExpr:
		return r.eval(x.Expression, e)
	case *hclsyntax.TemplateWrapExpr:
		return r.eval(x.Wrapped, e)
	case *hclsyntax.TemplateExpr:
		return r.join(delay(x.Parts, e), x.SrcRange)
	case *hclsyntax.TemplateJoinExpr:
		parts := r.eval(x.Tuple, e)
		if parts.kind != list {
			return unusable(parts, x.Range())
		}
		return r.join(parts.items, x.Range())
	case *hclsyntax.ScopeTraversalExpr:
		v, rest := r.reference(x.Traversal, e)
		return r.traverse(v, rest)
	case *hclsyntax.RelativeTraversalExpr:
		return r.traverse(r.eval(x.Source, e), x.Traversal)
	case *hclsyntax.IndexExpr:
		return r.index(r.eval(x.Collection, e), r.eval(x.Key, e), x.SrcRange)
	case *hclsyntax.AnonSymbolExpr:
		return r.force(e.lookup(splatItem))
	case *hclsyntax.SplatExpr:
		return r.settle(r.splat(x, e), e)
	case *hclsyntax.TupleConsExpr:
		r.spend(len(x.Exprs))
		return r.settle(&value{kind: list, items: delay(x.Exprs, e)}, e)
	case *hclsyntax.ObjectConsExpr:
		return r.object(x, e)
	case *hclsyntax.ObjectConsKeyExpr:
		if name := hcl.ExprAsKeyword(x.Wrapped); name != "" && !x.ForceNonLiteral {
			return textValue(name)
		}
		return r.eval(x.Wrapped, e)
	case *hclsyntax.ForExpr:
		return r.settle(r.forExpr(x, e), e)
	case *hclsyntax.ConditionalExpr:
		return r.conditional(x, e)
	case *hclsyntax.BinaryOpExpr:
		return r.binary(x, e)
	case *hclsyntax.UnaryOpExpr:
		return r.apply(x.Op.Impl, x.SrcRange, r.eval(x.Val, e).firm())
	case *hclsyntax.FunctionCallExpr:
		return r.call(x, e)
	}
	return unknownValue(whyRun)
}

func delay(exprs []hclsyntax.Expression, e *env) []*thunk {
	ts := make([]*thunk, len(exprs))
	for i, x := range exprs {
		ts[i] = &thunk{expr: x, env: e}
	}
	return ts
}

func (r *run) join(parts []*thunk, at hcl.Range) *value {
	var b strings.Builder
	for _, t := range parts {
		part := r.force(t)
		s, ok := part.text()
		if !ok {
			return unusable(part, at)
		}
		if b.Len()+len(s) > MaxFileSize || !r.spend(len(s)/64) {
			return unknownValue(whySize)
		}
		b.WriteString(s)
	}
	return textValue(b.String())
}

func (r *run) object(x *hclsyntax.ObjectConsExpr, e *env) *value {
	items := make(map[string]*thunk, len(x.Items))
	written := &value{kind: list}
	for _, item := range x.Items {
		key := r.eval(item.KeyExpr, e)
		name, ok := key.text()
		if !ok {
			v := unusable(key, x.SrcRange)
			if v.kind == unknown {
				v.items = delay(objectValues(x), e)
			}
			return v
		}
		items[name] = &thunk{expr: item.ValueExpr, env: e}
		written.items = append(written.items, items[name])
	}
	// A value whose key comes again is dropped, but its errors are not.
	if settled := r.settle(written, e); settled != written {
		return settled
	}
	return objectValue(items)
}

func objectValues(x *hclsyntax.ObjectConsExpr) []hclsyntax.Expression {
	values := make([]hclsyntax.Expression, len(x.Items))
	for i, item := range x.Items {
		values[i] = item.ValueExpr
	}
	return values
}

func (r *run) binary(x *hclsyntax.BinaryOpExpr, e *env) *value {
	if x.Op == hclsyntax.OpLogicalAnd || x.Op == hclsyntax.OpLogicalOr {
		return r.logical(x, e)
	}
	a, b := r.eval(x.LHS, e), r.eval(x.RHS, e)
	if x.Op != hclsyntax.OpEqual && x.Op != hclsyntax.OpNotEqual {
		return r.apply(x.Op.Impl, x.SrcRange, a.firm(), b.firm())
	}
	n, aHasSize := a.length()
	m, bHasSize := b.length()
	switch {
	case aHasSize && (b.isNull() || bHasSize && n != m), bHasSize && a.isNull():
		return plainValue(cty.BoolVal(x.Op == hclsyntax.OpNotEqual), "")
	case a.isNull() || b.isNull():
		a, b = a.firm(), b.firm()
	}
	return r.applyNamed("==", x.Op.Impl, x.SrcRange, []*value{a, b})
}

// logical is && or ||. One side can settle it, although before Terraform 1.12 an error in the other is still an error.
func (r *run) logical(x *hclsyntax.BinaryOpExpr, e *env) *value {
	decisive := x.Op == hclsyntax.OpLogicalOr
	decides := func(side *value) bool {
		truth, ok := side.truth()
		return ok && truth == decisive
	}
	left := r.eval(x.LHS, e)
	if decides(left) && !e.strict {
		return plainValue(cty.BoolVal(decisive), "")
	}
	right := r.eval(x.RHS, e)
	_, leftIsBool := left.truth()
	_, rightIsBool := right.truth()
	switch {
	case leftIsBool && rightIsBool || !decides(left) && !decides(right):
		return r.apply(x.Op.Impl, x.SrcRange, left.firm(), right.firm())
	case e.strict:
		return unknownValue(cmp.Or(left.why, right.why))
	case left.kind == failed:
		return left
	}
	return plainValue(cty.BoolVal(decisive), "")
}
