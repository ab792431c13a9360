package tfedit

import (
	"strconv"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/weir/weir/internal/terraform/tfcode"
)

// scope is a module during one patch: which of its objects depends on which, with what the patch has added.
// An object is a local value, or a block without its instance key, as that is what Terraform looks for cycles among. A module call
// is taken to depend on all its arguments, which is the careful answer.
type scope struct {
	// users holds, for each object, those that refer to it.
	users   map[string][]string
	claimed map[string]bool
	// above holds the objects that depend on the one named by of.
	of     string
	above  map[string]bool
	lookup *lookup
}

func (p *patch) scope(m *tfcode.Module) *scope {
	if p.scopes[m] == nil {
		s := &scope{users: map[string][]string{}, claimed: map[string]bool{}}
		for _, b := range m.Blocks {
			if b.Address != "" {
				s.claimed[b.Address] = true
				s.linkAll(m, b.Address, b.Body)
			} else if b.Type == "locals" {
				for name, attr := range b.Body.Attributes {
					s.linkAll(m, "local."+name, attr.Expr)
				}
			}
		}
		p.scopes[m] = s
	}
	return p.scopes[m]
}

func (s *scope) linkAll(m *tfcode.Module, from string, body hclsyntax.Node) {
	for _, used := range m.References(body) {
		s.link(from, used.Address)
	}
	_ = hclsyntax.VisitAll(body, func(n hclsyntax.Node) hcl.Diagnostics {
		if e, ok := n.(*hclsyntax.ScopeTraversalExpr); ok && e.Traversal.RootName() == "local" {
			s.link(from, "local."+secondName(e.Traversal))
		}
		return nil
	})
}

func (s *scope) link(from, to string) {
	s.users[to] = append(s.users[to], from)
	if s.above[to] {
		s.above = nil
	}
}

// reaches reports whether one object is another or depends on it, so that a reference back would close a cycle.
func (s *scope) reaches(from, to string) bool {
	if s.of != to || s.above == nil {
		s.of, s.above = to, map[string]bool{to: true}
		for queue := []string{to}; len(queue) > 0; queue = queue[1:] {
			for _, user := range s.users[queue[0]] {
				if !s.above[user] {
					s.above[user], queue = true, append(queue, user)
				}
			}
		}
	}
	return s.above[from]
}

// claim returns an address for a new object: this one, numbered if it is taken.
func (s *scope) claim(node string) string {
	free := node
	for n := 2; s.claimed[free]; n++ {
		free = node + "_" + strconv.Itoa(n)
	}
	s.claimed[free] = true
	return free
}
