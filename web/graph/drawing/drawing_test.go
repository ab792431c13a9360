package drawing_test

import (
	"encoding/json"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/weir/weir/internal/domain/plan"
	"github.com/weir/weir/internal/domain/topology"
	"github.com/weir/weir/internal/prose"
	tt "github.com/weir/weir/internal/testkit/topologytest"
	"github.com/weir/weir/web/graph/drawing"
)

func labels(d *drawing.Drawing) []string {
	var all []string
	for _, n := range d.Nodes {
		all = append(all, n.Label)
	}
	slices.Sort(all)
	return all
}

func lines(d *drawing.Drawing) []string {
	var all []string
	for _, l := range d.Lines {
		all = append(all, fmt.Sprintf("%s %s>%s ×%d", l.Meaning, d.Node(l.From).Label, d.Node(l.To).Label, l.Count))
	}
	slices.Sort(all)
	return all
}

func remarks(n *drawing.Node) string {
	var all []string
	for _, r := range n.Remarks {
		all = append(all, r.Text)
	}
	return strings.Join(all, "; ")
}

func want(t *testing.T, got []string, wanted ...string) {
	t.Helper()
	if !slices.Equal(got, wanted) {
		t.Errorf("got %q, want %q", got, wanted)
	}
}

func shop() *topology.Graph {
	return tt.New().
		Add("net", tt.InProject("infra"), tt.Global, tt.Tags("env=prod")).Add("dns", tt.InProject("infra")).
		Add("api", tt.InProject("shop"), tt.Tags("env=prod")).Add("web", tt.InProject("shop"), tt.BindingsUnknown).
		Read("net", "api", "web").Grant("api", "web").Trigger("dns", "web").
		Graph()
}

func TestAFewWorkspacesAreDrawnAsTheyAre(t *testing.T) {
	g := shop()
	d := drawing.Draw(g, g.Workspaces(), drawing.Options{})
	want(t, labels(d), "api", "dns", "net", "web")
	want(t, lines(d), "read net>api ×1", "read net>web ×1", "trigger dns>web ×1", "unread api>web ×1")
	want(t, d.Notes)
	if net, api := d.Node(tt.ID("net")), d.Node(tt.ID("api")); remarks(net) != "global sharing" || net.X >= api.X {
		t.Errorf("net is %+v and api %+v: want its sharing, and the producer on the left", net, api)
	}
}

func TestLayersAndFolds(t *testing.T) {
	g := shop()
	d := drawing.Draw(g, g.Workspaces(), drawing.Options{Fold: drawing.ByProject, Kinds: topology.Kinds{topology.KindRead}})
	want(t, lines(d), "read infra>shop ×2")

	d = drawing.Draw(g, g.Workspaces(), drawing.Options{Fold: drawing.ByTag("env")})
	want(t, labels(d), "dns", "env=prod", "web")
}

func TestPromiseUnknownIsUnknownInTheLegend(t *testing.T) {
	g := shop()
	var legend []string
	for _, s := range drawing.Draw(g, g.Workspaces(), drawing.Options{Color: drawing.ByTag("env")}).Legend {
		legend = append(legend, s.Label)
	}
	want(t, legend, "env unknown", "env=prod", "no env tag")
}

func TestEdgesThatLeaveTheViewAreDrawnOrAnnounced(t *testing.T) {
	g := shop()
	d := drawing.Draw(g, tt.Pick(g, "api"), drawing.Options{Neighbours: true})
	want(t, lines(d), "read net>api ×1", "unread api>web ×1")
	if !d.Node(tt.ID("net")).Neighbour {
		t.Error("net is not marked as a neighbour")
	}
	d = drawing.Draw(g, tt.Pick(g, "api"), drawing.Options{})
	want(t, d.Notes, "Not drawn: 2 edges beyond this view.")
	if mark := d.Nodes[0].Beyond; mark == nil || mark.Text != "+2" || mark.Summary != "beyond this view: 1 grant with no read seen, 1 read" {
		t.Errorf("a box whose edges all leave the view has the mark %+v", mark)
	}
}

func TestAnOutsideProducerIsNotOurWorkspaceOfThatName(t *testing.T) {
	g := tt.New().Add("net").Outside("partner", "net", "api").Dangling("gone", "api").Graph()
	d := drawing.Draw(g, g.Workspaces(), drawing.Options{})
	if !d.Has(drawing.Outside) || !d.Has(drawing.Dangling) || len(d.EdgesOf(tt.ID("net"), "")) > 0 || len(d.EdgesOf("", tt.ID("api"))) != 2 {
		t.Errorf("nodes %q, lines %q", labels(d), lines(d))
	}
}

func TestAHubStaysInViewWhileItsConsumersFold(t *testing.T) {
	b := tt.New()
	for i := range 600 {
		name := fmt.Sprintf("app-%03d", i)
		b.Add(name, tt.InProject(fmt.Sprintf("team-%d", i%6))).Read("hub", name)
		for n := 1; n <= min(i, 12); n++ {
			b.Read(fmt.Sprintf("app-%03d", i-n), name)
		}
	}
	g := b.Graph()
	d := drawing.Draw(g, g.Workspaces(), drawing.Options{Focus: tt.Get(g, "hub")})
	want(t, labels(d), "hub", "team-0", "team-1", "team-2", "team-3", "team-4", "team-5")
	if n := len(d.EdgesOf(tt.ID("hub"), "")); n != 600 {
		t.Errorf("the lines stand for %d edges, want 600", n)
	}
	if slices.ContainsFunc(d.Lines, func(l *drawing.Line) bool { return l.Weak && l.From == tt.ID("hub") }) {
		t.Error("a line of the focus gave way to the stronger ones between its consumers")
	}
}

