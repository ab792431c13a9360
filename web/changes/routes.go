// Package changes is the pages that plan a change, list changes and follow one.
package changes

import (
	"github.com/go-chi/chi/v5"

	"github.com/weir/weir/web/ui"
)

type server struct{ *ui.Site }

// Routes adds the pages to the router of /orgs/{org}.
func Routes(r chi.Router, site *ui.Site) {
	s := &server{site}
	r.Get("/plan", s.InOrg(s.showPlan))
	r.Post("/plan", s.InOrg(s.submitPlan))
	r.Get("/terraform", s.InOrg(s.showTerraform))
	r.Get("/changes", s.InOrg(s.showChanges))
	r.Get("/changes/{id}", s.InOrg(s.showChange))
	r.Post("/changes/{id}", s.InOrg(s.decideChange))
}
