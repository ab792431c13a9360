package drawing

import (
	"slices"

	"github.com/weir/weir/internal/domain/topology"
)

type lineKey struct {
	from, to *Node
	kind     topology.Kind
}

// connect turns edges into lines, and adds the nodes around the view that they need.
func (b *builder) connect(edges []*topology.Edge) {
	lines := map[lineKey]*Line{}
	b.Edges = make([]*topology.Edge, 0, len(edges))
	join := func(from, to *Node, e *topology.Edge) {
		b.Edges = append(b.Edges, e)
		if from == to {
			return
		}
		key := lineKey{from, to, e.Kind}
		line := lines[key]
		if line == nil {
			line = &Line{From: from.ID, To: to.ID, Kind: e.Kind}
			lines[key], b.Lines = line, append(b.Lines, line)
		}
		line.Count, line.Edges = line.Count+1, append(line.Edges, e)
	}

	var entering, leaving, unresolved []*topology.Edge
	for _, e := range edges {
		switch from, to := b.nodeOf[e.Producer], b.nodeOf[e.Consumer]; {
		case e.Producer == nil:
			unresolved = append(unresolved, e)
		case from == nil:
			entering = append(entering, e)
		case to == nil:
			leaving = append(leaving, e)
		default:
			join(from, to, e)
		}
	}
	producers := b.unresolvedNodes(unresolved)
	for _, e := range unresolved {
		join(producers[e], b.nodeOf[e.Consumer], e)
	}
	if !b.options.Neighbours {
		if n := len(entering) + len(leaving); n > 0 {
			b.note("Not drawn: %s beyond this view.", topology.Count(n, "edge"))
		}
		return
	}
	before := b.neighbourNodes(entering, "producer", func(e *topology.Edge) *topology.Workspace { return e.Producer })
	for _, e := range entering {
		join(before[e.Producer], b.nodeOf[e.Consumer], e)
	}
	after := b.neighbourNodes(leaving, "consumer", func(e *topology.Edge) *topology.Workspace { return e.Consumer })
	for _, e := range leaving {
		join(b.nodeOf[e.Producer], after[e.Consumer], e)
	}
}

func (b *builder) markDenied() {
	for _, line := range b.Lines {
		line.Denied = line.Kind == topology.KindRead && !slices.ContainsFunc(line.Edges, func(e *topology.Edge) bool {
			return e.Producer == nil || !e.Producer.GrantsKnown || e.Allowed()
		})
	}
}
