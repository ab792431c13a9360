package web

import (
	"github.com/weir/weir/internal/domain/selector"
	"github.com/weir/weir/internal/domain/syncstate"
	"github.com/weir/weir/internal/domain/topology"
	"github.com/weir/weir/internal/service/auth"
	"github.com/weir/weir/internal/service/catalog"
)

// workspaceRows is the page size of the lists on a workspace's page.
const workspaceRows = 15

type workspaceView struct {
	*topology.Workspace
	MayEdit  bool
	Audience audience
	Owners   []topology.Owner
	// Managed says that WEIR_MANAGED selects it.
	Managed              bool
	Consumers, Producers peerTable
	// CoverageNotes says why there may be more readers.
	CoverageNotes []string
	Impact        topology.Impact
	Findings      []catalog.Finding
	Ages          syncstate.Freshness
}

// peerTable is one page of the workspaces at the other end of one workspace's edges.
type peerTable struct {
	// Param holds the page's number. With "all" set to it, the table also lists those that only broad sharing joins.
	Param  string
	Pairs  []peering
	Paging pageOfList
	// Broad counts those, and All says that they are listed.
	Broad int
	All   bool
}

func (s *server) showWorkspace(p *page) error {
	g := p.view.Graph
	w, err := g.Workspace(p.param("ws"))
	if err != nil {
		return err
	}
	if !p.inBackground() {
		if err := s.Sync.RefreshIfStale(p.ctx, p.who, p.Org, w.ID); err != nil {
			return err
		}
	}
	ages, err := s.Catalog.Freshness(p.ctx, p.view, w.ID)
	if err != nil {
		return err
	}
	findings, err := s.Catalog.Findings(p.ctx, p.view, catalog.FindingFilter{Select: selector.NameTerm(w)})
	if err != nil {
		return err
	}
	var consumers, producers []ends
	for _, peer := range g.Consumers(w) {
		consumers = append(consumers, ends{producer: w, consumer: peer.Workspace})
	}
	for _, peer := range g.Producers(w) {
		producers = append(producers, ends{producer: peer.Workspace, consumer: w})
	}
	return p.render(workspacePage(p.frame, workspaceView{
		Workspace: w, MayEdit: p.who.CanEdit(p.Org, w), Audience: audienceOf(g, w),
		Owners: g.Owners(w), Managed: p.view.Policy.Managed[w.ID],
		Consumers: p.peerTable("consumers", g.Out(w), consumers), Producers: p.peerTable("producers", g.In(w), producers),
		CoverageNotes: g.CoverageNotes(), Impact: g.Impact(w), Findings: findings, Ages: ages[w.ID],
	}))
}

// peerTable lists the pairs that edges join, and on request all that are allowed.
func (p *page) peerTable(param string, edges []*topology.Edge, allowed []ends) peerTable {
	t := peerTable{Param: param, All: p.value("all") == param}
	pairs := endsOf(edges)
	joined := make(map[ends]bool, len(pairs))
	for _, pair := range pairs {
		joined[pair] = true
	}
	for _, pair := range allowed {
		if !joined[pair] {
			if t.Broad++; t.All {
				pairs = append(pairs, pair)
			}
		}
	}
	pairs, t.Paging = paginate(p.URL, param, workspaceRows, pairs)
	t.Pairs = p.peerings(pairs)
	return t
}

func (s *server) refreshWorkspace(p *page) error {
	if err := s.Sync.Refresh(p.ctx, p.who, p.Org, p.param("ws")); err != nil {
		return err
	}
	return p.redirect(p.workspaceHref(p.param("ws")))
}

func (s *server) startSync(p *page) error {
	if err := s.Sync.FullSync(p.ctx, p.who, p.Org, p.value("confirm_missing") == "true"); err != nil {
		return err
	}
	if back := p.value("return"); back != "" {
		return p.redirect(auth.ReturnTo(back))
	}
	return p.redirect(p.href("/overview"))
}
