package tfcode

import (
	"cmp"
	"reflect"
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/function"
)

// role says how a function passes on what is in its arguments. A read that enters any other function is lost to sight.
type role int

const (
	// picks returns one element, rearranges returns a collection of the elements, and measures returns none of them.
	picks role = iota + 1
	rearranges
	measures
	// passes returns one of its arguments.
	passes
	flattens
)

var roles = map[string]role{
	"lookup": picks, "one": picks, "element": picks, "length": measures, "keys": measures, "flatten": flattens,
	"merge": rearranges, "concat": rearranges, "values": rearranges, "reverse": rearranges, "slice": rearranges,
	"coalescelist": rearranges, "zipmap": rearranges,
	"try": passes, "can": passes, "coalesce": passes, "tolist": passes, "tomap": passes, "sensitive": passes, "nonsensitive": passes,
}

func (r *run) call(x *hclsyntax.FunctionCallExpr, e *env) *value {
	name, at := functionName(x), x.Range()
	if (name == "try" || name == "can") && !x.ExpandFinal && len(x.Args) > 0 {
		return r.try(x, e)
	}
	if name == "lookup" && !x.ExpandFinal && (len(x.Args) == 2 || len(x.Args) == 3) {
		return r.lookup(r.eval(x.Args[0], e), r.eval(x.Args[1], e), delay(x.Args[2:], e), at)
	}
	f, pure := functions[name]
	onFiles := fileFunctions[name]
	if !pure && !onFiles && name != "templatestring" {
		return unknownValue("it depends on the function " + name + ", which a scan does not evaluate")
	}
	args, unsure := r.arguments(x, e)
	if i := slices.IndexFunc(args, func(v *value) bool { return v.kind == failed }); i >= 0 {
		return args[i]
	}
	switch role := roles[name]; {
	case onFiles && unsure == nil:
		return r.onFiles(name, args, at)
	case role == passes || role == flattens:
		return r.pass(name, args, unsure, at)
	case role != 0:
		return r.rearrange(name, args, unsure, at)
	case unsure != nil:
		return unsure
	case name == "templatestring":
		return r.templateString(args, at)
	}
	return r.applyNamed(name, f, at, args)
}

// arguments evaluates a call's arguments. unsure is set if not even their number is known.
func (r *run) arguments(x *hclsyntax.FunctionCallExpr, e *env) (args []*value, unsure *value) {
	for i, arg := range x.Args {
		v := r.eval(arg, e)
		if !x.ExpandFinal || i < len(x.Args)-1 {
			args = append(args, v)
			continue
		}
		var entries []entry
		entries, unsure = r.entries(v, x.Range())
		for _, en := range entries {
			args = append(args, r.force(en.value))
		}
	}
	return args, unsure
}

// attempt evaluates an argument of try or can. sure says that it is known whether that succeeds.
func (r *run) attempt(expr hclsyntax.Expression, e *env) (v *value, sure bool) {
	v = r.eval(expr, e)
	if _, isReference := expr.(*hclsyntax.ScopeTraversalExpr); isReference || v.kind != list && v.kind != object {
		return v, v.kind != unknown
	}
	return r.settled(v)
}

// settled looks for errors among the elements of v, which have not been evaluated yet.
func (r *run) settled(v *value) (*value, bool) {
	if v.kind != list && v.kind != object {
		return v, v.kind != unknown
	}
	if !r.enter() {
		return v, false
	}
	defer r.leave()
	sure := true
	for _, t := range v.items {
		element, known := r.settled(r.force(t))
		if element.kind == failed {
			return element, true
		}
		sure = sure && known
	}
	return v, sure
}

