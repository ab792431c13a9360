// Package signin is the pages that sign a person in and out.
package signin

import (
	"github.com/go-chi/chi/v5"

	"github.com/weir/weir/web/ui"
)

type server struct{ *ui.Site }

// Routes adds the pages to the router of the root.
func Routes(r chi.Router, site *ui.Site) {
	s := &server{site}
	r.Get("/signin", s.Anyone(s.showSignIn))
	r.Post("/signin", s.Anyone(s.signInWithToken))
	r.Get("/signin/link", s.Anyone(s.signInWithLink))
	r.Get("/signin/oidc", s.Anyone(s.beginOIDC))
	r.Get("/signin/callback", s.Anyone(s.finishOIDC))
	r.Post("/signout", s.Anyone(s.signOut))
}
