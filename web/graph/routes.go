// Package graph is the graph page, its side panel and its downloads.
package graph

import (
	"github.com/go-chi/chi/v5"

	"github.com/weir/weir/web/ui"
)

type server struct{ *ui.Site }

// Routes adds the pages to the router of /orgs/{org}.
func Routes(r chi.Router, site *ui.Site) {
	s := &server{site}
	r.Get("/", s.InOrg(s.showGraph))
	r.Get("/panel", s.BareInOrg(s.showPanel))
	r.Get("/export", s.BareInOrg(exportGraph))
}
