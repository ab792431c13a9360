package drawing

import (
	"cmp"
	"slices"

	"github.com/weir/weir/web/graph/layout"
)

// thin marks lines as weak where drawing all would hide the nodes. Each node keeps its first.
func (b *builder) thin() {
	budget, folded := 3*len(b.Nodes), slices.ContainsFunc(b.Nodes, func(n *Node) bool { return n.Open != "" })
	if folded {
		// Groups are joined to nearly all others.
		budget = len(b.Nodes) * 3 / 2
	}
	if len(b.Lines) <= max(budget, alwaysReadable) {
		return
	}
	lines := slices.Clone(b.Lines)
	slices.SortStableFunc(lines, func(x, y *Line) int { return cmp.Or(y.weight()-x.weight(), y.Count-x.Count) })
	for _, l := range lines {
		l.Weak = true
	}
	kept, columns, shown := chains{map[*Node][]*Node{}, map[*Node][]*Node{}}, b.columns(), 0
	for _, first := range []bool{true, false} {
		for _, l := range lines {
			wanted := shown < budget
			if first {
				wanted = !kept.joins(l.from) || !kept.joins(l.to)
			}
			// Among groups, a long chain is chance, and would only push boxes off the screen.
			if l.Weak && wanted && (!folded || l.weight() > 1 || kept.through(l, columns) <= columns) {
				l.Weak, shown = false, shown+1
				kept.add(l)
			}
		}
	}
	if shown < len(lines) {
		b.hint("Showing %d of %d lines: point at a box to see all of its own.", shown, len(lines))
	}
}

// columns is the length of the longest chain of boxes that fits the screen. Many boxes need a column to spare.
func (b *builder) columns() int {
	widest := slices.MaxFunc(b.Nodes, func(x, y *Node) int { return cmp.Compare(x.Least, y.Least) }).Least
	return max(layout.Columns(widest)-len(b.Nodes)/alwaysReadable, 3)
}

// chains holds the neighbours of each node along the lines that are kept.
type chains struct{ before, after map[*Node][]*Node }

func (c chains) add(l *Line) {
	c.before[l.to], c.after[l.from] = append(c.before[l.to], l.from), append(c.after[l.from], l.to)
}

func (c chains) joins(n *Node) bool { return len(c.before[n])+len(c.after[n]) > 0 }

// through counts the boxes of the longest chain that l would be part of. It is over limit if l closes a cycle.
func (c chains) through(l *Line, limit int) int {
	var length func(n, stop *Node, next map[*Node][]*Node, depth int) int
	length = func(n, stop *Node, next map[*Node][]*Node, depth int) int {
		if n == stop || depth > limit {
			return limit
		}
		longest := depth
		for _, other := range next[n] {
			if longest < limit {
				longest = max(longest, length(other, stop, next, depth+1))
			}
		}
		return longest
	}
	return length(l.from, l.to, c.before, 1) + length(l.to, l.from, c.after, 1)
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
