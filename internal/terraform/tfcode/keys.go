package tfcode

import (
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/weir/weir/internal/domain/scan"
)

// writtenKeys gives scan.Output.Keys for an expression that is an object written out, in place or in a local.
// It evaluates nothing, so the keys are words of the code and never values.
func (m *Module) writtenKeys(expr hclsyntax.Expression) string {
	if reference, isReference := expr.(*hclsyntax.ScopeTraversalExpr); isReference {
		address, rest := split(reference.Traversal)
		if name, isLocal := strings.CutPrefix(address, "local."); isLocal && len(rest) == 0 && m.locals[name] != nil {
			expr = m.locals[name].Expr
		}
	}
	object, isObject := expr.(*hclsyntax.ObjectConsExpr)
	if !isObject {
		return ""
	}
	keys := make([]string, len(object.Items))
	for i, item := range object.Items {
		keys[i] = writtenKey(item.KeyExpr)
		if !scan.IsName(keys[i]) {
			return ""
		}
	}
	slices.Sort(keys)
	if all := strings.Join(keys, " "); scan.IsText(all) {
		return all
	}
	return ""
}

// writtenKey is a bare word or a plain string, or else empty.
func writtenKey(expr hclsyntax.Expression) string {
	if key, isKey := expr.(*hclsyntax.ObjectConsKeyExpr); isKey && !key.ForceNonLiteral {
		expr = key.Wrapped
	}
	if template, isTemplate := expr.(*hclsyntax.TemplateExpr); isTemplate && template.IsStringLiteral() {
		text, _ := template.Value(nil)
		return text.AsString()
	}
	return hcl.ExprAsKeyword(expr)
}

// firstKey gives scan.Use.Key for the steps that follow an output's name.
func firstKey(steps hcl.Traversal) string {
	if len(steps) == 0 {
		return ""
	}
	if key, known := stepKey(steps[0]).text(); known && scan.IsName(key) {
		return key
	}
	return ""
}
