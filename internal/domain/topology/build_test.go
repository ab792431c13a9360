package topology_test

import (
	"fmt"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/weir/weir/internal/domain/topology"
	tt "github.com/weir/weir/internal/testkit/topologytest"
)

// describeGraph gives each workspace by its address too, so that an edge to an outdated copy shows.
func describeGraph(g *topology.Graph) (lines []string) {
	say := func(format string, args ...any) { lines = append(lines, fmt.Sprintf(format, args...)) }
	for _, w := range g.Workspaces() {
		found, _ := g.Find(w.Name)
		say("%s %p, by name %p, among %v, owned by %v", w.Name, w, found, g.Members(w.Project.ID), g.Owners(w))
		for _, e := range slices.Concat(g.In(w), g.Out(w)) {
			say("  %s %p>%p %p %v %t", e.Kind, e.Producer, e.Consumer, e.Grant, e.Reads, e.Matched)
		}
		for _, i := range g.Impact(w).Items {
			say("  impact %p %d %s %t %t", i.Workspace, i.Depth, i.Via, i.Assumed, i.Stale)
		}
		say("  upstream %v", g.Reach(w, topology.Upstream, nil, 1))
	}
	say("%v %v %v", describeEdges(g.Edges()), g.Uninspected(), g.Order(g.Workspaces(), false))
	return lines
}

func TestAGraphWithChangesEqualsOneBuiltAfresh(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		g := drawEstate(t).graph
		all := map[string]*topology.Workspace{}
		for _, w := range g.Workspaces() {
			all[w.ID] = w
		}
		for revision := range int64(4) {
			changed := drawChanges(t, g, revision+2)
			var workspaces []*topology.Workspace
			for _, w := range changed {
				all[w.ID] = w
			}
			for _, w := range all {
				workspaces = append(workspaces, w)
			}
			before, next := describeGraph(g), g.With(g.Org, changed)
			equal(t, "the new graph", describeGraph(next), describeGraph(topology.NewGraph(g.Org, workspaces)))
			equal(t, "the old graph", describeGraph(g), before)
			g = next
		}
	})
}

// drawChanges takes workspaces from another estate. Mostly they keep the names of g, which is when edges are shared.
func drawChanges(t *rapid.T, g *topology.Graph, revision int64) (changed []*topology.Workspace) {
	for _, w := range drawEstate(t).graph.Workspaces() {
		_, known := g.Find(w.ID)
		switch fate := rapid.IntRange(0, 39).Draw(t, "fate"); {
		case fate == 39:
			w.Gone = true
		case fate == 38:
			w.Name = "W0"
		case fate == 37:
		case fate%2 == 0 || !known:
			continue
		case fate%3 == 0:
			w.Owns = []topology.Ownership{{ProducerID: tt.ID("w0"), Address: "this"}}
		}
		w.Revision = revision
		changed = append(changed, w)
	}
	return changed
}

func TestAGrantAndAReadOfOnePairAreMatched(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		estate := drawEstate(t)
		g := estate.graph
		for _, e := range g.Edges() {
			pair := [2]int{g.Index(e.Producer), g.Index(e.Consumer)}
			equal(t, "matched", e.Matched, e.Kind != topology.KindTrigger && estate.grant[pair] && estate.read[pair])
			if e.Kind == topology.KindRead {
				equal(t, "allowed", e.Allowed(), g.Via(e.Producer, e.Consumer) != "")
			}
		}
	})
}

func TestAReadOfAnUnknownNameMatchesNoGrant(t *testing.T) {
	b := tt.New().Grant("a", "b").Read("a", "b")
	b.Workspace("b").Reads[0].Workspace = "missing"
	for _, e := range b.Graph().Edges() {
		equal(t, string(e.Kind)+" matched", e.Matched, false)
	}
}
