package ui

import (
	"errors"
	"log/slog"
	"net/http"

	"github.com/weir/weir/internal/domain/problem"
	"github.com/weir/weir/internal/platform/httpguard"
	"github.com/weir/weir/internal/service/auth"
	"github.com/weir/weir/internal/service/catalog"
	"github.com/weir/weir/internal/service/change"
	"github.com/weir/weir/internal/service/check"
	"github.com/weir/weir/internal/service/history"
	"github.com/weir/weir/internal/service/install"
	"github.com/weir/weir/internal/service/reconcile"
	"github.com/weir/weir/internal/service/refetch"
	"github.com/weir/weir/internal/service/reviews"
	"github.com/weir/weir/internal/service/syncer"
	"github.com/weir/weir/internal/service/triage"
)

// Services is what the pages call.
type Services struct {
	Auth    *auth.Service
	Catalog *catalog.Catalog
	Watcher *catalog.Watcher
	Triage  *triage.Service
	History *history.Service
	Reviews *reviews.Service
	Refetch *refetch.Service
	Sync    *syncer.Requests
	Changes *change.Service
	Rules   *reconcile.Service
	Install *install.Service
	Checks  *check.Service
	Log     *slog.Logger
}

// Options says what the pages tell of the installation.
type Options struct {
	// Demo says that the upstream API is simulated.
	Demo bool
	// UpstreamURL is where a workspace's own page is.
	UpstreamURL string
}

// Site is what every screen is given. Its methods turn a Handler into a route.
type Site struct {
	Services
	Options Options
}

// Handler answers with render or redirect, or returns an error, which becomes a page that says what to do next.
type Handler func(*Page) error

// Anyone serves a page that needs no sign-in.
func (s *Site) Anyone(h Handler) http.HandlerFunc { return s.serve(h) }

// SignedIn serves a page that shows no organization.
func (s *Site) SignedIn(h Handler) http.HandlerFunc { return s.serve(requireSignIn, s.fillFrame, h) }

// BesideOrg serves a page that belongs to no organization, within the shell of the one that the person saw last.
func (s *Site) BesideOrg(h Handler) http.HandlerFunc {
	return s.serve(requireSignIn, s.enterLastOrg, s.fillFrame, h)
}

// InOrg serves a page of the organization in the path.
func (s *Site) InOrg(h Handler) http.HandlerFunc {
	return s.serve(requireSignIn, s.openOrg, s.fillFrame, h)
}

// BareInOrg is inOrg for a reply without the shell, which spares the queries behind that.
func (s *Site) BareInOrg(h Handler) http.HandlerFunc { return s.serve(requireSignIn, s.openOrg, h) }

func (s *Site) serve(steps ...Handler) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		p := &Page{W: w, R: r, Ctx: r.Context(), Who: auth.From(r.Context())}
		p.Frame = s.newFrame(r, p.Who)
		for _, step := range steps {
			if err := step(p); err != nil {
				s.fail(p, err)
				return
			}
		}
	}
}

func requireSignIn(p *Page) error {
	if refusal := auth.Refusal(p.Ctx); refusal != nil {
		return refusal
	}
	return nil
}

func (s *Site) openOrg(p *Page) error {
	view, err := s.Catalog.Open(p.Ctx, p.Who, p.Param("org"))
	if err != nil {
		return err
	}
	p.View = view
	p.enter(p.Who, view)
	return nil
}

func (s *Site) fail(p *Page, err error) {
	if p.Ctx.Err() != nil {
		return
	}
	shown, ok := errors.AsType[*problem.Error](err)
	if !ok {
		s.Log.ErrorContext(p.Ctx, "page failed", "error", err, "request_id", httpguard.RequestID(p.Ctx))
		shown = httpguard.Internal(p.Ctx)
	}
	if shown.Kind == problem.Unauthenticated && !p.InBackground() {
		_ = p.Redirect(Link("/signin", "return", p.wayBack()))
		return
	}
	if shown.Kind == problem.Forbidden && p.Who.SignedIn() && len(p.Who.Roles) == 0 && s.ShowNoRole(p) == nil {
		return
	}
	if p.Who.SignedIn() && p.Orgs == nil {
		// The navigation is a courtesy here, and may fail for the same cause.
		_ = s.fillFrame(p)
	}
	if err := p.RenderStatus(int(shown.Kind), failure(p.Frame, shown, p.wayBack())); err != nil {
		httpguard.WriteProblem(p.W, p.R, shown)
	}
}

// ShowNoRole tells a person with no binding whom to ask, and what to tell them.
func (s *Site) ShowNoRole(p *Page) error {
	contacts, err := s.Auth.Contacts(p.Ctx)
	if err != nil {
		return err
	}
	return p.RenderStatus(http.StatusForbidden, noRolePage(p.Frame, p.Who.Identity, contacts))
}
