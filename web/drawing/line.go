package drawing

import (
	"slices"

	"github.com/weir/weir/internal/topology"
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
			return e.Producer == nil || !e.Producer.GrantsKnown || b.graph.Via(e.Producer, e.Consumer) != ""
		})
	}
}

// link is the lines of all kinds from one node to another.
type link struct {
	from, to string
	lines    []*Line
	edges    int
	planned  bool
}

// thin marks lines as weak where drawing all would hide the nodes. Each node keeps its strongest link.
func (b *builder) thin() {
	links := b.links()
	budget := 3 * max(len(b.Nodes), alwaysReadable)
	if slices.ContainsFunc(b.Nodes, func(n *Node) bool { return n.Open != "" }) {
		// Groups are joined to many others, and by several kinds at once.
		budget = max(len(b.Nodes)*5/4, alwaysReadable/2)
	}
	if len(links) <= max(budget, alwaysReadable) {
		return
	}
	joined, weak := map[string]bool{}, make([]*link, 0, len(links))
	for _, l := range links {
		if joined[l.from] && joined[l.to] {
			weak = append(weak, l)
		}
		joined[l.from], joined[l.to] = true, true
	}
	weak = weak[max(0, len(weak)-(len(links)-budget)):]
	for _, l := range weak {
		for _, line := range l.lines {
			line.Weak = true
		}
	}
	b.note("Showing the %d strongest of %d links: point at a node to see all of its own.", len(links)-len(weak), len(links))
}

// links lists the links that a plan changes, then the others, each with the most edges first.
func (b *builder) links() []*link {
	var links []*link
	byPair := map[[2]string]*link{}
	for _, line := range b.Lines {
		pair := [2]string{line.From, line.To}
		if byPair[pair] == nil {
			byPair[pair] = &link{from: line.From, to: line.To}
			links = append(links, byPair[pair])
		}
		l := byPair[pair]
		l.lines, l.edges = append(l.lines, line), l.edges+line.Count
		l.planned = l.planned || line.Kind == Added || line.Kind == Removed
	}
	slices.SortStableFunc(links, func(x, y *link) int {
		switch {
		case x.planned == y.planned:
			return y.edges - x.edges
		case x.planned:
			return -1
		}
		return 1
	})
	return links
}
