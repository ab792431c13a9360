// Package rules is the editor of the rules file.
package rules

import (
	"github.com/go-chi/chi/v5"

	"github.com/weir/weir/web/ui"
)

type server struct{ *ui.Site }

// Routes adds the pages to the router of /orgs/{org}.
func Routes(r chi.Router, site *ui.Site) {
	s := &server{site}
	r.Get("/rules", s.InOrg(s.showRules))
	r.Post("/rules", s.InOrg(s.editRules))
}
