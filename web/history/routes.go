// Package history is the page of an organization's events.
package history

import (
	"github.com/go-chi/chi/v5"

	"github.com/weir/weir/web/ui"
)

type server struct{ *ui.Site }

// Routes adds the pages to the router of /orgs/{org}.
func Routes(r chi.Router, site *ui.Site) {
	s := &server{site}
	r.Get("/history", s.InOrg(s.showHistory))
	r.Get("/compare", s.InOrg(s.showComparison))
}
