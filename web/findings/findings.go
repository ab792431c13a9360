package web

import (
	"cmp"
	"net/url"
	"slices"

	"github.com/go-chi/chi/v5"

	"github.com/weir/weir/internal/domain/finding"
	"github.com/weir/weir/internal/domain/problem"
	"github.com/weir/weir/internal/service/catalog"
)

func (s *server) findingRoutes(r chi.Router) {
	r.Get("/findings", s.inOrg(s.showFindings))
	r.Get("/findings/{id}", s.inOrg(s.showFinding))
	r.Post("/findings/{id}", s.inOrg(s.judgeFinding))
}

func (f *frame) findingHref(id string, pairs ...string) string {
	return f.href("/findings/"+url.PathEscape(id), pairs...)
}

// findingRow is a finding and what the person may do about it.
type findingRow struct {
	catalog.Finding
	MayMend, MayDismiss bool
}

func (p *page) findingRow(f catalog.Finding) findingRow {
	row := findingRow{Finding: f, MayDismiss: p.view.MayDismiss(p.who, f.Finding)}
	if f.Mend != nil {
		producer, ok := p.view.Find(f.Producer.ID)
		row.MayMend = ok && p.who.CanEdit(p.Org, producer)
	}
	return row
}

// findingsView is the list of findings.
type findingsView struct {
	Rows   []findingRow
	Paging pageOfList
	Status catalog.FindingStatus
	// ByKind counts what the other filters leave, and Total is its sum.
	ByKind map[finding.Kind]int
	Total  int
	// Uninspected counts the workspaces whose reads are unknown.
	Uninspected int
	// Dismissed is the id of the finding that the person has just dismissed.
	Dismissed string
	SelectErr error
}

func (s *server) showFindings(p *page) error {
	kinds, err := finding.ParseKinds(p.value("kind"))
	if err != nil {
		return err
	}
	v := findingsView{
		Status: cmp.Or(catalog.FindingStatus(p.value("status")), catalog.FindingsOpen), ByKind: map[finding.Kind]int{},
		Uninspected: p.view.Coverage().Uninspected, Dismissed: p.take("dismissed"),
	}
	all, err := s.Catalog.Findings(p.ctx, p.view, catalog.FindingFilter{
		Severity: finding.Severity(p.value("severity")), Select: p.value("select"), Status: v.Status,
	})
	if err != nil && !badSearch(err) {
		return err
	}
	v.SelectErr, v.Total = err, len(all)
	var matching []*catalog.Finding
	for i, f := range all {
		v.ByKind[f.Kind]++
		if slices.Contains(kinds, f.Kind) {
			matching = append(matching, &all[i])
		}
	}
	matching, v.Paging = paginate(p.URL, "page", pageSize, matching)
	for _, f := range matching {
		v.Rows = append(v.Rows, p.findingRow(*f))
	}
	return p.renderStatus(statusOf(err), findingsPage(p.frame, v))
}

// badSearch reports whether err is the fault of what was typed into the search box.
func badSearch(err error) bool {
	code := problem.Code(err)
	return code == "invalid_selector" || code == "workspace_not_found"
}

func (s *server) showFinding(p *page) error { return s.renderFinding(p, nil) }

func (s *server) renderFinding(p *page, refusal error) error {
	f, err := s.Catalog.Finding(p.ctx, p.view, p.param("id"))
	if err != nil {
		return err
	}
	return p.renderStatus(statusOf(refusal), findingPage(p.frame, p.findingRow(f), p.returnTo(p.href("/findings")), p.value("reason"), refusal))
}

func (s *server) judgeFinding(p *page) error {
	id, do := p.param("id"), p.value("do")
	var err error
	switch do {
	case "dismiss":
		_, err = s.Catalog.Dismiss(p.ctx, p.who, p.Org, id, p.value("reason"))
	case "reopen":
		_, err = s.Catalog.Reopen(p.ctx, p.who, p.Org, id)
	default:
		err = unknownButton()
	}
	switch {
	case refused(err):
		return s.renderFinding(p, err)
	case err != nil:
		return err
	}
	back := p.returnTo(p.findingHref(id))
	if u, err := url.Parse(back); err == nil && do == "dismiss" && u.Path == p.href("/findings") {
		back = relink(u, "dismissed", id)
	}
	return p.redirect(back)
}
