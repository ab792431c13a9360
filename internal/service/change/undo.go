package change

import (
	"cmp"
	"context"
	"strings"
	"time"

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
	inverse, err := inverseOf(v, c, rest)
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
	inverse, err := inverseOf(v, c, r.Rest)
	if err != nil && !r.Propose {
		err = cmp.Or(s.authorize(who, v, c.PlanSteps()), err)
	}
	if err != nil {
		return ledger.Change{}, err
	}
	if !r.Propose {
		r.Reason = cmp.Or(strings.TrimSpace(r.Reason), "Undo "+c.ID)
	}
	return s.SubmitSequel(ctx, who, v, Follows{Undo: c.ID}, Request{Steps: inverse.Steps, Reason: r.Reason, Acknowledge: r.Acknowledge, Propose: r.Propose})
}

func inverseOf(v *organization.View, c ledger.Change, rest bool) (plan.Plan, error) {
	return c.Inverse(v.Graph, plan.UndoOptions{Rest: rest, Guard: v.Policy.Guard, Now: time.Now()})
}

// Undoable reports whether any of c can be undone as things stand.
func Undoable(v *organization.View, c ledger.Change) bool {
	_, err := inverseOf(v, c, true)
	return err == nil
}

// Follows names the change that new steps take back, and the one that they try again. Either may be empty.
type Follows struct{ Undo, Retry string }

// SubmitSequel is Submit for the steps of an undo or a retry. Weir planned those itself, so they keep their rules.
func (s *Service) SubmitSequel(ctx context.Context, who rights.Principal, v *organization.View, follows Follows, r Request) (ledger.Change, error) {
	c, err := s.Prepare(ctx, who, v, r)
	if err != nil {
		return ledger.Change{}, err
	}
	c.UndoOf, c.RetryOf = follows.Undo, follows.Retry
	return s.store.SubmitChange(ctx, c)
}

// MayUndo reports whether any of c can be undone as things stand, and who may apply that or else propose it.
func (s *Service) MayUndo(who rights.Principal, v *organization.View, c ledger.Change) bool {
	inverse, err := inverseOf(v, c, true)
	return err == nil && s.MayAsk(who, v, inverse.Steps)
}

// MayAsk reports whether there are steps, and who may apply them or else propose them.
func (s *Service) MayAsk(who rights.Principal, v *organization.View, steps []plan.Step) bool {
	return len(steps) > 0 && (s.MayApply(who, v, steps) || ledger.ValidateProposal(steps, "Any") == nil)
}

// Sequel is a change that undoes or retries another, or is meant to.
type Sequel = store.Sequel

// Sequels lists the undos and retries of a change that the caller has been given, newest first.
func (s *Service) Sequels(ctx context.Context, c ledger.Change) ([]Sequel, error) {
	return s.store.Sequels(ctx, c)
}
