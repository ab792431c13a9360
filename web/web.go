package web

import (
	"github.com/go-chi/chi/v5"

	"github.com/weir/weir/internal/domain/problem"
	"github.com/weir/weir/web/admin"
	"github.com/weir/weir/web/changes"
	"github.com/weir/weir/web/checks"
	"github.com/weir/weir/web/findings"
	"github.com/weir/weir/web/graph"
	"github.com/weir/weir/web/history"
	"github.com/weir/weir/web/narrowing"
	"github.com/weir/weir/web/overview"
	"github.com/weir/weir/web/review"
	"github.com/weir/weir/web/rules"
	"github.com/weir/weir/web/signin"
	"github.com/weir/weir/web/ui"
	"github.com/weir/weir/web/workspaces"
)

type (
	// Services is what the pages call.
	Services = ui.Services
	// Options says what the pages tell of the installation.
	Options = ui.Options
)

type server struct{ *ui.Site }

// Routes adds the dashboard to a router whose requests have passed auth's middleware.
func Routes(r chi.Router, services Services, options Options) {
	site := &ui.Site{Services: services, Options: options}
	s := &server{site}
	r.Get("/static/*", ui.ServeAsset)
	r.NotFound(s.SignedIn(noSuchPage))
	r.Get("/", s.SignedIn(s.home))
	signin.Routes(r, site)
	admin.AccessRoutes(r, site)
	r.Route("/orgs/{org}", func(r chi.Router) {
		r.Get("/suggest", s.BareInOrg(suggestWords))
		r.Post("/sync", s.BareInOrg(s.startSync))
		r.Get("/status", s.InOrg(showStatus))
		r.Get("/live", s.BareInOrg(s.streamLive))
		graph.Routes(r, site)
		overview.Routes(r, site)
		workspaces.Routes(r, site)
		findings.Routes(r, site)
		checks.Routes(r, site)
		narrowing.Routes(r, site)
		changes.Routes(r, site)
		history.Routes(r, site)
		review.Routes(r, site)
		rules.Routes(r, site)
		admin.Routes(r, site)
	})
}

func noSuchPage(*ui.Page) error {
	return problem.New(problem.NotFound, "not_found", "There is no page at this address. Check it, or start again from the graph.")
}

// home leads to the first organization, or says why there is none.
func (s *server) home(p *ui.Page) error {
	switch {
	case len(p.Orgs) > 0:
		return p.Redirect(ui.OrgPath(p.Orgs[0]))
	case len(p.Who.Roles) == 0:
		return s.ShowNoRole(p)
	}
	return p.Render(noOrganization(p.Frame))
}
