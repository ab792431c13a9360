package tfcode

import (
	"cmp"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
)

// providerID names a provider's configuration in a way that holds across modules, as each may give it another local name.
type providerID struct{ source, alias string }

// providerName is the tfe or tfe.alias that an expression spells. It is empty for any other expression.
func providerName(expr hclsyntax.Expression) string {
	if key, ok := expr.(*hclsyntax.ObjectConsKeyExpr); ok {
		expr = key.Wrapped
	}
	steps, _ := hcl.AbsTraversalForExpr(expr)
	if len(steps) == 0 {
		return textOf(literal(expr))
	}
	address, _ := split(steps)
	return cmp.Or(address, steps.RootName())
}

// providerID looks a local name up in required_providers.
func (f *Folder) providerID(name string) providerID {
	local, alias, _ := strings.Cut(name, ".")
	source := cmp.Or(f.providerSources[local], local)
	if parts := strings.Split(strings.ToLower(source), "/"); len(parts) > 1 {
		return providerID{strings.Join(parts[len(parts)-2:], "/"), alias}
	}
	return providerID{"hashicorp/" + source, alias}
}

func (f *Folder) addProviderSources(terraform *hclsyntax.Body) {
	for _, required := range terraform.Blocks {
		for local, a := range required.Body.Attributes {
			entry, isObject := a.Expr.(*hclsyntax.ObjectConsExpr)
			if required.Type != "required_providers" || !isObject {
				continue
			}
			for _, item := range entry.Items {
				if providerName(item.KeyExpr) == "source" {
					f.providerSources[local] = textOf(literal(item.ValueExpr))
				}
			}
		}
	}
}

// provider finds the configuration that a module knows by this name, which is nil if there is none.
// known is false where OpenTofu picks one of several by a key.
func (m *Module) provider(name string) (configuration *Instance, known bool) {
	if name == "" {
		return nil, false
	}
	for id := m.providerID(name); ; m = m.Call.Module {
		for _, b := range m.providers {
			// In a called module, a block with no settings only stands in for the caller's.
			standsIn := m.Call != nil && len(b.Body.Attributes) <= min(1, len(id.alias))
			if m.run.spend(1) && !standsIn && m.providerID(strings.TrimPrefix(b.Address, "provider.")) == id {
				return &Instance{Module: m, Block: b, env: m.env}, b.Body.Attributes["for_each"] == nil
			}
		}
		if m.Call == nil {
			return nil, true
		}
		if passed := m.passedProvider(id); passed != nil {
			return m.Call.Module.provider(providerName(passed))
		}
	}
}

// passedProvider is what the call's providers argument gives for id, or nil.
func (m *Module) passedProvider(id providerID) hclsyntax.Expression {
	if a := m.Call.Block.Body.Attributes["providers"]; a != nil {
		if passed, ok := a.Expr.(*hclsyntax.ObjectConsExpr); ok {
			for _, item := range passed.Items {
				if m.providerID(providerName(item.KeyExpr)) == id {
					return item.ValueExpr
				}
			}
		}
	}
	return nil
}