func (r *run) try(x *hclsyntax.FunctionCallExpr, e *env) *value {
	for i, arg := range x.Args {
		switch v, sure := r.attempt(arg, e); {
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

// pass evaluates a function that needs all of its arguments, without losing a read that is among them.
func (r *run) pass(name string, args []*value, unsure *value, at hcl.Range) *value {
	var s solid
	var ts []*thunk
	for _, v := range args {
		r.solidify(v, &s)
		ts = append(ts, ready(v))
	}
	switch {
	case name == "sensitive":
		return unknownValue("it depends on a sensitive value", ts...)
	case unsure == nil && (!s.linked || s.failure != nil):
		return r.applyNamed(name, functions[name], at, args)
	case name == "flatten" && len(args) == 1:
		flat := &value{kind: list}
		r.flatten(args[0], flat)
		return flat
	case unsure == nil && len(args) == 1 && name != "coalesce":
		return args[0]
	case unsure == nil && name == "coalesce" && args[0].kind == plain && textOf(args[0].cty) != "":
		return args[0]
	}
	return unknownValue(s.why, ts...)
}

func (r *run) flatten(v, into *value) {
	if !r.enter() {
		return
	}
	defer r.leave()
	if !v.isSequence() {
		into.items = append(into.items, ready(v))
	}
	parts := slices.Concat(v.items, v.oneOf)
	known := v.kind != unknown || v.of != nil && v.attr == ""
	if v.isSequence() {
		parts, known = r.splatElements(v)
	} else if v.kind != unknown {
		return
	}
	if !known {
		into.kind, into.why = unknown, cmp.Or(into.why, v.why, whyRun)
	}
	for _, t := range parts {
		r.flatten(r.force(t), into)
	}
}

// boxType lets the library's functions move elements about without evaluating them.
var boxType = cty.Capsule("thunk", reflect.TypeFor[thunk]())

func (r *run) rearrange(name string, args []*value, unsure *value, at hcl.Range) *value {
	if name == "zipmap" && len(args) == 2 && args[0].kind == list {
		var s solid
		if keys := r.solidify(args[0], &s); keys.IsWhollyKnown() {
			args[0] = plainValue(keys, "")
		} else {
			unsure = unknownValue(s.why)
		}
	}
	boxed := make([]*value, len(args))
	for i, v := range args {
		switch boxed[i] = v; {
		case v.isOpen():
			unsure = cmp.Or(unsure, v)
		case v.kind != plain:
			boxed[i] = plainValue(shaped(v, func(t *thunk) cty.Value { return cty.CapsuleVal(boxType, t) }), "")
		}
	}
	if unsure == nil {
		if unsure = r.applyNamed(name, functions[name], at, boxed); unsure.kind != unknown {
			return r.unbox(unsure)
		}
	}
	result := unknownValue(unsure.why)
	for _, v := range args {
		switch roles[name] {
		case picks:
			result.oneOf = append(result.oneOf, r.anyElement(v, false))
		case rearranges:
			result.items = append(result.items, r.anyElement(v, false))
		}
	}
	return result
}

func (r *run) unbox(v *value) *value {
	isBox := func(v *value) bool { return v != nil && v.kind == plain && v.cty.Type() == boxType }
	if isBox(v) {
		return r.force(v.cty.EncapsulatedValue().(*thunk))
	}
	if _, ok := v.length(); !ok {
		return v
	}
	entries, _ := r.entries(v, hcl.Range{})
	if !slices.ContainsFunc(entries, func(en entry) bool { return isBox(en.value.value) }) {
		return v
	}
	lazy := &value{kind: list}
	for _, en := range entries {
		if isBox(en.value.value) {
			en.value = en.value.value.cty.EncapsulatedValue().(*thunk)
		}
		if lazy.items = append(lazy.items, en.value); v.isMapping() {
			lazy.kind, lazy.keys = object, append(lazy.keys, en.key.cty.AsString())
		}
	}
	return lazy
}

func (r *run) apply(f function.Function, at hcl.Range, args ...*value) *value {
	return r.applyNamed("", f, at, args)
}

// applyNamed calls a library function. HCL makes the call, as it converts the arguments in Terraform's way.
func (r *run) applyNamed(name string, f function.Function, at hcl.Range, args []*value) *value {
	var s solid
	call := hclsyntax.FunctionCallExpr{Name: "f"}
	solids := make([]cty.Value, len(args))
	for i, v := range args {
		solids[i] = r.solidify(v, &s)
		call.Args = append(call.Args, &hclsyntax.LiteralValueExpr{Val: solids[i]})
	}
	if s.failure != nil {
		return s.failure
	}
	if !r.affordable(name, solids) {
		return unknownValue(cmp.Or(r.stopped, whySize))
	}
	result, diagnostics := call.Value(&hcl.EvalContext{Functions: map[string]function.Function{"f": f}})
	switch {
	case diagnostics.HasErrors() && s.why != "":
		return unknownValue(s.why)
	case diagnostics.HasErrors():
		return failure(at)
	case !r.weigh(result):
		return unknownValue(cmp.Or(r.stopped, whySize))
	}
	return plainValue(result, s.why)
}
