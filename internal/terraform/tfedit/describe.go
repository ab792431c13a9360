package tfedit

import (
	"cmp"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/hashicorp/hcl/v2/hclwrite"
	"github.com/zclconf/go-cty/cty"

	"github.com/weir/weir/internal/domain/scan"
	"github.com/weir/weir/internal/domain/topology"
	"github.com/weir/weir/internal/terraform/tfcode"
)

// Describe adds to a root module's scan what that code declares of an organization's workspaces: Owns, Declares,
// Moved and Forgotten. Call it last, as the module cannot be used afterwards. An empty organization stands for any.
func Describe(s *scan.Scan, root *tfcode.Module, organization string) {
	root = root.Supplied(standIns)
	f := newFinder()
	if !f.survey(root) && !slices.ContainsFunc(root.Blocks, func(b *tfcode.Block) bool { return b.Type == "removed" }) {
		return
	}
	found, stopped := f.findAll(root)
	inOrganization := func(d *declaration) bool { return organization == "" || d.in(organization) }
	for _, d := range found {
		o := scan.Owned{Workspace: d.workspace, Address: d.Address, File: d.Block.TypeRange.Filename, Line: d.line()}
		owns := d.kind > kindWorkspace || d.kind == kindWorkspace && d.statesSharing()
		if owns && inOrganization(d) && workspaceName.MatchString(o.Workspace) && scan.IsText(o.Address) && scan.IsText(o.File) && len(s.Owns) < scan.MaxItems {
			s.Owns = append(s.Owns, o)
		}
	}
	describer := describer{scan: s, digests: map[[2]*tfcode.Block]string{}, imported: importedAddresses(root), seen: map[*tfcode.Module]bool{}}
	describer.refactorings(root)
	for _, d := range f.leaves {
		if inOrganization(d) && len(s.Declares) < scan.MaxItems {
			describer.declare(d, stopped)
		}
	}
}

var workspaceName = regexp.MustCompile(`^[\w-]{1,90}$`)

type describer struct {
	scan *scan.Scan
	// digests is keyed by a block and the root module's block that leads to it.
	digests  map[[2]*tfcode.Block]string
	imported map[string]bool
	// seen holds the modules whose moved and removed blocks are in the scan.
	seen      map[*tfcode.Module]bool
	consumers int
}

func (w *describer) declare(d *declaration, stopped error) {
	outermost := d.Instance
	for ; outermost.Module.Call != nil; outermost = outermost.Module.Call {
		w.refactorings(outermost.Module)
	}
	at := outermost.Block.TypeRange
	if !scan.IsText(d.Address) || !scan.IsText(at.Filename) {
		return
	}
	out := scan.Declared{
		Kind: scan.ModuleBlock, Address: d.Address, File: at.Filename, Line: at.Start.Line, Consumers: []string{}, Imported: w.imported[d.Address],
	}
	unknown := func(part, why string) {
		if out.Knows(part) {
			out.Unknown, out.Reason = append(out.Unknown, part), cmp.Or(out.Reason, why)
		}
	}
	switch d.kind {
	case kindWorkspace:
		out.Kind = scan.WorkspaceBlock
	case kindSettings:
		out.Kind = scan.SettingsBlock
	}
	for in := d.Instance; in != nil; in = in.Module.Call {
		if _, why := in.Module.Instances(in.Block); why != "" {
			unknown(scan.UnknownInstances, why)
		}
	}
	if stopped != nil {
		unknown(scan.UnknownInstances, "the code is too large to evaluate")
	}
	if workspaceName.MatchString(d.workspace) {
		out.Name = d.workspace
	} else {
		unknown(scan.UnknownName, d.whyUnknown(nameArgument(d.Block)))
	}
	out.Repository, out.Branch, out.WorkingDirectory = d.repository()
	out.Project = d.project()
	if mode := asName(d.Attr("execution_mode")); slices.Contains([]string{"local", "remote", "agent"}, mode) {
		out.ExecutionMode = mode
	}

	for _, mode := range []topology.Sharing{topology.SharingProject, topology.SharingGlobal} {
		switch value, stated, known := d.flag(flagOf(mode)); {
		case !stated || d.ignores(flagOf(mode)):
		case !known:
			unknown(scan.UnknownSharing, d.whyUnknown(flagOf(mode)))
		case value:
			out.Sharing = string(mode)
		case out.Sharing == "":
			out.Sharing = string(topology.SharingExplicit)
		}
	}
	if !out.Knows(scan.UnknownSharing) {
		out.Sharing = ""
	} else if out.Sharing == "" && d.known != nil && d.known.flagDefault == "false" {
		out.Sharing = string(topology.SharingExplicit)
	}

	stated := d.states(consumerIDs)
	out.StatesList = (stated || d.kind == kindSettings || d.known != nil) && !d.ignores(consumerIDs)
	if stated {
		for _, item := range identifyAll(d.Instance, d.expression(consumerIDs)) {
			if w.consumers++; workspaceName.MatchString(item.workspace) && w.consumers <= scan.MaxConsumers && len(out.Consumers) < scan.MaxItems {
				out.Consumers = append(out.Consumers, item.workspace)
			} else {
				unknown(scan.UnknownConsumers, d.whyUnknown(consumerIDs))
			}
		}
		slices.Sort(out.Consumers)
		out.Consumers = slices.Compact(out.Consumers)
	}
	if len(out.Unknown) > 0 {
		key := [2]*tfcode.Block{d.Block, outermost.Block}
		if w.digests[key] == "" {
			w.digests[key] = digest(d.Instance)
		}
		out.Digest = w.digests[key]
	}
	w.scan.Declares = append(w.scan.Declares, out)
}

