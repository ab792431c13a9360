// Package review is the review of access.
package review

import (
	"github.com/go-chi/chi/v5"

	"github.com/weir/weir/web/ui"
)

type server struct{ *ui.Site }

// Routes adds the pages to the router of /orgs/{org}.
func Routes(r chi.Router, site *ui.Site) {
	s := &server{site}
	r.Get("/review", s.InOrg(s.showReview))
	r.Post("/review", s.InOrg(s.markReview))
}
