package layout_test

import (
	"flag"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"reflect"
	"testing"

	"pgregory.net/rapid"

	"github.com/weir/weir/web/graph/layout"
)

// TestMain seeds the property tests. A flag on the command line still wins.
func TestMain(m *testing.M) {
	if err := flag.Set("rapid.seed", "1"); err != nil {
		panic(err)
	}
	os.Exit(m.Run())
}

func drawView(t *rapid.T) *view {
	v := &view{}
	n := rapid.IntRange(1, 120).Draw(t, "n")
	size := rapid.Float64Range(1, 300)
	for i := range n {
		v.nodes = append(v.nodes, layout.Node{
			ID: id(i), Width: size.Draw(t, "width"), Height: size.Draw(t, "height"),
			Group: rapid.SampledFrom([]string{"", "a", "b"}).Draw(t, "group"),
		})
	}
	hubs := rapid.IntRange(1, n).Draw(t, "hubs")
	random := rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "seed"), 0))
	for range rapid.IntRange(0, 2*n).Draw(t, "edges") {
		v.edges = append(v.edges, layout.Edge{From: id(random.IntN(hubs)), To: id(random.IntN(n)), Style: id(random.IntN(2))})
	}
	return v
}

func TestBoxesNeverOverlap(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		v := drawView(t)
		at := v.place()
		if len(at) != len(v.nodes) {
			t.Fatalf("%d of %d nodes were placed", len(at), len(v.nodes))
		}
		for i, a := range v.nodes {
			if p := at[a.ID]; !(p.Width >= a.Width && p.X >= p.Width/2 && p.Y >= a.Height/2) {
				t.Fatalf("%v is at %v", a, p)
			}
			for _, b := range v.nodes[:i] {
				if math.Abs(at[a.ID].X-at[b.ID].X) < (at[a.ID].Width+at[b.ID].Width)/2 && math.Abs(at[a.ID].Y-at[b.ID].Y) < (a.Height+b.Height)/2 {
					t.Fatalf("%v at %v overlaps %v at %v", a, at[a.ID], b, at[b.ID])
				}
			}
		}
	})
}

func TestOrderAndRepeatsDoNotMatter(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		v := drawView(t)
		nodes := rapid.Permutation(append(v.nodes, v.nodes[0])).Draw(t, "nodes")
		edges := rapid.Permutation(append(v.edges, v.edges...)).Draw(t, "edges")
		if !reflect.DeepEqual(v.layout(), layout.Place(nodes, edges)) {
			t.Fatal("the positions differ")
		}
	})
}

func TestEdgesPointRightUnlessOnACycle(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		v := drawView(t)
		at := v.place()
		for _, e := range v.edges {
			if at[e.From].X >= at[e.To].X && !v.leads(e.To, e.From) {
				t.Fatalf("%v runs from %v to %v", e, at[e.From], at[e.To])
			}
		}
	})
}

func TestTreesHaveNoCrossings(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		v := forest(rapid.Uint64().Draw(t, "seed"), rapid.IntRange(1, 4).Draw(t, "trees"), 14)
		if rapid.Bool().Draw(t, "inwards") {
			for i, e := range v.edges {
				v.edges[i] = layout.Edge{From: e.To, To: e.From}
			}
		}
		if n := v.crossings(); n > 0 {
			t.Fatalf("%d crossings", n)
		}
	})
}

func TestLargeViewsFitAScreen(t *testing.T) {
	for name, v := range map[string]*view{
		"hub": hub(400), "forest": forest(1, 40, 12), "pairs": forest(1, 250, 2), "unconnected": nodes(500), "estate": estate(500),
	} {
		var width, height float64
		for _, p := range v.place() {
			width, height = max(width, p.X), max(height, p.Y)
		}
		if ratio := width / height; ratio < 1.4 || ratio > 3.2 {
			t.Errorf("%s is %.0f by %.0f", name, width, height)
		}
	}
}

func TestPeersAreSortedByGroupThenName(t *testing.T) {
	for name, v := range map[string]*view{"consumers": hub(12), "wrapped consumers": hub(90), "unconnected": nodes(30)} {
		peers := v.nodes[1:]
		for i := range peers {
			peers[i].Group, peers[i].Name = fmt.Sprint(i%3), id(999-i)
		}
		at := v.place()
		for _, a := range peers {
			for _, b := range peers {
				p, q := at[a.ID], at[b.ID]
				// Consumers fill one column after another, and unconnected nodes one row after another.
				after := p.X > q.X || p.X == q.X && p.Y > q.Y
				if len(v.edges) == 0 {
					after = p.Y > q.Y || p.Y == q.Y && p.X > q.X
				}
				if a.Group+a.Name < b.Group+b.Name && after {
					t.Fatalf("%s: %v at %v comes after %v at %v", name, a, p, b, q)
				}
			}
		}
	}
}

func TestBadInputIsPlacedAllTheSame(t *testing.T) {
	if at := layout.Place(nil, []layout.Edge{{From: "a", To: "b"}}).Boxes; len(at) != 0 {
		t.Errorf("no nodes gave %v", at)
	}
	at := layout.Place(
		[]layout.Node{{ID: "a"}, {ID: "b", Width: math.NaN(), Height: -5}, {ID: "c", Width: math.Inf(1)}},
		[]layout.Edge{{From: "a", To: "b"}, {From: "a", To: "a"}, {From: "c", To: "missing"}},
	).Boxes
	if !(at["a"].X < at["b"].X && at["a"].Y == at["b"].Y && at["c"].Y > at["a"].Y) {
		t.Errorf("positions = %v", at)
	}
}

func BenchmarkPlace(b *testing.B) {
	for name, v := range map[string]*view{"hub": hub(499), "forest": forest(1, 40, 12), "estate": estate(500), "small": estate(50)} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				v.place()
			}
		})
	}
}
