package layout

import (
	"cmp"
	"math"
	"slices"
)

// stratify splits a component into layers so that each edge runs to a later one. It turns round edges that close a cycle.
func stratify(component []*vertex) [][]*vertex {
	sequence := breakCycles(component)
	// A tributary is a vertex with exactly one consumer whose producers are all tributaries too, so they can move right together.
	tributary := make(map[*vertex]bool, len(component))
	for _, v := range sequence {
		tributary[v] = len(v.out) == 1 && !slices.ContainsFunc(v.in, func(from *vertex) bool { return !tributary[from] })
		for _, to := range v.out {
			to.layer = max(to.layer, v.layer+1)
		}
	}
	// Every vertex is now as far left as can be. Moving one right shortens more edges than it stretches
	// if it has more consumers than producers, or if its producers can all follow it.
	for _, v := range slices.Backward(sequence) {
		if len(v.out) > len(v.in) || tributary[v] {
			nearest := math.MaxInt
			for _, to := range v.out {
				nearest = min(nearest, to.layer)
			}
			v.layer = nearest - 1
		}
	}
	wrap(sequence)
	return byLayer(component)
}

func byLayer(vertices []*vertex) [][]*vertex {
	var layers [][]*vertex
	for _, v := range vertices {
		for len(layers) <= v.layer {
			layers = append(layers, nil)
		}
		layers[v.layer] = append(layers[v.layer], v)
	}
	return layers
}

// breakCycles turns round the edges that lead back in a depth-first walk, which are all on cycles, and
// returns the vertices with producers first. The walk starts at those that produce most and consume least.
func breakCycles(component []*vertex) []*vertex {
	starts := slices.Clone(component)
	slices.SortStableFunc(starts, func(a, b *vertex) int {
		return cmp.Or(min(len(a.in), 1)-min(len(b.in), 1), len(b.out)-len(b.in)-(len(a.out)-len(a.in)))
	})
	finished := make(map[*vertex]int, len(component))
	sequence := make([]*vertex, 0, len(component))
	var visit func(*vertex)
	visit = func(v *vertex) {
		if _, seen := finished[v]; seen {
			return
		}
		finished[v] = 0
		for _, to := range v.out {
			visit(to)
		}
		finished[v], sequence = len(sequence), append(sequence, v)
	}
	for _, v := range starts {
		visit(v)
	}
	for _, v := range component {
		v.out = slices.DeleteFunc(slices.Concat(v.out, v.in), func(other *vertex) bool { return finished[other] > finished[v] })
	}
	fillIn(component)
	slices.Reverse(sequence)
	return sequence
}
