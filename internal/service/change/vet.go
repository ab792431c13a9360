package change

import (
	"context"
	"slices"

	"github.com/weir/weir/internal/domain/ledger"
	"github.com/weir/weir/internal/domain/plan"
	"github.com/weir/weir/internal/domain/topology"
	"github.com/weir/weir/internal/hcp"
	"github.com/weir/weir/internal/service/catalog"
)

// vet stores the fresh read, and fails the pending steps that would no longer be accepted.
// Rights, rules, tags, the mode and the readers may all have moved since submission.
func (a *attempt) vet(ctx context.Context) error {
	if err := a.record(ctx); err != nil {
		return err
	}
	who, err := a.people.Resolve(ctx, a.Change.Authority())
	if err != nil {
		return err
	}
	v, err := a.catalog.Latest(ctx, a.Change.Org)
	if err != nil {
		return err
	}
	var refusal string
	switch {
	case a.readOnly:
		refusal = hcp.ErrReadOnly.Error()
	case !who.CanEdit(a.Change.Org, &topology.Workspace{Settings: a.seen.Settings}):
		refusal = who.Name + " no longer has the right to change who reads " + a.seen.Name + "."
	default:
		a.check(v, a.pending())
		return nil
	}
	for _, step := range a.pending() {
		fail(step, refusal)
	}
	return nil
}

// check halves the steps until it has found those at fault.
func (a *attempt) check(v *catalog.View, steps []*ledger.Step) {
	planned := make([]plan.Step, len(steps))
	for i, step := range steps {
		planned[i] = step.Step
	}
	p, err := plan.Check(v.Graph, planned, v.Policy)
	if err == nil {
		// The other warnings were weighed for the change as a whole, which holds while the mode is the one planned from.
		if steps[0].PlannedFrom == a.seen.Sharing {
			p.Warnings = slices.DeleteFunc(p.Warnings, func(w plan.Warning) bool { return w.Code != plan.ReadSeen })
		}
		err = plan.Acknowledged(p.Warnings, a.Change.Acknowledged)
	}
	switch half := len(steps) / 2; {
	case err == nil:
	case len(steps) == 1:
		fail(steps[0], "Things have changed since this was accepted. "+err.Error())
	case half > 0:
		a.check(v, steps[:half])
		a.check(v, steps[half:])
	}
}
