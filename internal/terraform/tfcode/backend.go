package tfcode

import (
	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
)

// Backend is where a root module keeps its state. What is left to the environment or to terraform init is empty.
type Backend struct {
	// Type is "cloud", or the label of the backend block.
	Type               string
	Host, Organization string
	// Name, Prefix or Tags picks the workspaces.
	Name, Prefix, Project string
	// Tags holds the names in a list of tags, and Bindings the pairs in a map of them.
	Tags     []string
	Bindings map[string]string
}

// Backend returns the folder's cloud or backend block, or nil. One in an override file wins.
func (f *Folder) Backend() *Backend {
	var found *hclsyntax.Block
	for _, b := range f.Blocks {
		for _, n := range b.Body.Blocks {
			if b.Type == "terraform" && (n.Type == "cloud" || n.Type == "backend" && len(n.Labels) == 1) {
				found = n
			}
		}
	}
	if found == nil {
		return nil
	}
	b := &Backend{Type: "cloud", Host: constantText(found.Body, "hostname"), Organization: constantText(found.Body, "organization")}
	if found.Type == "backend" {
		b.Type = found.Labels[0]
	}
	for _, n := range found.Body.Blocks {
		if n.Type != "workspaces" {
			continue
		}
		b.Name, b.Prefix, b.Project = constantText(n.Body, "name"), constantText(n.Body, "prefix"), constantText(n.Body, "project")
		if tags := n.Body.Attributes["tags"]; tags != nil {
			b.readTags(tags.Expr)
		}
	}
	return b
}

func (b *Backend) readTags(expr hclsyntax.Expression) {
	switch x := expr.(type) {
	case *hclsyntax.TupleConsExpr:
		for _, tag := range x.Exprs {
			b.Tags = append(b.Tags, textOf(literal(tag)))
		}
	case *hclsyntax.ObjectConsExpr:
		b.Bindings = map[string]string{}
		for _, item := range x.Items {
			key := item.KeyExpr
			if wrapper, ok := key.(*hclsyntax.ObjectConsKeyExpr); ok {
				key = wrapper.Wrapped
			}
			b.Bindings[hcl.ExprAsKeyword(key)+textOf(literal(key))], _ = plainValue(literal(item.ValueExpr), "").text()
		}
	}
}
