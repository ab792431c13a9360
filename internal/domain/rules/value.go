package rules

import (
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
)

// Values are read from the syntax tree and never evaluated, so that no file can cost more than its length.

// given returns an attribute's value, or nil if it is omitted or null.
func given(body *hclsyntax.Body, name string) hclsyntax.Expression {
	attribute := body.Attributes[name]
	if attribute == nil || describe(attribute.Expr) == "null" {
		return nil
	}
	return attribute.Expr
}

func quoted(e hclsyntax.Expression) (string, bool) {
	template, ok := e.(*hclsyntax.TemplateExpr)
	if !ok {
		return "", false
	}
	var text strings.Builder
	for _, part := range template.Parts {
		literal, ok := part.(*hclsyntax.LiteralValueExpr)
		if !ok || literal.Val.Type() != cty.String {
			return "", false
		}
		text.WriteString(literal.Val.AsString())
	}
	return text.String(), true
}

func boolean(e hclsyntax.Expression) (value, ok bool) {
	if describe(e) != "a boolean" {
		return false, false
	}
	return e.(*hclsyntax.LiteralValueExpr).Val.True(), true
}

// scalar reads a string, or a number or boolean as it is written: 1.10 stays "1.10".
func (p *parser) scalar(e hclsyntax.Expression) (string, bool) {
	if what := describe(e); what == "a number" || what == "a boolean" {
		return p.text[e.Range().Start.Byte:e.Range().End.Byte], true
	}
	return quoted(e)
}

func describe(e hclsyntax.Expression) string {
	switch e := e.(type) {
	case *hclsyntax.LiteralValueExpr:
		if e.Val.IsNull() {
			return "null"
		} else if e.Val.Type() == cty.Bool {
			return "a boolean"
		}
		return "a number"
	case *hclsyntax.UnaryOpExpr:
		if literal, ok := e.Val.(*hclsyntax.LiteralValueExpr); ok && e.Op == hclsyntax.OpNegate && literal.Val.Type() == cty.Number {
			return "a number"
		}
	case *hclsyntax.TupleConsExpr:
		return "a list"
	case *hclsyntax.ObjectConsExpr:
		return "a map"
	case *hclsyntax.ScopeTraversalExpr:
		return "a name without quotes; rules have no variables"
	}
	if text, ok := quoted(e); ok && text == "" {
		return "an empty string"
	} else if ok {
		return "a string"
	}
	return "an expression; rules take plain values only"
}

func (p *parser) mismatch(e hclsyntax.Expression, want string) {
	p.report(e.Range(), "%s This is %s.", want, describe(e))
}

// item is one string of a list, and where it stands.
type item struct {
	text string
	expr hclsyntax.Expression
}

func texts(items []item) []string {
	list := make([]string, len(items))
	for i, it := range items {
		list[i] = it.text
	}
	return list
}

// list reads a list of strings, none of them empty.
func (p *parser) list(e hclsyntax.Expression, want string) []item {
	tuple, ok := e.(*hclsyntax.TupleConsExpr)
	if !ok {
		p.mismatch(e, want)
		return nil
	}
	var items []item
	for _, element := range tuple.Exprs {
		if text, _ := p.scalar(element); text != "" {
			items = append(items, item{text, element})
		} else {
			p.report(element.Range(), "%s This item is %s.", want, describe(element))
		}
	}
	return items
}
