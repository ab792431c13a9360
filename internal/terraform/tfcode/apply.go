package tfcode

import (
	"cmp"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/function"
)

func (r *run) apply(f function.Function, at hcl.Range, args ...*value) *value {
	return r.applyNamed("", f, at, args)
}

// applyNamed calls a library function. HCL makes the call, as it converts the arguments in Terraform's way.
func (r *run) applyNamed(name string, f function.Function, at hcl.Range, args []*value) *value {
	var s solid
	call := hclsyntax.FunctionCallExpr{Name: "f"}
	solids := make([]cty.Value, len(args))
	for i, v := range args {
		solids[i] = r.pack(r.solidify(v, &s), packedAs(name, f, i))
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
	case s.loose && (diagnostics.HasErrors() || comparesTypes(name, solids)):
		return unknownValue(whyType)
	case diagnostics.HasErrors():
		return failure(at)
	case !r.weigh(result):
		return unknownValue(cmp.Or(r.stopped, whySize))
	}
	if unifies[name] && (s.why != "" || s.loose) {
		return r.loosenResult(name, plainValue(result, s.why), solids)
	}
	return plainValue(result, s.why)
}

// loosenResult marks the parts of a result whose type Terraform may have changed. Functions such as coalesce convert their
// arguments to one type, and that type cannot be told while some of them are unknown.
func (r *run) loosenResult(name string, result *value, args []cty.Value) *value {
	var peers []cty.Type
	for _, v := range args {
		peers = append(peers, shapeOf(v))
	}
	if name == "coalesce" {
		return r.loosen(result, peers)
	} else if result.kind != plain || result.cty.Type().IsCollectionType() && result.cty.Type().ElementType() == cty.String || result.cty.IsWhollyKnown() && result.why == "" {
		return result
	}
	return r.loosenAmongItself(result)
}

// comparesTypes reports whether a call tells a list from a tuple, or a map from an object.
func comparesTypes(name string, args []cty.Value) bool {
	return (name == "==" || name == "contains" || name == "index") && len(args) == 2 && !args[1].IsNull() && args[1].CanIterateElements()
}

// packedAs is the type to which a function converts an argument.
func packedAs(name string, f function.Function, i int) cty.Type {
	switch {
	case name == "tomap":
		return cty.Map(cty.DynamicPseudoType)
	case name == "tolist" || name == "toset" || name == "setproduct":
		return cty.List(cty.DynamicPseudoType)
	case i < len(f.Params()):
		return f.Params()[i].Type
	case f.VarParam() != nil:
		return f.VarParam().Type
	}
	return cty.DynamicPseudoType
}
