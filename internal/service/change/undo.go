package change

import (
	"cmp"
	"context"
	"strings"

	"github.com/weir/weir/internal/domain/ledger"
	"github.com/weir/weir/internal/domain/plan"
	"github.com/weir/weir/internal/domain/rights"
	"github.com/weir/weir/internal/service/catalog"
)

// PreviewUndo returns the plan that Undo would submit.
func (s *Service) PreviewUndo(ctx context.Context, who rights.Principal, org, id string) (plan.Plan, error) {
	v, c, err := s.openChange(ctx, who, org, id)
	if err != nil {
		return plan.Plan{}, err
	}
	steps, err := c.Inverse(v.Graph)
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
	steps, err := c.Inverse(v.Graph)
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

// MayUndo reports whether c can be undone as things stand, and who may apply that or else propose it.
func (s *Service) MayUndo(who rights.Principal, v *catalog.View, c ledger.Change) bool {
	steps, err := c.Inverse(v.Graph)
	if err != nil {
		return false
	}
	return s.MayApply(who, v, steps) || !s.readOnly && ledger.CheckProposal(steps, "Undo") == nil
}
