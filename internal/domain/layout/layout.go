// Package layout places the nodes of a view in layers, with producers left of their consumers.
// It aims at a 16:10 screen, straight edges and up to 500 nodes.
package layout

import (
	"cmp"
	"math"
	"slices"
)

// Node is a box to place. Its size includes its label.
type Node struct {
	ID            string
	Width, Height float64
	// Group keeps nodes together where that costs little.
	Group string
	// Name is optional. It sorts the nodes of a group that no edge tells apart.
	Name string
}

// Edge runs from a producer's id to a consumer's.
type Edge struct{ From, To string }

// Point is the centre of a node. Y grows downwards.
type Point struct{ X, Y float64 }

const (
	aspect = 1.6

	rowGap       = 16.0
	columnGap    = 28.0
	layerGap     = 64.0
	componentGap = 64.0
	// margin keeps boxes clear of the axes when centres are rounded.
	margin = 1.0
)

type vertex struct {
	Node
	Point
	// index is the position in the order of group, name and id, which breaks every tie.
	index   int
	in, out []*vertex
	layer   int
	// rank is the place within the layer, from 0 at the top to 1 at the bottom.
	rank float64
}

// Place gives each node a centre. No two boxes overlap, none has a negative coordinate, and the order of the
// arguments does not matter. Repeats, edges from a node to itself and edges with an unknown end are ignored.
func Place(nodes []Node, edges []Edge) map[string]Point {
	vertices := newVertices(nodes)
	connect(vertices, edges)

	var blocks []*block
	var loose []*vertex
	for _, component := range components(vertices) {
		if len(component) == 1 {
			loose = append(loose, component[0])
		} else {
			blocks = append(blocks, draw(component))
		}
	}
	pack(blocks, loose)

	points := make(map[string]Point, len(vertices))
	for _, v := range vertices {
		points[v.ID] = Point{math.Round(v.X), math.Round(v.Y)}
	}
	return points
}

// draw lays out one connected component.
func draw(component []*vertex) *block {
	layers := stratify(component)
	untangle(layers)
	position(layers)
	clearEdges(component)
	return newBlock(component)
}

func newVertices(nodes []Node) []*vertex {
	vertices := make([]*vertex, len(nodes))
	for i, n := range nodes {
		n.Width, n.Height = extent(n.Width), extent(n.Height)
		vertices[i] = &vertex{Node: n}
	}
	slices.SortFunc(vertices, func(a, b *vertex) int {
		return cmp.Or(cmp.Compare(a.Group, b.Group), cmp.Compare(a.Name, b.Name), cmp.Compare(a.ID, b.ID),
			cmp.Compare(b.Width, a.Width), cmp.Compare(b.Height, a.Height))
	})
	seen := make(map[string]bool, len(nodes))
	unique := vertices[:0]
	for _, v := range vertices {
		if !seen[v.ID] {
			seen[v.ID], v.index = true, len(unique)
			unique = append(unique, v)
		}
	}
	return unique
}

// extent keeps one bad size from spoiling every position.
func extent(size float64) float64 {
	if size >= 1 && !math.IsInf(size, 1) {
		return size
	}
	return 1
}

func connect(vertices []*vertex, edges []Edge) {
	byID := make(map[string]*vertex, len(vertices))
	for _, v := range vertices {
		byID[v.ID] = v
	}
	for _, e := range edges {
		if from, to := byID[e.From], byID[e.To]; from != nil && to != nil && from != to {
			from.out = append(from.out, to)
		}
	}
	fillIn(vertices)
}

// fillIn makes each vertex's out a sorted set, and derives in from those.
func fillIn(vertices []*vertex) {
	for _, v := range vertices {
		v.in = nil
	}
	for _, v := range vertices {
		slices.SortFunc(v.out, byIndex)
		v.out = slices.Compact(v.out)
		for _, to := range v.out {
			to.in = append(to.in, v)
		}
	}
}

func byIndex(a, b *vertex) int { return a.index - b.index }

func components(vertices []*vertex) [][]*vertex {
	var found [][]*vertex
	seen := make([]bool, len(vertices))
	for _, root := range vertices {
		if seen[root.index] {
			continue
		}
		seen[root.index] = true
		component := []*vertex{root}
		for i := 0; i < len(component); i++ {
			for _, v := range slices.Concat(component[i].in, component[i].out) {
				if !seen[v.index] {
					seen[v.index], component = true, append(component, v)
				}
			}
		}
		slices.SortFunc(component, byIndex)
		found = append(found, component)
	}
	return found
}
