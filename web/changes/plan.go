package changes

import (
	"cmp"
	"maps"
	"strings"

	"github.com/weir/weir/internal/domain/ledger"
	"github.com/weir/weir/internal/domain/plan"
	"github.com/weir/weir/internal/domain/topology"
	"github.com/weir/weir/internal/service/change"
	"github.com/weir/weir/web/graph/drawing"
	"github.com/weir/weir/web/graph/figure"
	"github.com/weir/weir/web/ui"
	"github.com/weir/weir/web/ui/consent"
)

// planView is the plan page.
type planView struct {
	*draft
	consent.Consent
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
	List    consent.StepList
	Drawing *drawing.Drawing
	Open    []drawing.Range
}

func newPreview(p *ui.Page, steps []plan.Step) (preview, error) {
	open, err := figure.OpenedGroups(p.URL)
	if err != nil {
		return preview{}, err
	}
	return preview{consent.ListPlan(p.URL, p.View, steps), drawing.DrawPlan(p.View.Graph, steps, open), open}, nil
}

func (s *server) showPlan(p *ui.Page) error {
	d, refusal := s.draftPlan(p)
	if d.hasSteps() && p.Value("format") == "tfvars" {
		return showTFVars(p, *d.Plan)
	}
	return s.renderPlan(p, d, refusal, nil)
}

func (d *draft) hasSteps() bool { return d.Plan != nil && len(d.Plan.Steps) > 0 }

func (s *server) renderPlan(p *ui.Page, d *draft, refusal, err error) error {
	if ui.Failed(refusal) || ui.Failed(err) {
		return cmp.Or(refusal, err)
	}
	v := planView{draft: d, Back: p.ReturnTo(p.Href("/changes")), Refusal: refusal, Err: consent.InBoxTerms(err)}
	v.Reason = p.Text("reason")
	if d.hasSteps() {
		if err := s.completePlan(p, &v); err != nil {
			return err
		}
	}
	return p.RenderStatus(ui.StatusOf(cmp.Or(refusal, err)), planPage(p.Frame, v))
}

func (s *server) completePlan(p *ui.Page, v *planView) (err error) {
	// Planning may have used a newer graph than the page opened, or discovered a workspace.
	if p.View, err = s.Catalog.OpenLatest(p.Ctx, p.Who, p.Org); err != nil {
		return err
	}
	producers := consent.ProducersOf(v.Plan.Steps)
	for _, id := range producers {
		if w, ok := p.View.Find(id); ok && !p.Who.CanEdit(p.Org, w) {
			v.Barred = append(v.Barred, w)
		}
	}
	v.MayApply, v.MayPropose = s.Changes.MayApply(p.Who, p.View, v.Plan.Steps), len(producers) == 1
	v.Consent = consent.To(p, v.Plan.Warnings)
	v.preview, err = newPreview(p, v.Plan.Steps)
	return err
}

// formAddress is the address that shows the plan of the form as it was sent.
func formAddress(p *ui.Page) string {
	query := p.URL.Query()
	maps.Copy(query, p.R.PostForm)
	for _, name := range []string{"do", "shown", "acknowledge", "workspace", "steps", "open"} {
		query.Del(name)
	}
	for _, optional := range []string{"same_tags", "keep", "expires_at", "never_expires", "reason"} {
		if p.R.PostForm.Get(optional) == "" {
			query.Del(optional)
		}
	}
	return p.URL.EscapedPath() + "?" + query.Encode()
}

func (s *server) submitPlan(p *ui.Page) error {
	if p.Value("do") == "preview" {
		return p.Redirect(formAddress(p))
	}
	// A browser sends nothing for a box that is not ticked, and the address must not tick it again.
	if p.R.PostForm.Has("expires_at") {
		p.R.Form["never_expires"] = p.R.PostForm["never_expires"]
	}
	d, refusal := s.draftPlan(p)
	switch {
	case refusal != nil:
		return s.renderPlan(p, d, refusal, nil)
	case !d.hasSteps() || d.digest() != p.Value("shown"):
		return s.renderPlan(p, d, nil, consent.PlanChanged())
	}
	c, err := s.submitDraft(p, d)
	if err == nil {
		return consent.OpenChange(p, s.Changes, c, p.ReturnTo(""))
	}
	if ui.Refused(err) {
		// The cause may be a warning that arose a moment ago.
		d, refusal = s.draftPlan(p)
	}
	return s.renderPlan(p, d, refusal, err)
}

func (s *server) submitDraft(p *ui.Page, d *draft) (ledger.Change, error) {
	given := consent.To(p, d.Plan.Warnings)
	r := change.Request{Steps: d.Plan.Steps, Reason: given.Reason}
	switch p.Value("do") {
	case "propose":
		r.Propose = true
	case "apply":
		r.Reason, r.Acknowledge = cmp.Or(strings.TrimSpace(r.Reason), d.DefaultReason), given.Acknowledged()
	default:
		return ledger.Change{}, ui.UnknownButton()
	}
	if d.Follows != (change.Follows{}) {
		return s.Changes.SubmitSequel(p.Ctx, p.Who, p.View, d.Follows, r)
	}
	return s.Changes.Submit(p.Ctx, p.Who, p.Org, r)
}
