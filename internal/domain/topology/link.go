package topology

import "slices"

// leaving is an edge as its producer lists it.
type leaving struct {
	edge *Edge
	arc  arc
}

// link makes anew the edges of each consumer that a changed workspace bears on. It replaces lists and edits none,
// as an earlier graph may share them.
func (g *Graph) link(changed []bool) {
	grants, stale := g.changedGrants(changed)
	// made is not nil for a producer that gains or loses an edge.
	made := make([][]leaving, len(g.workspaces))
	for consumer := range g.workspaces {
		if !stale[consumer] {
			continue
		}
		for _, a := range g.arcs[Upstream][consumer] {
			if made[a.to] == nil {
				made[a.to] = []leaving{}
			}
		}
		for _, e := range g.in[consumer] {
			if e.Kind == KindGrant && !changed[e.from] {
				grants[consumer] = append(grants[consumer], listing{e.from, e.Grant})
			}
		}
		g.linkConsumer(consumer, g.edgesInto(consumer, grants[consumer]), made)
	}
	for producer, edges := range made {
		if edges != nil {
			g.linkProducer(producer, edges, stale)
		}
	}
}

// changedGrants sorts the lists of the changed producers by consumer, and marks the consumers whose edges are out of date.
func (g *Graph) changedGrants(changed []bool) (grants [][]listing, stale []bool) {
	grants, stale = make([][]listing, len(g.workspaces)), slices.Clone(changed)
	for i, producer := range g.workspaces {
		if !changed[i] {
			continue
		}
		g.inspected[i] = producer.ReadsComplete()
		for _, a := range g.arcs[Downstream][i] {
			stale[a.to] = true
		}
		if producer.Sharing.Broad() {
			continue
		}
		for n := range producer.Grants {
			if consumer, ok := g.byID[producer.Grants[n].ConsumerID]; ok && consumer != i {
				grants[consumer], stale[consumer] = append(grants[consumer], listing{i, &producer.Grants[n]}), true
			}
		}
	}
	return grants, stale
}

func (g *Graph) linkConsumer(consumer int, edges []Edge, made [][]leaving) {
	in, arcs := make([]*Edge, len(edges)), make([]arc, 0, len(edges))
	for i := range edges {
		e := &edges[i]
		in[i] = e
		if e.Producer != nil {
			s := strengthOf(e.Kind, g.inspected[consumer])
			arcs, made[e.from] = append(arcs, arc{int32(e.from), s}), append(made[e.from], leaving{e, arc{int32(consumer), s}})
		}
	}
	g.in[consumer], g.arcs[Upstream][consumer] = in, arcs
}

// linkProducer merges the edges just made with those to consumers that are not stale.
func (g *Graph) linkProducer(producer int, made []leaving, stale []bool) {
	size := len(g.out[producer]) + len(made)
	out, arcs := make([]*Edge, 0, size), make([]arc, 0, size)
	addUpTo := func(consumer int) {
		for ; len(made) > 0 && int(made[0].arc.to) < consumer; made = made[1:] {
			out, arcs = append(out, made[0].edge), append(arcs, made[0].arc)
		}
	}
	for i, a := range g.arcs[Downstream][producer] {
		if !stale[a.to] {
			addUpTo(int(a.to))
			out, arcs = append(out, g.out[producer][i]), append(arcs, a)
		}
	}
	addUpTo(len(g.workspaces))
	g.out[producer], g.arcs[Downstream][producer] = slices.Clip(out), arcs
}
