package tfcode

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
)

// Block is a top-level block. Its Range gives the file and the bytes in it; that file is no symbolic link.
type Block struct {
	*hclsyntax.Block
	// Address is how code refers to it: tfe_workspace.app, data.tfe_outputs.net, module.db or var.env.
	// Others are output.url, provider.tfe and provider.tfe.alias. It is empty for a block with no name.
	Address string
	// JSON says that it is in a .tf.json file, and Overridden that an override file changed Body.
	JSON, Overridden bool

	references func() []hcl.Traversal
}

var labelCounts = map[string]int{"resource": 2, "data": 2, "ephemeral": 2, "module": 1, "variable": 1, "output": 1, "provider": 1}

func addressOf(b *hclsyntax.Block) string {
	if n, named := labelCounts[b.Type]; !named || len(b.Labels) != n {
		return ""
	}
	name := strings.Join(b.Labels, ".")
	switch b.Type {
	case "resource":
		return name
	case "variable":
		return "var." + name
	case "provider":
		if alias := constantText(b.Body, "alias"); alias != "" {
			name += "." + alias
		}
	}
	return b.Type + "." + name
}

// Block returns the block with this Address, or nil.
func (f *Folder) Block(address string) *Block {
	if b := f.byAddress[address]; b != nil {
		return b
	}
	return f.findAside(address)
}

func newBlock(syntax *hclsyntax.Block, isJSON bool) *Block {
	b := &Block{Block: syntax, Address: addressOf(syntax), JSON: isJSON}
	b.references = sync.OnceValue(func() []hcl.Traversal { return distinctReferences(b.Body) })
	return b
}

func (f *Folder) add(blocks hclsyntax.Blocks, isJSON, override bool) {
	for _, syntax := range blocks {
		b := newBlock(syntax, isJSON)
		switch earlier := f.byAddress[b.Address]; {
		case b.Address == "" && labelCounts[b.Type] > 0:
			f.Faults = append(f.Faults, fault("", b.TypeRange, "The block has the wrong number of labels."))
			continue
		case earlier != nil && override:
			earlier.override(syntax.Body)
			continue
		case earlier != nil:
			f.Faults = append(f.Faults, fault(b.Address, b.TypeRange, "The block is declared twice."))
			continue
		case b.Address != "":
			f.byAddress[b.Address] = b
			if b.Type == "provider" {
				f.providers = append(f.providers, b)
			}
		case b.Type == "terraform":
			f.addProviderSources(b.Body)
		case b.Type == "locals":
			for name, a := range b.Body.Attributes {
				if f.locals[name] != nil && !override {
					f.Faults = append(f.Faults, fault("local."+name, a.NameRange, "The local value is declared twice."))
				}
				f.locals[name] = a
			}
		case b.Type == "check":
			f.add(slices.DeleteFunc(slices.Clone(b.Body.Blocks), func(n *hclsyntax.Block) bool { return n.Type != "data" }), isJSON, override)
		}
		f.Blocks = append(f.Blocks, b)
	}
}

// override replaces arguments by name and nested blocks by type.
func (b *Block) override(with *hclsyntax.Body) {
	b.Overridden = true
	maps.Copy(b.Body.Attributes, with.Attributes)
	replaced := map[string]bool{}
	for _, n := range with.Blocks {
		replaced[nestedType(n)] = n.Type != "lifecycle"
	}
	b.Body.Blocks = append(slices.DeleteFunc(b.Body.Blocks, func(n *hclsyntax.Block) bool { return replaced[nestedType(n)] }), with.Blocks...)
}

func nestedType(b *hclsyntax.Block) string {
	if b.Type == "dynamic" && len(b.Labels) == 1 {
		return b.Labels[0]
	}
	return b.Type
}

// inOrder returns attributes in the order of the source, so that a limit is always met at the same place.
func inOrder(attributes hclsyntax.Attributes) []*hclsyntax.Attribute {
	return slices.SortedFunc(maps.Values(attributes), func(a, b *hclsyntax.Attribute) int {
		return cmp.Or(a.SrcRange.Start.Byte-b.SrcRange.Start.Byte, cmp.Compare(a.Name, b.Name))
	})
}

// literal returns the value of an argument that is a plain string, number or bool.
func literal(e hclsyntax.Expression) cty.Value {
	switch e := e.(type) {
	case *hclsyntax.LiteralValueExpr:
		return e.Val
	case *hclsyntax.TemplateExpr:
		if len(e.Parts) == 1 {
			return literal(e.Parts[0])
		}
	}
	return cty.DynamicVal
}

func constantText(body *hclsyntax.Body, name string) string {
	if a := body.Attributes[name]; a != nil {
		return textOf(literal(a.Expr))
	}
	return ""
}

func textOf(v cty.Value) string {
	if v.Type() == cty.String && v.IsKnown() && !v.IsNull() {
		return v.AsString()
	}
	return ""
}

// flagIs reports whether a bool argument is written as want.
func flagIs(body *hclsyntax.Body, name string, want bool) bool {
	a := body.Attributes[name]
	if a == nil {
		return false
	}
	got, ok := plainValue(literal(a.Expr), "").truth()
	return ok && got == want
}
