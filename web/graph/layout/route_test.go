package layout_test

import (
	"math"
	"testing"

	"pgregory.net/rapid"

	"github.com/weir/weir/web/graph/layout"
)

// checkPaths wants each edge to lead from its producer to its consumer, and to keep out of every box on the way.
func checkPaths(t rapid.TB, v *view) {
	t.Helper()
	placed, heights := v.layout(), map[string]float64{}
	for _, n := range v.nodes {
		heights[n.ID] = n.Height
	}
	touches := func(p layout.Point, id string) bool {
		box := placed.Boxes[id]
		return math.Abs(p.X-box.X) == box.Width/2 && math.Abs(p.Y-box.Y) <= heights[id]/2
	}
	for _, e := range v.edges {
		if e.From == e.To {
			continue
		}
		path := placed.Paths[e]
		if len(path) < 2 || !touches(path[0], e.From) || !touches(path[len(path)-1], e.To) {
			t.Fatalf("%v has the path %v", e, path)
		}
		for i, q := range path[1:] {
			p := path[i]
			for _, n := range v.nodes {
				const clearance = 5
				box, half := placed.Boxes[n.ID], n.Height/2+clearance
				if min(p.X, q.X) < box.X+box.Width/2 && max(p.X, q.X) > box.X-box.Width/2 && min(p.Y, q.Y) < box.Y+half && max(p.Y, q.Y) > box.Y-half {
					t.Fatalf("from %v to %v, %v passes behind %s at %v", p, q, e, n.ID, box)
				}
			}
		}
	}
}

func TestNoEdgePassesBehindABox(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) { checkPaths(t, drawView(t)) })
	ring := chain(6)
	ring.link(5, 0)
	for _, v := range []*view{ring, hub(400), estate(200), forest(1, 40, 12)} {
		checkPaths(t, v)
	}
}

func TestOnlyEdgesOfOneProducerAndStyleRunTogether(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		users := map[layout.Point]layout.Edge{}
		for e, path := range drawView(t).layout().Paths {
			for _, p := range path[1 : len(path)-1] {
				if other, used := users[p]; used && (other.From != e.From || other.Style != e.Style) {
					t.Fatalf("%v and %v meet at %v", e, other, p)
				}
				users[p] = e
			}
		}
	})
}

func TestEdgesBothWaysStayApart(t *testing.T) {
	v := chain(2)
	v.link(1, 0)
	paths := v.layout().Paths
	if there, back := paths[v.edges[0]], paths[v.edges[1]]; math.Abs(there[0].Y-back[1].Y) < 5 || v.crossings() > 0 {
		t.Errorf("the paths are %v and %v", there, back)
	}
}
