package tfcode

import (
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	hcljson "github.com/hashicorp/hcl/v2/json"
	"github.com/zclconf/go-cty/cty"

	"github.com/weir/weir/internal/domain/scan"
	"github.com/weir/weir/internal/prose"
)

// jsonBlocks gives the number of labels of each property that is a block. JSON has no other way to tell one.
type jsonBlocks map[string]int

var (
	fileBlocks = jsonBlocks{
		"terraform": 0, "locals": 0, "import": 0, "variable": 1, "output": 1, "module": 1, "provider": 1, "check": 1,
		"resource": 2, "data": 2, "ephemeral": 2,
	}
	resourceBlocks = jsonBlocks{"lifecycle": 0, "dynamic": 1}
	nestedBlocks   = map[string]jsonBlocks{
		"terraform": {"cloud": 0, "backend": 1}, "cloud": {"workspaces": 0}, "backend": {"workspaces": 0},
		"check": {"data": 2}, "resource": resourceBlocks, "data": resourceBlocks, "ephemeral": resourceBlocks,
		"dynamic": {"content": 0}, "content": {"dynamic": 1},
	}
	// keywords are the arguments whose strings hold an expression with no ${}.
	keywords = map[string]bool{
		"variable.type": true, "output.type": true, "resource.provider": true, "data.provider": true, "ephemeral.provider": true,
		"module.providers": true, "dynamic.iterator": true, "resource.depends_on": true, "data.depends_on": true,
		"module.depends_on": true,
	}
)

// stringMode says what a JSON string stands for.
type stringMode int

const (
	asText stringMode = iota
	asTemplate
	asExpression
)

// jsonFile rewrites a JSON file as native syntax, so that one evaluator serves both.
type jsonFile struct{ diagnostics hcl.Diagnostics }

func parseJSON(name string, src []byte, blocks jsonBlocks) (*hclsyntax.Body, *scan.Unresolved) {
	src = []byte(prose.Decode(src))
	if jsonTooDeep(src) {
		return nil, new(fault("", startOf(name), reasonNesting))
	}
	expr, diagnostics := hcljson.ParseExpression(src, name)
	if diagnostics.HasErrors() {
		return nil, syntaxFault(name, src, diagnostics)
	}
	var f jsonFile
	body := f.body("", expr, blocks)
	if f.diagnostics.HasErrors() {
		return nil, syntaxFault(name, src, f.diagnostics)
	}
	return body, nil
}

func jsonTooDeep(src []byte) bool {
	depth, quoted := 0, false
	for i := 0; i < len(src) && depth <= MaxNesting; i++ {
		switch c := src[i]; {
		case c == '"' || quoted && c < ' ':
			quoted = !quoted
		case quoted && c == '\\':
			i++
		case quoted:
		case c == '[' || c == '{':
			depth++
		case c == ']' || c == '}':
			depth = max(0, depth-1)
		}
	}
	return depth > MaxNesting
}

func (f *jsonFile) properties(object hcl.Expression, visit func(name string, key, value hcl.Expression)) {
	pairs, diagnostics := hcl.ExprMap(object)
	f.diagnostics = append(f.diagnostics, diagnostics...)
	for _, p := range pairs {
		if name, _ := p.Key.Value(nil); name.AsString() != "//" {
			visit(name.AsString(), p.Key, p.Value)
		}
	}
}

func (f *jsonFile) body(blockType string, object hcl.Expression, blocks jsonBlocks) *hclsyntax.Body {
	body := &hclsyntax.Body{Attributes: hclsyntax.Attributes{}, SrcRange: object.Range()}
	f.properties(object, func(name string, key, value hcl.Expression) {
		if labels, ok := blocks[name]; ok {
			f.blocks(body, hclsyntax.Block{Type: name, TypeRange: key.Range()}, labels, value)
			return
		}
		mode := asTemplate
		if keywords[blockType+"."+name] {
			mode = asExpression
		} else if blockType == "" || blockType == "variable" && name != "validation" || name == "description" && blockType == "output" {
			mode = asText
		}
		body.Attributes[name] = &hclsyntax.Attribute{
			Name: name, Expr: f.expression(value, mode), NameRange: key.Range(), SrcRange: hcl.RangeBetween(key.Range(), value.Range()),
		}
	})
	return body
}

func (f *jsonFile) blocks(into *hclsyntax.Body, b hclsyntax.Block, labels int, value hcl.Expression) {
	switch items, notList := hcl.ExprList(value); {
	case notList == nil:
		for _, item := range items {
			f.blocks(into, b, labels, item)
		}
	case len(b.Labels) < labels:
		f.properties(value, func(name string, key, value hcl.Expression) {
			inner := b
			inner.Labels, inner.TypeRange = slices.Concat(b.Labels, []string{name}), key.Range()
			f.blocks(into, inner, labels, value)
		})
	default:
		b.Body, b.CloseBraceRange = f.body(b.Type, value, nestedBlocks[b.Type]), value.Range()
		into.Blocks = append(into.Blocks, &b)
	}
}

func (f *jsonFile) expression(e hcl.Expression, mode stringMode) hclsyntax.Expression {
	at := e.Range()
	if items, notList := hcl.ExprList(e); notList == nil {
		tuple := &hclsyntax.TupleConsExpr{SrcRange: at}
		for _, item := range items {
			tuple.Exprs = append(tuple.Exprs, f.expression(item, mode))
		}
		return tuple
	}
	if pairs, notMap := hcl.ExprMap(e); notMap == nil {
		object := &hclsyntax.ObjectConsExpr{SrcRange: at}
		for _, p := range pairs {
			object.Items = append(object.Items, hclsyntax.ObjectConsItem{KeyExpr: f.expression(p.Key, mode), ValueExpr: f.expression(p.Value, mode)})
		}
		return object
	}
	v, _ := e.Value(nil)
	if mode == asText || v.Type() != cty.String || mode == asTemplate && !strings.Contains(v.AsString(), "{") {
		return &hclsyntax.LiteralValueExpr{Val: v, SrcRange: at}
	}
	expr := parseText(v.AsString(), at, mode == asTemplate)
	if expr == nil {
		f.diagnostics = append(f.diagnostics, &hcl.Diagnostic{Severity: hcl.DiagError, Subject: &at})
		return &hclsyntax.LiteralValueExpr{Val: cty.DynamicVal, SrcRange: at}
	}
	if mode == asExpression {
		return expr
	}
	// The brackets keep the string's true line, as each \n in it counts as a line inside.
	return &hclsyntax.ParenthesesExpr{Expression: expr, SrcRange: at}
}
