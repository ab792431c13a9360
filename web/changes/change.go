package changes

import (
	"slices"

	"github.com/weir/weir/internal/domain/ledger"
	"github.com/weir/weir/internal/service/change"
	"github.com/weir/weir/web/ui"
	"github.com/weir/weir/web/ui/review"
)

// changeView is the page of one change.
type changeView struct {
	ledger.Change
	review.Consent
	// preview holds the list for every change, and the drawing for a proposal.
	preview
	Back string
	// Outcomes counts the steps by status, and Only is the status to which the list is cut.
	Outcomes map[ledger.StepStatus]int
	Only     ledger.StepStatus
	// Unknown counts the failed steps whose calls may have taken effect.
	Unknown int
	Notes   []string
	// Obstacle is why a proposal cannot run as things stand, and Err why a decision was refused.
	Obstacle, Err error

	// Edit is set while the change is open.
	Edit *codeEdit

	MayApprove, MayApproveAsCode, MayReject, MayUndo bool
	Own                                              bool
}

func (s *server) showChange(p *ui.Page) error { return s.renderChange(p, nil) }

func (s *server) renderChange(p *ui.Page, refusal error) error {
	c, err := s.Changes.Get(p.Ctx, p.Who, p.Org, p.Param("id"))
	if err != nil {
		return err
	}
	v := changeView{Change: c, Back: p.ReturnTo(p.Href("/changes")), Own: c.Author.Is(p.Who.Identity), Err: review.InBoxTerms(refusal)}
	if c.Status.Open() {
		if err := s.completeProposal(p, &v); err != nil {
			return err
		}
	}
	if c.Status != ledger.ChangeProposed {
		s.completeOutcome(p, &v)
	}
	return p.RenderStatus(ui.StatusOf(refusal), changePage(p.Frame, v))
}

func (s *server) completeProposal(p *ui.Page, v *changeView) (err error) {
	checked, obstacle := s.Changes.Preview(p.Ctx, p.Who, p.Org, v.PlanSteps())
	if ui.Failed(obstacle) {
		return obstacle
	}
	v.Obstacle, v.Notes, v.Consent = obstacle, checked.Notes, review.ConsentTo(p, checked.Warnings)
	v.MayApprove = obstacle == nil && s.Changes.MayApprove(p.Who, p.View, v.Change)
	v.MayApproveAsCode, v.Edit = obstacle == nil && s.Changes.MayApproveAsCode(p.Who, p.View, v.Change), newCodeEdit(p, v.Change)
	v.MayReject = s.Changes.MayReject(p.Who, p.View, v.Change)
	v.preview, err = newPreview(p, v.PlanSteps())
	return err
}

func (s *server) completeOutcome(p *ui.Page, v *changeView) {
	steps := slices.Clone(v.Steps)
	v.Outcomes = map[ledger.StepStatus]int{}
	for i, step := range steps {
		if v.Status == ledger.ChangeRejected && step.Status == ledger.StepPending {
			steps[i].Status = stepNotRun
		} else {
			v.Outcomes[step.Status]++
		}
		if step.ResultUnknown() {
			v.Unknown++
		}
	}
	if only := ledger.StepStatus(p.Value("only")); v.Outcomes[only] > 0 {
		v.Only, steps = only, slices.DeleteFunc(steps, func(step ledger.Step) bool { return step.Status != only })
	}
	v.List = review.ListSteps(p.URL, p.View, steps)
	v.MayUndo = s.Changes.MayUndo(p.Who, p.View, v.Change)
}

// stepNotRun stands for the steps of a rejected proposal, which are stored as pending.
const stepNotRun ledger.StepStatus = "not_run"

func (s *server) decideChange(p *ui.Page) error {
	c, err := s.decide(p)
	switch {
	case err == nil:
		return review.OpenChange(p, s.Changes, c, p.ReturnTo(""))
	case ui.Refused(err):
		return s.renderChange(p, err)
	}
	return err
}

func (s *server) decide(p *ui.Page) (ledger.Change, error) {
	id := p.Param("id")
	switch p.Value("do") {
	case "reject":
		return s.Changes.Reject(p.Ctx, p.Who, p.Org, id, change.Decision{Reason: p.Text("reason")})
	case "approve", "approve-as-code":
		c, err := s.Changes.Get(p.Ctx, p.Who, p.Org, id)
		if err != nil {
			return c, err
		}
		// Approve makes the same checks, and puts rights first among its refusals.
		checked, _ := s.Changes.Preview(p.Ctx, p.Who, p.Org, c.PlanSteps())
		given := review.ConsentTo(p, checked.Warnings)
		approve := s.Changes.Approve
		if p.Value("do") == "approve-as-code" {
			approve = s.Changes.ApproveAsCode
		}
		return approve(p.Ctx, p.Who, p.Org, id, change.Decision{Reason: given.Reason, Acknowledge: given.Acknowledged()})
	}
	return ledger.Change{}, ui.UnknownButton()
}
