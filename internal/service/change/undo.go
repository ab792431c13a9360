package change

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/weir/weir/internal/domain/ledger"
	"github.com/weir/weir/internal/domain/plan"
	"github.com/weir/weir/internal/domain/problem"
	"github.com/weir/weir/internal/domain/rights"
	"github.com/weir/weir/internal/service/catalog"
)

// PreviewUndo returns the plan that Undo would submit.
func (s *Service) PreviewUndo(ctx context.Context, who rights.Principal, org, id string) (plan.Plan, error) {
	v, c, err := s.openChange(ctx, who, org, id)
	if err != nil {
		return plan.Plan{}, err
	}
	steps, err := inverse(v, c)
	if err != nil {
		return plan.Plan{}, err
	}
	return plan.Check(v.Graph, steps, v.Policy)
}

// Undo submits the inverse of the steps that changed something, under the checks of any change.
func (s *Service) Undo(ctx context.Context, who rights.Principal, org, id string, d Decision) (ledger.Change, error) {
	v, c, err := s.openChange(ctx, who, org, id)
	if err != nil {
		return ledger.Change{}, err
	}
	steps, err := inverse(v, c)
	if err != nil {
		return ledger.Change{}, cmp.Or(s.authorize(who, v, c.PlanSteps()), err)
	}
	reason := cmp.Or(strings.TrimSpace(d.Reason), "Undo "+c.ID)
	undo, err := s.Prepare(ctx, who, v, Request{Steps: steps, Reason: reason, Acknowledge: d.Acknowledge})
	if err != nil {
		return ledger.Change{}, err
	}
	undo.UndoOf = c.ID
	return s.store.SubmitChange(ctx, undo)
}

func inverse(v *catalog.View, c ledger.Change) ([]plan.Step, error) {
	if !c.Status.Finished() {
		return nil, problem.New(problem.Conflict, "not_finished", "This change is %s. Only one that has run to its end can be undone.", c.Status)
	}
	outcomes := make([]plan.Outcome, len(c.Steps))
	for i, step := range c.Steps {
		outcomes[i] = plan.Outcome{Step: step.Step, Changed: changed(step), Before: step.Before, After: step.After}
	}
	return plan.Undo(v.Graph, outcomes)
}

// changed also holds for a set_sharing step that failed halfway.
func changed(step ledger.Step) bool {
	if before, after := step.Before, step.After; before != nil && after != nil {
		return before.Sharing != after.Sharing || !slices.Equal(before.Consumers, after.Consumers)
	}
	return step.Status == ledger.StepApplied
}
