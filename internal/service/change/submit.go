package change

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/weir/weir/internal/domain/ledger"
	"github.com/weir/weir/internal/domain/organization"
	"github.com/weir/weir/internal/domain/plan"
	"github.com/weir/weir/internal/domain/rights"
	"github.com/weir/weir/internal/domain/topology"
	"github.com/weir/weir/internal/hcp"
)

// Request is steps to be applied, or proposed.
type Request struct {
	Steps  []plan.Step
	Reason string
	// Acknowledge holds codes or ids of warnings. A proposal needs none: its approver acknowledges them.
	Acknowledge []string
	Propose     bool
}

// Submit stores a change, which is then durable. It does not wait for the steps to run.
func (s *Service) Submit(ctx context.Context, who rights.Principal, org string, r Request) (ledger.Change, error) {
	v, err := s.open(ctx, who, org)
	if err == nil && who.Kind == rights.KindWorkload {
		return s.submitOwn(ctx, who, v, r)
	}
	// Someone who is refused anyway causes no upstream request.
	if err == nil && !r.Propose {
		err = s.authorize(who, v, r.Steps)
	}
	if err == nil {
		v, err = s.discover(ctx, v, r.Steps)
	}
	if err != nil {
		return ledger.Change{}, err
	}
	// A rule owns the grants that carry its name, so nobody else may give one.
	r.Steps = slices.Clone(r.Steps)
	for i := range r.Steps {
		r.Steps[i].Rule = ""
	}
	c, err := s.Prepare(ctx, who, v, r)
	if err != nil {
		return ledger.Change{}, err
	}
	stored, err := s.store.SubmitChange(ctx, c)
	stored.Notes = c.Notes
	return stored, err
}

// Prepare makes all of Submit's checks and returns the change to store, for a caller that has more to store with it.
func (s *Service) Prepare(_ context.Context, who rights.Principal, v *organization.View, r Request) (ledger.Change, error) {
	err := cmp.Or(who.RequireView(v.Org.Name), requireOwn(who, v, r.Steps))
	if err == nil && !r.Propose {
		err = s.authorize(who, v, r.Steps)
	}
	if err != nil {
		return ledger.Change{}, err
	}
	c := ledger.Change{Org: v.Org.Name, Status: ledger.ChangeQueued, Author: who.Identity}
	if c.Reason, err = topology.ParseReason(r.Reason); err != nil {
		return ledger.Change{}, err
	}
	p, err := validateNow(v, r.Steps)
	if err != nil {
		return ledger.Change{}, err
	}
	c.Notes = p.Notes
	if r.Propose {
		c.Status, err = ledger.ChangeProposed, ledger.ValidateProposal(p.Steps, c.Reason)
	} else {
		c.Consent, err = ledger.Accept(p.Warnings, r.Acknowledge)
	}
	c.Steps = make([]ledger.Step, len(p.Steps))
	for i, step := range p.Steps {
		c.Steps[i] = ledger.Step{Step: step, ProducerName: nameOf(v, step.Producer), ConsumerName: nameOf(v, step.Consumer)}
	}
	ledger.NotePlannedModes(v.Graph, c.Steps)
	return c, err
}

// validateNow is plan.Check for steps that are about to be accepted, whose end dates must still be ahead.
func validateNow(v *organization.View, steps []plan.Step) (plan.Plan, error) {
	if err := plan.RequireFuture(steps, time.Now()); err != nil {
		return plan.Plan{}, err
	}
	return plan.Validate(v.Graph, steps, v.Policy)
}

// MayApply reports whether who could submit these steps without proposing them.
func (s *Service) MayApply(who rights.Principal, v *organization.View, steps []plan.Step) bool {
	return s.authorize(who, v, steps) == nil
}

func (s *Service) authorize(who rights.Principal, v *organization.View, steps []plan.Step) error {
	if err := requireEditor(who, v, steps); err != nil || !s.readOnly {
		return err
	}
	return hcp.ErrReadOnly
}

// requireEditor passes over a producer that is not known: plan.Check refuses that.
func requireEditor(who rights.Principal, v *organization.View, steps []plan.Step) error {
	if givesUp(who.Identity, v, steps) {
		return nil
	}
	checked := map[string]bool{}
	for _, step := range steps {
		if producer, known := v.Find(step.Producer); known && !checked[producer.ID] {
			checked[producer.ID] = true
			if err := who.RequireEdit(v.Org.Name, producer); err != nil {
				return err
			}
		}
	}
	return who.RequireEditAny(v.Org.Name)
}

func nameOf(v *organization.View, id string) string {
	if w, known := v.Find(id); known {
		return w.Name
	}
	return id
}
