package layout_test

import (
	"fmt"
	"math/rand/v2"

	"github.com/weir/weir/web/graph/layout"
)

type view struct {
	nodes []layout.Node
	edges []layout.Edge
}

func id(i int) string { return fmt.Sprintf("n%03d", i) }

func (v *view) layout() layout.Layout { return layout.Place(v.nodes, v.edges) }

func (v *view) place() map[string]layout.Box { return v.layout().Boxes }

func (v *view) link(from, to int) { v.edges = append(v.edges, layout.Edge{From: id(from), To: id(to)}) }

func nodes(n int) *view {
	v := &view{}
	for i := range n {
		v.nodes = append(v.nodes, layout.Node{ID: id(i), Width: float64(100 + i*37%50), Height: 30})
	}
	return v
}

func hub(consumers int) *view {
	v := nodes(consumers + 1)
	for i := range consumers {
		v.link(0, i+1)
	}
	return v
}

func chain(n int) *view {
	v := nodes(n)
	for i := range n - 1 {
		v.link(i, i+1)
	}
	return v
}

// forest has trees of a size whose ids say nothing of their shape.
func forest(seed uint64, trees, size int) *view {
	v, random := nodes(trees*size), rand.New(rand.NewPCG(seed, 0))
	ids := random.Perm(trees * size)
	for i := range ids {
		if within := i % size; within > 0 {
			v.link(ids[i-1-random.IntN(within)], ids[i])
		}
	}
	return v
}

// estate has a few foundations, platforms on those, and many services on both.
func estate(n int) *view {
	v, random := nodes(n), rand.New(rand.NewPCG(1, 0))
	foundations, platforms := 1+n/25, n/5
	for i := foundations; i < n*9/10; i++ {
		v.link(random.IntN(foundations), i)
		if i >= platforms {
			v.link(random.IntN(platforms), i)
			v.link(random.IntN(platforms), i)
		}
	}
	return v
}

func (v *view) leads(from, to string) bool {
	reached := map[string]bool{from: true}
	for before := 0; before < len(reached); {
		before = len(reached)
		for _, e := range v.edges {
			if reached[e.From] {
				reached[e.To] = true
			}
		}
	}
	return reached[to]
}

// crossings counts the places where two paths cross.
func (v *view) crossings() int {
	var stretches [][2]layout.Point
	for _, path := range v.layout().Paths {
		for i, p := range path[1:] {
			stretches = append(stretches, [2]layout.Point{path[i], p})
		}
	}
	// straddles reports whether the ends of f lie on both sides of the line through e.
	straddles := func(e, f [2]layout.Point) bool {
		a, b := e[0], e[1]
		side := func(p layout.Point) float64 { return (b.X-a.X)*(p.Y-a.Y) - (b.Y-a.Y)*(p.X-a.X) }
		return side(f[0])*side(f[1]) < 0
	}
	n := 0
	for i, e := range stretches {
		for _, f := range stretches[:i] {
			if straddles(e, f) && straddles(f, e) {
				n++
			}
		}
	}
	return n
}
