package tfcode

import (
	"maps"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
)

// split takes a reference apart into the address of what it names and the steps after that.
func split(t hcl.Traversal) (address string, rest hcl.Traversal) {
	address, n := t.RootName(), 2
	if address == "data" || address == "ephemeral" || address == "resource" {
		n = 3
	}
	if len(t) < n {
		return "", nil
	}
	for _, step := range t[1:n] {
		name, _ := stepKey(step).text()
		address += "." + name
	}
	return strings.TrimPrefix(address, "resource."), t[n:]
}

// distinctReferences lists one reference to each thing that a body names, in the order of their addresses.
func distinctReferences(body hclsyntax.Node) []hcl.Traversal {
	found := map[string]hcl.Traversal{}
	_ = hclsyntax.VisitAll(body, func(n hclsyntax.Node) hcl.Diagnostics {
		if x, ok := n.(*hclsyntax.ScopeTraversalExpr); ok {
			address, _ := split(x.Traversal)
			found[address+" "+x.Traversal.RootName()] = x.Traversal
		}
		return nil
	})
	var all []hcl.Traversal
	for _, key := range slices.Sorted(maps.Keys(found)) {
		all = append(all, found[key])
	}
	return all
}

// References lists the blocks that a block's body or an expression refers to, directly or through locals.
func (f *Folder) References(n hclsyntax.Node) []*Block {
	var blocks []*Block
	seen := map[string]bool{}
	for queue := []hclsyntax.Node{n}; len(queue) > 0; queue = queue[1:] {
		for _, t := range distinctReferences(queue[0]) {
			address, _ := split(t)
			if name, isLocal := strings.CutPrefix(address, "local."); isLocal && !seen[address] && f.locals[name] != nil {
				queue = append(queue, f.locals[name].Expr)
			} else if b := f.Block(address); b != nil && !seen[address] {
				blocks = append(blocks, b)
			}
			seen[address] = true
		}
	}
	return blocks
}

// reference evaluates the start of a traversal, and returns the steps that remain.
func (r *run) reference(t hcl.Traversal, e *env) (*value, hcl.Traversal) {
	if bound := e.lookup(t.RootName()); bound != nil {
		return r.force(bound), t[1:]
	}
	address, rest := split(t)
	return r.force(e.module.thing(address)), rest
}

// thing returns what an address names in this module.
func (m *Module) thing(address string) *thunk {
	return m.remember(address, func() *thunk {
		name, isLocal := strings.CutPrefix(address, "local.")
		switch b := m.Block(address); {
		case isLocal && m.locals[name] != nil:
			return &thunk{expr: m.locals[name].Expr, env: m.env, named: true}
		case address == "path.module":
			return ready(m.path())
		case address == "path.root":
			return ready(textValue("."))
		case address == "terraform.workspace":
			return ready(m.run.workspaceName())
		case b == nil && (strings.HasPrefix(address, "path.") || strings.HasPrefix(address, "terraform.") || strings.HasPrefix(address, "self.")):
			return ready(unknownValue(whyRun))
		case b == nil || b.Type == "output" || b.Type == "provider":
			return ready(unknownValue("it refers to something that is not declared"))
		case b.Type == "variable":
			return m.variable(b)
		default:
			return &thunk{compute: func() *value { return m.blockValue(b) }}
		}
	})
}

// blockValue is a resource or a module call as an expression sees it: one instance, or a collection of them.
func (m *Module) blockValue(b *Block) *value {
	x := m.expand(b)
	items, byKey := make([]*thunk, len(x.instances)), map[string]*thunk{}
	for i, in := range x.instances {
		items[i] = &thunk{compute: in.value}
		byKey[textOf(in.Key)] = items[i]
	}
	switch {
	case x.why != "":
		return &value{why: x.why, items: items}
	case x.shape == plain:
		return m.run.force(items[0])
	case x.shape == list:
		return &value{kind: list, items: items}
	}
	return objectValue(byKey)
}

func (in *Instance) value() *value {
	why := "it depends on " + in.Block.Address + ", which only a run can evaluate"
	if readKind(in.Block) != "" {
		return &value{kind: source, of: in, why: why}
	} else if in.Block.Type != "module" {
		return &value{of: in, why: why}
	}
	child, _ := in.Child()
	if child == nil || len(child.Faults) > 0 {
		why = "it depends on " + in.Block.Address + ", whose code could not be read"
	}
	if child == nil {
		return in.missing(why)
	}
	results := map[string]*thunk{}
	in.Module.run.spend(len(child.Blocks))
	for _, b := range child.Blocks {
		if a := b.Body.Attributes["value"]; b.Type == "output" && a != nil {
			results[b.Labels[0]] = secretIf(b, in.Module.run.typed(&thunk{expr: a.Expr, env: child.env, named: true}, b))
		}
	}
	if len(child.Faults) > 0 {
		return unknownValue(why, ready(objectValue(results)))
	}
	return objectValue(results)
}

// typed gives an output the type that it declares, as it may since Terraform 1.15.
func (r *run) typed(t *thunk, output *Block) *thunk {
	if output.Body.Attributes["type"] == nil {
		return t
	}
	return &thunk{from: t, compute: func() *value { return r.conform(r.force(t), output) }}
}

// secretIf makes the value of a sensitive variable or output unknown, so that no part of it can reach a scan.
func secretIf(b *Block, t *thunk) *thunk {
	if !flagIs(b.Body, "sensitive", true) {
		return t
	}
	return ready(unknownValue("it depends on "+b.Address+", which is sensitive", t))
}
