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
}

// splatItem is the name under which a splat binds its element.
const splatItem = "*"

func (e *env) with(name string, t *thunk) *env {
	return &env{module: e.module, outer: e, name: name, bound: t}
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

// eval records nothing and never asks what a value carries, so a loop that it meets is one in the code.
func (r *run) eval(expr hclsyntax.Expression, e *env) *value {
	if !r.enter() {
		return unknownValue(r.stopped)
	}
	defer r.leave()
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
		return r.splat(x, e)
	case *hclsyntax.TupleConsExpr:
		r.spend(len(x.Exprs))
		return &value{kind: list, items: delay(x.Exprs, e)}
	case *hclsyntax.ObjectConsExpr:
		return r.object(x, e)
	case *hclsyntax.ObjectConsKeyExpr:
		if name := hcl.ExprAsKeyword(x.Wrapped); name != "" && !x.ForceNonLiteral {
			return textValue(name)
		}
		return r.eval(x.Wrapped, e)
	case *hclsyntax.ForExpr:
		return r.forExpr(x, e)
	case *hclsyntax.ConditionalExpr:
		return r.conditional(x, e)
	case *hclsyntax.BinaryOpExpr:
		return r.binary(x, e)
	case *hclsyntax.UnaryOpExpr:
		return r.apply(x.Op.Impl, x.SrcRange, r.eval(x.Val, e))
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
	// Both results take one type, so a number or a bool beside a string becomes a string.
	if _, isString := other.(*hclsyntax.TemplateExpr); isString {
		if s, ok := v.text(); ok {
			return textValue(s)
		}
	}
	return v
}

func (r *run) binary(x *hclsyntax.BinaryOpExpr, e *env) *value {
	logical, decisive := x.Op == hclsyntax.OpLogicalAnd || x.Op == hclsyntax.OpLogicalOr, x.Op == hclsyntax.OpLogicalOr
	var sides [2]*value
	for i, side := range []hclsyntax.Expression{x.LHS, x.RHS} {
		sides[i] = r.eval(side, e)
		if logical && sides[0].kind != failed {
			if truth, ok := sides[i].truth(); ok && truth == decisive {
				return plainValue(cty.BoolVal(decisive), "")
			}
		}
	}
	a, b := sides[0], sides[1]
	if x.Op == hclsyntax.OpEqual || x.Op == hclsyntax.OpNotEqual {
		// A list never equals a tuple, and the lazy forms do not keep that difference.
		if n, ok := a.length(); ok {
			if m, ok := b.length(); ok && n == m && (a.kind != plain || b.kind != plain) {
				return unknownValue(cmp.Or(a.why, b.why, "it depends on whether two collections have the same type"))
			}
		}
	}
	return r.apply(x.Op.Impl, x.SrcRange, a, b)
}
