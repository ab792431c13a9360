package workspaces

import (
	"github.com/weir/weir/internal/domain/mirror"
	"github.com/weir/weir/internal/domain/problem"
	"github.com/weir/weir/internal/domain/scan"
	"github.com/weir/weir/internal/domain/selector"
	"github.com/weir/weir/internal/domain/topology"
	"github.com/weir/weir/internal/service/triage"
	"github.com/weir/weir/web/ui"
)

// workspaceRows is the page size of the lists on a workspace's page.
const workspaceRows = 15

type workspaceView struct {
	*topology.Workspace
	Graph    *topology.Graph
	MayEdit  bool
	Audience topology.Readership
	Owners   []topology.Owner
	// Managed says that WEIR_MANAGED selects it.
	Managed              bool
	Consumers, Producers peerTable
	// CoverageNotes says why there may be more readers.
	CoverageNotes []string
	// Impact is that of Output, if the address names one.
	Impact   topology.Impact
	Output   string
	Findings []triage.Finding
	Teams    teamsView
	Ages     mirror.Freshness
	// AskedAs is the former name by which the address found it, if it did.
	AskedAs         string
	FormerNameReads []*topology.Edge
}

// peerTable is one page of the workspaces at the other end of one workspace's edges.
type peerTable struct {
	// Param holds the page's number. With "all" set to it, the table also lists those that only broad sharing joins.
	Param  string
	Pairs  []ui.Peering
	Paging ui.PageOfList
	// Broad counts those, and All says that they are listed.
	Broad int
	All   bool
}

func (s *server) showWorkspace(p *ui.Page) error {
	if p.AsksAboutPast() {
		return s.showPast(p)
	}
	g := p.View.Graph
	w, err := p.View.RecallPresent(p.Param("ws"))
	if err != nil {
		return err
	}
	if !p.InBackground() {
		if err := s.Sync.RefreshIfStale(p.Ctx, p.Who, p.Org, w.ID); err != nil {
			return err
		}
	}
	ages, err := s.Catalog.Freshness(p.Ctx, p.View, w.ID)
	if err != nil {
		return err
	}
	findings, err := s.Triage.Findings(p.Ctx, p.View, triage.FindingFilter{Select: selector.NameTerm(w)})
	if err != nil {
		return err
	}
	teams, err := s.teamsOf(p, p.View, w)
	if err != nil {
		return err
	}
	var consumers, producers []ui.Ends
	for _, peer := range g.Consumers(w) {
		consumers = append(consumers, ui.Ends{Producer: w, Consumer: peer.Workspace})
	}
	for _, peer := range g.Producers(w) {
		producers = append(producers, ui.Ends{Producer: peer.Workspace, Consumer: w})
	}
	output := p.Value("output")
	if len(output) > scan.MaxName {
		return problem.New(problem.Invalid, "invalid_request", "An output's name has at most %d characters. Check the address.", scan.MaxName)
	}
	var askedAs string
	if _, current := g.Find(p.Param("ws")); !current {
		askedAs = p.Param("ws")
	}
	return p.Render(workspacePage(p.Frame, workspaceView{
		Workspace: w, Graph: g, MayEdit: p.Who.CanEdit(p.Org, w), Audience: g.Readership(w),
		Owners: g.Owners(w), Managed: p.View.Policy.Managed[w.ID],
		Consumers: newPeerTable(p, "consumers", g.Out(w), consumers), Producers: newPeerTable(p, "producers", g.In(w), producers),
		CoverageNotes: g.CoverageNotes(), Impact: g.ImpactOf(w, output), Output: output, Findings: findings, Ages: ages[w.ID],
		Teams: teams, AskedAs: askedAs, FormerNameReads: g.FormerNameReads(w),
	}))
}

// peerTable lists the pairs that edges join, and on request all that are allowed.
func newPeerTable(p *ui.Page, param string, edges []*topology.Edge, allowed []ui.Ends) peerTable {
	t := peerTable{Param: param, All: p.Value("all") == param}
	pairs := ui.EndsOf(edges)
	joined := make(map[ui.Ends]bool, len(pairs))
	for _, pair := range pairs {
		joined[pair] = true
	}
	for _, pair := range allowed {
		if !joined[pair] {
			t.Broad++
			if t.All {
				pairs = append(pairs, pair)
			}
		}
	}
	pairs, t.Paging = ui.Paginate(p.URL, param, workspaceRows, pairs)
	t.Pairs = p.Peerings(pairs)
	return t
}

func (s *server) refreshWorkspace(p *ui.Page) error {
	if err := s.Sync.Refresh(p.Ctx, p.Who, p.Org, p.Param("ws")); err != nil {
		return err
	}
	return p.Redirect(p.WorkspaceHref(p.Param("ws")))
}
