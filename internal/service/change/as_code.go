package change

import (
	"context"

	"github.com/weir/weir/internal/domain/ledger"
	"github.com/weir/weir/internal/domain/organization"
	"github.com/weir/weir/internal/domain/plan"
	"github.com/weir/weir/internal/domain/rights"
	"github.com/weir/weir/internal/domain/topology"
	"github.com/weir/weir/internal/store"
)

// ApproveAsCode approves a proposal and writes nothing upstream, so it works while Weir is read-only.
// The change is applied once its result is seen. Approving it this way again changes nothing.
func (s *Service) ApproveAsCode(ctx context.Context, who rights.Principal, org, id string, d Decision) (ledger.Change, error) {
	v, c, err := s.openChange(ctx, who, org, id)
	if err == nil {
		err = authorizeApproveAsCode(who, v, c)
	}
	if err != nil || c.Status == ledger.ChangeAwaitingCode {
		return c, err
	}
	decision := store.Decision{By: who.Identity, Steps: c.Steps}
	if decision.Reason, err = topology.ParseReason(d.Reason); err != nil {
		return ledger.Change{}, err
	}
	if decision.Consent, err = leaveToCode(v, c, d.Acknowledge); err != nil {
		return ledger.Change{}, err
	}
	return s.store.ApproveAsCode(ctx, org, id, decision)
}

// MayApproveAsCode reports whether c is a proposal that who may leave to code.
func (s *Service) MayApproveAsCode(who rights.Principal, v *organization.View, c ledger.Change) bool {
	return c.Status == ledger.ChangeProposed && authorizeApproveAsCode(who, v, c) == nil
}

// PrepareAsCode is Prepare for steps on one producer that who approves as code without a proposal.
func (s *Service) PrepareAsCode(ctx context.Context, who rights.Principal, v *organization.View, r Request) (ledger.Change, error) {
	if err := requireEditor(who, v, r.Steps); err != nil {
		return ledger.Change{}, err
	}
	r.Propose = true
	c, err := s.Prepare(ctx, who, v, r)
	if err != nil {
		return ledger.Change{}, err
	}
	c.Status, c.AsCode = ledger.ChangeAwaitingCode, true
	c.Consent, err = leaveToCode(v, c, r.Acknowledge)
	return c, err
}

func authorizeApproveAsCode(who rights.Principal, v *organization.View, c ledger.Change) error {
	if err := requireApprover(who, v, c); err != nil {
		return err
	}
	return c.RequireProposed()
}

// leaveToCode checks c's steps as things stand, and notes in them what they start from.
func leaveToCode(v *organization.View, c ledger.Change, acknowledge []string) (ledger.Consent, error) {
	p, err := plan.Validate(v.Graph, c.PlanSteps(), v.Policy)
	if err != nil {
		return ledger.Consent{}, err
	}
	ledger.NotePlannedModes(v.Graph, c.Steps)
	ledger.NoteBefore(v.Graph, c.Steps)
	return ledger.Accept(ledger.CodeWarnings(p.Warnings), acknowledge)
}
