package tfcode

import (
	"slices"

	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/function"
	"github.com/zclconf/go-cty/cty/function/stdlib"
)

// These are the collection functions that Terraform has beyond cty's library. Where one meets an element that is
// null or unknown it may panic: cty turns that into an error, and applyNamed an error with unknowns into an unknown.

func length(args []cty.Value) (cty.Value, error) {
	switch v := args[0]; {
	case v.Type() == cty.String:
		return stdlib.Strlen(v)
	case v.Type().IsObjectType():
		return cty.NumberIntVal(int64(v.LengthInt())), nil
	default:
		return stdlib.Length(v)
	}
}

func one(args []cty.Value) (cty.Value, error) {
	v := plainValue(args[0], "")
	switch n, known := v.length(); {
	case !known || !v.isSequence() || n > 1:
		return cty.NilVal, errArgument
	case n == 0:
		return cty.NullVal(cty.DynamicPseudoType), nil
	}
	return v.cty.AsValueSlice()[0], nil
}

func indexOf(args []cty.Value) (cty.Value, error) {
	if t := args[0].Type(); t.IsListType() || t.IsTupleType() {
		for i, element := range args[0].Elements() {
			if element.Equals(args[1]).True() {
				return i, nil
			}
		}
	}
	return cty.NilVal, errArgument
}

func sum(args []cty.Value) (cty.Value, error) {
	if args[0].LengthInt() == 0 {
		return cty.NilVal, errArgument
	}
	total := cty.Zero
	for _, n := range args[0].Elements() {
		total = total.Add(n)
	}
	return total, nil
}

// quantifier is anytrue or alltrue: one element that equals decisive settles it.
func quantifier(decisive bool) function.Function {
	return define(func(args []cty.Value) (cty.Value, error) {
		result := cty.BoolVal(!decisive)
		for _, v := range args[0].Elements() {
			if !v.IsKnown() {
				result = v
			} else if (!v.IsNull() && v.True()) == decisive {
				return cty.BoolVal(decisive), nil
			}
		}
		return result, nil
	}, cty.List(cty.Bool))
}

func transpose(args []cty.Value) (cty.Value, error) {
	keysOf := map[string][]cty.Value{}
	for key, values := range args[0].Elements() {
		for _, v := range values.Elements() {
			keysOf[v.AsString()] = append(keysOf[v.AsString()], key)
		}
	}
	if len(keysOf) == 0 {
		return cty.MapValEmpty(cty.List(cty.String)), nil
	}
	lists := make(map[string]cty.Value, len(keysOf))
	for name, keys := range keysOf {
		lists[name] = cty.ListVal(keys)
	}
	return cty.MapVal(lists), nil
}

func matchKeys(args []cty.Value) (cty.Value, error) {
	values, wanted := args[0].AsValueSlice(), args[2].AsValueSlice()
	if len(values) != args[1].LengthInt() {
		return cty.NilVal, errArgument
	}
	var matched []cty.Value
	for i, key := range args[1].AsValueSlice() {
		if slices.ContainsFunc(wanted, func(w cty.Value) bool { return w.Equals(key).True() }) {
			matched = append(matched, values[i])
		}
	}
	if len(matched) == 0 {
		return cty.ListValEmpty(args[0].Type().ElementType()), nil
	}
	return cty.ListVal(matched), nil
}
