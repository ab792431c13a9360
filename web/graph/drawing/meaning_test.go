package drawing_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/weir/weir/internal/domain/plan"
	"github.com/weir/weir/internal/domain/topology"
	tt "github.com/weir/weir/internal/testkit/topologytest"
	"github.com/weir/weir/web/graph/drawing"
)

// everyMeaning has a pair of each meaning, named after it.
func everyMeaning() *topology.Graph {
	return tt.New().Add("open", tt.Global).Add("dark", tt.GrantsUnknown).Add("blind", tt.ReadsUnknown).
		Read("open", "app").Read("dark", "app").Read("closed", "app").
		Read("all", "app").Grant("all", "app").Trigger("all", "app").
		Grant("idle", "app", "blind").Trigger("starter", "app").
		Dangling("gone", "app").Outside("partner", "net", "app").Graph()
}

func TestAPairHasOneLineThatSaysWhatItsEdgesMean(t *testing.T) {
	g := everyMeaning()
	d := drawing.Draw(g, g.Workspaces(), drawing.Options{})
	want(t, lines(d), "denied closed>app ×1", "grant idle>blind ×1", "missing gone>app ×1", "read all>app ×1", "read open>app ×1", "trigger starter>app ×1",
		"unchecked dark>app ×1", "unchecked net>app ×1", "unread idle>app ×1")
	for _, l := range d.Lines {
		if l.Trigger != (l.From == tt.ID("all") || l.From == tt.ID("starter")) {
			t.Errorf("the line from %s has a trigger: %t", l.From, l.Trigger)
		}
	}
	want(t, []string{remarks(d.Node(tt.ID("app"))), remarks(d.Node(tt.ID("blind"))), remarks(d.Node(tt.ID("dark")))},
		"1 denied read; 1 read of a missing name", "reads unknown", "grants unknown")

	// With reads switched off, no line may claim that none was seen.
	d = drawing.Draw(g, g.Workspaces(), drawing.Options{Kinds: topology.Kinds{topology.KindGrant}})
	want(t, lines(d), "grant all>app ×1", "grant idle>app ×1", "grant idle>blind ×1")
	d = drawing.Draw(g, g.Workspaces(), drawing.Options{Kinds: topology.Kinds{topology.KindTrigger}})
	want(t, lines(d), "trigger all>app ×1", "trigger starter>app ×1")
}

func TestAGroupAndABundleShowTheWorstThatTheyHold(t *testing.T) {
	b := tt.New()
	for _, name := range []string{"a1", "a2", "b1", "b2", "c1", "c2", "d1", "d2"} {
		b.Add(name, tt.InProject(name[:1]))
	}
	g := b.Grant("a1", "b1", "b2").Read("a1", "b1", "b2").Read("a2", "b1").Read("c1", "c2").Grant("d1", "d2").Graph()
	d := drawing.Draw(g, g.Workspaces(), drawing.Options{Fold: drawing.ByProject})
	want(t, lines(d), "denied a>b ×3")
	want(t, []string{d.Lines[0].Summary}, "1 denied read, 2 reads")
	var got []string
	for _, n := range d.Nodes {
		got = append(got, fmt.Sprint(remarks(n), " ", n.Alarm))
	}
	want(t, got, "2 workspaces false", "2 workspaces; 1 denied read true", "2 workspaces; 1 denied read true", "2 workspaces; 1 grant with no read seen false")
}

func TestADeniedReadIsNotThinnedOut(t *testing.T) {
	b := tt.New()
	for i := range 20 {
		name := fmt.Sprint("w", i)
		b.Add(name, tt.Global)
		for j := range i {
			b.Read(fmt.Sprint("w", j), name)
		}
	}
	g := b.Read("w0", "closed").Read("closed", "w18", "w19").Graph()
	d := drawing.Draw(g, g.Workspaces(), drawing.Options{})
	if !slices.ContainsFunc(d.Lines, func(l *drawing.Line) bool { return l.Weak }) {
		t.Fatal("all lines are drawn")
	}
	for _, l := range d.Lines {
		if l.Weak && l.Meaning == drawing.Denied || l.Weak != (l.Path == nil) {
			t.Errorf("%+v", l)
		}
	}
}

