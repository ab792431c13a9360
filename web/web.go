package web

import (
	"log/slog"

	"github.com/go-chi/chi/v5"

	"github.com/weir/weir/internal/domain/problem"
	"github.com/weir/weir/internal/service/auth"
	"github.com/weir/weir/internal/service/catalog"
	"github.com/weir/weir/internal/service/change"
	"github.com/weir/weir/internal/service/reconcile"
	"github.com/weir/weir/internal/service/syncer"
	"github.com/weir/weir/internal/service/webhook"
	"github.com/weir/weir/web/ui"
)

// Services is what the pages call.
type Services struct {
	Auth     *auth.Service
	Catalog  *catalog.Catalog
	Sync     *syncer.Requests
	Changes  *change.Service
	Rules    *reconcile.Service
	Webhooks *webhook.Service
	Log      *slog.Logger
}

// Options says what the pages tell of the installation.
type Options struct {
	// Demo says that the upstream API is simulated.
	Demo bool
	// UpstreamURL is where a workspace's own page is.
	UpstreamURL string
}

type server struct {
	Services
	options Options
}

// Routes adds the dashboard to a router whose requests have passed auth's middleware.
func Routes(r chi.Router, services Services, options Options) {
	s := &server{services, options}
	r.Get("/static/*", ui.ServeAsset)
	r.NotFound(s.signedIn(noSuchPage))
	r.Get("/", s.signedIn(s.home))
	s.signInRoutes(r)
	s.accessRoutes(r)
	r.Route("/orgs/{org}", func(r chi.Router) {
		r.Get("/", s.inOrg(s.showGraph))
		r.Get("/panel", s.bareInOrg(s.showPanel))
		r.Get("/export", s.bareInOrg(exportGraph))
		r.Get("/overview", s.inOrg(s.showOverview))
		r.Get("/workspaces", s.inOrg(showWorkspaces))
		r.Get("/workspaces/{ws}", s.inOrg(s.showWorkspace))
		r.Post("/workspaces/{ws}/refresh", s.bareInOrg(s.refreshWorkspace))
		r.Get("/order", s.inOrg(showOrder))
		r.Get("/check", s.inOrg(s.showCheck))
		r.Get("/suggest", s.bareInOrg(suggestWords))
		r.Post("/sync", s.bareInOrg(s.startSync))
		r.Get("/status", s.inOrg(showStatus))
		r.Get("/live", s.bareInOrg(s.streamLive))
		r.Get("/history", s.inOrg(s.showHistory))
		s.planRoutes(r)
		s.changeRoutes(r)
		s.findingRoutes(r)
		s.rulesRoutes(r)
		s.webhookRoutes(r)
	})
}

func noSuchPage(*page) error {
	return problem.New(problem.NotFound, "not_found", "There is no page at this address. Check it, or start again from the graph.")
}

// home leads to the first organization, or says why there is none.
func (s *server) home(p *page) error {
	switch {
	case len(p.Orgs) > 0:
		return p.redirect(orgPath(p.Orgs[0]))
	case len(p.who.Roles) == 0:
		return s.showNoRole(p)
	}
	return p.render(noOrganization(p.frame))
}

func showStatus(p *page) error { return p.render(statusRegions(p.frame)) }
