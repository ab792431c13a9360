package overview

import (
	"slices"

	"github.com/weir/weir/internal/domain/organization"
	"github.com/weir/weir/internal/domain/rights"
	"github.com/weir/weir/internal/domain/topology"
	"github.com/weir/weir/internal/service/triage"
	"github.com/weir/weir/web/ui"
)

// overviewRows is the length of the overview's lists.
const overviewRows = 6

type overviewView struct {
	topology.Exposure
	Graph *topology.Graph
	View  *organization.View
	Who   rights.Principal
	// Edges counts each kind, and Known the workspaces for which all of that kind were read.
	Edges, Known map[topology.Kind]int
	Findings     []triage.Finding
	// Exposed is the producers with the most workspaces that may read them and were not seen to.
	Exposed []overviewRow
	Chart   chart
}

type overviewRow struct {
	*topology.Workspace
	Audience topology.Readership
	MayEdit  bool
}

func (s *server) showOverview(p *ui.Page) error {
	g := p.View.Graph
	findings, err := s.Triage.Findings(p.Ctx, p.View, triage.FindingFilter{})
	if err != nil {
		return err
	}
	days, err := s.History.Exposure(p.Ctx, p.View)
	if err != nil {
		return err
	}
	v := overviewView{
		Chart:    newChart(days),
		Exposure: g.Exposure(g.Workspaces()), Graph: g, View: p.View, Who: p.Who, Edges: map[topology.Kind]int{},
		Known: ui.CountKnown(g), Findings: findings, Exposed: mostExposed(p),
	}
	for _, e := range g.Edges() {
		v.Edges[e.Kind]++
	}
	return p.Render(overviewPage(p.Frame, v))
}

func mostExposed(p *ui.Page) []overviewRow {
	var rows []overviewRow
	for _, w := range p.View.Workspaces() {
		if w.Sharing.Broad() {
			rows = append(rows, overviewRow{Workspace: w, Audience: p.View.Readership(w)})
		}
	}
	slices.SortStableFunc(rows, func(a, b overviewRow) int {
		return (b.Audience.Allowed - b.Audience.Seen) - (a.Audience.Allowed - a.Audience.Seen)
	})
	rows = rows[:min(len(rows), overviewRows)]
	for i := range rows {
		rows[i].MayEdit = p.Who.CanEdit(p.Org, rows[i].Workspace)
	}
	return rows
}
