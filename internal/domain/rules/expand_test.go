package rules_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/weir/weir/internal/domain/plan"
	"github.com/weir/weir/internal/domain/problem"
	"github.com/weir/weir/internal/domain/rules"
	"github.com/weir/weir/internal/domain/topology"
	tt "github.com/weir/weir/internal/testkit/topologytest"
)

const networkRule = `
share "network" {
  producers { tags = { layer = "network" } }   # a map matches key and value
  consumers {
    project = "Services"
    tags    = ["service"]                      # a list matches keys, flat or bound
  }
  same_tags = ["env"]
}
`

const forbidRule = `
forbid "dev-reads-prod" {
  producers { select = "tag:env=prod" }
  consumers { tags = { env = "dev" } }
}
`

// environments has 3 networks and 30 services.
func environments() *tt.Builder {
	b := tt.New()
	for _, env := range []string{"dev", "prod", "qa"} {
		b.Add("net-"+env, tt.Tags("layer=network", "env="+env))
		for i := range 10 {
			b.Add(fmt.Sprint("svc-", env, i), tt.InProject("services"), tt.Tags("service", "env="+env))
		}
	}
	return b
}

type fataler interface{ Fatal(...any) }

func parse(t fataler, source string) *rules.File {
	f, err := rules.Parse(source)
	if err != nil {
		t.Fatal(err)
	}
	return f
}

func planFor(t fataler, g *topology.Graph, source string) plan.Plan {
	p, err := parse(t, source).Plan(g, plan.Policy{})
	if err != nil {
		t.Fatal(err)
	}
	return p
}

// expect compares steps spelt "action producer consumer rule", and looks for each of notes.
func expect(t *testing.T, p plan.Plan, steps string, notes ...string) {
	t.Helper()
	var got []string
	for _, s := range p.Steps {
		got = append(got, strings.ReplaceAll(fmt.Sprint(s.Action, " ", s.Producer, " ", s.Consumer, " ", s.Rule), "ws-", ""))
	}
	if strings.Join(got, "; ") != steps {
		t.Errorf(" got %q\nwant %q", got, steps)
	}
	for _, text := range notes {
		if !strings.Contains(strings.Join(p.Notes, "\n"), text) {
			t.Errorf("no note says %q: %q", text, p.Notes)
		}
	}
}

// grantBy gives a grant that a rule made.
func grantBy(b *tt.Builder, rule, producer, consumer string) *tt.Builder {
	w := b.Grant(producer, consumer).Workspace(producer)
	w.Grants[len(w.Grants)-1].Rule = rule
	return b
}

func TestThreeNetworksAndThirtyServicesGiveThirtyGrants(t *testing.T) {
	b := environments()
	p := planFor(t, b.Graph(), networkRule+forbidRule)
	if len(p.Steps) != 30 || len(p.Notes)+len(p.Warnings) > 0 {
		t.Fatalf("got %+v", p)
	}
	for _, s := range p.Steps {
		env := strings.TrimPrefix(s.Producer, "ws-net-")
		if s.Action != plan.Grant || s.Rule != "network" || !strings.HasPrefix(s.Consumer, "ws-svc-"+env) {
			t.Errorf("got %+v", s)
		}
		grantBy(b, s.Rule, "net-"+env, strings.TrimPrefix(s.Consumer, "ws-"))
	}
	expect(t, planFor(t, b.Graph(), networkRule+forbidRule), "")
}

func TestWhatASidePicks(t *testing.T) {
	g := tt.New().Add("app").Add("Net", tt.InProject("Core"), tt.Tags("v=1.10", "on=true", "n=-1", "x")).Add("db", tt.Tags("env:prod", "x=y")).Graph()
	const net, both = "grant Net app a", "grant db app a; grant Net app a"
	for producers, want := range map[string]string{
		`names = ["NET", "net"]`:                 net,
		`names = []`:                             "",
		"names = null\nproject = \"core\"":       net,
		`project = ["core", "default"]`:          both,
		"project = \"core\"\nnames = [\"db\"]":   "",
		`tags = ["x"]`:                           both,
		`tags = { x = "" }`:                      "",
		`tags = { v = 1.10, on = true, n = -1 }`: net,
		"tags = [\"x\"]\nselect = \"-name:db\"":  net,
	} {
		expect(t, planFor(t, g, share("", producers)), want)
	}
	expect(t, planFor(t, g, share("", `tags = { env = "prod" }`)), "", `share "a": No workspace matches its producers.`, `write tags = ["env:prod"]`)
	expect(t, planFor(t, g, share("", `select = "tag:env=prod"`)), "", `write tags = ["env:prod"]`)
	expect(t, planFor(t, g, share("", `tags = ["x:y"]`)), "", `write tags = { "x" = "y" }`)
	expect(t, planFor(t, g, share("", `names = ["net", "nte"]`)), net, "no workspace in acme: nte.")
}

func TestWhatIsLeftOutIsNoted(t *testing.T) {
	b := tt.New().Add("app", tt.Tags("env=dev")).Add("broad", tt.Global).Add("unread", tt.GrantsUnknown).Add("prod", tt.Tags("env=prod"))
	b.Workspace("fought").Incidents = []topology.Incident{{Kind: topology.Reverted, ConsumerID: "ws-app", Granted: true}}
	expect(t, planFor(t, b.Add("plain").Graph(), share("", `select = "name:*"`)+forbidRule), "grant plain app a",
		"sharing: broad.", "not been read: unread.", `"dev-reads-prod" forbids it: app reading prod.`, "such change: app reading fought.")
}

