package workspaces

import (
	"cmp"
	"slices"

	"github.com/weir/weir/internal/domain/selector"
	"github.com/weir/weir/internal/domain/topology"
	"github.com/weir/weir/web/ui"
)

type workspaceRow struct {
	*topology.Workspace
	Audience topology.Readership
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
	Sorting   ui.Sorting
	Paging    ui.PageOfList
}

func showWorkspaces(p *ui.Page) error {
	g := p.View.Graph
	v := workspacesView{Select: p.Value("select"), Total: len(g.Workspaces())}
	selected, refusal := p.View.Search(v.Select, nil)
	_, loose := selector.ParseStrict(v.Select)
	v.Refusal, v.Plannable = refusal, loose == nil

	rows := make([]workspaceRow, len(selected))
	for i, w := range selected {
		rows[i] = workspaceRow{Workspace: w, Audience: g.Readership(w)}
		for _, e := range g.In(w) {
			if e.Kind == topology.KindRead {
				rows[i].Reads++
			}
		}
	}
	rows, v.Sorting = ui.SortRows(p.URL, rows, "name", workspaceColumns(g))
	v.Rows, v.Paging = ui.Paginate(p.URL, "page", ui.PageSize, rows)
	return p.RenderStatus(ui.StatusOf(refusal), workspacesPage(p.Frame, v))
}

func workspaceColumns(g *topology.Graph) map[string]func(a, b workspaceRow) int {
	breadth := func(r workspaceRow) int {
		return slices.Index([]topology.Sharing{topology.SharingGlobal, topology.SharingProject, topology.SharingExplicit}, r.Sharing)
	}
	return map[string]func(a, b workspaceRow) int{
		"name":    func(a, b workspaceRow) int { return g.Index(a.Workspace) - g.Index(b.Workspace) },
		"project": func(a, b workspaceRow) int { return ui.CompareFolded(a.Project.Name, b.Project.Name) },
		"sharing": func(a, b workspaceRow) int { return breadth(a) - breadth(b) },
		"allowed": func(a, b workspaceRow) int { return a.Audience.Allowed - b.Audience.Allowed },
		"readers": func(a, b workspaceRow) int { return a.Audience.Seen - b.Audience.Seen },
		"reads":   func(a, b workspaceRow) int { return a.Reads - b.Reads },
		"run":     func(a, b workspaceRow) int { return cmp.Compare(a.Run.Status, b.Run.Status) },
	}
}
