package tfedit

import (
	"cmp"
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/weir/weir/internal/terraform/tfcode"
)

// identity is the workspace whose id an expression gives: a name or an id, or empty if that cannot be told.
type identity struct {
	workspace, organization string
	// assumed says that it is the name given to a module, which the expression takes some output of.
	assumed bool
}

func isResource(b *tfcode.Block, resourceType string) bool {
	return b.Type == "resource" && b.Labels[0] == resourceType
}

func isData(b *tfcode.Block, dataType string) bool {
	return b.Type == "data" && b.Labels[0] == dataType
}

func named(in *tfcode.Instance) identity {
	return identity{workspace: asText(in.Attr("name")), organization: asText(in.Attr("organization"))}
}

// calledBy is the name that a module call gives its workspace.
func calledBy(in *tfcode.Instance) identity {
	argument := "workspace_name"
	if in.Block.Body.Attributes[argument] == nil {
		argument = "name"
	}
	return identity{asText(in.Attr(argument)), asText(in.Attr("organization")), true}
}

func identify(in *tfcode.Instance, expr hclsyntax.Expression) identity {
	// The id of a tfe_workspace_settings is its workspace's.
	if of, attr := in.Target(expr); of != nil && isResource(of.Block, settingsType) && (attr == "id" || attr == "workspace_id") {
		if argument := of.Block.Body.Attributes["workspace_id"]; argument != nil {
			in, expr = of, argument.Expr
		}
	}
	if of, attr := in.Target(expr); of != nil && attr == "id" && (isResource(of.Block, workspaceType) || isData(of.Block, workspaceType)) {
		return named(of)
	}
	if whole, key := lastStep(expr); whole != nil {
		if of := lookupOf(in, whole); of != nil {
			return identity{workspace: asText(in.Eval(key)), organization: asText(of.Attr("organization"))}
		}
		if call := callOf(in, whole); call != nil && asText(in.Eval(expr)) == "" {
			return calledBy(call)
		}
	}
	return identity{workspace: asText(in.Eval(expr))}
}

// lookupOf returns the tfe_workspace_ids whose map of ids an expression is.
func lookupOf(in *tfcode.Instance, expr hclsyntax.Expression) *tfcode.Instance {
	if of, attr := in.Target(expr); of != nil && attr == "ids" && isData(of.Block, lookupType) {
		return of
	}
	return nil
}

// callOf returns the instance of a module block that an expression names.
func callOf(in *tfcode.Instance, expr hclsyntax.Expression) *tfcode.Instance {
	var key hclsyntax.Expression
	block := moduleBlock(in.Module, expr)
	if block == nil {
		expr, key = lastStep(expr)
		if block = moduleBlock(in.Module, expr); block == nil {
			return nil
		}
	}
	wanted := cty.NullVal(cty.DynamicPseudoType)
	if key != nil {
		wanted, _ = in.Eval(key)
	}
	instances, _ := in.Module.Instances(block)
	if i := slices.IndexFunc(instances, func(c *tfcode.Instance) bool { return c.Key.IsKnown() && c.Key.RawEquals(wanted) }); i >= 0 {
		return instances[i]
	}
	return nil
}

func moduleBlock(m *tfcode.Module, expr hclsyntax.Expression) *tfcode.Block {
	if e, ok := expr.(*hclsyntax.ScopeTraversalExpr); ok && len(e.Traversal) == 2 && e.Traversal.RootName() == "module" {
		return m.Block("module." + asText(stepKey(e.Traversal[1]), ""))
	}
	return nil
}

// lastStep takes whole.key or whole[key] apart. Both are nil for any other expression.
func lastStep(expr hclsyntax.Expression) (whole, key hclsyntax.Expression) {
	switch e := expr.(type) {
	case *hclsyntax.ParenthesesExpr:
		return lastStep(e.Expression)
	case *hclsyntax.TemplateWrapExpr:
		return lastStep(e.Wrapped)
	case *hclsyntax.IndexExpr:
		return e.Collection, e.Key
	case *hclsyntax.ScopeTraversalExpr:
		if last := len(e.Traversal) - 1; last > 0 {
			return &hclsyntax.ScopeTraversalExpr{Traversal: e.Traversal[:last]}, &hclsyntax.LiteralValueExpr{Val: stepKey(e.Traversal[last])}
		}
	case *hclsyntax.RelativeTraversalExpr:
		last := len(e.Traversal) - 1
		if whole = e.Source; last > 0 {
			whole = &hclsyntax.RelativeTraversalExpr{Source: e.Source, Traversal: e.Traversal[:last]}
		}
		return whole, &hclsyntax.LiteralValueExpr{Val: stepKey(e.Traversal[last])}
	}
	return nil, nil
}

func stepKey(step hcl.Traverser) cty.Value {
	switch s := step.(type) {
	case hcl.TraverseAttr:
		return cty.StringVal(s.Name)
	case hcl.TraverseIndex:
		return s.Key
	}
	return cty.DynamicVal
}

// identifyAll tells each item of a list. A computed list is followed too, so that one which a person has put right
// counts as done. Where not even its length is known, one empty identity stands for it.
func identifyAll(in *tfcode.Instance, expr hclsyntax.Expression) []identity {
	var all []identity
	if list := writtenList(expr); list != nil {
		for _, item := range list.Exprs {
			all = append(all, identify(in, item))
		}
		return all
	}
	// Of [for … : data.tfe_workspace_ids.x.ids[name]], the names will do.
	if loop, ok := expr.(*hclsyntax.ForExpr); ok {
		if whole, key := lastStep(loop.ValExpr); whole != nil && lookupOf(in, whole) != nil {
			names := *loop
			names.ValExpr, expr = key, &names
		}
	}
	v, _ := in.Eval(expr)
	if !v.IsKnown() || v.IsNull() || !v.CanIterateElements() {
		return []identity{{}}
	}
	for key, item := range v.Elements() {
		if known := asText(item, ""); known != "" || v.Type().IsSetType() {
			all = append(all, identity{workspace: known})
		} else {
			all = append(all, identify(in, &hclsyntax.IndexExpr{Collection: expr, Key: &hclsyntax.LiteralValueExpr{Val: key}}))
		}
	}
	return all
}

// idOutputOf returns the output that holds the id of a call's workspace, or "".
func (c *Code) idOutputOf(d *declaration, given string) string {
	if d.idOutput != "" || !d.alone {
		return d.idOutput
	}
	if !d.installed {
		return cmp.Or(c.idOutputs[d.source], given)
	}
	child, _ := d.Child()
	for _, output := range []string{c.idOutputs[d.source], given, "workspace_id"} {
		if child.Block("output."+output) != nil {
			return output
		}
	}
	return ""
}

// learnOutputs notes which output of each module the consumer lists use. Where they use several, none is trusted.
func (c *Code) learnOutputs(d *declaration) {
	list := writtenList(d.expression(consumerIDs))
	if list == nil {
		return
	}
	for _, item := range list.Exprs {
		whole, key := lastStep(item)
		if call := callOf(d.Instance, whole); call != nil {
			source, output := sourceOf(call.Module.Folder, call.Block), asText(d.Eval(key))
			if earlier, seen := c.idOutputs[source]; seen && earlier != output {
				output = ""
			}
			c.idOutputs[source] = output
		}
	}
}
