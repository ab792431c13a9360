package plan_test

import (
	"encoding/json"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/weir/weir/internal/domain/plan"
	"github.com/weir/weir/internal/domain/problem"
	tt "github.com/weir/weir/internal/testkit/topologytest"
)

func TestValidateRefuses(t *testing.T) {
	b := estate()
	b.Workspace("lone").Project.ID = ""
	g := b.Graph()
	for _, c := range []struct {
		steps        []plan.Step
		kind         problem.Kind
		code, detail string
	}{
		{nil, 422, "no_steps", "at least one"},
		{slices.Repeat(steps("grant explicit far"), plan.MaxSteps+1), 422, "too_many_steps", "10001"},
		{steps("grnt explicit in"), 422, "invalid_step", `Did you mean "grant"?`},
		{[]plan.Step{{Action: plan.Grant, Consumer: "in"}}, 422, "invalid_step", "needs a producer"},
		{[]plan.Step{{Action: plan.Revoke, Producer: "in"}}, 422, "invalid_step", "needs a consumer"},
		{[]plan.Step{{Action: plan.Grant, Producer: "in", Consumer: "out", Sharing: "global"}}, 422, "invalid_step", "one consumer"},
		{[]plan.Step{{Action: plan.SetSharing, Producer: "in", Consumer: "out"}}, 422, "invalid_step", "whole list"},
		{[]plan.Step{{Action: plan.SetSharing, Producer: "in", Consumers: []string{""}}}, 422, "invalid_step", "is empty"},
		{steps("set explicit public"), 422, "invalid_step", "Unknown sharing mode"},
		{steps("set explicit global [in]"), 422, "invalid_step", "no effect under global"},
		{steps("set lone project"), 422, "no_projects", "has no projects"},
		{steps("grant explicit ws-explicit"), 422, "self_consumer", "its own consumer"},
		{steps("set explicit - [in,EXPLICIT]"), 422, "self_consumer", "its own consumer"},
		{steps("grant nope in"), 404, "workspace_not_found", `"nope"`},
		{steps("grant explicit in", "set explicit - [nope]"), 404, "workspace_not_found", "Step 2: "},
		{steps("grant global in"), 409, "sharing_broad", "in may read it already"},
		{steps("grant project out"), 409, "sharing_broad", "the project's members and that workspace"},
		{steps("revoke project in"), 409, "sharing_broad", "a narrow plan"},
		{steps("revoke project out"), 409, "sharing_broad", "no access to revoke"},
		{steps("set global - [in]"), 409, "sharing_broad", "explicit in the same step"},
		{steps("set global - []"), 409, "sharing_broad", "explicit in the same step"},
		{steps("set explicit global", "grant explicit far"), 409, "sharing_broad", "Step 2: "},
	} {
		_, err := plan.Validate(g, c.steps, plan.Policy{})
		refused(t, err, c.kind, c.code, c.detail)
	}
}

func TestValidateDropsOnlyTrueRepeats(t *testing.T) {
	g := estate().Graph()
	same(t, lines(check(t, g, "grant EXPLICIT in", "grant explicit far", "grant ws-explicit IN").Steps),
		"grant explicit in", "grant explicit far")
	for _, list := range [][]string{
		{"grant explicit far", "revoke explicit far", "grant explicit far"},
		{"grant explicit far", "set explicit - []", "grant explicit far", "set explicit - []"},
		{"set global explicit [in]", "grant global out"},
	} {
		same(t, lines(check(t, g, list...).Steps), list...)
	}
}

func TestPromiseListsAreSets(t *testing.T) {
	g := estate().Graph()
	want := check(t, g, "set global explicit [idle,in]")
	got := check(t, g, "set global explicit [in,IN,idle,ws-in]", "set global explicit [idle,in]")
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("order and repeats changed the plan:\n%s", diff)
	}
	for body, want := range map[string]string{
		``:                                   "set explicit -",
		`,"consumers":null,"sharing":null`:   "set explicit -",
		`,"consumers":[]`:                    "set explicit - []",
		`,"consumers":[],"sharing":"global"`: "set explicit global",
	} {
		var sent, stored plan.Step
		if err := json.Unmarshal([]byte(`{"action":"set_sharing","producer":"explicit"`+body+`}`), &sent); err != nil {
			t.Fatal(err)
		}
		p, err := plan.Validate(g, []plan.Step{sent}, plan.Policy{})
		if err != nil {
			t.Fatal(err)
		}
		encoded, _ := json.Marshal(p.Steps[0])
		if err := json.Unmarshal(encoded, &stored); err != nil {
			t.Fatal(err)
		}
		same(t, lines([]plan.Step{stored}), want)
	}
}

func TestGuardRefusesOnlyNewAccess(t *testing.T) {
	g := estate().Add("unread", tt.GrantsUnknown).Graph()
	for step, detail := range map[string]string{
		"grant idle out":                `The rule "no-out" forbids out to read idle`,
		"grant unread out":              "no-out",
		"set idle - [in,out]":           "Leave it out of consumers",
		"set idle global":               "Under global sharing",
		"set far project":               "Under project sharing",
		"set project global":            "Under global sharing",
		"set project explicit [out]":    "no-out",
		"set project explicit":          "dormant list",
		"grant idle in":                 "",
		"grant explicit out":            "",
		"revoke explicit out":           "",
		"set idle project":              "",
		"set idle explicit":             "",
		"set explicit global":           "",
		"set global explicit [in,out]":  "",
		"set global explicit":           "",
		"set project explicit [far,in]": "",
		"set out global":                "",
	} {
		_, err := plan.Validate(g, steps(step), plan.Policy{Guard: forbid("out")})
		if detail != "" {
			refused(t, err, 422, "forbidden_by_rule", detail)
		} else if err != nil {
			t.Errorf("%s: %v", step, err)
		}
	}
}

func TestAdmit(t *testing.T) {
	g := estate().Graph()
	admit := func(producer, consumer string) []string {
		return lines(plan.Admit(g, tt.Get(g, producer), tt.Get(g, consumer)))
	}
	same(t, admit("explicit", "far"), "grant explicit far")
	same(t, admit("project", "out"), "set project explicit [explicit,global,idle,in,out]")
	same(t, slices.Concat(admit("global", "far"), admit("project", "in"), admit("explicit", "in"), admit("in", "in")))
}
