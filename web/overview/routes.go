// Package overview is the page that sums up an organization.
package overview

import (
	"github.com/go-chi/chi/v5"

	"github.com/weir/weir/web/ui"
)

type server struct{ *ui.Site }

// Routes adds the pages to the router of /orgs/{org}.
func Routes(r chi.Router, site *ui.Site) {
	s := &server{site}
	r.Get("/overview", s.InOrg(s.showOverview))
}
