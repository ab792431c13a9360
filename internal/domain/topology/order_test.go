package topology_test

import (
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/weir/weir/internal/domain/topology"
	tt "github.com/weir/weir/internal/testkit/topologytest"
)

func TestOrder(t *testing.T) {
	g := tt.New().Read("net", "db").Trigger("db", "cache").Read("cache", "app").Add("alone").
		Read("net", "ping").Read("ping", "pong").Read("pong", "ping", "after").
		Grant("app", "net").Graph()
	for name, c := range map[string]struct {
		selected      []string
		destroy       bool
		waves, cycles [][]string
	}{
		"nothing":            {},
		"through unselected": {selected: []string{"app", "net", "alone"}, waves: [][]string{{"alone", "net"}, {"app"}}},
		"destroy":            {selected: []string{"app", "net", "db"}, destroy: true, waves: [][]string{{"app"}, {"db"}, {"net"}}},
		"around a cycle": {
			selected: []string{"net", "ping", "pong", "after"},
			waves:    [][]string{{"net"}, {"ping", "pong"}, {"after"}}, cycles: [][]string{{"ping", "pong"}},
		},
		"part of a cycle": {selected: []string{"pong"}, waves: [][]string{{"pong"}}, cycles: [][]string{{"ping", "pong"}}},
		"through a cycle": {selected: []string{"net", "after"}, waves: [][]string{{"net"}, {"after"}}},
	} {
		t.Run(name, func(t *testing.T) {
			order := g.Order(tt.Pick(g, c.selected...), c.destroy)
			equal(t, "waves", groupNames(order.Waves), c.waves)
			equal(t, "cycles", groupNames(order.Cycles), c.cycles)
			equal(t, "basis", order.Basis, topology.Basis{Coverage: topology.Coverage{Complete: true}})
		})
	}
}

func TestTheOrderForOneOutputIsNotThatOfDepth(t *testing.T) {
	// app uses the output itself, as cluster does, and still has to wait for cluster.
	g := tt.New().Add("net", tt.Scanned("output subnets", "output zone")).Add("dns", tt.Scanned("net.zone")).
		Add("cluster", tt.Scanned("net.subnets")).Add("app", tt.Scanned("net.subnets", "cluster.name")).Add("alone").Graph()
	waves := func(output string, selected []*topology.Workspace, destroy bool) [][]string {
		order, err := g.OrderFrom("net", output, selected, destroy)
		equal(t, "the error", err, nil)
		return groupNames(order.Waves)
	}
	equal(t, "one output", waves("subnets", g.Workspaces(), false), [][]string{{"net"}, {"cluster"}, {"app"}})
	equal(t, "any output, to destroy", waves("", g.Workspaces(), true), [][]string{{"app"}, {"cluster", "dns"}, {"net"}})
	equal(t, "within a selection", waves("subnets", tt.Pick(g, "app", "dns"), false), [][]string{{"app"}})
	for _, from := range []string{"", "nett"} {
		if _, err := g.OrderFrom(from, "subnets", g.Workspaces(), false); err == nil {
			t.Errorf("an output of %q was accepted", from)
		}
	}
}

func TestTriggersBesideReads(t *testing.T) {
	g := tt.New().Read("net", "both", "reads", "hidden-triggers").Trigger("net", "both", "triggered", "hidden-reads").Grant("net", "granted").
		Add("hidden-triggers", tt.TriggersUnknown).Add("hidden-reads", tt.NeverInspected).Read("other", "elsewhere").Graph()
	pairings, basis := g.Pairings(tt.Pick(g, "net"))
	var got []string
	for _, p := range pairings {
		got = append(got, p.Consumer.Name+" "+string(p.Match))
	}
	equal(t, "pairings", got, []string{
		"reads read_without_trigger", "triggered trigger_without_read", "hidden-triggers trigger_unknown", "hidden-reads read_unknown", "both read_and_trigger",
	})
	equal(t, "complete", basis.Complete, false)
}

func TestOrderMatchesTheOracle(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		e := drawEstate(t)
		selected, workspaces := e.drawSelection(t)
		d := e.distances(e.depends)

		// Peel off, wave by wave, whatever waits for nothing that is left.
		var waves [][]string
		for left := selected; len(left) > 0; {
			var wave []string
			var rest []int
			for _, c := range left {
				if slices.ContainsFunc(left, func(p int) bool { return d[p][c] < unreachable && d[c][p] == unreachable }) {
					rest = append(rest, c)
				} else {
					wave = append(wave, e.at(c).Name)
				}
			}
			waves, left = append(waves, wave), rest
		}
		followsGrants := false
		for pair := range e.grant {
			p, c := pair[0], pair[1]
			followsGrants = followsGrants || e.dependency(p, c) == topology.KindGrant &&
				slices.ContainsFunc(selected, func(s int) bool { return d[s][p] < unreachable }) &&
				slices.ContainsFunc(selected, func(s int) bool { return d[c][s] < unreachable })
		}

		order := e.graph.Order(workspaces, false)
		equal(t, "waves", groupNames(order.Waves), waves)
		equal(t, "cycles", groupNames(order.Cycles), e.loops(d, selected))
		equal(t, "follows grants", order.FollowsGrants, followsGrants)
		slices.Reverse(waves)
		equal(t, "destroy waves", groupNames(e.graph.Order(workspaces, true).Waves), waves)
	})
}

func TestReachAndCyclesMatchTheOracle(t *testing.T) {
	kind := rapid.SampledFrom([]topology.Kind{topology.KindGrant, topology.KindRead, topology.KindTrigger})
	rapid.Check(t, func(t *rapid.T) {
		e := drawEstate(t)
		kinds := rapid.SliceOfN(kind, 1, 4).Draw(t, "kinds")
		from, depth := rapid.IntRange(0, e.n-1).Draw(t, "from"), rapid.IntRange(0, 3).Draw(t, "depth")
		d := e.distances(e.of(kinds...))
		within := func(distance int) bool { return distance <= depth || depth == 0 && distance < unreachable }
		var down, up []string
		var all []int
		for i := range e.n {
			all = append(all, i)
			if within(d[from][i]) {
				down = append(down, e.at(i).Name)
			}
			if within(d[i][from]) {
				up = append(up, e.at(i).Name)
			}
		}
		equal(t, "downstream", tt.Names(e.graph.Reach(e.at(from), topology.Downstream, kinds, depth)), down)
		equal(t, "upstream", tt.Names(e.graph.Reach(e.at(from), topology.Upstream, kinds, depth)), up)
		equal(t, "cycles", groupNames(e.graph.Cycles(kinds)), e.loops(d, all))
	})
}
