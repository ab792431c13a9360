package topology

import (
	"cmp"
	"slices"
	"strings"
)

// listing is a consumer's entry on the list of the producer with this index.
type listing struct {
	producer int
	grant    *Grant
}

// edgesInto turns a consumer's facts into its edges, in the order of Edges. Facts about workspaces that are gone make none.
func (g *Graph) edgesInto(index int, grants []listing) []Edge {
	consumer := g.workspaces[index]
	reads := len(consumer.Reads)
	if consumer.Scan != nil {
		reads = max(reads, len(consumer.Scan.Reads))
	}
	edges := make([]Edge, 0, len(grants)+reads+len(consumer.Triggers))
	slices.SortStableFunc(grants, func(a, b listing) int { return a.producer - b.producer })
	for _, l := range slices.CompactFunc(grants, func(a, b listing) bool { return a.producer == b.producer }) {
		edges = append(edges, Edge{
			Kind: KindGrant, Producer: g.workspaces[l.producer], Consumer: consumer, FirstSeen: l.grant.FirstSeen, Grant: l.grant, from: l.producer,
		})
	}
	granted := len(edges)
	edges = g.appendReads(edges, consumer)
	match(edges[:granted], edges[granted:])
	return append(edges, g.triggerEdges(consumer)...)
}

func match(grants, reads []Edge) {
	for i := range reads {
		n, found := slices.BinarySearchFunc(grants, reads[i].from, func(e Edge, from int) int { return e.from - from })
		if found && reads[i].Producer != nil {
			grants[n].Matched, reads[i].Matched = true, true
		}
	}
}

func (g *Graph) triggerEdges(consumer *Workspace) []Edge {
	var edges []Edge
	for _, t := range consumer.Triggers {
		if i, ok := g.byID[t.ProducerID]; ok && g.workspaces[i] != consumer {
			edges = append(edges, Edge{Kind: KindTrigger, Producer: g.workspaces[i], Consumer: consumer, FirstSeen: t.FirstSeen, from: i})
		}
	}
	slices.SortFunc(edges, func(a, b Edge) int { return a.from - b.from })
	return slices.CompactFunc(edges, func(a, b Edge) bool { return a.from == b.from })
}

// appendReads groups a consumer's reads by the producer that they name.
func (g *Graph) appendReads(edges []Edge, consumer *Workspace) []Edge {
	reads := slices.DeleteFunc(append(consumer.Scan.reads(), consumer.Reads...), Read.Opaque)
	for i := range reads {
		reads[i].Host = g.Org.ResolveHost(reads[i].Host)
	}
	slices.SortStableFunc(reads, func(a, b Read) int {
		if c := compareTargets(a, b); c != 0 {
			return c
		}
		return cmp.Compare(a.Address, b.Address)
	})
	for len(reads) > 0 {
		n := 1
		for n < len(reads) && compareTargets(reads[0], reads[n]) == 0 {
			n++
		}
		// A workspace that reads its own state depends on nothing and needs no grant.
		if e := g.readEdge(consumer, reads[:n:n]); e.Producer != consumer {
			edges = append(edges, e)
		}
		reads = reads[n:]
	}
	return edges
}

func (g *Graph) readEdge(consumer *Workspace, reads []Read) Edge {
	target := reads[0]
	e := Edge{
		Kind:      KindRead,
		Consumer:  consumer,
		Reads:     reads,
		FirstSeen: slices.MinFunc(reads, func(a, b Read) int { return a.FirstSeen.Compare(b.FirstSeen) }).FirstSeen,
		Outside:   target.Host != g.Org.Host || !strings.EqualFold(target.Organization, g.Org.Name),
	}
	if i, ok := g.byName[strings.ToLower(target.Workspace)]; ok && !e.Outside {
		e.Producer, e.from = g.workspaces[i], i
	}
	return e
}

func compareTargets(a, b Read) int {
	if c := cmp.Compare(strings.ToLower(a.Workspace), strings.ToLower(b.Workspace)); c != 0 {
		return c
	}
	return cmp.Or(
		cmp.Compare(strings.ToLower(a.Organization), strings.ToLower(b.Organization)),
		cmp.Compare(a.Host, b.Host),
	)
}
