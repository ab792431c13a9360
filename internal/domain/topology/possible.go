package topology

import (
	"slices"
	"strings"
)

// PossibleReaders lists, by consumer name, the reads that resolve to no workspace but may mean producer.
// Each names this organization, and either a former name of producer or its name at another host (Outside).
func (g *Graph) PossibleReaders(producer *Workspace) []*Edge {
	unresolved := g.unresolved()
	if len(unresolved) == 0 {
		return nil
	}
	var reads []*Edge
	for _, name := range append([]string{producer.Name}, producer.FormerNames...) {
		for _, e := range unresolved[strings.ToLower(name)] {
			if e.Consumer != producer && g.Edge(KindRead, producer, e.Consumer) == nil {
				reads = append(reads, e)
			}
		}
	}
	// One read stands for each consumer. A read at this host is the better evidence.
	rank := func(e *Edge) int {
		if e.Outside {
			return 2*g.Index(e.Consumer) + 1
		}
		return 2 * g.Index(e.Consumer)
	}
	slices.SortStableFunc(reads, func(a, b *Edge) int { return rank(a) - rank(b) })
	return slices.CompactFunc(reads, func(a, b *Edge) bool { return a.Consumer == b.Consumer })
}

// PossibleRead returns consumer's entry in PossibleReaders, or nil.
func (g *Graph) PossibleRead(producer, consumer *Workspace) *Edge {
	if producer == consumer || g.Edge(KindRead, producer, consumer) != nil {
		return nil
	}
	var found *Edge
	for _, e := range g.In(consumer) {
		if g.namesNobodyHere(e) && producer.wasEverNamed(e.Reads[0].Workspace) && (found == nil || found.Outside && !e.Outside) {
			found = e
		}
	}
	return found
}

func (w *Workspace) wasEverNamed(name string) bool {
	return strings.EqualFold(w.Name, name) || slices.ContainsFunc(w.FormerNames, func(former string) bool { return strings.EqualFold(former, name) })
}

// namesNobodyHere reports whether e is a read that names this organization and resolves to no workspace.
func (g *Graph) namesNobodyHere(e *Edge) bool {
	return e.Producer == nil && strings.EqualFold(e.Reads[0].Organization, g.Org.Name)
}

// indexUnresolved groups those reads by the name that they give, in lower case.
func (g *Graph) indexUnresolved() map[string][]*Edge {
	byName := map[string][]*Edge{}
	for _, e := range g.edges {
		if g.namesNobodyHere(e) {
			name := strings.ToLower(e.Reads[0].Workspace)
			byName[name] = append(byName[name], e)
		}
	}
	return byName
}
