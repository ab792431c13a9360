// Package drawing turns a selection of workspaces into a picture that can be read: it folds what is too much to show,
// says what it left out, and places the rest. It does no I/O.
package drawing

import (
	"fmt"
	"slices"

	"github.com/weir/weir/internal/domain/topology"
)

// MaxNodes is the most that a drawing holds: the browser's canvas is fluent up to here.
const MaxNodes = 500

// Options says how to draw a selection. The zero Options draws every kind of edge and folds only when it must.
type Options struct {
	Kinds topology.Kinds
	// Fold always folds the first level by a dimension, or as Unfolded folds nothing that fits in MaxNodes.
	Fold Dimension
	// Color defaults to what is folded by, or else to ByProject.
	Color Dimension
	// Open is the path of groups that were opened, outermost first.
	Open []Range
	// Focus is never folded, and stays in view while groups are opened.
	Focus *topology.Workspace
	// Neighbours adds to a view of few boxes the workspaces beyond it that an edge joins to it.
	Neighbours bool
}

// Shape is the kind of a node.
type Shape string

// The shapes. Outside and Dangling are producers that a read names and the organization does not hold.
const (
	Workspace Shape = "workspace"
	Group     Shape = "group"
	Outside   Shape = "outside"
	Dangling  Shape = "dangling"
)

// Node is one box. A workspace's node has the workspace's id.
type Node struct {
	ID    string `json:"id"`
	Shape Shape  `json:"shape"`
	Label string `json:"label"`
	// Rows is the label as it is broken into lines, and Remarks go below it. Detail is the first of them, if set.
	Rows    []string `json:"rows"`
	Remarks []Remark `json:"remarks,omitempty"`
	Detail  string   `json:"-"`
	Beyond  *Beyond  `json:"beyond,omitempty"`
	// Alarm marks a consumer with a read that fails, or a group that holds one.
	Alarm bool `json:"alarm,omitempty"`
	// Color names an entry of the palette, and is empty for none.
	Color string `json:"color,omitempty"`
	// Open is set on a group that opens: it is the Range to add to the path.
	Open      string `json:"open,omitempty"`
	Neighbour bool   `json:"neighbour,omitempty"`
	Focus     bool   `json:"focus,omitempty"`

	X      float64 `json:"x"`
	Y      float64 `json:"y"`
	Width  float64 `json:"width"`
	Height float64 `json:"height"`
	// Least is the width that its text needs. Width is that of its column.
	Least float64 `json:"least"`

	Members []*topology.Workspace `json:"-"`

	// consumes counts the pairs whose consumer it holds, and beyond those of its pairs that are not drawn.
	consumes, beyond tally
	lines            map[*Node]*Line
}

// Beyond is the mark on a node whose edges lead out of the view.
type Beyond struct {
	Text    string  `json:"text"`
	Tone    Tone    `json:"tone"`
	Summary string  `json:"summary"`
	Width   float64 `json:"width"`
}

// Line stands for all edges from one node to another.
type Line struct {
	From string `json:"from"`
	To   string `json:"to"`
	// Meaning gives the line its look. Count is the number of its pairs of workspaces, and Summary words them all.
	Meaning Meaning `json:"meaning"`
	Count   int     `json:"count"`
	Summary string  `json:"summary"`
	// Mix is set where the pairs of a line between groups mean different things, and none is urgent.
	Mix     []Share `json:"mix,omitempty"`
	Trigger bool    `json:"trigger,omitempty"`
	// Stale counts its reads that are stale for certain.
	Stale int `json:"stale,omitempty"`
	// Weak lines are shown only for the node that is pointed at, and have no Path.
	Weak bool         `json:"weak,omitempty"`
	Path [][2]float64 `json:"path,omitempty"`

	Edges []*topology.Edge `json:"-"`

	from, to *Node
	pairs    tally
	triggers int
}

// Share is the pairs of a line that have one meaning.
type Share struct {
	Meaning Meaning `json:"meaning"`
	Count   int     `json:"count"`
}

