package topology

import (
	"slices"
	"strings"

	"github.com/weir/weir/internal/prose"
)

// Renamed finds the workspace that used to have this name.
func (g *Graph) Renamed(name string) (*Workspace, bool) {
	w, ok := g.renamed()[strings.ToLower(name)]
	return w, ok
}

func (g *Graph) indexFormerNames() map[string]*Workspace {
	byName := map[string]*Workspace{}
	for _, w := range g.workspaces {
		for _, name := range w.FormerNames {
			// Of several that had the name, the one that changed last most likely had it last.
			if other := byName[strings.ToLower(name)]; other == nil || other.Revision < w.Revision {
				byName[strings.ToLower(name)] = w
			}
		}
	}
	return byName
}

// Successor finds the workspace that a former name stands for. A name that a workspace has today stands for no other.
func (g *Graph) Successor(name string) (*Workspace, bool) {
	if _, taken := g.Find(name); taken {
		return nil, false
	}
	return g.Renamed(name)
}

// ProducerMeant is the producer of an edge or, for a read by a former name, the workspace that had the name. It may be nil.
func (g *Graph) ProducerMeant(e *Edge) *Workspace {
	if e.Producer != nil || e.Outside {
		return e.Producer
	}
	if w, ok := g.Renamed(e.Reads[0].Workspace); ok && w != e.Consumer {
		return w
	}
	return nil
}

// FormerlyNamed reports whether w used to have this name.
func (w *Workspace) FormerlyNamed(name string) bool {
	return slices.ContainsFunc(w.FormerNames, func(former string) bool { return strings.EqualFold(former, name) })
}

// FormerNameReads lists, by consumer name, the reads that broke when producer was renamed.
func (g *Graph) FormerNameReads(producer *Workspace) []*Edge {
	return slices.DeleteFunc(g.PossibleReaders(producer), func(e *Edge) bool { return e.Outside })
}

// withFormerNameArcs lets walks follow the reads that a rename broke, as those consumers still depend on the producer.
func (g *Graph) withFormerNameArcs() [2][][]arc {
	if len(g.renamed()) == 0 {
		return g.arcs
	}
	arcs := [2][][]arc{slices.Clone(g.arcs[0]), slices.Clone(g.arcs[1])}
	for producer, w := range g.workspaces {
		if len(w.FormerNames) == 0 {
			continue
		}
		// Clipping makes append copy a list, which an earlier graph may share.
		consumers := slices.Clip(arcs[Downstream][producer])
		for _, read := range g.FormerNameReads(w) {
			consumer := g.Index(read.Consumer)
			consumers = append(consumers, arc{int32(consumer), seenRead})
			arcs[Upstream][consumer] = append(slices.Clip(arcs[Upstream][consumer]), arc{int32(producer), seenRead})
		}
		arcs[Downstream][producer] = consumers
	}
	return arcs
}

// formerNameNotes has a sentence for each of these producers that is still read by a former name.
func (g *Graph) formerNameNotes(producers ...*Workspace) []string {
	var notes []string
	for _, w := range producers {
		if len(w.FormerNames) == 0 {
			continue
		}
		if broken := g.FormerNameReads(w); len(broken) > 0 {
			notes = append(notes, w.Name+" is still read by a former name in "+prose.Count(len(broken), "workspace")+
				", whose runs fail until the name is corrected.")
		}
	}
	return notes
}
