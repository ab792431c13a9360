package drawing

import "slices"

// maxMarginLinks is the most links to neighbours that are drawn. More would bury those within the view.
const maxMarginLinks = 48

// link is the lines of all kinds from one node to another.
type link struct {
	from, to *Node
	lines    []*Line
	edges    int
	// central marks what the view is about: a link of the focus, or one that a plan changes.
	central bool
}

func (l *link) marginal() bool { return !l.central && (l.from.Neighbour || l.to.Neighbour) }

// thin marks lines as weak where drawing all would hide the nodes.
func (b *builder) thin() {
	all := b.links()
	links := slices.DeleteFunc(slices.Clone(all), (*link).marginal)
	if len(all)-len(links) <= maxMarginLinks {
		links = all
	}
	drawn := b.strongest(links)
	if len(drawn) == len(all) {
		return
	}
	for _, line := range b.Lines {
		line.Weak = true
	}
	for _, l := range drawn {
		for _, line := range l.lines {
			line.Weak = false
		}
	}
	b.note("Showing %d of %d links: point at a box to see all of its own.", len(drawn), len(all))
}

// strongest picks as many links as can be read. Each node keeps its first.
func (b *builder) strongest(links []*link) []*link {
	budget := 3 * max(len(b.Nodes), alwaysReadable)
	if slices.ContainsFunc(b.Nodes, func(n *Node) bool { return n.Open != "" }) {
		// Groups are joined to many others, and by several kinds at once.
		budget = max(len(b.Nodes)*5/4, alwaysReadable/2)
	}
	if len(links) <= max(budget, alwaysReadable) {
		return links
	}
	var first, further []*link
	joined := map[*Node]bool{}
	for _, l := range links {
		if joined[l.from] && joined[l.to] {
			further = append(further, l)
		} else {
			first = append(first, l)
		}
		joined[l.from], joined[l.to] = true, true
	}
	return append(first, further[:max(0, budget-len(first))]...)
}

// links lists the central links, then the others, each with the most edges first.
func (b *builder) links() []*link {
	nodes := make(map[string]*Node, len(b.Nodes))
	for _, n := range b.Nodes {
		nodes[n.ID] = n
	}
	var links []*link
	byPair := map[[2]string]*link{}
	for _, line := range b.Lines {
		pair := [2]string{line.From, line.To}
		if byPair[pair] == nil {
			byPair[pair] = &link{from: nodes[line.From], to: nodes[line.To]}
			links = append(links, byPair[pair])
		}
		l := byPair[pair]
		l.lines, l.edges = append(l.lines, line), l.edges+line.Count
		l.central = l.central || line.Kind == Added || line.Kind == Removed || l.from.Focus || l.to.Focus
	}
	slices.SortStableFunc(links, func(x, y *link) int {
		switch {
		case x.central == y.central:
			return y.edges - x.edges
		case x.central:
			return -1
		}
		return 1
	})
	return links
}
