package overview

import (
	"slices"
	"strconv"

	"github.com/weir/weir/internal/domain/finding"
	"github.com/weir/weir/internal/domain/topology"
	"github.com/weir/weir/internal/service/triage"
	"github.com/weir/weir/web/ui"
)

// overviewRows is the length of the overview's lists.
const overviewRows = 6

type overviewView struct {
	topology.Exposure
	// SeenKnown is false while no state has been inspected.
	SeenKnown bool
	// Edges counts each kind, and Known the workspaces for which all of that kind were read.
	Edges, Known map[topology.Kind]int
	Findings     []triage.Finding
	BySeverity   map[finding.Severity]int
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
		Exposure: g.Exposure(g.Workspaces()), SeenKnown: len(g.Uninspected()) < len(g.Workspaces()), Edges: map[topology.Kind]int{},
		Known: ui.CountKnown(g), Findings: findings, BySeverity: map[finding.Severity]int{}, Exposed: mostExposed(p),
	}
	for _, e := range g.Edges() {
		v.Edges[e.Kind]++
	}
	for _, f := range findings {
		v.BySeverity[f.Severity]++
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

// percent spells part of whole for a length in SVG.
func percent(part, whole int) string {
	return strconv.FormatFloat(100*float64(part)/float64(max(whole, 1)), 'f', 2, 64) + "%"
}
