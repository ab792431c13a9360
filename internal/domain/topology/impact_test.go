package topology_test

import (
	"fmt"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/weir/weir/internal/domain/topology"
	tt "github.com/weir/weir/internal/testkit/topologytest"
)

func TestImpact(t *testing.T) {
	g := tt.New().
		Read("net", "db", "app").Trigger("net", "app").Grant("net", "db", "idle", "unread").
		Trigger("db", "backup").Read("unread", "report").Read("report", "net").
		Add("unread", tt.ReadsUnknown).Graph()

	impact := g.Impact(tt.Get(g, "net"))
	var got []string
	for _, i := range impact.Items {
		got = append(got, fmt.Sprint(i.Depth, " ", i.Via, " ", tt.Names(i.Path()), " ", i.Assumed))
	}
	equal(t, "items", got, []string{
		"1 read [net app] false",
		"1 read [net db] false",
		"1 grant [net unread] true",
		"2 trigger [net db backup] false",
		"2 read [net unread report] true",
	})
	equal(t, "basis", impact.Basis, topology.Basis{
		Coverage: topology.Coverage{Uninspected: 1}, FollowsGrants: true,
		Notes: []string{
			"The reads of 1 workspace are unknown.",
			"Where a workspace's reads are unknown, its grants are followed instead.",
		},
	})
}

func TestImpactMatchesTheOracle(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		e := drawEstate(t)
		root := rapid.IntRange(0, e.n-1).Draw(t, "root")
		d := e.distances(e.depends)
		var want, got []string
		for depth := 1; depth < e.n; depth++ {
			for c := range e.n {
				if d[root][c] != depth {
					continue
				}
				stale := e.read[[2]int{root, c}] && e.at(c).State.CreatedAt.Before(e.at(root).State.CreatedAt)
				want = append(want, fmt.Sprint(e.at(c).Name, depth, stale))
			}
		}
		impact := e.graph.Impact(e.at(root))
		for _, item := range impact.Items {
			got = append(got, fmt.Sprint(item.Workspace.Name, item.Depth, item.Stale))
			checkPath(t, e, e.at(root), item)
		}
		equal(t, "impact", got, want)
		equal(t, "follows grants", impact.FollowsGrants, slices.ContainsFunc(impact.Items, func(i topology.Impacted) bool { return i.Assumed }))
	})
}

func checkPath(t *rapid.T, e estate, root *topology.Workspace, item topology.Impacted) {
	path := item.Path()
	if len(path) != item.Depth+1 || path[0] != root || path[item.Depth] != item.Workspace || path[item.Depth-1] != item.Parent {
		t.Fatalf("path %v does not lead to %s in %d steps", tt.Names(path), item.Workspace.Name, item.Depth)
	}
	var kinds []topology.Kind
	for i := range item.Depth {
		kinds = append(kinds, e.dependency(e.graph.Index(path[i]), e.graph.Index(path[i+1])))
	}
	if slices.Contains(kinds, "") || kinds[item.Depth-1] != item.Via || slices.Contains(kinds, topology.KindGrant) != item.Assumed {
		t.Fatalf("path %v has the steps %q, but via is %s and assumed %t", tt.Names(path), kinds, item.Via, item.Assumed)
	}
}

func TestALongChain(t *testing.T) {
	const n = 10_000
	b := tt.New()
	for i := 1; i < n; i++ {
		b.Read(fmt.Sprint(i-1), fmt.Sprint(i))
	}
	g := b.Graph()
	items := g.Impact(tt.Get(g, "0")).Items
	equal(t, "length of the longest path", len(items[len(items)-1].Path()), topology.MaxPath+1)
	equal(t, "cut at and past the limit", []bool{items[topology.MaxPath-1].PathCut(), items[topology.MaxPath].PathCut()}, []bool{false, true})
	equal(t, "waves", len(g.Order(g.Workspaces(), false).Waves), n)

	g = b.Trigger(fmt.Sprint(n-1), "0").Graph()
	equal(t, "members of the cycle", len(g.Order(g.Workspaces(), false).Cycles[0]), n)
}

func BenchmarkQuestions(b *testing.B) {
	g := tt.Large(10_000).Graph()
	all := g.Workspaces()
	for _, question := range []struct {
		name string
		ask  func()
	}{
		{"NewGraph", func() { topology.NewGraph(g.Org, all) }},
		{"With", func() { g.With(g.Org, all[5000:5001]) }},
		{"Impact", func() { g.Impact(all[0]) }},
		{"Reach", func() { g.Reach(all[0], topology.Downstream, nil, 0) }},
		{"Order", func() { g.Order(all, false) }},
		{"Exposure", func() { g.Exposure(all) }},
		{"EdgesAmong", func() { g.EdgesAmong(all[:100], nil) }},
	} {
		b.Run(question.name, func(b *testing.B) {
			for b.Loop() {
				question.ask()
			}
		})
	}
}
