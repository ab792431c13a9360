package tfcode

import (
	"maps"
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/weir/weir/internal/domain/scan"
)

// usage is what the code takes from one read.
type usage struct {
	uses map[scan.Use]bool
	all  bool
}

type taken struct {
	read   *Instance
	output string
}

// tracer finds the uses in expressions. It follows only the branches and elements that Terraform would.
type tracer struct {
	*run
	optional, conditional bool
	// guarded holds the outputs that a can() in an enclosing condition has tested. tested collects them.
	guarded, tested map[taken]bool
	// lastLine is the end of the enclosing brackets, or 0.
	lastLine int
	// key is the step that follows the one being taken, or empty.
	key string
}

func (t tracer) trace(expr hclsyntax.Expression, e *env) {
	if expr == nil || t.repeats(expr, e) || !t.touches(expr, e) || !t.enter() {
		return
	}
	defer t.leave()
	switch x := expr.(type) {
	case *hclsyntax.ScopeTraversalExpr:
		t.steps(t.reference(x.Traversal, e))
	case *hclsyntax.RelativeTraversalExpr:
		t.trace(x.Source, e)
		if t.mayCarry(x.Source, e) {
			t.steps(t.eval(x.Source, e), x.Traversal)
		}
	case *hclsyntax.IndexExpr:
		t.all(e, x.Collection, x.Key)
		t.selection(x.Collection, x.Key, e)
	case *hclsyntax.SplatExpr:
		t.trace(x.Source, e)
		elements, known := t.splatElements(t.eval(x.Source, e))
		for _, element := range elements {
			t.when(!known).trace(x.Each, e.with(splatItem, element))
		}
	case *hclsyntax.ForExpr:
		t.forEach(x, e)
	case *hclsyntax.ConditionalExpr:
		t.branches(x, e)
	case *hclsyntax.FunctionCallExpr:
		t.function(x, e)
	case *hclsyntax.ParenthesesExpr:
		t.lastLine = t.line(x.SrcRange.End.Line)
		t.trace(x.Expression, e)
	case *hclsyntax.ObjectConsExpr:
		for _, item := range x.Items {
			t.all(e, item.KeyExpr, item.ValueExpr)
		}
	case *hclsyntax.ObjectConsKeyExpr:
		t.trace(x.Wrapped, e)
	case *hclsyntax.TupleConsExpr:
		t.all(e, x.Exprs...)
	case *hclsyntax.TemplateExpr:
		t.all(e, x.Parts...)
	case *hclsyntax.TemplateWrapExpr:
		t.trace(x.Wrapped, e)
	case *hclsyntax.TemplateJoinExpr:
		t.trace(x.Tuple, e)
	case *hclsyntax.BinaryOpExpr:
		t.operands(x, e)
	case *hclsyntax.UnaryOpExpr:
		t.trace(x.Val, e)
	}
}

func (t tracer) all(e *env, exprs ...hclsyntax.Expression) {
	for _, x := range exprs {
		t.trace(x, e)
	}
}

func (t tracer) line(n int) int {
	if t.lastLine > 0 {
		return min(n, t.lastLine)
	}
	return n
}

func (t tracer) steps(v *value, steps hcl.Traversal) {
	for i, step := range steps {
		t.key = firstKey(steps[i+1:])
		t.take(v, ready(stepKey(step)), step.SourceRange())
		if i == len(steps)-1 || !t.holds(v) {
			return
		}
		v = t.index(v, stepKey(step), step.SourceRange())
	}
}

func (t tracer) selection(from, key hclsyntax.Expression, e *env) {
	if t.mayCarry(from, e) {
		t.take(t.eval(from, e), &thunk{expr: key, env: e}, key.Range())
	}
}

// take records that key is taken from v, if v can be a read's outputs.
func (t tracer) take(v *value, key *thunk, at hcl.Range) {
	t.reads(v, false, func(read *value) {
		name, known := t.force(key).text()
		if !known || len(name) > scan.MaxName {
			read.of.usage.all = true
			return
		}
		if read.kind != outputs || !hclsyntax.ValidIdentifier(name) {
			return
		}
		if t.tested != nil {
			t.tested[taken{read.of, name}] = true
		}
		if read.of.usage.uses == nil {
			read.of.usage.uses = map[scan.Use]bool{}
		}
		read.of.usage.uses[scan.Use{
			Output: name, Key: t.key, File: clip(at.Filename), Line: t.line(at.Start.Line),
			Optional:     t.optional || t.guarded[taken{read.of, name}],
			Conditional:  t.conditional || t.isChoice(v),
			NonSensitive: read.attr == "nonsensitive_values",
		}] = true
	})
}

