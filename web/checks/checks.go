// Package checks is the pages that show what the run task said of recent runs.
package checks

import (
	"github.com/go-chi/chi/v5"

	"github.com/weir/weir/internal/domain/ledger"
	"github.com/weir/weir/internal/domain/topology"
	"github.com/weir/weir/internal/domain/verdict"
	"github.com/weir/weir/web/ui"
)

type server struct{ *ui.Site }

// Routes adds the pages to the router of /orgs/{org}.
func Routes(r chi.Router, site *ui.Site) {
	s := &server{site}
	r.Get("/checks", s.InOrg(s.showChecks))
	r.Get("/checks/{id}", s.InOrg(s.showCheck))
}

type listView struct {
	ledger.List[verdict.Check]
	Workspace *topology.Ref
	Filtered  bool
}

func (s *server) showChecks(p *ui.Page) error {
	status, err := ui.Choice(p, "status", verdict.Statuses())
	if err != nil {
		return err
	}
	workspace := p.Value("workspace")
	v := listView{Filtered: status != "" || workspace != ""}
	if workspace != "" {
		v.Workspace = new(p.View.Named(workspace, ""))
	}
	if v.List, err = s.Checks.List(p.Ctx, p.Who, p.Org, workspace, status, ledger.Page{Limit: ui.PageSize, Cursor: p.Value("cursor")}); err != nil {
		return err
	}
	return p.Render(listPage(p.Frame, v))
}

func (s *server) showCheck(p *ui.Page) error {
	c, err := s.Checks.Get(p.Ctx, p.Who, p.Org, p.Param("id"))
	if err != nil {
		return err
	}
	return p.Render(checkPage(p.Frame, p.View.Graph, c))
}

func tone(status verdict.Status) string {
	switch status {
	case verdict.Passed:
		return "ok"
	case verdict.Failed:
		return "danger"
	case verdict.Unjudged:
		return "warn"
	default:
		return "info"
	}
}

// subject says what a stage looks at.
func subject(run verdict.Run) string {
	if run.Stage == verdict.PrePlan {
		return "Code"
	}
	return "Plan"
}

func kind(run verdict.Run) string {
	switch {
	case run.PullRequestURL != "":
		return "pull request"
	case run.Speculative:
		return "plan-only run"
	}
	return "run"
}

// sourceURL links a position in another workspace's recorded code. The run's own code may be at a commit that Weir has no address for.
func sourceURL(g *topology.Graph, c verdict.Check, p verdict.Problem) string {
	consumer, ok := g.Find(p.Consumer.ID)
	if !ok || consumer.ID == c.Run.Workspace.ID || consumer.Scan == nil || consumer.Scan.RecordedAt.After(c.CreatedAt) {
		return ""
	}
	return consumer.SourceURL(p.File, p.Line)
}
