package plan_test

import (
	"fmt"
	"testing"

	"github.com/weir/weir/internal/domain/plan"
	"github.com/weir/weir/internal/domain/topology"
	tt "github.com/weir/weir/internal/testkit/topologytest"
)

func build(t testing.TB, g *topology.Graph, in plan.Intent, guard plan.Guard) plan.Plan {
	t.Helper()
	p, err := plan.Build(g, in, plan.Policy{Guard: guard})
	if err != nil {
		t.Fatal(err)
	}
	return p
}

func TestBulkGrant(t *testing.T) {
	g := estate().Add("idle", tt.GrantsUnknown).Add("old", tt.BindingsUnknown).Graph()
	p := build(t, g, plan.Intent{Intent: "grant", Producers: "name:explicit,global,idle", Consumers: "name:idle,in,far,old -tag:x"}, forbid("far"))
	same(t, lines(p.Steps), "grant idle in")
	noted(t, p, "global or project sharing: global.")
	noted(t, p, `"no-far" forbids it: far reading explicit and far reading idle.`)
	noted(t, p, "could not be read: old.")
}

func TestBulkRevokeKeepsStepsWhoseTruthIsUnknown(t *testing.T) {
	g := estate().Add("idle", tt.GrantsUnknown).Graph()
	p := build(t, g, plan.Intent{Intent: "revoke", Producers: "name:explicit,idle,project", Consumers: "name:in,far,idle"}, nil)
	same(t, lines(p.Steps), "revoke explicit idle", "revoke explicit in", "revoke idle far", "revoke idle in")
	same(t, warned(p), "read_seen explicit in")
	noted(t, p, "sharing: project.")
}

func TestSameTagsPairsEqualValuesOnly(t *testing.T) {
	g := tt.New().Add("net-qa", tt.Tags("env=qa")).Add("net-prod", tt.Tags("env=prod")).Add("net-none").
		Add("app-qa", tt.Tags("env=qa")).Add("app-flat", tt.Tags("env:qa", "env")).Add("app-none").Graph()
	p := build(t, g, plan.Intent{Intent: "grant", Producers: "name:net-*", Consumers: "name:*", SameTags: plan.ParseSameTags("env, env")}, nil)
	same(t, lines(p.Steps), "grant net-qa app-qa")
	noted(t, p, "for env: app-flat, app-none and net-none.")
}

func TestAnEmptyPlanIsNoError(t *testing.T) {
	p := build(t, estate().Graph(), plan.Intent{Intent: "grant", Producers: "name:nope", Consumers: "name:in"}, nil)
	same(t, lines(p.Steps))
	noted(t, p, "No workspace matches producers (name:nope)")
}

func TestSizeCountsOnlyStepsThatAreNeeded(t *testing.T) {
	b := tt.New()
	for i := range 101 {
		b.Add(fmt.Sprint("w", i))
	}
	all := plan.Intent{Intent: "grant", Producers: "name:*", Consumers: "name:*"}
	_, err := plan.Build(b.Graph(), all, plan.Policy{})
	refused(t, err, 422, "too_many_steps", "10100 steps")
	if n := len(build(t, b.Graph(), all, forbid("w0")).Steps); n != plan.MaxSteps {
		t.Errorf("%d steps with one consumer forbidden", n)
	}
	all.Intent = "revoke"
	same(t, lines(build(t, b.Grant("w1", "w2").Graph(), all, nil).Steps), "revoke w1 w2")
}

func TestNarrow(t *testing.T) {
	g := estate().Add("unread", tt.Global).Graph()
	p := build(t, g, plan.Intent{Intent: "narrow", Producers: "name:global,project,explicit,unread"}, nil)
	same(t, lines(p.Steps), "set global explicit [in,out]", "set project explicit [in]", "set unread explicit []")
	same(t, warned(p))
	noted(t, p, "already: explicit.")
	noted(t, p, "get no grant: out reading project.")
	noted(t, p, "denied for a moment")

	p = build(t, g, plan.Intent{Intent: "narrow", Producers: "name:global,project", Keep: "name:far,out,global"}, forbid("far"))
	same(t, lines(p.Steps), "set global explicit [far,in,out]", "set project explicit [global,in,out]")
	noted(t, p, "forbids it: far reading project.")

	p = build(t, g, plan.Intent{Intent: "narrow", Producers: "name:global,project", To: "project", Keep: "name:idle"}, nil)
	same(t, lines(p.Steps), "set global project")
	same(t, warned(p), "read_seen global out")
}

func TestBuildRefuses(t *testing.T) {
	for detail, in := range map[string]plan.Intent{
		`Did you mean "narrow"?`: {Intent: "narow"},
		"takes source":           {Intent: "grant", Source: "x"},
		"Use keep":               {Intent: "narrow", Producers: "name:*", Consumers: "name:in"},
		`narrowed to "global"`:   {Intent: "narrow", Producers: "name:*", To: "global"},
		"takes to and keep":      {Intent: "revoke", Producers: "name:*", Consumers: "name:*", Keep: "name:in"},
		"empty key":              {Intent: "grant", SameTags: []plan.SameTag{{}}},
		"cannot keep out":        {Intent: "narrow", Producers: "name:global", To: "project", Keep: "name:out"},
	} {
		_, err := plan.Build(estate().Graph(), in, plan.Policy{})
		refused(t, err, 422, "invalid_intent", detail)
	}
	for detail, in := range map[string]plan.Intent{
		"consumers: Invalid selector": {Intent: "revoke", Producers: "name:*"},
		"producers: Invalid selector": {Intent: "narrow", Producers: "glob"},
		"keep: Invalid selector":      {Intent: "narrow", Producers: "name:*", Keep: "upstream:nope"},
	} {
		_, err := plan.Build(estate().Graph(), in, plan.Policy{})
		refused(t, err, 422, "invalid_selector", detail)
	}

	b, narrow := estate(), plan.Intent{Intent: "narrow", Producers: "name:*"}
	b.Org.Listed = false
	_, err := plan.Build(b.Graph(), narrow, plan.Policy{})
	refused(t, err, 409, "sync_incomplete", "first sync")
	b.Org.ReadState = false
	_, err = plan.Build(b.Graph(), narrow, plan.Policy{})
	refused(t, err, 409, "reads_off", "WEIR_READ_STATE")
}

func BenchmarkNarrow(b *testing.B) {
	large := tt.Large(10_000)
	for i, w := range large.Graph().Workspaces() {
		if i%2 == 0 {
			large.Add(w.Name, tt.ReadsUnknown)
		}
	}
	g := large.Graph()
	for _, to := range []topology.Sharing{"explicit", "project"} {
		b.Run(string(to), func(b *testing.B) {
			var p plan.Plan
			for b.Loop() {
				p = build(b, g, plan.Intent{Intent: "narrow", Producers: "sharing:global,project", To: to}, nil)
			}
			b.ReportMetric(float64(len(p.Steps)), "steps")
		})
	}
}