// reads visits each read that v may be and, with deep, each that it may hold.
func (r *run) reads(v *value, deep bool, visit func(*value)) {
	seen := map[*thunk]bool{}
	for queue := []*value{v}; len(queue) > 0; queue = queue[1:] {
		v, next := queue[0], queue[0].oneOf
		if v.kind == source || v.kind == outputs {
			visit(v)
		} else if deep {
			next = slices.Concat(next, v.items)
		}
		for _, t := range next {
			if r.spend(1) && !seen[t] && r.carries(t) {
				seen[t], queue = true, append(queue, r.force(t))
			}
		}
	}
}

// lose records that the reads in an expression go where they cannot be followed.
func (r *run) lose(expr hclsyntax.Expression, e *env, deep bool) {
	if r.mayCarry(expr, e) {
		r.reads(r.eval(expr, e), deep, useAll)
	}
}

func useAll(read *value) { read.of.usage.all = true }

func (t tracer) forEach(x *hclsyntax.ForExpr, e *env) {
	t.trace(x.CollExpr, e)
	t.lose(x.CollExpr, e, false)
	inside := func(part hclsyntax.Expression) bool { return part != nil && t.touches(part, e) }
	if !t.mayCarry(x.CollExpr, e) && !inside(x.CondExpr) && !inside(x.KeyExpr) && !inside(x.ValExpr) {
		return
	}
	entries, unsure := t.entries(t.eval(x.CollExpr, e), x.SrcRange)
	t = t.when(unsure != nil)
	for _, en := range entries {
		inner, body := en.bind(x, e), t
		if x.CondExpr != nil {
			body = t.guard(x.CondExpr, inner)
			keep, known := t.eval(x.CondExpr, inner).truth()
			if known && !keep {
				continue
			}
			body = body.when(!known)
		}
		body.all(inner, x.KeyExpr, x.ValExpr)
	}
}

func (t tracer) branches(x *hclsyntax.ConditionalExpr, e *env) {
	whenTrue := t.guard(x.Condition, e)
	if !t.touches(x.TrueResult, e) && !t.touches(x.FalseResult, e) {
		return
	}
	truth, known := t.eval(x.Condition, e).truth()
	if truth || !known {
		whenTrue.when(!known).trace(x.TrueResult, e)
	}
	if !truth {
		t.when(!known).trace(x.FalseResult, e)
	}
}

// guard traces a condition, and returns the tracer for the code that runs when it holds.
func (t tracer) guard(condition hclsyntax.Expression, e *env) tracer {
	test := t
	if x, ok := condition.(*hclsyntax.FunctionCallExpr); ok && functionName(x) == "can" && len(x.Args) == 1 {
		if _, direct := x.Args[0].(*hclsyntax.ScopeTraversalExpr); direct {
			test.tested = map[taken]bool{}
			maps.Copy(test.tested, t.guarded)
			t.guarded = test.tested
		}
	}
	test.trace(condition, e)
	return t
}

func (t tracer) function(x *hclsyntax.FunctionCallExpr, e *env) {
	name := functionName(x)
	if (name == "try" || name == "can") && !x.ExpandFinal {
		t.attempts(x, e)
		return
	}
	t.all(e, x.Args...)
	if name == "lookup" && !x.ExpandFinal && len(x.Args) >= 2 {
		t.optional = t.optional || len(x.Args) > 2
		t.selection(x.Args[0], x.Args[1], e)
		return
	}
	role := roles[name]
	if _, pure := functions[name]; !pure {
		role = 0
	}
	for i, arg := range x.Args {
		switch {
		case role == 0:
			t.lose(arg, e, true)
		case role == passes || role == flattens:
		case x.ExpandFinal && i == len(x.Args)-1 && t.mayCarry(arg, e):
			t.reads(t.force(t.anyElement(t.eval(arg, e), false)), false, useAll)
		default:
			t.lose(arg, e, false)
		}
	}
}

// attempts traces try or can. The last argument of try has nothing to fall back on if all before it fail.
func (t tracer) attempts(x *hclsyntax.FunctionCallExpr, e *env) {
	for i, arg := range x.Args {
		inner := t
		if t.touches(arg, e) {
			inner.optional = t.optional || functionName(x) == "can" || i < len(x.Args)-1 ||
				slices.ContainsFunc(x.Args[:i], func(earlier hclsyntax.Expression) bool {
					v, _ := t.attempt(earlier, e)
					return v.kind != failed
				})
			inner.trace(arg, e)
		}
	}
}
