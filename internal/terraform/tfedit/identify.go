package tfedit

import (
	"cmp"
	"slices"
	"strings"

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

// Only an apply knows a workspace's id. So the code is evaluated with a text in its place that holds the workspace's
// name, and which passes through loops, functions and variables as the id would. The marks are private-use characters.
const (
	standInMark = "\ue000"
	assumedMark = "\ue001"
)

func (id identity) standIn() cty.Value {
	if id.workspace == "" {
		return cty.NilVal
	}
	text := standInMark + id.organization + standInMark + id.workspace
	if id.assumed {
		text += assumedMark
	}
	return cty.StringVal(text)
}

func identityOf(v cty.Value) identity {
	text, assumed := strings.CutSuffix(asText(v, ""), assumedMark)
	if parts := strings.Split(text, standInMark); len(parts) == 3 && parts[0] == "" {
		return identity{parts[2], parts[1], assumed}
	}
	return identity{workspace: asName(v, "")}
}

// asName is asText for a text that is not made from a stand-in.
func asName(v cty.Value, why string) string {
	if text := asText(v, why); !strings.Contains(text, standInMark) {
		return text
	}
	return ""
}

// standIns is the tfcode.Supplier of workspace ids.
func standIns(in *tfcode.Instance, steps ...string) cty.Value {
	b, path := in.Block, strings.Join(steps, ".")
	switch {
	case path == "id" && (isResource(b, workspaceType) || isData(b, workspaceType)):
		return named(in).standIn()
	case isResource(b, settingsType) && (path == "id" || path == "workspace_id"):
		v, _ := in.Attr("workspace_id")
		return identityOf(v).standIn()
	case isData(b, lookupType) && path == "ids":
		return lookedUp(in)
	case isData(b, lookupType) && steps[0] == "ids":
		return identity{workspace: steps[1], organization: asName(in.Attr("organization"))}.standIn()
	case b.Type == "module" && (path == "id" || path == "workspace_id" || path == "workspace.id"):
		return calledBy(in).standIn()
	}
	return cty.NilVal
}

// lookedUp is the map of ids of a tfe_workspace_ids that names each of its workspaces.
func lookedUp(in *tfcode.Instance) cty.Value {
	names, why := in.Attr("names")
	body := in.Block.Body
	if why != "" || names.IsNull() || !names.CanIterateElements() || len(body.Blocks) > 0 ||
		body.Attributes["tag_names"] != nil || body.Attributes["exclude_tags"] != nil || body.Attributes["tag_filters"] != nil {
		return cty.NilVal
	}
	ids, organization := map[string]cty.Value{}, asName(in.Attr("organization"))
	for _, item := range names.Elements() {
		name := asName(item, "")
		if name == "" || strings.Contains(name, "*") {
			return cty.NilVal
		}
		ids[name] = identity{workspace: name, organization: organization}.standIn()
	}
	return cty.ObjectVal(ids)
}

func isResource(b *tfcode.Block, resourceType string) bool {
	return b.Type == "resource" && b.Labels[0] == resourceType
}

func isData(b *tfcode.Block, dataType string) bool {
	return b.Type == "data" && b.Labels[0] == dataType
}

func named(in *tfcode.Instance) identity {
	return identity{workspace: asName(in.Attr("name")), organization: asName(in.Attr("organization"))}
}

// nameArgument is the argument that holds the name of a block's workspace.
func nameArgument(b *tfcode.Block) string {
	if isResource(b, settingsType) {
		return "workspace_id"
	} else if b.Body.Attributes["workspace_name"] != nil {
		return "workspace_name"
	}
	return "name"
}

// calledBy is the name that a module call gives its workspace.
func calledBy(in *tfcode.Instance) identity {
	return identity{asName(in.Attr(nameArgument(in.Block))), asName(in.Attr("organization")), true}
}

func identify(in *tfcode.Instance, expr hclsyntax.Expression) identity {
	v, _ := in.Eval(expr)
	if whole, _ := lastStep(expr); !v.IsKnown() && whole != nil {
		if call := callOf(in, whole); call != nil {
			return calledBy(call)
		}
	}
	return identityOf(v)
}

// callOf returns the instance of a module block that an expression names.
func callOf(in *tfcode.Instance, expr hclsyntax.Expression) *tfcode.Instance {
	var key hclsyntax.Expression
	block := moduleBlock(in.Module, expr)
	if block == nil {
		expr, key = lastStep(expr)
		block = moduleBlock(in.Module, expr)
	}
	if block == nil {
		return nil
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
		whole = e.Source
		if last > 0 {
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

// joinedLists returns the lists that a call of concat or setunion puts together, or nil.
func joinedLists(expr hclsyntax.Expression) []hclsyntax.Expression {
	if call, ok := expr.(*hclsyntax.FunctionCallExpr); ok && !call.ExpandFinal && (call.Name == "concat" || call.Name == "setunion") {
		return call.Args
	}
	return nil
}

// identifyAll tells each item of a list. An empty identity stands for an item, or a part of the list, that is unknown.
func identifyAll(in *tfcode.Instance, expr hclsyntax.Expression) []identity {
	var all []identity
	if list := writtenList(expr); list != nil {
		for _, item := range list.Exprs {
			all = append(all, identify(in, item))
		}
		return all
	}
	if parts := joinedLists(expr); parts != nil {
		for _, part := range parts {
			all = append(all, identifyAll(in, part)...)
		}
		return all
	}
	v, _ := in.Eval(expr)
	if !v.IsKnown() || v.IsNull() || !v.CanIterateElements() {
		return []identity{{}}
	}
	for _, item := range v.Elements() {
		all = append(all, identityOf(item))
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
