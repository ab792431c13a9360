package web

import (
	"slices"

	"github.com/weir/weir/internal/domain/ledger"
	"github.com/weir/weir/internal/service/change"
)

// changeView is the page of one change.
type changeView struct {
	ledger.Change
	consent
	// preview holds the list for every change, and the drawing for a proposal.
	preview
	Back string
	// Outcomes counts the steps by status, and Only is the status to which the list is cut.
	Outcomes map[ledger.StepStatus]int
	Only     ledger.StepStatus
	Notes    []string
	// Obstacle is why a proposal cannot run as things stand, and Err why a decision was refused.
	Obstacle, Err error

	MayApprove, MayReject, MayUndo bool
	Own                            bool
}

func stepStatuses() []ledger.StepStatus {
	return []ledger.StepStatus{ledger.StepFailed, ledger.StepRolledBack, ledger.StepPending, ledger.StepApplied, ledger.StepUnchanged}
}

func (s *server) showChange(p *page) error { return s.renderChange(p, nil) }

func (s *server) renderChange(p *page, refusal error) error {
	c, err := s.Changes.Get(p.ctx, p.who, p.Org, p.param("id"))
	if err != nil {
		return err
	}
	v := changeView{Change: c, Back: p.returnTo(p.href("/changes")), Own: c.Author.Is(p.who.Identity), Err: inBoxTerms(refusal)}
	if c.Status != ledger.ChangeProposed {
		s.completeOutcome(p, &v)
	} else if err := s.completeProposal(p, &v); err != nil {
		return err
	}
	return p.renderStatus(statusOf(refusal), changePage(p.frame, v))
}

func (s *server) completeProposal(p *page, v *changeView) (err error) {
	checked, obstacle := s.Changes.Preview(p.ctx, p.who, p.Org, v.PlanSteps())
	if failed(obstacle) {
		return obstacle
	}
	v.Obstacle, v.Notes, v.consent = obstacle, checked.Notes, p.consentTo(checked.Warnings)
	v.MayApprove = obstacle == nil && s.Changes.MayApprove(p.who, p.view, v.Change)
	v.MayReject = s.Changes.MayReject(p.who, p.view, v.Change)
	v.preview, err = p.preview(v.PlanSteps())
	return err
}

func (s *server) completeOutcome(p *page, v *changeView) {
	steps := slices.Clone(v.Steps)
	v.Outcomes = map[ledger.StepStatus]int{}
	for i, step := range steps {
		if v.Status == ledger.ChangeRejected {
			steps[i].Status = stepNotRun
		} else {
			v.Outcomes[step.Status]++
		}
	}
	if only := ledger.StepStatus(p.value("only")); v.Outcomes[only] > 0 {
		v.Only, steps = only, slices.DeleteFunc(steps, func(step ledger.Step) bool { return step.Status != only })
	}
	v.List = listSteps(p.URL, p.view.Graph, steps)
	// Whoever may not apply the undo can still propose it, if it is for one producer.
	mayAct := s.Changes.MayApply(p.who, p.view, v.PlanSteps()) || !p.ReadOnly && len(producersOf(v.PlanSteps())) == 1
	v.MayUndo = mayAct && v.Status.Finished() && slices.ContainsFunc(v.Steps, func(step ledger.Step) bool {
		// A set_sharing that failed half way may have left something to take back.
		return step.Status == ledger.StepApplied || step.Status == ledger.StepFailed && step.After != nil
	})
}

// stepNotRun stands for the steps of a rejected proposal, which are stored as pending.
const stepNotRun ledger.StepStatus = "not_run"

func (s *server) decideChange(p *page) error {
	c, err := s.decide(p)
	switch {
	case err == nil:
		return s.openChange(p, c, p.returnTo(""))
	case refused(err):
		return s.renderChange(p, err)
	}
	return err
}

func (s *server) decide(p *page) (ledger.Change, error) {
	id := p.param("id")
	switch p.value("do") {
	case "reject":
		return s.Changes.Reject(p.ctx, p.who, p.Org, id, change.Decision{Reason: p.text("reason")})
	case "approve":
		c, err := s.Changes.Get(p.ctx, p.who, p.Org, id)
		if err != nil {
			return c, err
		}
		// Approve makes the same checks, and puts rights first among its refusals.
		checked, _ := s.Changes.Preview(p.ctx, p.who, p.Org, c.PlanSteps())
		given := p.consentTo(checked.Warnings)
		return s.Changes.Approve(p.ctx, p.who, p.Org, id, change.Decision{Reason: given.Reason, Acknowledge: given.acknowledged()})
	}
	return ledger.Change{}, unknownButton()
}