func TestARuleOwnsOnlyItsOwnGrants(t *testing.T) {
	b := tt.New().Grant("net", "byhand").Grant("db", "byhand").Read("net", "former")
	grantBy(grantBy(b, "a", "net", "former"), "renamed", "net", "app")
	g := b.Graph()

	p := planFor(t, g, share("", `names = ["net"]`))
	expect(t, p, "revoke net former a")
	if len(p.Warnings) != 1 || p.Warnings[0].Code != plan.ReadSeen {
		t.Errorf("warnings: %v", p.Warnings)
	}
	expect(t, planFor(t, g, ""), "revoke net app renamed; revoke net former a")
	exclusive := share("exclusive = true", `names = ["net"]`)
	expect(t, planFor(t, g, exclusive), "revoke net byhand a; revoke net former a")
	second := strings.NewReplacer(`"a"`, `"b"`, `"app"`, `"byhand"`).Replace(share("", `names = ["net"]`))
	expect(t, planFor(t, g, exclusive+second), "revoke net former a")
}

func TestNothingIsRemovedForWhatIsUnknown(t *testing.T) {
	b := tt.New().Add("net", tt.Tags("layer=network", "env=prod")).Add("app", tt.InProject("services"), tt.BindingsUnknown)
	g := grantBy(b, "network", "net", "app").Graph()
	expect(t, planFor(t, g, networkRule+forbidRule), "", "are left as they are", "count as matching")
	expect(t, planFor(t, g, share("", `select = "upstream:renamed"`)), "", `none named "renamed"`)
}

func TestForbidWinsOverAGrantThatARuleMade(t *testing.T) {
	b := tt.New().Add("net", tt.Tags("env=prod")).Add("app", tt.Tags("env=dev")).Add("byhand", tt.Tags("env=dev")).Grant("net", "byhand")
	expect(t, planFor(t, grantBy(b, "a", "net", "app").Graph(), share("", `names = ["net"]`)+forbidRule), "revoke net app a")
}

func TestGuardFailsClosed(t *testing.T) {
	g := environments().Add("old", tt.BindingsUnknown).Graph()
	guard := parse(t, forbidRule).Guard(g)
	for pair, want := range map[[2]string]bool{
		{"net-prod", "svc-dev0"}: true, {"net-prod", "svc-qa0"}: false, {"net-dev", "svc-prod0"}: false,
		{"net-prod", "old"}: true, {"old", "svc-dev0"}: true, {"net-qa", "old"}: false, {"old", "old"}: false,
	} {
		fresh := *tt.Get(g, pair[0])
		if _, got := guard.Forbids(&fresh, tt.Get(g, pair[1])); got != want {
			t.Errorf("%v: forbidden is %v", pair, got)
		}
	}
	if !guard.Guards(tt.Get(g, "old")) || guard.Guards(tt.Get(g, "net-qa")) {
		t.Error("Guards disagrees with the producers block")
	}
	_, err := plan.Validate(g, []plan.Step{{Action: plan.SetSharing, Producer: "net-prod", Sharing: "global"}}, plan.Policy{Guard: guard})
	if problem.Code(err) != "forbidden_by_rule" || !strings.Contains(err.Error(), "dev-reads-prod") {
		t.Errorf("widening: %v", err)
	}
	if parse(t, networkRule).Guard(g) != nil || (*rules.File)(nil).Guard(g) != nil {
		t.Error("a file without a forbid has a guard")
	}
}

func TestAnAutomaticRuleTakesAPairThatTwoRulesShare(t *testing.T) {
	source := share("", `names = ["net"]`) + strings.Replace(share(`apply = "auto"`, `names = ["net"]`), `"a"`, `"z"`, 1)
	expect(t, planFor(t, tt.New().Add("net").Add("app").Graph(), source), "grant net app z")
	if f := parse(t, source); !f.Automatic("z") || f.Automatic("a") {
		t.Error("Automatic disagrees with apply")
	}
}

func TestReorderingOrRepeatingItemsChangesNoPlan(t *testing.T) {
	g := grantBy(environments(), "gone", "net-qa", "svc-dev1").Graph()
	subset := func(t *rapid.T, items ...string) []string {
		return rapid.SliceOfNDistinct(rapid.SampledFrom(items), 1, -1, rapid.ID).Draw(t, "items")
	}
	rapid.Check(t, func(t *rapid.T) {
		lists := [][]string{
			subset(t, "net-dev", "net-prod", "net-qa", "nope", "absent"), subset(t, "service", "env", "env:dev", "env=qa"),
			subset(t, "services", "default"), subset(t, "env", "layer"),
		}
		file := func(mix func([]string) []string) string {
			var quoted []any
			for _, list := range lists {
				quoted = append(quoted, `["`+strings.Join(mix(list), `", "`)+`"]`)
			}
			block := fmt.Sprintf(" {\nproducers { names = %s }\nconsumers {\ntags = %s\nproject = %s\n}\nsame_tags = %s\n}\n", quoted...)
			blocks := []string{`share "a"` + block, `share "b"` + block, forbidRule}
			return strings.Join(rapid.Permutation(blocks).Draw(t, "blocks"), "")
		}
		want := planFor(t, g, file(slices.Clone))
		got := planFor(t, g, file(func(list []string) []string {
			repeats := rapid.SliceOfN(rapid.SampledFrom(list), 0, 3).Draw(t, "repeats")
			return rapid.Permutation(slices.Concat(list, repeats)).Draw(t, "order")
		}))
		if diff := cmp.Diff(want, got); diff != "" {
			t.Fatal(diff)
		}
	})
}