func (d *declaration) whyUnknown(argument string) string {
	if _, why := d.Attr(argument); why != "" && scan.IsText(why) {
		return why
	}
	return "Weir cannot tell which workspace " + argument + " names"
}

// project gives scan.Declared.Project.
func (d *declaration) project() string {
	for _, argument := range []string{"project_id", "project_name"} {
		project := asName(d.Attr(argument))
		if reference, isReference := d.expression(argument).(*hclsyntax.ScopeTraversalExpr); project == "" && isReference {
			project = string(hclwrite.TokensForTraversal(reference.Traversal).Bytes())
		}
		if project != "" && scan.IsText(project) && !d.ignores(argument) {
			return project
		}
	}
	return ""
}

// repository gives where the workspace's code is, from a tfe_workspace or from the arguments that modules commonly have for it.
func (d *declaration) repository() (identifier, branch, folder string) {
	first := func(arguments ...string) (text string) {
		for _, name := range arguments {
			text = cmp.Or(text, asName(d.Attr(name)))
		}
		return text
	}
	identifier, branch = first("vcs_repository_identifier", "vcs_repo_identifier", "identifier"), first("vcs_repository_branch", "vcs_repo_branch", "branch")
	if repo := d.vcsRepo(); repo != nil {
		field := func(name string) string {
			return asName(d.Eval(&hclsyntax.IndexExpr{Collection: repo, Key: &hclsyntax.LiteralValueExpr{Val: cty.StringVal(name)}}))
		}
		identifier, branch = cmp.Or(field("identifier"), identifier), cmp.Or(field("branch"), branch)
	}
	folder = strings.Trim(path.Clean("/"+first("working_directory")), "/")
	if !scan.IsText(identifier) || !scan.IsText(branch) || !scan.IsText(folder) {
		return "", "", ""
	}
	return identifier, branch, folder
}

// vcsRepo returns the vcs_repo argument, or a block of that name written as an object.
func (d *declaration) vcsRepo() hclsyntax.Expression {
	object := func(body *hclsyntax.Body) hclsyntax.Expression {
		fields := &hclsyntax.ObjectConsExpr{}
		for name, attr := range body.Attributes {
			fields.Items = append(fields.Items, hclsyntax.ObjectConsItem{KeyExpr: &hclsyntax.LiteralValueExpr{Val: cty.StringVal(name)}, ValueExpr: attr.Expr})
		}
		return fields
	}
	for _, b := range d.Block.Body.Blocks {
		if b.Type == "vcs_repo" {
			return object(b.Body)
		}
		over := b.Body.Attributes["for_each"]
		if b.Type != "dynamic" || !slices.Equal(b.Labels, []string{"vcs_repo"}) || over == nil || len(b.Body.Blocks) != 1 {
			continue
		}
		// This is [for vcs_repo in [for key, value in OVER : {key = key, value = value}] : CONTENT][0].
		iterator := "vcs_repo"
		if attr := b.Body.Attributes["iterator"]; attr != nil {
			iterator = hcl.ExprAsKeyword(attr.Expr)
		}
		entry := &hclsyntax.Body{Attributes: hclsyntax.Attributes{"key": {Expr: variable("key")}, "value": {Expr: variable("value")}}}
		entries := &hclsyntax.ForExpr{KeyVar: "key", ValVar: "value", CollExpr: over.Expr, ValExpr: object(entry)}
		contents := &hclsyntax.ForExpr{ValVar: iterator, CollExpr: entries, ValExpr: object(b.Body.Blocks[0].Body)}
		return &hclsyntax.IndexExpr{Collection: contents, Key: &hclsyntax.LiteralValueExpr{Val: cty.Zero}}
	}
	return d.expression("vcs_repo")
}

func variable(name string) hclsyntax.Expression {
	return &hclsyntax.ScopeTraversalExpr{Traversal: hcl.Traversal{hcl.TraverseRoot{Name: name}}}
}
