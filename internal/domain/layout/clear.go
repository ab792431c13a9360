package layout

import "math"

const (
	// Past these sizes edges pass behind nodes wherever those go, and the search is slow.
	maxClearedVertices = 60
	maxClearedEdges    = 120

	clearance     = 6.0
	clearPasses   = 3
	maxClearSteps = 6
)

// clearEdges moves vertices up or down until few edges pass behind one. Left alone, an edge that skips
// a layer or closes a cycle tends to lie right on the path that it spans, where it cannot be seen.
func clearEdges(component []*vertex) {
	var long [][2]*vertex
	edges := 0
	for _, from := range component {
		edges += len(from.out)
		for _, to := range from.out {
			if to.layer > from.layer+1 {
				long = append(long, [2]*vertex{from, to})
			}
		}
	}
	if len(component) > maxClearedVertices || edges > maxClearedEdges {
		return
	}
	for range clearPasses {
		for _, v := range component {
			stepAside(v, component, long)
		}
	}
}

// stepAside moves v to the nearest height at which it is party to the fewest hidden edges, without passing another vertex.
func stepAside(v *vertex, component []*vertex, long [][2]*vertex) {
	home, best, fewest := v.Y, v.Y, hidden(v, component, long)
	if fewest == 0 {
		return
	}
	top, bottom := room(v, component)
	for step := 1; step <= maxClearSteps && fewest > 0; step++ {
		distance := float64(step) * (v.Height/2 + clearance + 1)
		for _, y := range []float64{home - distance, home + distance} {
			if v.Y = y; y < top || y > bottom {
				continue
			}
			if n := hidden(v, component, long); n < fewest {
				best, fewest = y, n
			}
		}
	}
	v.Y = best
}

// room is the range in which v's centre can move.
func room(v *vertex, component []*vertex) (top, bottom float64) {
	top, bottom = math.Inf(-1), math.Inf(1)
	for _, other := range component {
		if other == v || other.X != v.X {
			continue
		}
		if apart := (v.Height+other.Height)/2 + rowGap; other.Y < v.Y {
			top = max(top, other.Y+apart)
		} else {
			bottom = min(bottom, other.Y-apart)
		}
	}
	return top, bottom
}

// hidden counts the edges that pass behind v, and the vertices that v's edges pass behind.
func hidden(v *vertex, component []*vertex, long [][2]*vertex) int {
	n := 0
	for _, e := range long {
		if e[0] != v && e[1] != v {
			if v.hides(e[0], e[1]) {
				n++
			}
			continue
		}
		for _, other := range component {
			if other.hides(e[0], e[1]) {
				n++
			}
		}
	}
	return n
}

func (v *vertex) hides(from, to *vertex) bool {
	if v.layer <= from.layer || v.layer >= to.layer {
		return false
	}
	slope := (to.Y - from.Y) / (to.X - from.X)
	return math.Abs(from.Y+slope*(v.X-from.X)-v.Y) < v.Height/2+math.Abs(slope)*v.Width/2+clearance
}
