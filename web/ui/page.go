package web

import (
	"bytes"
	"context"
	"errors"
	"net/http"
	"net/url"
	"strings"

	"github.com/a-h/templ"
	"github.com/go-chi/chi/v5"

	"github.com/weir/weir/internal/domain/problem"
	"github.com/weir/weir/internal/domain/rights"
	"github.com/weir/weir/internal/platform/httpguard"
	"github.com/weir/weir/internal/service/auth"
	"github.com/weir/weir/internal/service/catalog"
)

// page is one request for a page.
type page struct {
	*frame
	w   http.ResponseWriter
	r   *http.Request
	ctx context.Context
	who rights.Principal
	// view is the organization's graph. It is nil outside /orgs/{org}.
	view *catalog.View
}

// handler answers with render or redirect, or returns an error, which becomes a page that says what to do next.
type handler func(*page) error

// anyone serves a page that needs no sign-in.
func (s *server) anyone(h handler) http.HandlerFunc { return s.serve(h) }

// signedIn serves a page that shows no organization.
func (s *server) signedIn(h handler) http.HandlerFunc { return s.serve(requireSignIn, s.fillFrame, h) }

// inOrg serves a page of the organization in the path.
func (s *server) inOrg(h handler) http.HandlerFunc {
	return s.serve(requireSignIn, s.openOrg, s.fillFrame, h)
}

// bareInOrg is inOrg for a reply without the shell, which spares the queries behind that.
func (s *server) bareInOrg(h handler) http.HandlerFunc { return s.serve(requireSignIn, s.openOrg, h) }

func (s *server) serve(steps ...handler) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		p := &page{w: w, r: r, ctx: r.Context(), who: auth.From(r.Context())}
		p.frame = s.newFrame(r, p.who)
		for _, step := range steps {
			if err := step(p); err != nil {
				s.fail(p, err)
				return
			}
		}
	}
}

func requireSignIn(p *page) error {
	if refusal := auth.Refusal(p.ctx); refusal != nil {
		return refusal
	}
	return nil
}

func (s *server) openOrg(p *page) error {
	view, err := s.Catalog.Open(p.ctx, p.who, p.param("org"))
	if err != nil {
		return err
	}
	p.view = view
	p.enter(p.who, view.Org)
	return nil
}

func (s *server) fail(p *page, err error) {
	if p.ctx.Err() != nil {
		return
	}
	shown, ok := errors.AsType[*problem.Error](err)
	if !ok {
		s.Log.ErrorContext(p.ctx, "page failed", "error", err, "request_id", httpguard.RequestID(p.ctx))
		shown = httpguard.Internal(p.ctx)
	}
	if p.r.Header.Get("HX-Request") != "" && p.r.Method == http.MethodGet {
		// A failure gets the whole window, and not the place of the part that was asked for.
		p.w.Header().Set("HX-Refresh", "true")
	}
	if shown.Kind == problem.Unauthenticated && !p.inBackground() {
		_ = p.redirect(link("/signin", "return", p.wayBack()))
		return
	}
	if shown.Kind == problem.Forbidden && p.who.SignedIn() && len(p.who.Roles) == 0 && s.showNoRole(p) == nil {
		return
	}
	if p.who.SignedIn() && p.Orgs == nil {
		// The navigation is a courtesy here, and may fail for the same cause.
		_ = s.fillFrame(p)
	}
	if err := p.renderStatus(int(shown.Kind), failure(p.frame, shown, p.wayBack())); err != nil {
		httpguard.WriteProblem(p.w, p.r, shown)
	}
}

// inBackground reports whether a script asks, as opposed to a person who opens the address.
func (p *page) inBackground() bool {
	return p.r.Header.Get("Weir-Live") != "" || p.r.Header.Get("HX-Request") != "" || p.r.Header.Get("Accept") == "text/event-stream"
}

// wayBack is the address to come back to: this one, or for a form the page that held it.
func (p *page) wayBack() string {
	if p.r.Method == http.MethodGet {
		return p.URL.RequestURI()
	}
	if from, err := url.Parse(p.r.Referer()); err == nil && from.Path != "" {
		return auth.ReturnTo(from.RequestURI())
	}
	return "/"
}

// param is a part of the path.
func (p *page) param(name string) string {
	value := chi.URLParam(p.r, name)
	// chi routes by the escaped path where that differs from the plain one.
	if unescaped, err := url.PathUnescape(value); err == nil && p.URL.RawPath != "" {
		return unescaped
	}
	return value
}

// value is a parameter of the form or the query, without the space around it.
func (p *page) value(name string) string { return strings.TrimSpace(p.r.FormValue(name)) }

func (p *page) render(c templ.Component) error { return p.renderStatus(http.StatusOK, c) }

// renderStatus sends nothing until the whole page is made, so that a failure can still become one.
func (p *page) renderStatus(status int, c templ.Component) error {
	var body bytes.Buffer
	if err := c.Render(p.ctx, &body); err != nil {
		return err
	}
	return p.send(status, "text/html; charset=utf-8", body.Bytes())
}

func (p *page) send(status int, mediaType string, body []byte) error {
	p.w.Header().Set("Content-Type", mediaType)
	p.w.WriteHeader(status)
	_, _ = p.w.Write(body) // A failed write means that the browser has left.
	return nil
}

func (p *page) redirect(to string) error {
	http.Redirect(p.w, p.r, to, http.StatusSeeOther)
	return nil
}

// statusOf is the status of a page that shows err beside a field: 200 for nil, else that of its problem.
func statusOf(err error) int {
	if shown, ok := errors.AsType[*problem.Error](err); ok {
		return int(shown.Kind)
	}
	return http.StatusOK
}
