package topology

import (
	"cmp"
	"slices"
	"strings"
)

// link turns each workspace's facts into edges. Facts about workspaces that are gone make none.
func (g *Graph) link() {
	for _, producer := range g.workspaces {
		g.linkGrants(producer)
	}
	for _, consumer := range g.workspaces {
		n := g.nodes[consumer.ID]
		n.in = slices.Concat(n.in, g.readEdges(consumer), g.triggerEdges(consumer))
		g.edges = append(g.edges, n.in...)
		for _, o := range consumer.Owns {
			if owned, ok := g.nodes[o.ProducerID]; ok {
				owned.owners = append(owned.owners, Owner{Workspace: consumer, Address: o.Address})
			}
		}
	}
	for _, e := range g.edges {
		if e.Producer != nil {
			n := g.nodes[e.Producer.ID]
			n.out = append(n.out, e)
		}
	}
}

func (g *Graph) linkGrants(producer *Workspace) {
	if producer.Sharing.Broad() {
		return
	}
	for i := range producer.Grants {
		grant := &producer.Grants[i]
		n, ok := g.nodes[grant.ConsumerID]
		if !ok || n.workspace == producer {
			continue
		}
		if listedTwice := len(n.in) > 0 && n.in[len(n.in)-1].Producer == producer; !listedTwice {
			n.in = append(n.in, &Edge{
				Kind: KindGrant, Producer: producer, Consumer: n.workspace, FirstSeen: grant.FirstSeen, Grant: grant,
			})
		}
	}
}

func (g *Graph) triggerEdges(consumer *Workspace) []*Edge {
	var edges []*Edge
	for _, t := range consumer.Triggers {
		if n, ok := g.nodes[t.ProducerID]; ok && n.workspace != consumer {
			edges = append(edges, &Edge{Kind: KindTrigger, Producer: n.workspace, Consumer: consumer, FirstSeen: t.FirstSeen})
		}
	}
	slices.SortFunc(edges, func(a, b *Edge) int { return g.Index(a.Producer) - g.Index(b.Producer) })
	return slices.CompactFunc(edges, func(a, b *Edge) bool { return a.Producer == b.Producer })
}

// readEdges groups a consumer's reads by the producer that they name.
func (g *Graph) readEdges(consumer *Workspace) []*Edge {
	reads := make([]Read, 0, len(consumer.Reads))
	for _, r := range consumer.Reads {
		if !r.Opaque() {
			r.Host = cmp.Or(r.Host, g.Org.Host)
			reads = append(reads, r)
		}
	}
	slices.SortFunc(reads, func(a, b Read) int {
		if c := compareTargets(a, b); c != 0 {
			return c
		}
		return cmp.Compare(a.Address, b.Address)
	})

	var edges []*Edge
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

func (g *Graph) readEdge(consumer *Workspace, reads []Read) *Edge {
	target := reads[0]
	e := &Edge{
		Kind:      KindRead,
		Consumer:  consumer,
		Reads:     reads,
		FirstSeen: slices.MinFunc(reads, func(a, b Read) int { return a.FirstSeen.Compare(b.FirstSeen) }).FirstSeen,
		Outside:   target.Host != g.Org.Host || !strings.EqualFold(target.Organization, g.Org.Name),
	}
	if !e.Outside {
		e.Producer = g.byName[strings.ToLower(target.Workspace)]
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
