package change

import (
	"cmp"
	"context"

	"github.com/weir/weir/internal/domain/ledger"
	"github.com/weir/weir/internal/domain/organization"
	"github.com/weir/weir/internal/domain/problem"
	"github.com/weir/weir/internal/domain/rights"
	"github.com/weir/weir/internal/domain/topology"
	"github.com/weir/weir/internal/store"
)

// Decision is what goes with an approval, a rejection or an undo.
type Decision struct {
	Reason      string
	Acknowledge []string
}

// Approve queues a proposal on the rights of who. Its warnings are worked out anew.
func (s *Service) Approve(ctx context.Context, who rights.Principal, org, id string, d Decision) (ledger.Change, error) {
	v, c, err := s.openChange(ctx, who, org, id)
	if err == nil {
		err = s.authorizeApprove(who, v, c)
	}
	if err != nil {
		return ledger.Change{}, err
	}
	decision := store.Decision{By: who.Identity, Steps: c.Steps}
	if decision.Reason, err = topology.ParseReason(d.Reason); err != nil {
		return ledger.Change{}, err
	}
	p, err := validateNow(v, c.PlanSteps())
	if err == nil {
		decision.Consent, err = ledger.Accept(p.Warnings, d.Acknowledge)
	}
	if err != nil {
		return ledger.Change{}, err
	}
	ledger.NotePlannedModes(v.Graph, decision.Steps)
	return s.store.Approve(ctx, org, id, decision)
}

// Reject closes a proposal. Each of its authors may withdraw their own request this way, which leaves it open for the others.
func (s *Service) Reject(ctx context.Context, who rights.Principal, org, id string, d Decision) (ledger.Change, error) {
	v, c, err := s.openChange(ctx, who, org, id)
	if err == nil {
		err = authorizeReject(who, v, c)
	}
	if err == nil {
		d.Reason, err = topology.ParseReason(d.Reason)
	}
	if err != nil {
		return ledger.Change{}, err
	}
	return s.store.Reject(ctx, org, id, store.Decision{By: who.Identity, Reason: d.Reason})
}

// MayApprove reports whether c is an open proposal that who may approve.
func (s *Service) MayApprove(who rights.Principal, v *organization.View, c ledger.Change) bool {
	return s.authorizeApprove(who, v, c) == nil
}

// MayReject reports whether c is an open proposal that who may reject or withdraw.
func (s *Service) MayReject(who rights.Principal, v *organization.View, c ledger.Change) bool {
	return authorizeReject(who, v, c) == nil
}

func (s *Service) authorizeApprove(who rights.Principal, v *organization.View, c ledger.Change) error {
	if err := requireApprover(who, v, c); err != nil {
		return err
	}
	if err := s.authorize(who, v, nil); err != nil {
		return err
	}
	return c.RequireProposed()
}

func authorizeReject(who rights.Principal, v *organization.View, c ledger.Change) error {
	if !c.ProposedBy(who.Identity) {
		if err := requireApprover(who, v, c); err != nil {
			return err
		}
	}
	return cmp.Or(who.RequireApplyPhase(), c.RequireProposed())
}

func requireApprover(who rights.Principal, v *organization.View, c ledger.Change) error {
	step := c.Steps[0]
	producer, _ := v.Find(step.Producer)
	switch {
	case !who.CanEdit(c.Org, producer):
		return problem.New(problem.Forbidden, "forbidden", "Only an editor whose scope selects %s may decide on a proposal for it.", step.ProducerName)
	case who.Is(c.Author) && !mayApproveOwn(who, c.Org):
		return problem.New(problem.Forbidden, "forbidden",
			"You may not approve your own proposal. Ask another editor of %s, or make the change yourself.", step.ProducerName)
	}
	return nil
}

func mayApproveOwn(who rights.Principal, org string) bool { return who.CanAdmin(org) }

func (s *Service) openChange(ctx context.Context, who rights.Principal, org, id string) (*organization.View, ledger.Change, error) {
	// The change is read before the graph, so that the graph shows every step that the change reports as done.
	c, err := s.Get(ctx, who, org, id)
	if err != nil {
		return nil, c, err
	}
	v, err := s.catalog.Latest(ctx, org)
	return v, c, err
}
