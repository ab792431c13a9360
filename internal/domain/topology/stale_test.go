package topology_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/weir/weir/internal/domain/topology"
	tt "github.com/weir/weir/internal/testkit/topologytest"
)

func onDay(n int) time.Time { return tt.Past().AddDate(0, 0, n) }

// staleEstate has net change id on day 2, cidr on day 4 and id again on day 6. Its secret is masked each time.
func staleEstate() *tt.Builder {
	b := tt.New().Add("net", tt.Changed(onDay(2), "id", "secret?"), tt.Changed(onDay(4), "cidr", "secret?"), tt.Changed(onDay(6), "id", "secret?"))
	b.Org.ReadOutputs = true
	return b
}

func staleLine(g *topology.Graph) string {
	for _, s := range g.StaleIn(tt.Get(g, "app")) {
		verdict := map[bool]string{true: "stale", false: "may"}[s.Certain]
		return strings.TrimSpace(fmt.Sprintf("%s %v day %.0f %s", verdict, s.Outputs, s.ChangedAt.Sub(tt.Past()).Hours()/24, s.Why))
	}
	return "current"
}

func TestWhoIsStale(t *testing.T) {
	type options = []tt.Option
	usesID := tt.Scanned("net.id")
	then := func(run topology.Run, listed bool) tt.Option {
		return func(w *topology.Workspace) {
			w.Planned, run.ID = w.Planned.With(w.Run), "run-later"
			w.Run = run
			if listed {
				w.Planned.ListedAt = run.ID
			}
		}
	}
	for name, c := range map[string]struct {
		app  options
		want string
	}{
		"since the first change after its plan": {options{usesID, tt.PlannedAt(onDay(1))}, "stale [id] day 2"},
		"a plan between two changes":            {options{usesID, tt.PlannedAt(onDay(3))}, "stale [id] day 6"},
		"only what it uses":                     {options{tt.Scanned("net.cidr"), tt.PlannedAt(onDay(5))}, "current"},
		"a read with no use":                    {options{tt.Scanned("net"), tt.PlannedAt(onDay(1))}, "current"},
		"a masked secret":                       {options{tt.Scanned("net.secret"), tt.PlannedAt(onDay(5))}, "may [secret] day 6 Upstream hides"},
		"one run settles a masked secret":       {options{tt.Scanned("net.secret"), tt.PlannedAt(onDay(7))}, "current"},
		"a change outranks a secret":            {options{tt.Scanned("net.secret", "net.id"), tt.PlannedAt(onDay(5))}, "stale [id] day 6"},
		"all outputs":                           {options{tt.Scanned("net.*"), tt.PlannedAt(onDay(3))}, "may [cidr id] day 4 It may use any output"},
		"a scan that is behind":                 {options{tt.Scanned("net.cidr"), tt.AppliedAt(onDay(5)), tt.PlannedAt(onDay(5))}, "may [id] day 6 It may use any"},
		"a plan that began before the change":   {options{usesID, tt.AppliedAt(onDay(7)), tt.PlannedAt(onDay(5))}, "stale [id] day 6"},
		"a later refresh-only run": {
			options{usesID, tt.PlannedAt(onDay(5)), then(topology.Run{Status: "applied", PlanBegan: onDay(7), Partial: true}, true)}, "stale [id] day 6",
		},
		"a later run that failed":  {options{usesID, tt.PlannedAt(onDay(5)), then(topology.Run{Status: "errored"}, true)}, "stale [id] day 6"},
		"runs that are not listed": {options{usesID, tt.PlannedAt(onDay(5)), then(topology.Run{Status: "errored"}, false)}, "may [id] day 6 Weir has not looked"},
		"current before a failure": {options{usesID, tt.PlannedAt(onDay(7)), then(topology.Run{Status: "errored"}, false)}, "current"},
		"a state that a failed apply wrote": {
			options{usesID, tt.AppliedAt(onDay(7)), then(topology.Run{Status: "errored"}, true), func(w *topology.Workspace) { w.State.RunID = w.Run.ID }},
			"may [] day 6 Weir knows of no run",
		},
		"destroyed":                {options{usesID, then(topology.Run{Status: "applied", PlanBegan: onDay(1), Destroy: true}, false)}, "current"},
		"never applied":            {options{tt.NoState, usesID}, "current"},
		"a state that was pushed":  {options{usesID}, "stale [id] day 2"},
		"local execution":          {options{usesID, tt.Local}, "may [id] day 2 It runs locally"},
		"older than what is known": {options{tt.Scanned("net.other"), tt.PlannedAt(onDay(-1)), tt.AppliedAt(onDay(-1))}, "may [] day 6 Weir has not compared"},
	} {
		if got := staleLine(staleEstate().Add("app", c.app...).Graph()); !strings.HasPrefix(got, c.want) || strings.HasPrefix(c.want, "stale") && got != c.want {
			t.Errorf("%s: %q, want %q", name, got, c.want)
		}
	}
}

func TestWithoutOutputsEveryOlderReaderOnlyMayBeStale(t *testing.T) {
	b := staleEstate().Add("app", tt.Scanned("net.cidr"), tt.PlannedAt(onDay(5)))
	b.Org.ReadOutputs = false
	g := b.Graph()
	if got := staleLine(g); !strings.HasPrefix(got, "may [] day 6") || !strings.Contains(got, "WEIR_READ_OUTPUTS") {
		t.Errorf("got %q", got)
	}
	equal(t, "impact", g.Impact(tt.Get(g, "net")).Items[0].Stale, true)
	equal(t, "due", len(g.OutputsDue(tt.Get(g, "net"))), 0)
}

func TestAWorkspaceThatReadsItselfIsNeverStale(t *testing.T) {
	g := staleEstate().Read("net", "net").Add("net", tt.PlannedAt(onDay(5))).Graph()
	equal(t, "stale", len(g.Stale(g.Workspaces())), 0)
}

func TestOutputsAreDueOnlyForAReaderThatTheHistoryDoesNotServe(t *testing.T) {
	due := func(planned int, edit func(*topology.OutputHistory)) bool {
		b := staleEstate().Add("app", tt.Scanned("net.id"), tt.PlannedAt(onDay(planned)))
		edit(&b.Workspace("net").Outputs)
		g := b.Graph()
		return len(g.OutputsDue(tt.Get(g, "net"))) > 0
	}
	keep, forget := func(*topology.OutputHistory) {}, func(h *topology.OutputHistory) { *h = topology.OutputHistory{} }
	equal(t, "a current reader", due(7, forget), false)
	equal(t, "an older reader", due(5, forget), true)
	equal(t, "compared already", due(5, keep), false)
	equal(t, "a newer state", due(5, func(h *topology.OutputHistory) { h.StateID = "sv-older" }), true)
	equal(t, "before the history", due(-1, keep), true)
	equal(t, "before the oldest state upstream", due(-1, func(h *topology.OutputHistory) {
		h.Earlier = append([]topology.EarlierOutputs{{Until: onDay(0), Unknown: "gone"}}, h.Earlier...)
	}), false)
}
