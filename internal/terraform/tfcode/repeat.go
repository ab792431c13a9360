package tfcode

import (
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
)

// Code such as keys(m)[count.index] does the same work for each of n items. What is here keeps that from costing n times n.

// large is the size from which work on a collection is remembered, or done in a way of Weir's own.
const large = 32

// evaluation is an expression, and whether it was evaluated inside try or can.
type evaluation struct {
	expr   hclsyntax.Expression
	strict bool
}

// home returns the outermost scope in which an expression means what it does in e, or nil if no loop lies between them.
func (r *run) home(expr hclsyntax.Expression, e *env) *env {
	switch expr.(type) {
	case *hclsyntax.FunctionCallExpr, *hclsyntax.ForExpr, *hclsyntax.SplatExpr, *hclsyntax.ConditionalExpr,
		*hclsyntax.TupleConsExpr, *hclsyntax.ObjectConsExpr:
	default:
		return nil
	}
	var home *env
	for ; e.outer != nil && e.name != splatItem; e = e.outer {
		if e.name == "" {
			continue
		} else if r.namesIn(expr)[e.name] {
			break
		}
		home = e.outer
	}
	return home
}

func (r *run) namesIn(expr hclsyntax.Expression) map[string]bool {
	names := r.names[expr]
	if names == nil {
		names = map[string]bool{}
		for _, reference := range expr.Variables() {
			names[reference.RootName()] = true
		}
		r.spend(expr.Range().End.Byte/256 - expr.Range().Start.Byte/256)
		r.names[expr] = names
	}
	return names
}

// remembered holds results by any comparable key.
type remembered map[any]*value

func (m *remembered) once(key any, work func() *value) *value {
	v := (*m)[key]
	if v == nil {
		v = work()
		if *m == nil {
			*m = remembered{}
		}
		(*m)[key] = v
	}
	return v
}

// worked is what has been found out about a large collection.
type worked struct {
	entries []entry
	results remembered
	// positions gives the first place of each string. It is nil if some element is not known.
	positions map[string]int
	searched  bool
	holds     carrying
}

// memory returns nil for a value that is not a large collection.
func (v *value) memory() *worked {
	if v.worked == nil && (len(v.items) >= large && v.kind != unknown || v.kind == plain && size(v.cty) >= large) {
		v.worked = &worked{}
	}
	return v.worked
}

// derived is the result of work that depends on v and key alone.
func (v *value) derived(key any, work func() *value) *value {
	if memory := v.memory(); memory != nil {
		return memory.results.once(key, work)
	}
	return work()
}

// shortcut answers the calls that need not look at each element of a large collection. It returns nil for any other.
func (r *run) shortcut(name string, args []*value) *value {
	if len(args) == 0 || args[0].memory() == nil || !slices.Contains([]string{"length", "element", "contains", "index", "toset"}, name) {
		return nil
	}
	from := args[0]
	entries, unsure := r.entries(from, hcl.Range{})
	ordered := from.isSequence() && (from.kind == list || !from.cty.Type().IsSetType())
	switch {
	case unsure != nil:
	case name == "length" && len(args) == 1:
		return plainValue(cty.NumberIntVal(int64(len(entries))), "")
	case name == "toset" && len(args) == 1 && ordered:
		return r.setOfStrings(entries)
	case len(args) != 2:
	case name == "element" && ordered:
		if i, ok := args[1].whole(); ok && i < maxWhole {
			return r.force(entries[i%len(entries)].value)
		}
	case args[1].kind != plain || args[1].isNull() || args[1].cty.Type() != cty.String:
	case name == "contains" && from.isSequence() && r.positions(from) != nil:
		_, found := r.positions(from)[args[1].cty.AsString()]
		return plainValue(cty.BoolVal(found), "")
	case name == "index" && ordered:
		if i, found := r.positions(from)[args[1].cty.AsString()]; found {
			return plainValue(cty.NumberIntVal(int64(i)), "")
		}
	}
	return nil
}

// setOfStrings returns nil unless all elements are known strings. It lists the set's entries itself, as the library
// sorts a set anew each time that it is walked.
func (r *run) setOfStrings(entries []entry) *value {
	texts := make([]string, len(entries))
	for i, item := range entries {
		element := r.force(item.value)
		if element.kind != plain || element.isNull() || element.cty.Type() != cty.String {
			return nil
		}
		texts[i] = element.cty.AsString()
		if !r.spend(4 + len(texts[i])/64) {
			return nil
		}
	}
	slices.Sort(texts)
	set := &value{kind: plain, worked: &worked{}}
	var elements []cty.Value
	for _, text := range slices.Compact(texts) {
		element := textValue(text)
		elements, set.worked.entries = append(elements, element.cty), append(set.worked.entries, entry{element, ready(element)})
	}
	set.cty = cty.SetVal(elements)
	return set
}

func (r *run) positions(v *value) map[string]int {
	memory := v.memory()
	if memory.searched {
		return memory.positions
	}
	memory.searched = true
	positions := make(map[string]int, len(memory.entries))
	for i, item := range slices.Backward(memory.entries) {
		element := r.force(item.value)
		if element.kind != plain || element.loose {
			return nil
		} else if element.cty.Type() == cty.String && !element.isNull() {
			positions[element.cty.AsString()] = i
		}
	}
	memory.positions = positions
	return positions
}

// tracing is an expression, and all about a tracer that bears on the uses that it finds there.
type tracing struct {
	expr                  hclsyntax.Expression
	optional, conditional bool
	lastLine              int
}

// repeats reports whether the tracer has been through an expression in an earlier round of the loop that it is in.
func (t tracer) repeats(expr hclsyntax.Expression, e *env) bool {
	home := t.home(expr, e)
	if home == nil || t.guarded != nil || t.tested != nil {
		return false
	}
	repeats := true
	home.results.once(tracing{expr, t.optional, t.conditional, t.lastLine}, func() *value {
		repeats = false
		return &value{}
	})
	return repeats
}
