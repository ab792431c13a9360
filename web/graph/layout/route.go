package layout

import (
	"cmp"
	"math"
	"slices"
)

// portGap is the distance between lines that meet one side of a box, if the box is tall enough.
const portGap = 7.0

// route is the way of one edge.
type route struct {
	Edge
	from, to *vertex
	// stops has a vertex in each layer from the left end to the right one.
	stops []*vertex
}

// trunk names the edges that leave a box together. One that runs backwards ends there, and is a trunk of its own.
type trunk struct {
	left  *vertex
	style string
	back  *route
}

func (r *route) trunk() trunk {
	if r.backwards() {
		return trunk{left: r.to, back: r}
	}
	return trunk{left: r.from, style: r.Style}
}

func (r *route) backwards() bool { return r.from.layer > r.to.layer }

// addLanes gives each trunk a lane in every layer that it passes. Afterwards, in and out join only adjacent layers.
func addLanes(layers [][]*vertex) [][]*vertex {
	boxes := slices.Concat(layers...)
	for _, v := range boxes {
		v.in, v.out = nil, nil
	}
	lanes := map[trunk][]*vertex{}
	for _, v := range boxes {
		for _, r := range v.routes {
			t, right := r.trunk(), r.to
			if r.backwards() {
				right = r.from
			}
			passed := right.layer - t.left.layer - 1
			for len(lanes[t]) < passed {
				lane := &vertex{lane: true, layer: t.left.layer + len(lanes[t]) + 1}
				lanes[t], layers[lane.layer] = append(lanes[t], lane), append(layers[lane.layer], lane)
			}
			r.stops = slices.Concat([]*vertex{t.left}, lanes[t][:passed], []*vertex{right})
			for i, next := range r.stops[1:] {
				if stop := r.stops[i]; !slices.Contains(next.in, stop) {
					stop.out, next.in = append(stop.out, next), append(next.in, stop)
				}
			}
		}
	}
	return layers
}

// port is where one line, or one trunk, meets a side of a box.
type port struct {
	// towards sums the heights that its lines head for.
	towards, lines float64
	y              float64
}

// trace turns routes into points, once their stops are placed.
func trace(routes []*route) map[Edge][]Point {
	starts, ends := map[trunk]*port{}, make([]*port, len(routes))
	rightSides, leftSides := map[*vertex][]*port{}, map[*vertex][]*port{}
	for i, r := range routes {
		t, last := r.trunk(), len(r.stops)-1
		if starts[t] == nil {
			starts[t] = &port{}
			rightSides[t.left] = append(rightSides[t.left], starts[t])
		}
		starts[t].towards += r.stops[1].Y
		starts[t].lines++
		ends[i] = &port{towards: r.stops[last-1].Y, lines: 1}
		leftSides[r.stops[last]] = append(leftSides[r.stops[last]], ends[i])
	}
	for _, sides := range []map[*vertex][]*port{rightSides, leftSides} {
		for v, ports := range sides {
			spread(v, ports)
		}
	}

	paths := make(map[Edge][]Point, len(routes))
	for i, r := range routes {
		left, right := r.stops[0], r.stops[len(r.stops)-1]
		path := []Point{{left.X + left.Width/2, starts[r.trunk()].y}}
		for _, lane := range r.stops[1 : len(r.stops)-1] {
			path = extend(extend(path, Point{lane.X - lane.Width/2, lane.Y}), Point{lane.X + lane.Width/2, lane.Y})
		}
		path = extend(path, Point{right.X - right.Width/2, ends[i].y})
		if r.backwards() {
			slices.Reverse(path)
		}
		paths[r.Edge] = path
	}
	return paths
}

// spread gives the ports of one side their heights, in the order of where their lines head.
func spread(v *vertex, ports []*port) {
	slices.SortStableFunc(ports, func(a, b *port) int { return cmp.Compare(a.towards/a.lines, b.towards/b.lines) })
	gap := min(portGap, v.Height*0.7/float64(max(len(ports)-1, 1)))
	for i, p := range ports {
		p.y = v.Y + math.Trunc((float64(i)-float64(len(ports)-1)/2)*gap)
	}
}

// extend adds a point, and makes one stretch of those that run level.
func extend(path []Point, p Point) []Point {
	if n := len(path); n > 1 && path[n-2].Y == p.Y && path[n-1].Y == p.Y {
		path = path[:n-1]
	}
	return append(path, p)
}
