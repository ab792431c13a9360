package tfedit

import (
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/weir/weir/internal/domain/scan"
	"github.com/weir/weir/internal/terraform/tfcode"
)

// refactorings adds a module's moved and removed blocks.
func (w *describer) refactorings(m *tfcode.Module) {
	if w.seen[m] {
		return
	}
	w.seen[m] = true
	prefix := ""
	if m.Call != nil {
		prefix = m.Call.Address + "."
	}
	for _, b := range m.Blocks {
		if b.Type != "moved" && b.Type != "removed" {
			continue
		}
		in := only(m, b)
		from, to := addressIn(in, "from"), addressIn(in, "to")
		if !strings.Contains(from, workspaceType) && !strings.HasPrefix(from, "module.") || !scan.IsText(prefix+from) || !scan.IsText(prefix+to) {
			continue
		}
		if to != "" && len(w.scan.Moved) < scan.MaxItems {
			w.scan.Moved = append(w.scan.Moved, scan.Move{From: prefix + from, To: prefix + to})
		}
		for _, lifecycle := range b.Body.Blocks {
			if destroy := lifecycle.Body.Attributes["destroy"]; destroy != nil && len(w.scan.Forgotten) < scan.MaxItems {
				if v, _ := in.Eval(destroy.Expr); v.RawEquals(cty.False) {
					w.scan.Forgotten = append(w.scan.Forgotten, scan.WithoutKeys(prefix+from))
				}
			}
		}
	}
}

// only returns the one instance of a block that has neither count nor for_each.
func only(m *tfcode.Module, b *tfcode.Block) *tfcode.Instance {
	if instances, _ := m.Instances(b); len(instances) > 0 {
		return instances[0]
	}
	return nil
}

func importedAddresses(root *tfcode.Module) map[string]bool {
	addresses := map[string]bool{}
	for _, b := range root.Blocks {
		if b.Type == "import" {
			instances, _ := root.Instances(b)
			for _, in := range instances {
				addresses[addressIn(in, "to")] = true
			}
		}
	}
	return addresses
}

// addressIn reads an argument that is an address, whose keys may be expressions. It is empty for anything else.
func addressIn(in *tfcode.Instance, argument string) string {
	if in == nil || in.Block.Body.Attributes[argument] == nil {
		return ""
	}
	var write func(hclsyntax.Expression) (string, bool)
	index := func(address string, key cty.Value) (string, bool) {
		if key.Type() == cty.Number && key.IsKnown() && !key.IsNull() {
			return address + "[" + key.AsBigFloat().Text('f', 0) + "]", true
		}
		return address + "[" + quote(asText(key, "")) + "]", asText(key, "") != ""
	}
	follow := func(address string, ok bool, steps hcl.Traversal) (string, bool) {
		for _, step := range steps {
			if attr, isAttr := step.(hcl.TraverseAttr); isAttr {
				address += "." + attr.Name
			} else if ok {
				address, ok = index(address, stepKey(step))
			}
		}
		return address, ok
	}
	write = func(expr hclsyntax.Expression) (string, bool) {
		switch e := expr.(type) {
		case *hclsyntax.ScopeTraversalExpr:
			return follow(e.Traversal.RootName(), true, e.Traversal[1:])
		case *hclsyntax.RelativeTraversalExpr:
			address, ok := write(e.Source)
			return follow(address, ok, e.Traversal)
		case *hclsyntax.IndexExpr:
			if address, ok := write(e.Collection); ok {
				key, _ := in.Eval(e.Key)
				return index(address, key)
			}
		}
		return "", false
	}
	if address, ok := write(in.Block.Body.Attributes[argument].Expr); ok {
		return address
	}
	return ""
}