func TestTooManyProjectsFoldByATagThatGathersThem(t *testing.T) {
	b := tt.New()
	for i := range 400 {
		b.Add(fmt.Sprintf("app-%03d", i), tt.InProject(fmt.Sprintf("p%d", i%40)), tt.Tags(fmt.Sprintf("team=t%d", i%4), fmt.Sprintf("id=%d", i)))
	}
	g := b.Graph()
	d := drawing.Draw(g, g.Workspaces(), drawing.Options{})
	want(t, labels(d), "team=t0", "team=t1", "team=t2", "team=t3")
	want(t, d.Hints, "Folded by the tag team: click a group to open it.")
}

func TestAPlanShowsWhatItAddsAndRemoves(t *testing.T) {
	g := shop()
	d := drawing.DrawPlan(g, []plan.Step{
		{Action: plan.Revoke, Producer: tt.ID("api"), Consumer: tt.ID("web")},
		{Action: plan.SetSharing, Producer: tt.ID("net"), Sharing: topology.SharingExplicit, Consumers: []string{tt.ID("api")}},
	}, nil)
	want(t, lines(d), "added net>api ×1", "cut net>web ×1", "removed api>web ×1")
	want(t, []string{remarks(d.Node(tt.ID("net"))), remarks(d.Node(tt.ID("web")))}, "global → explicit", "1 read that loses access")
}

func TestARangeSurvivesItsAddress(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		r := drawing.Range{By: drawing.ByTag("k" + rapid.String().Draw(t, "key")), From: rapid.String().Draw(t, "from"), To: rapid.String().Draw(t, "to")}
		if got, err := drawing.ParseRange(r.String()); err != nil || got != r {
			t.Fatalf("%q gives %+v, %v", r, got, err)
		}
	})
	for _, bad := range []string{"", "project", "colour/red", "project/a/b/c", "project/%zz"} {
		if _, err := drawing.ParseRange(bad); err == nil {
			t.Errorf("%q was accepted", bad)
		}
	}
}

// Opening group after group must reach every workspace once, through drawings that are each small and whole.
func TestEveryWorkspaceCanBeReachedThroughReadableDrawings(t *testing.T) {
	oneProject := tt.New()
	for i := range 1500 {
		oneProject.Add(fmt.Sprintf("ws-%04d", i))
	}
	for name, g := range map[string]*topology.Graph{"hubs": tt.Large(2000).Graph(), "no edges": oneProject.Graph()} {
		t.Run(name, func(t *testing.T) {
			reached := map[string]int{}
			var walk func(open []drawing.Range)
			walk = func(open []drawing.Range) {
				d := drawing.Draw(g, g.Workspaces(), drawing.Options{Open: open, Neighbours: true})
				if len(d.Nodes) > 90 || len(open) > 4 {
					t.Fatalf("%d nodes after opening %v", len(d.Nodes), open)
				}
				checkWhole(t, g, d)
				for _, n := range d.Nodes {
					if r, err := drawing.ParseRange(n.Open); err == nil {
						walk(append(slices.Clone(open), r))
					} else if n.Shape == drawing.Workspace && !n.Neighbour {
						reached[n.ID]++
					}
				}
			}
			walk(nil)
			for _, w := range g.Workspaces() {
				if reached[w.ID] != 1 {
					t.Fatalf("%s was reached %d times", w.Name, reached[w.ID])
				}
			}
		})
	}
}

func checkWhole(t *testing.T, g *topology.Graph, d *drawing.Drawing) {
	t.Helper()
	if n := len(g.EdgesTouching(d.Workspaces, nil)) - len(d.Edges); n > 0 {
		want(t, d.Notes, "Not drawn: "+prose.Count(n, "edge")+" beyond this view.")
	}
	weak := slices.ContainsFunc(d.Lines, func(l *drawing.Line) bool { return l.Weak })
	if weak != strings.Contains(strings.Join(d.Hints, " "), "lines: point") {
		t.Fatalf("weak lines: %t, but the hints are %q", weak, d.Hints)
	}
	for i, a := range d.Nodes {
		for _, b := range d.Nodes[:i] {
			if a.ID == b.ID || math.Abs(a.X-b.X) < (a.Width+b.Width)/2 && math.Abs(a.Y-b.Y) < (a.Height+b.Height)/2 {
				t.Fatalf("%+v collides with %+v", a, b)
			}
		}
	}
}

func TestUnfoldingStopsAtWhatTheCanvasCanDraw(t *testing.T) {
	for _, n := range []int{490, 500, 2000} {
		g := tt.Large(n).Graph()
		d := drawing.Draw(g, g.Workspaces(), drawing.Options{Fold: drawing.Unfolded, Neighbours: true})
		if folded := d.Has(drawing.Group); len(d.Nodes) > drawing.MaxNodes || folded != (n > 490) {
			t.Errorf("%d workspaces give %d nodes, folded: %t", n, len(d.Nodes), folded)
		}
	}
}

func TestADrawingIsTheSameEveryTime(t *testing.T) {
	draw := func() string {
		g := tt.Large(300).Graph()
		text, _ := json.Marshal(drawing.Draw(g, g.Workspaces()[:60], drawing.Options{Neighbours: true}))
		return string(text)
	}
	if first, second := draw(), draw(); first != second {
		t.Error("two drawings of one graph differ")
	}
}
