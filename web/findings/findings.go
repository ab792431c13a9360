package findings

import (
	"cmp"
	"net/url"
	"slices"

	"github.com/weir/weir/internal/domain/finding"
	"github.com/weir/weir/internal/service/triage"
	"github.com/weir/weir/web/ui"
)

// broadApart is the most findings of broad sharing that get a row each among those of other kinds.
const broadApart = 3

// findingRow is a finding and what the person may do about it.
type findingRow struct {
	triage.Finding
	MayFix, MayDismiss bool
}

func newFindingRow(p *ui.Page, f triage.Finding) findingRow {
	row := findingRow{Finding: f, MayDismiss: p.View.MayDismiss(p.Who, f.Finding)}
	if f.Fix != nil {
		producer, ok := p.View.Find(f.Producer.ID)
		row.MayFix = ok && p.Who.CanEdit(p.Org, producer)
	}
	return row
}

// findingsView is the list of findings.
type findingsView struct {
	Rows   []findingRow
	Paging ui.PageOfList
	Status triage.FindingStatus
	// ByKind counts what the other filters leave, and Total is its sum.
	ByKind map[finding.Kind]int
	Total  int
	// Uninspected counts the workspaces whose reads are unknown.
	Uninspected int
	// Folded counts the findings of broad sharing that one row stands for, and FoldedSecrets the high ones among them.
	Folded, FoldedSecrets int
	// Dismissed is the id of the finding that the person has just dismissed.
	Dismissed string
	SelectErr error
}

func (s *server) showFindings(p *ui.Page) error {
	kinds, err := finding.ParseKinds(p.Value("kind"))
	if err != nil {
		return err
	}
	severity, err := ui.Choice(p, "severity", finding.Severities())
	if err != nil {
		return err
	}
	status, err := ui.Choice(p, "status", triage.FindingStatuses())
	if err != nil {
		return err
	}
	v := findingsView{
		Status: cmp.Or(status, triage.FindingsOpen), ByKind: map[finding.Kind]int{},
		Uninspected: p.View.Coverage().Uninspected,
	}
	// Anyone can write an address, so the page says only what is so.
	if id := p.Take("dismissed"); id != "" {
		if f, err := s.Triage.Finding(p.Ctx, p.View, id); ui.Failed(err) {
			return err
		} else if f.Dismissal != nil {
			v.Dismissed = id
		}
	}
	all, err := s.Triage.Findings(p.Ctx, p.View, triage.FindingFilter{
		Severity: severity, Select: p.Value("select"), Status: v.Status,
	})
	if err != nil && !ui.BadSearch(err) {
		return err
	}
	v.SelectErr, v.Total = err, len(all)
	var matching []*triage.Finding
	for i, f := range all {
		v.ByKind[f.Kind]++
		if slices.Contains(kinds, f.Kind) {
			matching = append(matching, &all[i])
		}
	}
	if n := v.ByKind[finding.BroadSharing]; n > broadApart && p.Value("kind") == "" && v.Status == triage.FindingsOpen {
		for _, f := range matching {
			if f.Kind == finding.BroadSharing && f.Severity == finding.High {
				v.FoldedSecrets++
			}
		}
		v.Folded, matching = n, slices.DeleteFunc(matching, func(f *triage.Finding) bool { return f.Kind == finding.BroadSharing })
	}
	matching, v.Paging = ui.Paginate(p.URL, "page", ui.PageSize, matching)
	for _, f := range matching {
		v.Rows = append(v.Rows, newFindingRow(p, *f))
	}
	return p.RenderStatus(ui.StatusOf(err), findingsPage(p.Frame, v))
}

func (s *server) showFinding(p *ui.Page) error { return s.renderFinding(p, nil) }

func (s *server) renderFinding(p *ui.Page, refusal error) error {
	f, err := s.Triage.Finding(p.Ctx, p.View, p.Param("id"))
	if err != nil {
		return err
	}
	return p.RenderStatus(ui.StatusOf(refusal), findingPage(p.Frame, newFindingRow(p, f), p.ReturnTo(p.Href("/findings")), p.Value("reason"), refusal))
}

func (s *server) judgeFinding(p *ui.Page) error {
	id, do := p.Param("id"), p.Value("do")
	var err error
	switch do {
	case "dismiss":
		_, err = s.Triage.Dismiss(p.Ctx, p.Who, p.Org, id, p.Value("reason"))
	case "reopen":
		_, err = s.Triage.Reopen(p.Ctx, p.Who, p.Org, id)
	default:
		err = ui.UnknownButton()
	}
	switch {
	case ui.Refused(err):
		return s.renderFinding(p, err)
	case err != nil:
		return err
	}
	back := p.ReturnTo(p.FindingHref(id))
	if u, err := url.Parse(back); err == nil && do == "dismiss" && u.Path == p.Href("/findings") {
		back = ui.Relink(u, "dismissed", id)
	}
	return p.Redirect(back)
}
