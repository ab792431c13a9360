package tfedit

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/weir/weir/internal/terraform/tfcode"
)

// digest sums up the expressions that decide a block's instances, name and sharing, with the locals and arguments behind them.
// Comments and layout do not count.
func digest(in *tfcode.Instance) string {
	sum := sha256.New()
	seen := map[hclsyntax.Expression]bool{}
	var add func(m *tfcode.Module, attr *hclsyntax.Attribute)
	add = func(m *tfcode.Module, attr *hclsyntax.Attribute) {
		if attr == nil || seen[attr.Expr] {
			return
		}
		seen[attr.Expr] = true
		_ = hclsyntax.VisitAll(attr, func(n hclsyntax.Node) hcl.Diagnostics {
			fmt.Fprintf(sum, "%T %s\n", n, nodeText(n))
			return nil
		})
		for _, t := range attr.Expr.Variables() {
			switch name := secondName(t); {
			case t.RootName() == "local":
				add(m, localNamed(m.Folder, name))
			case t.RootName() == "var" && m.Call != nil && m.Call.Block.Body.Attributes[name] != nil:
				add(m.Call.Module, m.Call.Block.Body.Attributes[name])
			case t.RootName() == "var" && m.Block("var."+name) != nil:
				add(m, m.Block("var." + name).Body.Attributes["default"])
			}
		}
	}
	for _, name := range append(sharingAttributes(), nameArgument(in.Block)) {
		add(in.Module, in.Block.Body.Attributes[name])
	}
	for ; in != nil; in = in.Module.Call {
		add(in.Module, in.Block.Body.Attributes["count"])
		add(in.Module, in.Block.Body.Attributes["for_each"])
	}
	return hex.EncodeToString(sum.Sum(nil)[:8])
}

// nodeText is what a node says by itself, without the nodes inside it.
func nodeText(n hclsyntax.Node) string {
	steps := func(t hcl.Traversal) (text string) {
		for _, step := range t {
			text += stepKey(step).GoString()
		}
		return text
	}
	switch e := n.(type) {
	case *hclsyntax.Attribute:
		return e.Name
	case *hclsyntax.LiteralValueExpr:
		return e.Val.GoString()
	case *hclsyntax.ScopeTraversalExpr:
		return e.Traversal.RootName() + steps(e.Traversal[1:])
	case *hclsyntax.RelativeTraversalExpr:
		return steps(e.Traversal)
	case *hclsyntax.FunctionCallExpr:
		return e.Name
	case *hclsyntax.ObjectConsKeyExpr:
		return hcl.ExprAsKeyword(e.Wrapped)
	case *hclsyntax.BinaryOpExpr:
		return fmt.Sprint(slices.Index([]*hclsyntax.Operation{
			hclsyntax.OpEqual, hclsyntax.OpNotEqual, hclsyntax.OpLogicalAnd, hclsyntax.OpLogicalOr, hclsyntax.OpAdd, hclsyntax.OpSubtract,
			hclsyntax.OpLessThan, hclsyntax.OpLessThanOrEqual, hclsyntax.OpGreaterThan, hclsyntax.OpGreaterThanOrEqual,
			hclsyntax.OpMultiply, hclsyntax.OpDivide,
		}, e.Op))
	}
	return ""
}

// secondName is the name in a reference such as local.name.
func secondName(t hcl.Traversal) string {
	if len(t) < 2 {
		return ""
	}
	return asText(stepKey(t[1]), "")
}

// localNamed returns a local value's definition, or nil. An override file's comes last, and wins.
func localNamed(f *tfcode.Folder, name string) (found *hclsyntax.Attribute) {
	for _, b := range f.Blocks {
		if attr := b.Body.Attributes[name]; b.Type == "locals" && attr != nil {
			found = attr
		}
	}
	return found
}
