package reconcile

import (
	"context"
	"fmt"

	"github.com/weir/weir/internal/domain/ledger"
	"github.com/weir/weir/internal/domain/organization"
	"github.com/weir/weir/internal/domain/plan"
	"github.com/weir/weir/internal/domain/topology"
	"github.com/weir/weir/internal/store"
)

// decideRequest approves a workspace's proposal in the name of a rule that allows it, wherever that rule could have made the grant unasked.
func (s *Service) decideRequest(ctx context.Context, view *organization.View, proposal ledger.Change) (ledger.Change, error) {
	step := proposal.Steps[0].Step
	producer, _ := view.Find(step.Producer)
	consumer, _ := view.Find(step.Consumer)
	step.Rule = view.Rules.Allows(view.Graph, producer, consumer)
	if step.Rule == "" {
		return proposal, nil
	}
	b := batch{heading{producer: step.Producer, rule: step.Rule, action: plan.Grant, automatic: true}, []plan.Step{step}}
	past, err := s.store.RulesLedger(ctx, view.Org.Name, b.steps)
	if err != nil {
		return ledger.Change{}, err
	}
	b.history = objection(step, past.Precedents[pairOf(step)], view.Via(producer, consumer) == topology.ViaGrant)
	if grant := view.Edge(topology.KindGrant, producer, consumer); grant != nil && step.Redates(grant.Grant.ExpiresAt) {
		b.history = "it changes when the grant ends"
	}
	if b.history == "" {
		admin, err := s.author(ctx, view.Org.Name)
		if err != nil {
			return ledger.Change{}, err
		}
		approved, err := s.approve(ctx, view, admin, &b)
		if err != nil || b.history == "" {
			approved.Approver = new(approved.Author)
			approved.Author, approved.Reason = proposal.Author, proposal.Reason
			return approved, err
		}
	}
	proposal.Reason += fmt.Sprintf(" (The rule %q allows this access. It needs approval because %s.)", step.Rule, b.history)
	return proposal, nil
}

// objection says why what came before keeps a rule from approving a request, if it does.
func objection(step plan.Step, last store.Precedent, granted bool) string {
	switch {
	case last.Pending && last.Action == plan.Revoke:
		return "a revoke of it is under way"
	// Asking again for a grant that is there, or on its way, is as safe as asking once.
	case granted, last.Pending, last.GivenUp:
		return ""
	}
	h, ask := headingOf(step, true, last)
	if !ask {
		return "someone rejected it before"
	}
	return h.history
}
