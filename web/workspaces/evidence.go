package workspaces

import (
	"github.com/weir/weir/internal/domain/topology"
	"github.com/weir/weir/web/ui"
)

// evidenceView is where Weir's knowledge of reads comes from, and where it has gaps.
type evidenceView struct {
	Workspaces, StatesRead, Proven int
	// Lacking holds the workspaces that are not inspected, and Rescan the others whose scan is no proof.
	Lacking, Rescan []*topology.Workspace
	// Unscanned holds those that are known from their state alone.
	Unscanned []topology.Ref
	Differing []*topology.Edge
}

func showEvidence(p *ui.Page) error {
	g := p.View.Graph
	v := evidenceView{Workspaces: len(g.Workspaces()), Lacking: g.Uninspected()}
	for _, w := range g.Workspaces() {
		if w.StateComplete() {
			v.StatesRead++
		}
		if w.Proven() {
			v.Proven++
		}
		switch {
		case !w.ReadsComplete():
		case w.Scan == nil:
			v.Unscanned = append(v.Unscanned, w.Ref())
		case !w.Proven():
			v.Rescan = append(v.Rescan, w)
		}
	}
	for _, e := range g.Edges() {
		if e.Disagreement() != "" {
			v.Differing = append(v.Differing, e)
		}
	}
	return p.Render(evidencePage(p.Frame, v))
}
