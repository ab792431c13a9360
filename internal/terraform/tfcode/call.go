package tfcode

import (
	"cmp"
	"reflect"
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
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
		return r.lookupCall(x, e)
	}
	if name == "convert" && !x.ExpandFinal && len(x.Args) == 2 {
		v := r.eval(x.Args[0], e)
		if v.kind == failed {
			return v
		}
		return r.convertTo(v, x.Args[1], "a call of convert")
	}
	if _, pure := functions[name]; !pure && !fileFunctions[name] && name != "templatestring" {
		return unknownValue("it depends on the function " + name + ", which a scan does not evaluate")
	}
	args, unsure := r.arguments(x, e)
	if i := slices.IndexFunc(args, func(v *value) bool { return v.kind == failed }); i >= 0 {
		return args[i]
	}
	var result *value
	if len(args) == 1 && unsure == nil {
		result = args[0].derived(x, func() *value { return r.dispatch(name, args, nil, at) })
	} else {
		result = r.dispatch(name, slices.Clone(args), unsure, at)
	}
	if e.strict && failsInOlderVersions(name, args) {
		return doubted(result, "it depends on whether a call of "+name+" fails in the workspace's version of Terraform")
	}
	for i, arg := range args[:min(len(args), len(x.Args))] {
		if e.strict && (arg.kind == unknown && x.ExpandFinal || mayHaveFailed(x.Args[i], arg)) {
			return doubted(result, arg.why)
		}
	}
	return result
}

// failsInOlderVersions reports whether a call looks for null, or counts from the end.
func failsInOlderVersions(name string, args []*value) bool {
	if len(args) != 2 {
		return false
	}
	n, isNumber := args[1].as(cty.Number)
	return name == "contains" && args[1].isNull() || name == "element" && isNumber && n.AsBigFloat().Sign() < 0
}

// dispatch calls a function whose arguments are evaluated.
func (r *run) dispatch(name string, args []*value, unsure *value, at hcl.Range) *value {
	if unsure == nil {
		if v := r.shortcut(name, args); v != nil {
			return v
		}
	}
	role := roles[name]
	switch {
	case fileFunctions[name] && unsure == nil:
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
	return r.applyNamed(name, functions[name], at, args)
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
	case unsure == nil && len(args) == 1 && name == "nonsensitive":
		return args[0]
	case unsure == nil && len(args) == 1 && name != "coalesce":
		return r.loosenAmongItself(args[0])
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
		boxed[i] = v
		switch {
		case v.isOpen():
			unsure = cmp.Or(unsure, v)
		case v.kind != plain:
			boxed[i] = plainValue(shaped(v, func(t *thunk) cty.Value { return cty.CapsuleVal(boxType, t) }), "")
		}
	}
	if unsure == nil {
		unsure = r.applyNamed(name, functions[name], at, boxed)
		if unsure.kind != unknown {
			return r.retype(name, r.unbox(unsure), args)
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

// retype marks a result's type as uncertain if an argument's is, as a tuple may really be a list. Given lists, concat also converts their elements.
func (r *run) retype(name string, result *value, args []*value) *value {
	switch {
	case roles[name] != rearranges || !slices.ContainsFunc(args, func(v *value) bool { return v.loose }):
		return result
	case name == "concat" || result.kind == plain:
		return r.loosenAmongItself(result)
	}
	return &value{kind: result.kind, keys: result.keys, items: result.items, loose: true}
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
		lazy.items = append(lazy.items, en.value)
		if v.isMapping() {
			lazy.kind, lazy.keys = object, append(lazy.keys, en.key.cty.AsString())
		}
	}
	return lazy
}
