package tfcode

import (
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/weir/weir/internal/domain/scan"
)

// The search for branches that are not taken is a hint and no proof, so it is kept short.
const (
	maxBranches         = 32
	maxBranchDepth      = 32
	maxBranchInstances  = 32
	maxBranchExpression = 2000
)

// Untaken lists the workspaces that a root module's data sources would read with other values: in the other arm of a
// condition, under another key of a map, or with a count above zero. Call it after Scan, with that scan.
func (m *Module) Untaken(s *scan.Scan) []scan.Untaken {
	read := map[string]bool{}
	for _, r := range s.Reads {
		read[strings.ToLower(r.Workspace)] = true
	}
	var found []scan.Untaken
	m.run.survive(func() { m.findUntaken(&found) })
	return slices.DeleteFunc(found, func(u scan.Untaken) bool { return read[strings.ToLower(u.Workspace)] })
}

func (m *Module) findUntaken(found *[]scan.Untaken) {
	r := m.run
	for _, b := range m.Blocks {
		if r.stopped != "" || readKind(b) == "" && (b.Type != "module" || !r.mayRead(r.child(m.node, b))) {
			continue
		}
		instances := m.expand(b).instances
		if len(instances) == 0 {
			instances = []*Instance{m.instance(b, cty.UnknownVal(cty.String), m.env)}
		}
		for _, in := range instances[:min(len(instances), maxBranchInstances)] {
			if b.Type != "module" {
				in.findUntaken(found)
			} else if child, _ := in.Child(); child != nil {
				child.findUntaken(found)
			}
		}
	}
}

func (in *Instance) findUntaken(found *[]scan.Untaken) {
	search := branchSearch{run: in.Module.run}
	argument, workspace, organization := "workspace", []string(nil), in.Block.Body.Attributes["organization"]
	var organizationKeys []string
	if readKind(in.Block) == scan.RemoteState {
		argument, workspace = "config", []string{"workspaces", "name"}
		organization, organizationKeys = in.Block.Body.Attributes[argument], []string{"organization"}
	}
	attr := in.Block.Body.Attributes[argument]
	if attr == nil {
		return
	}
	u := scan.Untaken{File: clip(in.Block.TypeRange.Filename), Line: in.Block.TypeRange.Start.Line}
	names := search.texts(attr.Expr, in.env, workspace, 0)
	if organization != nil && len(names) > 0 {
		if all := search.texts(organization.Expr, in.env, organizationKeys, 0); len(all) == 1 && scan.IsName(all[0]) {
			u.Organization = all[0]
		}
	}
	for _, u.Workspace = range names {
		if scan.IsName(u.Workspace) && len(*found) < scan.MaxItems {
			*found = append(*found, u)
		}
	}
}

type branchSearch struct {
	run     *run
	visited int
}

// anyKey stands for a key that may differ between workspaces.
const anyKey = "\x00"

// texts lists what an expression may give under some keys, whichever way its conditions and look-ups go.
func (s *branchSearch) texts(expr hclsyntax.Expression, e *env, keys []string, depth int) (texts []string) {
	s.visited++
	if depth > maxBranchDepth || s.visited > maxBranchExpression || !s.run.spend(1) {
		return nil
	}
	add := func(expr hclsyntax.Expression, e *env, keys ...string) {
		texts = append(texts, s.texts(expr, e, keys, depth+1)...)
	}
	switch x := expr.(type) {
	case *hclsyntax.ParenthesesExpr:
		add(x.Expression, e, keys...)
	case *hclsyntax.TemplateWrapExpr:
		add(x.Wrapped, e, keys...)
	case *hclsyntax.ConditionalExpr:
		add(x.TrueResult, e, keys...)
		add(x.FalseResult, e, keys...)
	case *hclsyntax.TemplateExpr:
		if len(keys) == 0 {
			texts = s.joined(x, e, depth)
		}
	case *hclsyntax.ObjectConsExpr:
		for _, item := range x.Items {
			if name, _ := s.run.eval(item.KeyExpr, e).text(); len(keys) > 0 && (keys[0] == name || keys[0] == anyKey) {
				add(item.ValueExpr, e, keys[1:]...)
			}
		}
	case *hclsyntax.IndexExpr:
		add(x.Collection, e, append([]string{anyKey}, keys...)...)
	case *hclsyntax.RelativeTraversalExpr:
		add(x.Source, e, append(keysOf(x.Traversal), keys...)...)
	case *hclsyntax.FunctionCallExpr:
		if x.Name == "lookup" && len(x.Args) == 3 {
			add(x.Args[0], e, append([]string{anyKey}, keys...)...)
			add(x.Args[2], e, keys...)
		}
	case *hclsyntax.ScopeTraversalExpr:
		if from, in, rest := e.module.definition(x.Traversal); from != nil && e.lookup(x.Traversal.RootName()) == nil {
			add(from.Expr, in, append(keysOf(rest), keys...)...)
		}
	}
	if len(texts) == 0 && !slices.Contains(keys, anyKey) {
		v := s.run.eval(expr, e)
		for _, key := range keys {
			v = s.run.index(v, textValue(key), expr.Range())
		}
		if text, ok := v.text(); ok {
			texts = []string{text}
		}
	}
	slices.Sort(texts)
	texts = slices.Compact(texts)
	return texts[:min(len(texts), maxBranches)]
}

// joined lists the texts of a template, for every choice of its parts.
func (s *branchSearch) joined(x *hclsyntax.TemplateExpr, e *env, depth int) []string {
	texts := []string{""}
	for _, part := range x.Parts {
		var longer []string
		for _, end := range s.texts(part, e, nil, depth+1) {
			for _, start := range texts {
				if len(start)+len(end) <= scan.MaxName && len(longer) < maxBranches {
					longer = append(longer, start+end)
				}
			}
		}
		texts = longer
	}
	return texts
}

func keysOf(steps hcl.Traversal) []string {
	keys := make([]string, len(steps))
	for i, step := range steps {
		keys[i], _ = stepKey(step).text()
	}
	return keys
}

// definition returns the local value, or the argument of this module's call, that a reference names. It is nil for
// anything else, and for a sensitive variable, of which nothing may reach a scan.
func (m *Module) definition(t hcl.Traversal) (from *hclsyntax.Attribute, in *env, rest hcl.Traversal) {
	address, rest := split(t)
	if name, isLocal := strings.CutPrefix(address, "local."); isLocal {
		return m.locals[name], m.env, rest
	}
	if b := m.Block(address); b != nil && b.Type == "variable" && m.Call != nil && !flagIs(b.Body, "sensitive", true) {
		return m.Call.Block.Body.Attributes[b.Labels[0]], m.Call.env, rest
	}
	return nil, nil, nil
}
