// Package graph is the graph page, its side panel and its downloads.
package graph

import (
	"github.com/go-chi/chi/v5"

	"github.com/weir/weir/internal/service/history"
	"github.com/weir/weir/web/ui"
)

type server struct{ *ui.Site }

// Routes adds the pages to the router of /orgs/{org}.
func Routes(r chi.Router, site *ui.Site) {
	s := &server{site}
	r.Get("/", s.InOrg(s.onDate(s.showGraph)))
	r.Get("/panel", s.BareInOrg(s.onDate(s.showPanel)))
	r.Get("/export", s.BareInOrg(s.onDate(exportGraph)))
}

// onDate gives h the graph of the date in the address, if it has one.
func (s *server) onDate(h ui.Handler) ui.Handler {
	return func(p *ui.Page) error {
		view, err := s.History.At(p.Ctx, p.View, p.Value("at"), history.About{})
		if err != nil {
			return err
		}
		p.View = view
		return h(p)
	}
}
