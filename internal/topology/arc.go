package topology

// strength ranks what an edge proves about dependency, the strongest first.
type strength uint8

const (
	seenRead strength = iota
	seenTrigger
	// assumedRead is a grant to a consumer whose reads are unknown, so that it may be in use.
	assumedRead
	// permission is any other grant. It is no dependency.
	permission
)

func strengthOf(kind Kind, consumerInspected bool) strength {
	switch {
	case kind == KindRead:
		return seenRead
	case kind == KindTrigger:
		return seenTrigger
	case consumerInspected:
		return permission
	}
	return assumedRead
}

// arc is an edge in the compact form that walks use: eight bytes, and no pointer to follow.
type arc struct {
	to       int32
	strength strength
}

func (a arc) kind() Kind {
	switch a.strength {
	case seenRead:
		return KindRead
	case seenTrigger:
		return KindTrigger
	default:
		return KindGrant
	}
}

func (a arc) depends() bool { return a.strength != permission }

func ofKinds(kinds Kinds) func(arc) bool {
	return func(a arc) bool { return kinds.Has(a.kind()) }
}

// linkArcs records each edge between known workspaces at both of its ends.
func (g *Graph) linkArcs() {
	for _, dir := range []Direction{Downstream, Upstream} {
		g.arcs[dir] = make([][]arc, len(g.workspaces))
	}
	for to, consumer := range g.workspaces {
		inspected := consumer.ReadsComplete()
		for _, e := range g.In(consumer) {
			if e.Producer != nil {
				from, s := g.Index(e.Producer), strengthOf(e.Kind, inspected)
				g.arcs[Downstream][from] = append(g.arcs[Downstream][from], arc{int32(to), s})
				g.arcs[Upstream][to] = append(g.arcs[Upstream][to], arc{int32(from), s})
			}
		}
	}
}
