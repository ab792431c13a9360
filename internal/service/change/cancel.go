package change

import (
	"cmp"
	"context"

	"github.com/weir/weir/internal/domain/ledger"
	"github.com/weir/weir/internal/domain/organization"
	"github.com/weir/weir/internal/domain/plan"
	"github.com/weir/weir/internal/domain/problem"
	"github.com/weir/weir/internal/domain/rights"
	"github.com/weir/weir/internal/store"
)

// Cancel calls off the steps of a running change that have not been sent. The others take their course.
func (s *Service) Cancel(ctx context.Context, who rights.Principal, org, id string) (ledger.Change, error) {
	v, c, err := s.openChange(ctx, who, org, id)
	if err == nil {
		err = authorizeCancel(who, v, c)
	}
	if err != nil {
		return ledger.Change{}, err
	}
	return s.store.Cancel(ctx, org, id, who.Identity)
}

// MayCancel reports whether c has steps that who may call off.
func (s *Service) MayCancel(who rights.Principal, v *organization.View, c ledger.Change) bool {
	return authorizeCancel(who, v, c) == nil
}

func authorizeCancel(who rights.Principal, v *organization.View, c ledger.Change) error {
	if !who.Is(c.Author) && !who.Is(c.Authority()) && requireEditor(who, v, c.PlanSteps()) != nil {
		return problem.New(problem.Forbidden, "forbidden", "Only its author, its approver or an editor of all its producers may cancel a change.")
	}
	_, err := c.Cancellable()
	return cmp.Or(who.RequireApplyPhase(), err)
}

// Holdup is what a running change waits for.
type Holdup = store.Holdup

// Holdup says what stands before a change that the caller has been given.
func (s *Service) Holdup(ctx context.Context, c ledger.Change) (Holdup, error) {
	return s.store.Holdup(ctx, c)
}

// PreviewRetry plans again the steps of a change that did not go through, and returns that change too.
func (s *Service) PreviewRetry(ctx context.Context, who rights.Principal, org, id string) (plan.Plan, ledger.Change, error) {
	v, c, err := s.openChange(ctx, who, org, id)
	if err != nil {
		return plan.Plan{}, c, err
	}
	p, err := plan.Complete(v.Graph, c.Unfinished(v.Graph), nil, v.Policy)
	return p, c, err
}
