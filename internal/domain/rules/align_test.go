package rules_test

import (
	"errors"
	"strings"
	"testing"

	"github.com/weir/weir/internal/domain/plan"
	"github.com/weir/weir/internal/domain/rules"
	tt "github.com/weir/weir/internal/testkit/topologytest"
)

func align(t *testing.T, b *tt.Builder, source, producers string, keeps ...plan.Keep) plan.Plan {
	t.Helper()
	var file *rules.File
	if source != "" {
		file = parse(t, source)
	}
	g := b.Graph()
	p, err := file.Align(g, plan.Intent{Intent: plan.IntentAlign, Producers: producers, Keeps: keeps}, plan.Policy{Guard: file.Guard(g)})
	if err != nil {
		t.Fatal(err)
	}
	return p
}

func TestAlignMakesGrantsEqualReaders(t *testing.T) {
	b := tt.New().Add("dns", tt.Global).Add("unread", tt.GrantsUnknown).Add("fresh", tt.NoState).
		Grant("net", "app", "idle", "fresh").Read("net", "app", "denied").Read("dns", "app").Read("unread", "app")
	expect(t, align(t, b, "", "name:*"), "grant net denied ; revoke net idle ",
		"no list to align: dns", "have not been read: unread", "each is meant: denied reading net", "its first run: fresh reading net")
}

func TestAlignKeepsWhatMightBeAReader(t *testing.T) {
	b := tt.New().Add("hidden", tt.ReadsUnknown).Add("opaque", tt.OpaqueRead).
		Grant("net", "hidden", "opaque", "stale").Read("net", "stale").Add("net", tt.RenamedTo("network"))
	expect(t, align(t, b, "", "name:network"), "", "hidden reading network, opaque reading network and stale reading network")
}

func TestAlignKeepsForOneProducerOrAll(t *testing.T) {
	b := tt.New().Grant("db", "audit", "idle").Grant("net", "idle")
	expect(t, align(t, b, "", "name:db,net", plan.Keep{Consumers: "name:audit"}, plan.Keep{Producer: "NET", Consumers: "name:idle,net"}),
		"grant net audit ; revoke db idle ")
}

func TestAlignAgreesWithTheRules(t *testing.T) {
	b := tt.New().Add("net", tt.Tags("layer=network", "env=prod")).Add("sandbox", tt.Tags("env=dev")).
		Grant("net", "granted", "idle").Read("net", "sandbox", "stranger")
	for _, name := range []string{"granted", "missing"} {
		b.Add(name, tt.InProject("services"), tt.Tags("service", "env=prod"))
	}
	expect(t, align(t, b, networkRule+forbidRule, "name:net"), "grant net missing network; grant net stranger ; revoke net idle ",
		`"dev-reads-prod" forbids it: sandbox reading net`)
	expect(t, align(t, b, networkRule, "name:idle"), "")

	exclusive := strings.Replace(networkRule, "same_tags", "exclusive = true\nsame_tags", 1)
	expect(t, align(t, b, exclusive, "name:net"), "grant net missing network; revoke net idle ", `stranger reading net (rule "network")`)
}

func TestAlignRefuses(t *testing.T) {
	blind := tt.New().Grant("net", "app")
	blind.Org.ReadState = false
	g := tt.New().Grant("net", "app").Graph()
	keep := func(producer, consumers string) plan.Intent {
		return plan.Intent{Intent: plan.IntentAlign, Producers: "name:net", Keeps: []plan.Keep{{Producer: producer, Consumers: consumers}}}
	}
	refusal := func(_ plan.Plan, err error) error { return err }
	var none *rules.File
	for want, err := range map[string]error{
		"state reading is off":   refusal(none.Align(blind.Graph(), keep("", "name:app"), plan.Policy{})),
		"rules cannot be read":   refusal(none.Align(g, keep("", "name:app"), plan.Policy{NoNewAccess: errors.New("rules cannot be read")})),
		"not among the selected": refusal(none.Align(g, keep("app", "name:net"), plan.Policy{})),
		`"nte"`:                  refusal(none.Align(g, keep("nte", "name:app"), plan.Policy{})),
		"keep for net: ":         refusal(none.Align(g, keep("net", ""), plan.Policy{})),
		"Only a narrow":          refusal(none.Align(g, plan.Intent{Intent: plan.IntentAlign, Producers: "name:net", To: "project"}, plan.Policy{})),
	} {
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
