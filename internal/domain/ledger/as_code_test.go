package ledger_test

import (
	"testing"

	"github.com/weir/weir/internal/domain/ledger"
	"github.com/weir/weir/internal/domain/plan"
	"github.com/weir/weir/internal/domain/topology"
)

func TestAProposalClosesOnlyOnItsWholeResult(t *testing.T) {
	listed := ledger.Found{Sharing: topology.SharingExplicit, Consumers: []string{"a", "b"}, Gone: []string{"gone"}}
	global := ledger.Found{Sharing: topology.SharingGlobal}
	pair := func(action plan.Action, id string) plan.Step { return plan.Step{Action: action, Consumer: id} }
	list := func(ids ...string) plan.Step {
		return plan.Step{Action: plan.SetSharing, Sharing: topology.SharingExplicit, Consumers: append([]string{}, ids...)}
	}
	for name, c := range map[string]struct {
		found  ledger.Found
		steps  []plan.Step
		closes bool
	}{
		"grant and revoke":            {listed, []plan.Step{pair(plan.Grant, "a"), pair(plan.Revoke, "c")}, true},
		"half of it":                  {listed, []plan.Step{pair(plan.Grant, "a"), pair(plan.Grant, "c")}, false},
		"the later step counts":       {listed, []plan.Step{pair(plan.Grant, "a"), pair(plan.Revoke, "a")}, false},
		"gone is not revoked":         {listed, []plan.Step{pair(plan.Revoke, "gone")}, false},
		"the same list":               {listed, []plan.Step{list("b", "a")}, true},
		"a shorter list":              {listed, []plan.Step{list("a")}, false},
		"a list and a grant":          {listed, []plan.Step{list("a"), pair(plan.Grant, "b")}, true},
		"global is no grant":          {global, []plan.Step{pair(plan.Grant, "a")}, false},
		"global is no revoke":         {global, []plan.Step{pair(plan.Revoke, "a")}, false},
		"global is not an empty list": {global, []plan.Step{list()}, false},
		"global":                      {global, []plan.Step{{Action: plan.SetSharing, Sharing: topology.SharingGlobal}}, true},
	} {
		change := ledger.Change{Status: ledger.ChangeProposed}
		for _, step := range c.steps {
			change.Steps = append(change.Steps, ledger.Step{Step: step, Status: ledger.StepPending})
		}
		if got := change.Observe(c.found, ledger.StepUnchanged); got != c.closes || got != (change.Status == ledger.ChangeApplied) {
			t.Errorf("%s: stored %t, with the status %s", name, got, change.Status)
		}
	}
}
