package web

import (
	"strings"

	"github.com/weir/weir/internal/domain/syncstate"
	"github.com/weir/weir/internal/domain/topology"
	"github.com/weir/weir/web/graph/drawing"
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
	Audience             audience
	Producers, Consumers shortList
	Ages                 syncstate.Freshness
}

// linesPanel shows the evidence of the lines from one node to another, or of all lines at one when To is nil.
type linesPanel struct {
	From, To *drawing.Node
	shortList
}

// shortList is the first of Total pairs.
type shortList struct {
	Pairs []peering
	Total int
}

func (p *page) shortList(edges []*topology.Edge) shortList {
	pairs := endsOf(edges)
	return shortList{p.peerings(pairs[:min(len(pairs), panelRows)]), len(pairs)}
}

// showPanel answers a click in the graph with the panel alone.
func (s *server) showPanel(p *page) error {
	graph := *p.URL
	graph.Path, graph.RawPath = strings.TrimSuffix(graph.Path, "/panel"), ""
	p.URL = &graph

	var d *drawing.Drawing
	if p.shownWorkspace() == nil {
		var err error
		if d, _, err = p.drawAddress(); err != nil {
			return err
		}
	}
	content, err := s.newPanel(p, d)
	if err != nil {
		return err
	}
	return p.render(panelBody(p.frame, content))
}

// shownWorkspace is the workspace that the panel is about, if it is about one. That panel needs no drawing.
func (p *page) shownWorkspace() *topology.Workspace {
	if w, ok := p.view.Find(p.value("show")); ok && p.value("to") == "" {
		return w
	}
	return nil
}

func (s *server) newPanel(p *page, d *drawing.Drawing) (panel, error) {
	show, to := p.value("show"), p.value("to")
	if show == "" {
		return panel{}, nil
	}
	if w := p.shownWorkspace(); w != nil {
		ages, err := s.Catalog.Freshness(p.ctx, p.view, w.ID)
		return panel{Open: true, Workspace: &workspacePanel{
			Workspace: w, Audience: audienceOf(p.view.Graph, w), Ages: ages[w.ID],
			Producers: p.shortList(p.view.In(w)), Consumers: p.shortList(p.view.Out(w)),
		}}, err
	}
	edges := d.EdgesOf(show, to)
	if to == "" {
		edges = append(edges, d.EdgesOf("", show)...)
	}
	if len(edges) == 0 {
		return panel{Open: true}, nil
	}
	return panel{Open: true, Lines: &linesPanel{From: d.Node(show), To: d.Node(to), shortList: p.shortList(edges)}}, nil
}
