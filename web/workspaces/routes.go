// Package workspaces is the table of workspaces, the page of one, and the questions about them.
package workspaces

import (
	"github.com/go-chi/chi/v5"

	"github.com/weir/weir/web/ui"
)

type server struct{ *ui.Site }

// Routes adds the pages to the router of /orgs/{org}.
func Routes(r chi.Router, site *ui.Site) {
	s := &server{site}
	r.Get("/workspaces", s.InOrg(showWorkspaces))
	r.Get("/workspaces/{ws}", s.InOrg(s.showWorkspace))
	r.Post("/workspaces/{ws}/refresh", s.BareInOrg(s.refreshWorkspace))
	r.Get("/evidence", s.InOrg(showEvidence))
	r.Get("/order", s.InOrg(showOrder))
	r.Get("/check", s.InOrg(s.showCanRead))
}
