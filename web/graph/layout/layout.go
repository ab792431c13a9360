// Package layout places the nodes of a view in columns, with producers left of their consumers, and finds each edge
// a way between the boxes. It aims at the canvas of a laptop, few crossings and up to 500 nodes.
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
type Edge struct {
	From, To string
	// Style is optional. A producer's edges of one style run together until they part.
	Style string
}

// Point is a place in the drawing. Y grows downwards.
type Point struct{ X, Y float64 }

// Box is where a node goes: its centre, and the width that all boxes of its column share.
type Box struct {
	Point
	Width float64
}

// Layout is a drawing's geometry.
type Layout struct {
	Boxes map[string]Box
	// Paths lead from a side of the producer to a side of the consumer. The rectangle between one point and the next
	// holds no part of a box, so any curve within it is in plain sight.
	Paths map[Edge][]Point
}

// The size of drawing that a window of 1280 by 800 shows whole, with text that can be read.
const (
	ScreenWidth  = 1340.0
	ScreenHeight = 590.0
)

// vertex is a node, or a lane: the room that edges need to pass through a layer.
type vertex struct {
	Node
	Point
	lane bool
	// index is the position in the order of group, name and id, which breaks every tie.
	index   int
	in, out []*vertex
	routes  []*route
	layer   int
	// rank is the place within the layer, from 0 at the top.
	rank int
}

// Place lays out a view. No two boxes overlap, nothing has a negative coordinate, and the order of the
// arguments does not matter. Repeats, edges from a node to itself and edges with an unknown end are ignored.
func Place(nodes []Node, edges []Edge) Layout {
	vertices := newVertices(nodes)
	routes := connect(vertices, edges)

	var blocks []*block
	var loose []*vertex
	for _, component := range components(vertices) {
		if len(component) == 1 {
			loose = append(loose, component[0])
			continue
		}
		layers := addLanes(stratify(component))
		untangle(layers)
		blocks = append(blocks, &block{layers: layers})
	}
	arrange(blocks, loose)

	placed := Layout{Boxes: make(map[string]Box, len(vertices)), Paths: trace(routes)}
	for _, v := range vertices {
		placed.Boxes[v.ID] = Box{v.Point, v.Width}
	}
	return placed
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

// extent replaces a size that is too small, infinite or NaN, which would otherwise spoil the position of every box.
func extent(size float64) float64 {
	if size >= 1 && !math.IsInf(size, 1) {
		return size
	}
	return 1
}

// connect joins the vertices, and returns a route for each edge that is drawn.
func connect(vertices []*vertex, edges []Edge) []*route {
	byID := make(map[string]*vertex, len(vertices))
	for _, v := range vertices {
		byID[v.ID] = v
	}
	var routes []*route
	for _, e := range edges {
		if from, to := byID[e.From], byID[e.To]; from != nil && to != nil && from != to {
			routes = append(routes, &route{Edge: e, from: from, to: to})
		}
	}
	slices.SortFunc(routes, func(a, b *route) int {
		return cmp.Or(byIndex(a.from, b.from), byIndex(a.to, b.to), cmp.Compare(a.Style, b.Style))
	})
	routes = slices.CompactFunc(routes, func(a, b *route) bool { return a.Edge == b.Edge })
	for _, r := range routes {
		r.from.out, r.from.routes = append(r.from.out, r.to), append(r.from.routes, r)
	}
	fillIn(vertices)
	return routes
}

// fillIn sorts each vertex's outgoing edges, drops repeats, and works out the incoming edges from them.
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
