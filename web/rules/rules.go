package rules

import (
	"errors"
	"slices"
	"strconv"

	"github.com/weir/weir/internal/domain/plan"
	"github.com/weir/weir/internal/domain/problem"
	"github.com/weir/weir/internal/domain/rules"
	"github.com/weir/weir/internal/service/change"
	"github.com/weir/weir/internal/service/reconcile"
	"github.com/weir/weir/web/ui"
	"github.com/weir/weir/web/ui/consent"
)

// versionsPerPage keeps the list of versions shorter than the editor beside it.
const versionsPerPage = 8

// rulesView is the editor.
type rulesView struct {
	Source string
	// Current is the version in force, and Opened the number of an earlier one that the editor was filled from.
	Current  reconcile.Saved
	Opened   int
	Versions []reconcile.Saved
	Paging   ui.PageOfList
	// Base is the version that was in force when the editing began.
	Base int
	// Saved and Unchanged say what the save just before has done.
	Saved, Unchanged bool
	// Trouble is why the version in force does not act as it is written.
	Trouble reconcile.Trouble
	// Preview is nil until one is asked for.
	Preview *rulesPreview
	Err     error
}

// rulesPreview is what a preview finds: mistakes, or what saving would do.
type rulesPreview struct {
	consent.Consent
	Diagnostics []rules.Diagnostic
	Differences []string
	Plan        plan.Plan
	List        consent.StepList
	// Obstacle is why a valid file has no plan.
	Obstacle error
}

// overtaken reports whether someone else has saved since the editing began.
func (v rulesView) overtaken() bool { return v.Base != v.Current.Version }

// shown stands for all that the person agrees to by saving: the text, its steps, and the version that it replaces.
func (v rulesView) shown() string {
	return consent.Digest(v.Source, v.Preview.Plan.Steps, v.Current.Version)
}

// savable also holds while the sync keeps a plan from being made, so that a forbid can hold from the start.
func (c *rulesPreview) savable() bool {
	return c.Diagnostics == nil && (c.Obstacle == nil || problem.Code(c.Obstacle) == "sync_incomplete")
}

func (s *server) openRules(p *ui.Page) (v rulesView, err error) {
	v.Versions, err = s.Rules.Versions(p.Ctx, p.Who, p.Org)
	if len(v.Versions) > 0 {
		v.Current = v.Versions[0]
	}
	v.Source, v.Base = v.Current.Source, v.Current.Version
	if err == nil {
		v.Trouble, err = s.Rules.Trouble(p.Ctx, p.Who, p.Org)
	}
	return v, err
}

func (s *server) showRules(p *ui.Page) error {
	v, err := s.openRules(p)
	if err != nil {
		return err
	}
	v.Saved, v.Unchanged = p.Take("saved") != "", p.Take("unchanged") != ""
	if number := p.Value("version"); number != "" {
		i := slices.IndexFunc(v.Versions, func(saved reconcile.Saved) bool { return strconv.Itoa(saved.Version) == number })
		if i < 0 {
			return problem.New(problem.NotFound, "version_not_found", "The rules of %s have no version %.20q. Pick one from the list beside the editor.", p.Org, number)
		}
		if i > 0 {
			v.Source, v.Opened = v.Versions[i].Source, v.Versions[i].Version
		}
	}
	return renderRules(p, v)
}

func renderRules(p *ui.Page, v rulesView) error {
	v.Versions, v.Paging = ui.Paginate(p.URL, "versions", versionsPerPage, v.Versions)
	return p.RenderStatus(ui.StatusOf(v.Err), rulesPage(p.Frame, v))
}

func (s *server) editRules(p *ui.Page) error {
	v, err := s.previewRules(p)
	if err != nil {
		return err
	}
	do := p.Value("do")
	if do == "preview" {
		return renderRules(p, v)
	}
	switch refusal := p.Who.RequireAdmin(p.Org); {
	case refusal != nil:
		v.Err = refusal
	case do != "save" && do != "apply":
		v.Err = ui.UnknownButton()
	case !v.Preview.savable() || v.shown() != p.Value("shown"):
		v.Err = problem.New(problem.Conflict, "plan_changed", "Nothing was saved, because the text or its plan has changed since your preview. Check the new plan and try again.")
	default:
		return s.saveRules(p, v, do == "apply")
	}
	return renderRules(p, v)
}

func (s *server) previewRules(p *ui.Page) (rulesView, error) {
	v, err := s.openRules(p)
	if err != nil {
		return v, err
	}
	v.Source, v.Preview = p.Text("source"), &rulesPreview{}
	v.Base, _ = strconv.Atoi(p.Value("base"))
	preview := v.Preview
	file, err := rules.Parse(v.Source)
	if mistakes, ok := errors.AsType[*rules.Error](err); ok {
		preview.Diagnostics = mistakes.Diagnostics
		return v, nil
	}
	if err == nil {
		// The version in force was valid when it was saved; if it no longer is, every rule counts as new.
		inForce, _ := rules.Parse(v.Current.Source)
		preview.Differences = file.Differences(inForce)
	}
	preview.Plan, preview.Obstacle = s.Rules.Plan(p.Ctx, p.Who, p.Org, v.Source)
	if ui.Failed(preview.Obstacle) {
		return v, preview.Obstacle
	}
	preview.Consent = consent.To(p, preview.Plan.Warnings)
	preview.List = consent.ListPlan(p.URL, p.View, preview.Plan.Steps)
	return v, nil
}

func (s *server) saveRules(p *ui.Page, v rulesView, withSteps bool) error {
	request := change.Request{Reason: v.Preview.Reason}
	if withSteps {
		request.Steps, request.Acknowledge = v.Preview.Plan.Steps, v.Preview.Acknowledged()
	}
	saved, submitted, err := s.Rules.Apply(p.Ctx, p.Who, p.Org, v.Source, &v.Current.Version, request)
	switch {
	case ui.Failed(err):
		return err
	case err != nil:
		v.Err = consent.InBoxTerms(err)
		return renderRules(p, v)
	case submitted != nil:
		return consent.OpenChange(p, s.Changes, *submitted, p.Href("/rules"))
	case saved.Version == v.Current.Version:
		return p.Redirect(p.Href("/rules", "unchanged", "1"))
	}
	return p.Redirect(p.Href("/rules", "saved", "1"))
}
