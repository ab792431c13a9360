package plan_test

import (
	"testing"

	"github.com/weir/weir/internal/domain/plan"
	"github.com/weir/weir/internal/domain/topology"
	tt "github.com/weir/weir/internal/testkit/topologytest"
)

func TestAPlannedStepStopsAtALossThatItsPlanDidNotShow(t *testing.T) {
	assume := func(sharing topology.Sharing, consumers ...string) *plan.Assumption {
		return &plan.Assumption{Sharing: sharing, Consumers: consumers}
	}
	for name, c := range map[string]struct {
		step    string
		assumes *plan.Assumption
		// unseen is empty where the step may go ahead.
		unseen string
	}{
		"written by hand":                {"set explicit - [in]", nil, ""},
		"as planned":                     {"set explicit - [in]", assume("explicit", "in", "out", "idle"), ""},
		"a consumer has left since":      {"set explicit - [in]", assume("explicit", "in", "out", "idle", "far", "deleted"), ""},
		"a new grant that the step has":  {"set explicit - [in,out]", assume("explicit", "idle"), ""},
		"a new grant":                    {"set explicit - [in]", assume("explicit", "in", "idle"), "out"},
		"a new grant outside a project":  {"set explicit project", assume("explicit", "in"), "out"},
		"widening costs nobody":          {"set explicit global", assume("explicit"), ""},
		"narrowed by someone else":       {"set explicit explicit [in,idle]", assume("global"), "out"},
		"still global":                   {"set global explicit [in]", assume("global"), ""},
		"narrowed to the project since":  {"set project explicit [in]", assume("global"), ""},
		"widened from the project since": {"set global explicit [in,far]", assume("project"), "out"},
		"widened from a list since":      {"set global project", assume("explicit", "far"), "out"},
		"joined the project since":       {"set project explicit [in,global,explicit]", assume("project", "in", "global", "explicit"), "idle"},
	} {
		t.Run(name, func(t *testing.T) {
			list := steps(c.step)
			list[0].Assumes = c.assumes
			_, err := plan.Validate(estate().Graph(), list, plan.Policy{})
			if c.unseen != "" {
				refused(t, err, 409, "plan_stale", ". "+c.unseen+" would now lose access")
			} else if err != nil {
				t.Error(err)
			}
		})
	}
}

func TestAssumptionsFollowTheStepsBefore(t *testing.T) {
	g := estate().Graph()
	list := plan.Assume(g, check(t, g, "grant explicit far", "revoke explicit idle", "set explicit global", "set explicit explicit []").Steps)
	same(t, list[2].Assumes.Consumers, tt.ID("far"), tt.ID("in"), tt.ID("out"))
	same(t, []string{string(list[2].Assumes.Sharing), string(list[3].Assumes.Sharing)}, "explicit", "global")
	if _, err := plan.Validate(g, list, plan.Policy{}); err != nil {
		t.Error(err)
	}
}

func TestAnAssumptionThatMakesNoSenseIsRefused(t *testing.T) {
	for line, detail := range map[string]string{"grant explicit far": "takes no assumes", "set explicit global": `mode "public"`} {
		list := steps(line)
		list[0].Assumes = &plan.Assumption{Sharing: "public"}
		_, err := plan.Validate(estate().Graph(), list, plan.Policy{})
		refused(t, err, 422, "invalid_step", detail)
	}
}
