package tfcode

import (
	"slices"

	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"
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
	common, _ := convert.UnifyUnsafe([]cty.Type{args[1].Type(), args[2].Type()})
	if common == cty.NilType || args[0].LengthInt() != args[1].LengthInt() {
		return cty.NilVal, errArgument
	}
	keys, keysErr := convert.Convert(args[1], common)
	search, searchErr := convert.Convert(args[2], common)
	if keysErr != nil || searchErr != nil {
		return cty.NilVal, errArgument
	}
	values, wanted := args[0].AsValueSlice(), search.AsValueSlice()
	var matched []cty.Value
	for i, key := range keys.AsValueSlice() {
		if slices.ContainsFunc(wanted, func(w cty.Value) bool { return w.Equals(key).True() }) {
			matched = append(matched, values[i])
		}
	}
	if len(matched) == 0 {
		return cty.ListValEmpty(args[0].Type().ElementType()), nil
	}
	return cty.ListVal(matched), nil
}

// distinct is the library's, which compares each element with every other, but quick for strings.
func distinct(args []cty.Value) (cty.Value, error) {
	if !isStrings(args[0]) {
		return stdlib.Distinct(args[0])
	}
	seen := map[string]bool{}
	return cty.ListVal(slices.DeleteFunc(args[0].AsValueSlice(), func(v cty.Value) bool {
		repeated := seen[v.AsString()]
		seen[v.AsString()] = true
		return repeated
	})), nil
}

// isStrings reports whether v is a list of one or more strings that are all known.
func isStrings(v cty.Value) bool {
	return v.Type().Equals(cty.List(cty.String)) && size(v) > 0 && v.IsWhollyKnown() && !slices.ContainsFunc(v.AsValueSlice(), cty.Value.IsNull)
}