// Drawing is one view.
type Drawing struct {
	Nodes []*Node `json:"nodes"`
	Lines []*Line `json:"lines"`

	// Workspaces lists by name those in view, folded or not, and Edges all that join them or are drawn to them.
	Workspaces []*topology.Workspace `json:"-"`
	Edges      []*topology.Edge      `json:"-"`
	Legend     []Swatch              `json:"-"`
	// Notes says in sentences what is not drawn, and Hints what pointing or clicking brings out.
	Notes, Hints []string `json:"-"`
}

// builder holds a drawing while it is made.
type builder struct {
	Drawing
	graph   *topology.Graph
	options Options
	// effect is nil unless a plan is drawn.
	effect *effect
	// nodeOf holds the node of each workspace in view.
	nodeOf map[*topology.Workspace]*Node
}

// Draw draws a selection, which is sorted by name.
func Draw(g *topology.Graph, selected []*topology.Workspace, options Options) *Drawing {
	b := newBuilder(g, selected, options)
	b.draw(slices.Concat(g.EdgesTouching(b.Workspaces, options.Kinds), b.formerNameReadsLeaving()))
	return b.finish()
}

// formerNameReadsLeaving lists the reads from beyond the view that a rename within it broke. The graph has them only at their consumers.
func (b *builder) formerNameReadsLeaving() []*topology.Edge {
	var reads []*topology.Edge
	for _, w := range b.Workspaces {
		if len(w.FormerNames) == 0 || !b.options.Kinds.Has(topology.KindRead) {
			continue
		}
		for _, read := range b.graph.FormerNameReads(w) {
			if b.graph.ProducerMeant(read) == w && !slices.Contains(b.Workspaces, read.Consumer) {
				reads = append(reads, read)
			}
		}
	}
	return reads
}

func newBuilder(g *topology.Graph, selected []*topology.Workspace, options Options) *builder {
	for _, r := range options.Open {
		selected = slices.DeleteFunc(slices.Clone(selected), func(w *topology.Workspace) bool {
			return w != options.Focus && !r.holds(w)
		})
	}
	return &builder{
		Drawing: Drawing{Nodes: []*Node{}, Lines: []*Line{}, Workspaces: selected},
		graph:   g, options: options, nodeOf: make(map[*topology.Workspace]*Node, len(selected)),
	}
}

// draw makes the nodes and lines for edges that have at least one end in view.
func (b *builder) draw(edges []*topology.Edge) {
	b.fold(edges)
	b.connect(edges)
}

func (b *builder) finish() *Drawing {
	b.remark()
	for _, n := range b.Nodes {
		n.measure()
	}
	b.thin()
	b.paint()
	b.place()
	return &b.Drawing
}

func (b *builder) note(format string, args ...any) {
	b.Notes = append(b.Notes, fmt.Sprintf(format, args...))
}

func (b *builder) hint(format string, args ...any) {
	b.Hints = append(b.Hints, fmt.Sprintf(format, args...))
}

// Node finds a node by its id, or returns nil.
func (d *Drawing) Node(id string) *Node {
	if i := slices.IndexFunc(d.Nodes, func(n *Node) bool { return n.ID == id }); i >= 0 {
		return d.Nodes[i]
	}
	return nil
}

// EdgesOf lists the edges behind the lines from one node to another. An empty id stands for any node.
func (d *Drawing) EdgesOf(from, to string) []*topology.Edge {
	var edges []*topology.Edge
	for _, line := range d.Lines {
		if (from == "" || line.From == from) && (to == "" || line.To == to) {
			edges = append(edges, line.Edges...)
		}
	}
	return edges
}

// SummaryOf is the Summary of the line from one node to another, or empty if there is none.
func (d *Drawing) SummaryOf(from, to string) string {
	if i := slices.IndexFunc(d.Lines, func(line *Line) bool { return line.From == from && line.To == to }); i >= 0 {
		return d.Lines[i].Summary
	}
	return ""
}

// Has reports whether a node has this shape.
func (d *Drawing) Has(shape Shape) bool {
	return slices.ContainsFunc(d.Nodes, func(n *Node) bool { return n.Shape == shape })
}
