package plan

import (
	"slices"

	"github.com/weir/weir/internal/domain/topology"
)

// The selectors that pick each group, for a plan or a command.
const (
	SelectBroad   = "sharing:global,project"
	SelectIdle    = SelectBroad + " readers:0 managed:false"
	SelectRead    = SelectBroad + " readers:>0 managed:false"
	SelectOwned   = SelectBroad + " managed:true"
	SelectSecrets = SelectBroad + " secrets:true"
)

// Survey is how far an organization is from explicit sharing. Each list is by name.
type Survey struct {
	// Each broadly shared producer is in exactly one list. Idle has no reader that was seen, Read has some,
	// Owned has its sharing in Terraform code, and the readers of Unknown cannot be told.
	Idle, Read, Owned, Unknown []*topology.Workspace
	// Secrets holds those of all four whose state likely holds secrets, the most widely shared first.
	Secrets []*topology.Workspace
	// Grants is how many the lists of Read and Owned need.
	Grants int
	// Refusal is why no producer can be narrowed now. Otherwise Blocks says what stands in the way of some.
	Refusal error
	Blocks  []Block
	Blocked map[*topology.Workspace]bool
	// Narrowed counts the producers that were broadly shared and no longer are.
	Narrowed int
}

// Block is a warning that narrowing would raise, and the producers that it is raised for.
type Block struct {
	Code      string
	Producers []*topology.Workspace
	// Causes holds the other workspaces that the warnings name.
	Causes []*topology.Workspace
}

// Remaining counts the broadly shared producers.
func (s Survey) Remaining() int { return len(s.Idle) + len(s.Read) + len(s.Owned) + len(s.Unknown) }

// TakeSurvey surveys a graph. onceBroad holds the ids of the producers that history shows leaving a broad mode.
func TakeSurvey(g *topology.Graph, policy Policy, onceBroad []string) Survey {
	s := Survey{Blocked: map[*topology.Workspace]bool{}}
	for _, id := range onceBroad {
		if w, ok := g.Find(id); ok && !w.Sharing.Broad() {
			s.Narrowed++
		}
	}
	broad := slices.DeleteFunc(slices.Clone(g.Workspaces()), func(w *topology.Workspace) bool { return !w.Sharing.Broad() })
	for _, w := range broad {
		readers := g.Readership(w)
		s.Grants += readers.Seen
		if g.Secrets(w).Likely() {
			s.Secrets = append(s.Secrets, w)
		}
		switch {
		case g.Managed(w):
			s.Owned = append(s.Owned, w)
		case g.ReadersUnknown(w):
			s.Unknown = append(s.Unknown, w)
		case readers.Seen == 0:
			s.Idle = append(s.Idle, w)
		default:
			s.Read = append(s.Read, w)
		}
	}
	slices.SortStableFunc(s.Secrets, func(a, b *topology.Workspace) int { return g.Readership(b).Allowed - g.Readership(a).Allowed })
	warnings, err := Hindrances(g, broad, policy)
	s.Refusal = err
	for _, code := range Codes() {
		// A producer that code owns is not blocked, because a patch of that code can narrow it.
		if block := blockOf(g, code, broad, warnings); code != ManagedElsewhere && len(block.Producers) > 0 {
			s.Blocks = append(s.Blocks, block)
			for _, w := range block.Producers {
				s.Blocked[w] = true
			}
		}
	}
	return s
}

func blockOf(g *topology.Graph, code string, producers []*topology.Workspace, warnings map[*topology.Workspace][]Warning) Block {
	block, named := Block{Code: code}, map[string]bool{}
	for _, producer := range producers {
		raised := false
		for _, warning := range warnings[producer] {
			if warning.Code != code {
				continue
			}
			raised = true
			for _, ref := range warning.Workspaces {
				named[ref.ID] = named[ref.ID] || ref.ID != producer.ID
			}
		}
		if raised {
			block.Producers = append(block.Producers, producer)
		}
	}
	block.Causes = slices.DeleteFunc(slices.Clone(g.Workspaces()), func(w *topology.Workspace) bool { return !named[w.ID] })
	return block
}
