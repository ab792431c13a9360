// Package findings is the list of findings and the page of one.
package findings

import (
	"github.com/go-chi/chi/v5"

	"github.com/weir/weir/web/ui"
)

type server struct{ *ui.Site }

// Routes adds the pages to the router of /orgs/{org}.
func Routes(r chi.Router, site *ui.Site) {
	s := &server{site}
	r.Get("/findings", s.InOrg(s.showFindings))
	r.Get("/findings/{id}", s.InOrg(s.showFinding))
	r.Post("/findings/{id}", s.InOrg(s.judgeFinding))
}
