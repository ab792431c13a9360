package tfedit

import (
	"slices"
	"strconv"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
)

// call follows the functions that pass on or gather the items of their arguments.
func (t *tracer) call(c cursor, e *hclsyntax.FunctionCallExpr, keys []cty.Value) {
	if len(e.Args) == 0 {
		return
	}
	if e.ExpandFinal {
		if e.Name == "merge" && len(keys) > 0 {
			t.mergedFrom(c, e.Args[len(e.Args)-1], keys)
		}
		return
	}
	switch e.Name {
	case "flatten":
		t.flattened(c, e.Args[0], keys)
	case "concat", "setunion", "merge":
		for _, arg := range e.Args {
			t.trace(c, arg, keys)
		}
	case "lookup":
		if len(e.Args) > 1 {
			t.trace(c, e.Args[0], append([]cty.Value{c.eval(e.Args[1])}, keys...))
		}
	case "try", "coalesce", "toset", "tolist", "tomap", "sort", "distinct", "compact", "values", "sensitive", "nonsensitive":
		t.trace(c, e.Args[0], keys)
	}
}

// mergedFrom follows a key into the last of a list of maps that has it.
func (t *tracer) mergedFrom(c cursor, list hclsyntax.Expression, keys []cty.Value) {
	for _, item := range slices.Backward(elements(t.value(c, list, list))) {
		if _, diags := hcl.Index(item.value, keys[0], nil); !diags.HasErrors() {
			t.trace(c, list, append([]cty.Value{item.key}, keys...))
			return
		}
	}
}

// flattened turns an index of the flat list into the indexes of the nested ones.
func (t *tracer) flattened(c cursor, nested hclsyntax.Expression, keys []cty.Value) {
	if len(keys) == 0 {
		t.trace(c, nested, nil)
		return
	}
	skip, err := strconv.Atoi(keyText(keys[0]))
	var search func(list cty.Value, path []cty.Value)
	search = func(list cty.Value, path []cty.Value) {
		for _, item := range elements(list) {
			switch inner := item.value.Type(); {
			case skip < 0:
				return
			case inner.IsTupleType() || inner.IsListType() || inner.IsSetType():
				search(item.value, append(slices.Clip(path), item.key))
			case skip == 0:
				t.trace(c, nested, slices.Concat(path, []cty.Value{item.key}, keys[1:]))
				fallthrough
			default:
				skip--
			}
		}
	}
	if err == nil {
		search(t.value(c, nested, nested), nil)
	}
}

type element struct{ key, value cty.Value }

func elements(collection cty.Value) (all []element) {
	if collection.IsKnown() && !collection.IsNull() && collection.CanIterateElements() {
		for key, value := range collection.Elements() {
			all = append(all, element{key, value})
		}
	}
	return all
}
