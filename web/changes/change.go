package changes

import (
	"slices"

	"github.com/weir/weir/internal/domain/ledger"
	"github.com/weir/weir/internal/service/change"
	"github.com/weir/weir/web/ui"
	"github.com/weir/weir/web/ui/consent"
)

// changeView is the page of one change.
type changeView struct {
	ledger.Change
	consent.Consent
	// preview holds the list for every change, and the drawing for a proposal.
	preview
	standing
	Back string
	// Holdup and Retrying say why a running change is not further.
	Holdup   change.Holdup
	Retrying bool
	Sequels  []change.Sequel
	// UndoLeft says that some of it can still be taken back.
	UndoLeft bool
	// LaterInForce lists the later changes that did what this one failed to, and have not been undone.
	LaterInForce []string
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

	MayApprove, MayApproveAsCode, MayReject bool
	MayUndo, MayRetry, MayCancel            bool
	Own                                     bool
}

func (s *server) showChange(p *ui.Page) error { return s.renderChange(p, nil) }

func (s *server) renderChange(p *ui.Page, refusal error) error {
	c, err := s.Changes.Get(p.Ctx, p.Who, p.Org, p.Param("id"))
	if err != nil {
		return err
	}
	// The change may have finished since the page opened its graph.
	if p.View, err = s.Catalog.Open(p.Ctx, p.Who, p.Org); err != nil {
		return err
	}
	v := changeView{Change: c, standing: standingOf(p.View.Graph, c), Back: p.ReturnTo(p.Href("/changes")), Own: c.ProposedBy(p.Who.Identity), Err: consent.InBoxTerms(refusal)}
	if c.Status.Open() {
		if err := s.completeProposal(p, &v); err != nil {
			return err
		}
	}
	if c.Status != ledger.ChangeProposed {
		if err := s.completeOutcome(p, &v); err != nil {
			return err
		}
	}
	return p.RenderStatus(ui.StatusOf(refusal), changePage(p.Frame, v))
}

func (s *server) completeProposal(p *ui.Page, v *changeView) (err error) {
	checked, obstacle := s.Changes.Preview(p.Ctx, p.Who, p.Org, v.PlanSteps())
	if ui.Failed(obstacle) {
		return obstacle
	}
	v.Obstacle, v.Notes, v.Consent = obstacle, checked.Notes, consent.To(p, checked.Warnings)
	v.MayApprove = obstacle == nil && s.Changes.MayApprove(p.Who, p.View, v.Change)
	v.MayApproveAsCode, v.Edit = obstacle == nil && s.Changes.MayApproveAsCode(p.Who, p.View, v.Change), newCodeEdit(p, v.Change)
	v.MayReject = s.Changes.MayReject(p.Who, p.View, v.Change)
	v.preview, err = newPreview(p, v.PlanSteps())
	return err
}

func (s *server) completeOutcome(p *ui.Page, v *changeView) (err error) {
	steps := slices.Clone(v.Steps)
	v.Outcomes = map[ledger.StepStatus]int{}
	for i, step := range steps {
		if step.Cancelled || v.Status == ledger.ChangeRejected && step.Status == ledger.StepPending {
			steps[i].Status = stepNotRun
		}
		v.Outcomes[steps[i].Status]++
		v.Retrying = v.Retrying || step.Status == ledger.StepPending && step.Error != ""
		if step.ResultUnknown() {
			v.Unknown++
		}
	}
	if only := ledger.StepStatus(p.Value("only")); v.Outcomes[only] > 0 {
		v.Only, steps = only, slices.DeleteFunc(steps, func(step ledger.Step) bool { return step.Status != only })
	}
	v.List = consent.ListSteps(p.URL, p.View, steps)
	v.MayUndo = s.Changes.MayUndo(p.Who, p.View, v.Change)
	v.MayRetry, v.MayCancel = s.Changes.MayAsk(p.Who, p.View, v.Unfinished(p.View.Graph)), s.Changes.MayCancel(p.Who, p.View, v.Change)
	v.UndoLeft = change.Undoable(p.View, v.Change)
	if v.Status.Running() {
		v.Holdup, err = s.Changes.Holdup(p.Ctx, v.Change)
		return err
	}
	if v.Sequels, err = s.Changes.Sequels(p.Ctx, v.Change); err != nil {
		return err
	}
	if slices.ContainsFunc(v.Sequels, func(sequel change.Sequel) bool { return !sequel.Retry }) {
		v.LaterInForce, err = s.laterInForce(p, v.Change)
	}
	return err
}

// laterInForce finds what an undo of c leaves standing, because a retry and not c itself applied it.
func (s *server) laterInForce(p *ui.Page, c ledger.Change) (ids []string, err error) {
	const most = 5
	seen := map[string]bool{"": true}
	for _, step := range c.Steps {
		if seen[step.OvertakenBy] || len(seen) > most {
			continue
		}
		seen[step.OvertakenBy] = true
		later, err := s.Changes.Get(p.Ctx, p.Who, p.Org, step.OvertakenBy)
		if err != nil {
			return nil, err
		}
		if later.UndoOf != c.ID && change.Undoable(p.View, later) {
			ids = append(ids, later.ID)
		}
	}
	return ids, nil
}

func (v changeView) undoRunning() bool {
	return slices.ContainsFunc(v.Sequels, func(sequel change.Sequel) bool { return !sequel.Retry && sequel.Status.Running() })
}

func (v changeView) retryUnderWay() bool {
	return slices.ContainsFunc(v.Sequels, func(sequel change.Sequel) bool { return sequel.Retry && !sequel.Status.Finished() })
}

// stepNotRun stands for the steps of a rejected proposal, which are stored as pending, and for cancelled ones, which are stored as failed.
const stepNotRun ledger.StepStatus = "not_run"

func (s *server) decideChange(p *ui.Page) error {
	c, err := s.decide(p)
	switch {
	case err == nil:
		return consent.OpenChange(p, s.Changes, c, p.ReturnTo(""))
	case ui.Refused(err):
		return s.renderChange(p, err)
	}
	return err
}

func (s *server) decide(p *ui.Page) (ledger.Change, error) {
	id := p.Param("id")
	switch p.Value("do") {
	case "cancel":
		return s.Changes.Cancel(p.Ctx, p.Who, p.Org, id)
	case "reject":
		return s.Changes.Reject(p.Ctx, p.Who, p.Org, id, change.Decision{Reason: p.Text("reason")})
	case "approve", "approve-as-code":
		c, err := s.Changes.Get(p.Ctx, p.Who, p.Org, id)
		if err != nil {
			return c, err
		}
		// Approve makes the same checks, and puts rights first among its refusals.
		checked, _ := s.Changes.Preview(p.Ctx, p.Who, p.Org, c.PlanSteps())
		given := consent.To(p, checked.Warnings)
		approve := s.Changes.Approve
		if p.Value("do") == "approve-as-code" {
			approve = s.Changes.ApproveAsCode
		}
		return approve(p.Ctx, p.Who, p.Org, id, change.Decision{Reason: given.Reason, Acknowledge: given.Acknowledged()})
	}
	return ledger.Change{}, ui.UnknownButton()
}
