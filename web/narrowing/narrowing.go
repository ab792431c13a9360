// Package narrowing is the page that leads from broad sharing to consumer lists.
package narrowing

import (
	"github.com/go-chi/chi/v5"

	"github.com/weir/weir/internal/domain/topology"
	"github.com/weir/weir/web/ui"
)

// Routes adds the page to the router of /orgs/{org}.
func Routes(r chi.Router, site *ui.Site) {
	r.Get("/migration", site.InOrg(func(p *ui.Page) error {
		survey, err := site.History.Survey(p.Ctx, p.View)
		if err != nil {
			return err
		}
		return p.Render(migrationPage(p.Frame, p.View.Graph, survey))
	}))
}

func refs(workspaces []*topology.Workspace) []topology.Ref {
	list := make([]topology.Ref, len(workspaces))
	for i, w := range workspaces {
		list[i] = w.Ref()
	}
	return list
}

func countBlocked(workspaces []*topology.Workspace, blocked map[*topology.Workspace]bool) (n int) {
	for _, w := range workspaces {
		if blocked[w] {
			n++
		}
	}
	return n
}
