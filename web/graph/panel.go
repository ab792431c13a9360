package graph

import (
	"strings"

	"github.com/weir/weir/internal/domain/mirror"
	"github.com/weir/weir/internal/domain/topology"
	"github.com/weir/weir/web/graph/drawing"
	"github.com/weir/weir/web/ui"
)

// panelRows is the most that one list in the side panel holds.
const panelRows = 30

// panel is the side panel: a workspace, the lines between two nodes, or a node that is no workspace.
type panel struct {
	// Open is false when the address asks for no panel.
	Open      bool
	Workspace *workspacePanel
	Lines     *linesPanel
}

type workspacePanel struct {
	*topology.Workspace
	Audience             topology.Readership
	Producers, Consumers shortList
	Ages                 mirror.Freshness
}

// linesPanel shows the evidence of the lines from one node to another, or of all lines at one when To is nil.
type linesPanel struct {
	From, To *drawing.Node
	// Summary counts the pairs of a line by what they mean.
	Summary string
	shortList
}

// shortList is the first of Total pairs.
type shortList struct {
	Pairs []ui.Peering
	Total int
}

func newShortList(p *ui.Page, edges []*topology.Edge) shortList {
	pairs := ui.EndsOf(edges)
	return shortList{p.Peerings(pairs[:min(len(pairs), panelRows)]), len(pairs)}
}

// showPanel answers a click in the graph with the panel alone.
func (s *server) showPanel(p *ui.Page) error {
	graph := *p.URL
	graph.Path, graph.RawPath = strings.TrimSuffix(graph.Path, "/panel"), ""
	p.URL = &graph

	var d *drawing.Drawing
	if shownWorkspace(p) == nil {
		var err error
		if d, _, err = drawAddress(p); err != nil {
			return err
		}
	}
	content, err := s.newPanel(p, d)
	if err != nil {
		return err
	}
	return p.Render(panelBody(p.Frame, content))
}

// shownWorkspace is the workspace that the panel is about, if it is about one. That panel needs no drawing.
func shownWorkspace(p *ui.Page) *topology.Workspace {
	if w, ok := p.View.Find(p.Value("show")); ok && p.Value("to") == "" {
		return w
	}
	return nil
}

func (s *server) newPanel(p *ui.Page, d *drawing.Drawing) (panel, error) {
	show, to := p.Value("show"), p.Value("to")
	if show == "" {
		return panel{}, nil
	}
	if w := shownWorkspace(p); w != nil {
		ages, err := s.Catalog.Freshness(p.Ctx, p.View, w.ID)
		return panel{Open: true, Workspace: &workspacePanel{
			Workspace: w, Audience: p.View.Readership(w), Ages: ages[w.ID],
			Producers: newShortList(p, p.View.In(w)), Consumers: newShortList(p, p.View.Out(w)),
		}}, err
	}
	edges := edgesAt(d, show, to)
	if len(edges) == 0 {
		return panel{Open: true}, nil
	}
	return panel{Open: true, Lines: &linesPanel{From: d.Node(show), To: d.Node(to), Summary: d.SummaryOf(show, to), shortList: newShortList(p, edges)}}, nil
}
