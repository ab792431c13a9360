package change

import (
	"cmp"
	"context"
	"strings"

	"github.com/weir/weir/internal/domain/ledger"
	"github.com/weir/weir/internal/domain/organization"
	"github.com/weir/weir/internal/domain/plan"
	"github.com/weir/weir/internal/domain/rights"
	"github.com/weir/weir/internal/store"
)

// UndoRequest is what goes with an undo.
type UndoRequest struct {
	Decision
	// Rest leaves out the steps whose result has since been changed, where they would otherwise refuse the whole undo.
	Rest    bool
	Propose bool
}

// PreviewUndo returns the plan that Undo would submit.
func (s *Service) PreviewUndo(ctx context.Context, who rights.Principal, org, id string, rest bool) (plan.Plan, error) {
	v, c, err := s.openChange(ctx, who, org, id)
	if err != nil {
		return plan.Plan{}, err
	}
	inverse, err := c.Inverse(v.Graph, rest)
	if err != nil {
		return plan.Plan{}, err
	}
	p, err := plan.Validate(v.Graph, inverse.Steps, v.Policy)
	p.Notes = append(inverse.Notes, p.Notes...)
	return p, err
}

// Undo submits the inverse of the steps that changed something, under the checks of any change.
func (s *Service) Undo(ctx context.Context, who rights.Principal, org, id string, r UndoRequest) (ledger.Change, error) {
	v, c, err := s.openChange(ctx, who, org, id)
	if err != nil {
		return ledger.Change{}, err
	}
	inverse, err := c.Inverse(v.Graph, r.Rest)
	if err != nil && !r.Propose {
		err = cmp.Or(s.authorize(who, v, c.PlanSteps()), err)
	}
	if err != nil {
		return ledger.Change{}, err
	}
	if !r.Propose {
		r.Reason = cmp.Or(strings.TrimSpace(r.Reason), "Undo "+c.ID)
	}
	return s.SubmitAsUndo(ctx, who, v, c.ID, Request{Steps: inverse.Steps, Reason: r.Reason, Acknowledge: r.Acknowledge, Propose: r.Propose})
}

// SubmitAsUndo is Submit for steps that Weir has planned to take back the change with this id.
func (s *Service) SubmitAsUndo(ctx context.Context, who rights.Principal, v *organization.View, id string, r Request) (ledger.Change, error) {
	undo, err := s.Prepare(ctx, who, v, r)
	if err != nil {
		return ledger.Change{}, err
	}
	undo.UndoOf = id
	return s.store.SubmitChange(ctx, undo)
}

// MayUndo reports whether any of c can be undone as things stand, and who may apply that or else propose it.
func (s *Service) MayUndo(who rights.Principal, v *organization.View, c ledger.Change) bool {
	inverse, err := c.Inverse(v.Graph, true)
	return err == nil && s.MayAsk(who, v, inverse.Steps)
}

// MayAsk reports whether there are steps, and who may apply them or else propose them.
func (s *Service) MayAsk(who rights.Principal, v *organization.View, steps []plan.Step) bool {
	return len(steps) > 0 && (s.MayApply(who, v, steps) || !s.readOnly && ledger.ValidateProposal(steps, "Any") == nil)
}

// Undoing is a change that undoes another, or is meant to.
type Undoing = store.Undoing

// Undoings lists the undos of a change that the caller has been given, newest first.
func (s *Service) Undoings(ctx context.Context, c ledger.Change) ([]Undoing, error) {
	return s.store.Undoings(ctx, c)
}
