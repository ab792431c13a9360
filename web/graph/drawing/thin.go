package drawing

import (
	"cmp"
	"slices"
)

// thin marks lines as weak where drawing all would hide the nodes. Each node keeps its first.
func (b *builder) thin() {
	budget := 3 * len(b.Nodes)
	if slices.ContainsFunc(b.Nodes, func(n *Node) bool { return n.Open != "" }) {
		// Groups are joined to nearly all others.
		budget = len(b.Nodes) * 3 / 2
	}
	if budget = max(budget, alwaysReadable); len(b.Lines) <= budget {
		return
	}
	lines := slices.Clone(b.Lines)
	slices.SortStableFunc(lines, func(x, y *Line) int { return cmp.Or(y.weight()-x.weight(), y.Count-x.Count) })
	var further []*Line
	joined := map[*Node]bool{}
	for _, l := range lines {
		if joined[l.from] && joined[l.to] {
			further = append(further, l)
		} else {
			budget--
		}
		joined[l.from], joined[l.to] = true, true
	}
	weak := further[max(budget, 0):]
	for _, l := range weak {
		l.Weak = true
	}
	if len(weak) > 0 {
		b.hint("Showing %d of %d lines: point at a box to see all of its own.", len(lines)-len(weak), len(lines))
	}
}

// weight says which lines to keep first: those of the focus, the urgent, and then those within the view.
func (l *Line) weight() (weight int) {
	if l.from.Focus || l.to.Focus {
		weight += 4
	}
	if l.Meaning.urgent() {
		weight += 2
	}
	if !l.from.Neighbour && !l.to.Neighbour {
		weight++
	}
	return weight
}
