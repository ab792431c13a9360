package tfcode

import (
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/weir/weir/internal/domain/scan"
)

// markOutputs finds the keys of the root outputs, and those that are null or may be, which Terraform leaves out of the state.
func (m *Module) markOutputs(outputs []scan.Output) {
	r := m.run
	search := nullSearch{run: r, known: map[nullPlace]bool{}}
	for i := range outputs {
		b := m.Block("output." + outputs[i].Name)
		a := b.Body.Attributes["value"]
		if a != nil {
			outputs[i].Keys = m.writtenKeys(a.Expr)
		}
		// Evaluating every output would fetch the variables of nearly every workspace.
		if a == nil || !search.mentions(m.node, a.Expr) {
			continue
		}
		r.at = &Instance{Module: m, Block: b, Address: b.Address}
		v := r.eval(a.Expr, m.env)
		outputs[i].Null = v.isNull()
		outputs[i].MayBeNull = r.hasNullChoice(v)
	}
}

// hasNullChoice reports whether v is unknown, and null is one of the values that it may be.
func (r *run) hasNullChoice(v *value) bool {
	seen := map[*thunk]bool{}
	for queue := slices.Clone(v.oneOf); len(queue) > 0 && r.spend(1); queue = queue[1:] {
		if choice := queue[0]; !seen[choice] {
			seen[choice] = true
			if r.force(choice).isNull() {
				return true
			}
			queue = append(queue, r.force(choice).oneOf...)
		}
	}
	return false
}

// nullSearch tells from the syntax alone whether a null can reach an expression.
type nullSearch struct {
	*run
	known map[nullPlace]bool
}

type nullPlace struct {
	module *node
	expr   hclsyntax.Expression
}

func (s nullSearch) mentions(module *node, expr hclsyntax.Expression) bool {
	place := nullPlace{module, expr}
	found, asked := s.known[place]
	if asked || !s.enter() {
		return found
	}
	defer s.leave()
	s.known[place] = false // Locals may refer to each other.
	switch expr.(type) {
	case *hclsyntax.TemplateExpr, *hclsyntax.BinaryOpExpr, *hclsyntax.UnaryOpExpr:
		return false
	}
	_ = hclsyntax.VisitAll(expr, func(n hclsyntax.Node) hcl.Diagnostics {
		if found || !s.spend(1) {
			return nil
		}
		switch x := n.(type) {
		case *hclsyntax.LiteralValueExpr:
			found = x.Val.IsNull()
		case *hclsyntax.FunctionCallExpr:
			found = functionName(x) == "one"
		case *hclsyntax.ScopeTraversalExpr:
			found = s.behind(module, x.Traversal)
		}
		return nil
	})
	s.known[place] = found
	return found
}

// behind is mentions for the local, the variable or the module's output that a reference names.
func (s nullSearch) behind(module *node, reference hcl.Traversal) bool {
	argument := func(module *node, b *Block, name string) bool {
		a := b.Body.Attributes[name]
		return a != nil && s.mentions(module, a.Expr)
	}
	address, rest := split(reference)
	if name, isLocal := strings.CutPrefix(address, "local."); isLocal {
		return module.folder.locals[name] != nil && s.mentions(module, module.folder.locals[name].Expr)
	}
	switch b := module.folder.Block(address); {
	case b == nil:
	case b.Type == "variable":
		if module.parent == nil {
			return argument(module, b, "default")
		}
		call := module.parent.folder.Block("module." + module.key[strings.LastIndex(module.key, ".")+1:])
		return argument(module, b, "default") || call != nil && argument(module.parent, call, b.Labels[0])
	case b.Type == "module":
		child := s.child(module, b)
		if child.folder == nil {
			return false
		}
		outputs := child.folder.Blocks
		if len(rest) > 0 {
			name, _ := stepKey(rest[0]).text()
			if named := child.folder.Block("output." + name); named != nil {
				outputs = []*Block{named}
			}
		}
		return slices.ContainsFunc(outputs, func(output *Block) bool { return output.Type == "output" && argument(child, output, "value") })
	}
	return false
}
