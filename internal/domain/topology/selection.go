package topology

import "slices"

// EdgesAmong lists the edges of these kinds with both ends selected, in the order of Edges.
func (g *Graph) EdgesAmong(selected []*Workspace, kinds Kinds) []*Edge {
	return g.edgesOf(selected, kinds, func(producer, consumer bool) bool { return producer && consumer })
}

// EdgesTouching lists the edges of these kinds with either end selected, in the order of Edges.
// Reads that resolve to no known workspace are among them.
func (g *Graph) EdgesTouching(selected []*Workspace, kinds Kinds) []*Edge {
	return g.edgesOf(selected, kinds, func(producer, consumer bool) bool { return producer || consumer })
}

func (g *Graph) edgesOf(selected []*Workspace, kinds Kinds, keep func(producer, consumer bool) bool) []*Edge {
	chosen := g.mark(selected)
	var edges []*Edge
	for i, consumer := range chosen {
		// The arcs tell whether there is a match without a visit to each edge.
		if !keep(true, consumer) || !keep(false, consumer) && !slices.ContainsFunc(g.arcs[Upstream][i], func(a arc) bool { return chosen[a.to] }) {
			continue
		}
		for _, e := range g.in[i] {
			if kinds.Has(e.Kind) && keep(e.Producer != nil && chosen[e.from], consumer) {
				edges = append(edges, e)
			}
		}
	}
	return edges
}

// BroadTouching lists by name the broadly shared producers that are selected or that a selected workspace may read.
// Their sharing is the permission that EdgesTouching has no grants for, so there are none unless kinds has grants.
func (g *Graph) BroadTouching(selected []*Workspace, kinds Kinds) []*Workspace {
	if len(selected) == 0 || !kinds.Has(KindGrant) {
		return nil
	}
	projects := map[string]bool{}
	for _, w := range selected {
		projects[w.Project.ID] = true
	}
	var broad []*Workspace
	for _, w := range g.workspaces {
		if w.Sharing == SharingGlobal || w.Sharing == SharingProject && projects[w.Project.ID] {
			broad = append(broad, w)
		}
	}
	return broad
}

// Without returns the ids of list that are not among others.
func Without(list, others []string) []string {
	drop := make(map[string]bool, len(others))
	for _, id := range others {
		drop[id] = true
	}
	return slices.DeleteFunc(slices.Clone(list), func(id string) bool { return drop[id] })
}
