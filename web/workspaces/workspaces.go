package web

import (
	"cmp"
	"slices"

	"github.com/weir/weir/internal/domain/selector"
	"github.com/weir/weir/internal/domain/topology"
)

type workspaceRow struct {
	*topology.Workspace
	Audience audience
	// Reads counts the producers that its state names.
	Reads int
}

type workspacesView struct {
	Select  string
	Refusal error
	// Plannable says that the selector is exact enough to pick what to change.
	Plannable bool
	Total     int
	Rows      []workspaceRow
	Sorting   sorting
	Paging    pageOfList
}

func showWorkspaces(p *page) error {
	g := p.view.Graph
	v := workspacesView{Select: p.value("select"), Total: len(g.Workspaces())}
	selected, refusal := p.view.Select(v.Select, nil)
	_, loose := selector.ParseStrict(v.Select)
	v.Refusal, v.Plannable = refusal, loose == nil

	rows := make([]workspaceRow, len(selected))
	for i, w := range selected {
		rows[i] = workspaceRow{Workspace: w, Audience: audienceOf(g, w)}
		for _, e := range g.In(w) {
			if e.Kind == topology.KindRead {
				rows[i].Reads++
			}
		}
	}
	rows, v.Sorting = sortRows(p.URL, rows, "name", workspaceColumns(g))
	v.Rows, v.Paging = paginate(p.URL, "page", pageSize, rows)
	return p.renderStatus(statusOf(refusal), workspacesPage(p.frame, v))
}

func workspaceColumns(g *topology.Graph) map[string]func(a, b workspaceRow) int {
	breadth := func(r workspaceRow) int {
		return slices.Index([]topology.Sharing{topology.SharingGlobal, topology.SharingProject, topology.SharingExplicit}, r.Sharing)
	}
	return map[string]func(a, b workspaceRow) int{
		"name":    func(a, b workspaceRow) int { return g.Index(a.Workspace) - g.Index(b.Workspace) },
		"project": func(a, b workspaceRow) int { return compareFolded(a.Project.Name, b.Project.Name) },
		"sharing": func(a, b workspaceRow) int { return breadth(a) - breadth(b) },
		"allowed": func(a, b workspaceRow) int { return a.Audience.Allowed - b.Audience.Allowed },
		"readers": func(a, b workspaceRow) int { return a.Audience.Seen - b.Audience.Seen },
		"reads":   func(a, b workspaceRow) int { return a.Reads - b.Reads },
		"run":     func(a, b workspaceRow) int { return cmp.Compare(a.Run.Status, b.Run.Status) },
	}
}

// workspaceTabs are the three ways to question the workspaces. The search carries over between the first two.
func workspaceTabs(f *frame) []tab {
	query := f.URL.Query().Get("select")
	return []tab{
		{Label: "Table", Href: f.href("/workspaces", "select", query), Current: f.section() == "workspaces"},
		{Label: "Apply order", Href: f.href("/order", "select", query), Current: f.section() == "order"},
		{Label: "Can A read B?", Href: f.href("/check"), Current: f.section() == "check"},
	}
}