func TestAPlanSaysWhatEachReadWillMean(t *testing.T) {
	g := tt.New().Read("db", "broken", "app").Grant("db", "app").Graph()
	db, app := tt.ID("db"), tt.ID("app")
	want(t, lines(drawing.DrawPlan(g, []plan.Step{{Action: plan.Revoke, Producer: db, Consumer: app}}, nil)), "cut db>app ×1")
	want(t, lines(drawing.DrawPlan(g, []plan.Step{{Action: plan.Grant, Producer: db, Consumer: tt.ID("broken")}}, nil)), "added db>broken ×1")
	want(t, lines(drawing.DrawPlan(g, []plan.Step{{Action: plan.SetSharing, Producer: db, Sharing: topology.SharingGlobal}}, nil)),
		"read db>app ×1", "read db>broken ×1")
	want(t, lines(drawing.DrawPlan(g, []plan.Step{{Action: plan.SetSharing, Producer: db, Consumers: []string{app}}}, nil)),
		"denied db>broken ×1", "read db>app ×1")
}

func TestALongNameIsShownWhole(t *testing.T) {
	for _, name := range []string{strings.Repeat("payments-", 9) + "eu-west-1", strings.Repeat("x", 90), strings.Repeat("W", 90)} {
		g := tt.New().Add(name).Graph()
		n := drawing.Draw(g, g.Workspaces(), drawing.Options{}).Nodes[0]
		if strings.Join(n.Rows, "") != name || n.Width > 260 {
			t.Errorf("%q is %.0f wide", n.Rows, n.Width)
		}
	}
}

func TestOneUnusedGrantDoesNotColourItsWholeBundle(t *testing.T) {
	b := tt.New().Add("net", tt.InProject("core")).Add("dns", tt.InProject("core"))
	for i := range 250 {
		app := fmt.Sprint("app", i)
		b.Add(app, tt.InProject("apps")).Grant("net", app).Read("net", app)
	}
	g := b.Grant("dns", "app0").Graph()
	d := drawing.Draw(g, g.Workspaces(), drawing.Options{})
	want(t, lines(d), "read core>apps ×251")
	want(t, []string{fmt.Sprint(d.Lines[0].Mix), fmt.Sprint(d.Meanings())}, "[{unread 1} {read 250}]", "[read unread]")
}

func TestAReadOfAMissingNameIsTheWorstOfItsGroup(t *testing.T) {
	g := tt.New().Add("api", tt.InProject("apps")).Add("web", tt.InProject("apps")).Grant("api", "web").Dangling("gone", "web").Graph()
	group := drawing.Draw(g, g.Workspaces(), drawing.Options{Fold: drawing.ByProject}).Nodes[0]
	want(t, []string{fmt.Sprint(remarks(group), " ", group.Alarm)}, "2 workspaces; 1 read of a missing name true")
}

func TestAReadByAFormerNameIsDrawnFromItsProducer(t *testing.T) {
	g := tt.New().Grant("kafka", "app").Read("kafka", "app").Add("kafka", tt.RenamedTo("streams")).Graph()
	for _, name := range []string{"streams", "app"} {
		want(t, lines(drawing.Draw(g, tt.Pick(g, name), drawing.Options{Neighbours: true})), "missing streams>app ×1")
	}
	var statuses []string
	for _, e := range g.Edges() {
		statuses = append(statuses, drawing.Status(g, e))
	}
	want(t, statuses, "read by a former name or at another host", "renamed to streams")
}

func TestNeighboursAreNeverOneBox(t *testing.T) {
	for producers, boxes := range map[int]int{9: 9, 20: 20, 21: 11, 400: 20} {
		b := tt.New()
		for i := range producers {
			b.Read(fmt.Sprint("p", i), "app")
		}
		g := b.Graph()
		if got := len(drawing.Draw(g, tt.Pick(g, "app"), drawing.Options{Neighbours: true}).Nodes) - 1; got != boxes {
			t.Errorf("%d producers have %d boxes, want %d", producers, got, boxes)
		}
	}
}

func TestAReadThatNeedsNoGrantIsNotDrawnAsDenied(t *testing.T) {
	g := tt.New().Read("net", "laptop").Add("laptop", tt.Local).Graph()
	want(t, lines(drawing.Draw(g, g.Workspaces(), drawing.Options{})), "unchecked net>laptop ×1")
	want(t, []string{drawing.Status(g, g.Edges()[0])}, "its token decides")
}
