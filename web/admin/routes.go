// Package admin is the pages for admins: tokens, role bindings and webhooks.
package admin

import (
	"github.com/go-chi/chi/v5"

	"github.com/weir/weir/web/ui"
)

type server struct{ *ui.Site }

// Routes adds the pages to the router of /orgs/{org}.
func Routes(r chi.Router, site *ui.Site) {
	for _, tab := range []installTab{webhookTab, runTaskTab} {
		s := installer{site, tab}
		r.Get(tab.Path, s.InOrg(s.show))
		r.Post(tab.Path, s.InOrg(s.edit))
	}
}

// AccessRoutes adds the pages that belong to no organization to the router of the root.
func AccessRoutes(r chi.Router, site *ui.Site) {
	s := &server{site}
	r.Get("/access", s.BesideOrg(s.showTokens))
	r.Post("/access", s.BesideOrg(s.editTokens))
	r.Get("/access/bindings", s.BesideOrg(s.showBindings))
	r.Post("/access/bindings", s.BesideOrg(s.editBindings))
	r.Get("/access/events", s.BesideOrg(s.showAccessEvents))
}
