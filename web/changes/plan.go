package web

import (
	"cmp"
	"time"

	"github.com/go-chi/chi/v5"

	"github.com/weir/weir/internal/domain/ledger"
	"github.com/weir/weir/internal/domain/plan"
	"github.com/weir/weir/internal/domain/topology"
	"github.com/weir/weir/internal/service/change"
	"github.com/weir/weir/web/graph/drawing"
)

// changePatience lets a small change finish before its page opens. A longer one shows its progress there.
const changePatience = time.Second

func (s *server) planRoutes(r chi.Router) {
	r.Get("/plan", s.inOrg(s.showPlan))
	r.Post("/plan", s.inOrg(s.submitPlan))
	r.Get("/terraform", s.inOrg(showTerraform))
}

// planView is the plan page.
type planView struct {
	*draft
	consent
	preview
	Back string
	// Refusal is why there is no plan, and Err why the plan was not submitted.
	Refusal, Err error

	MayApply, MayPropose bool
	// Barred lists the producers that the person may not change.
	Barred []*topology.Workspace
}

// preview is steps that have yet to run, as a list and as a drawing.
type preview struct {
	List    stepList
	Drawing *drawing.Drawing
	Open    []drawing.Range
}

func (p *page) preview(steps []plan.Step) (preview, error) {
	open, err := openedGroups(p.URL)
	if err != nil {
		return preview{}, err
	}
	g := p.view.Graph
	return preview{listSteps(p.URL, g, planned(g, steps)), drawing.DrawPlan(g, steps, open), open}, nil
}

func (s *server) showPlan(p *page) error {
	d, refusal := s.draftPlan(p)
	if d.hasSteps() && p.value("format") == "tfvars" {
		return showTFVars(p, d.Plan.Steps)
	}
	return s.renderPlan(p, d, refusal, nil)
}

func (d *draft) hasSteps() bool { return d.Plan != nil && len(d.Plan.Steps) > 0 }

func (s *server) renderPlan(p *page, d *draft, refusal, err error) error {
	if failed(refusal) || failed(err) {
		return cmp.Or(refusal, err)
	}
	v := planView{draft: d, Back: p.returnTo(p.href("/changes")), Refusal: refusal, Err: inBoxTerms(err)}
	if d.hasSteps() {
		if err := s.completePlan(p, &v); err != nil {
			return err
		}
	}
	return p.renderStatus(statusOf(cmp.Or(refusal, err)), planPage(p.frame, v))
}

func (s *server) completePlan(p *page, v *planView) (err error) {
	// Planning may have used a newer graph than the page opened, or discovered a workspace.
	if p.view, err = s.Catalog.Latest(p.ctx, p.Org); err != nil {
		return err
	}
	producers := producersOf(v.Plan.Steps)
	for _, id := range producers {
		if w, ok := p.view.Find(id); ok && !p.who.CanEdit(p.Org, w) {
			v.Barred = append(v.Barred, w)
		}
	}
	v.MayApply, v.MayPropose = s.Changes.MayApply(p.who, p.view, v.Plan.Steps), len(producers) == 1 && !p.ReadOnly
	v.consent = p.consentTo(v.Plan.Warnings)
	v.preview, err = p.preview(v.Plan.Steps)
	return err
}

func (s *server) submitPlan(p *page) error {
	d, refusal := s.draftPlan(p)
	switch {
	case refusal != nil:
		return s.renderPlan(p, d, refusal, nil)
	case !d.hasSteps() || digest(d.Plan.Steps) != p.value("shown"):
		return s.renderPlan(p, d, nil, planChanged())
	}
	c, err := s.submitDraft(p, d)
	if err == nil {
		return s.openChange(p, c, p.returnTo(""))
	}
	if refused(err) {
		// The cause may be a warning that arose a moment ago.
		d, refusal = s.draftPlan(p)
	}
	return s.renderPlan(p, d, refusal, err)
}

func (s *server) submitDraft(p *page, d *draft) (ledger.Change, error) {
	given := p.consentTo(d.Plan.Warnings)
	switch do := p.value("do"); {
	case do == "propose":
		return s.Changes.Submit(p.ctx, p.who, p.Org, change.Request{Steps: d.Plan.Steps, Reason: given.Reason, Propose: true})
	case do != "apply":
		return ledger.Change{}, unknownButton()
	case d.Undo != "":
		return s.Changes.Undo(p.ctx, p.who, p.Org, d.Undo, change.Decision{Reason: given.Reason, Acknowledge: given.acknowledged()})
	}
	return s.Changes.Submit(p.ctx, p.who, p.Org, change.Request{Steps: d.Plan.Steps, Reason: given.Reason, Acknowledge: given.acknowledged()})
}

// openChange leads to the page of a change that has been accepted.
func (s *server) openChange(p *page, c ledger.Change, back string) error {
	// The change is stored, so its page is the answer whatever becomes of the wait.
	_, _ = s.Changes.Wait(p.ctx, c, changePatience)
	return p.redirect(p.changeHref(c.ID, "return", back))
}
