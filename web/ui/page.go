package ui

import (
	"bytes"
	"context"
	"errors"
	"mime"
	"net/http"
	"net/url"
	"strings"

	"github.com/a-h/templ"
	"github.com/go-chi/chi/v5"

	"github.com/weir/weir/internal/domain/export"
	"github.com/weir/weir/internal/domain/organization"
	"github.com/weir/weir/internal/domain/problem"
	"github.com/weir/weir/internal/domain/rights"
	"github.com/weir/weir/internal/service/auth"
)

// Page is one request for a page.
type Page struct {
	*Frame
	W   http.ResponseWriter
	R   *http.Request
	Ctx context.Context
	Who rights.Principal
	// View is the organization's graph. It is nil outside /orgs/{org}.
	View *organization.View
}

// InBackground reports whether a script asks, as opposed to a person who opens the address.
func (p *Page) InBackground() bool {
	return p.R.Header.Get("Weir-Live") != "" || p.R.Header.Get("Accept") == "text/event-stream"
}

// wayBack is the address to come back to: this one, or for a form the page that held it.
func (p *Page) wayBack() string {
	if p.R.Method == http.MethodGet {
		return p.URL.RequestURI()
	}
	if from, err := url.Parse(p.R.Referer()); err == nil && from.Path != "" {
		return auth.ReturnTo(from.RequestURI())
	}
	return "/"
}

// Param is a part of the path.
func (p *Page) Param(name string) string {
	value := chi.URLParam(p.R, name)
	// chi routes by the escaped path where that differs from the plain one.
	if unescaped, err := url.PathUnescape(value); err == nil && p.URL.RawPath != "" {
		return unescaped
	}
	return value
}

// Value is a parameter of the form or the query, without the space around it.
func (p *Page) Value(name string) string { return strings.TrimSpace(p.R.FormValue(name)) }

// Render answers with a component and the status 200.
func (p *Page) Render(c templ.Component) error { return p.RenderStatus(http.StatusOK, c) }

// RenderStatus sends nothing until the whole page is made, so that a failure can still become one.
func (p *Page) RenderStatus(status int, c templ.Component) error {
	var body bytes.Buffer
	if err := c.Render(p.Ctx, &body); err != nil {
		return err
	}
	return p.Send(status, "text/html; charset=utf-8", body.Bytes())
}

// Send answers with a body that is ready.
func (p *Page) Send(status int, mediaType string, body []byte) error {
	p.W.Header().Set("Content-Type", mediaType)
	p.W.WriteHeader(status)
	_, _ = p.W.Write(body) // A failed write means that the browser has left.
	return nil
}

// Redirect sends the browser to another address.
func (p *Page) Redirect(to string) error {
	http.Redirect(p.W, p.R, to, http.StatusSeeOther)
	return nil
}

// StatusOf is the status of a page that shows err beside a field: 200 for nil, else that of its problem.
func StatusOf(err error) int {
	if shown, ok := errors.AsType[*problem.Error](err); ok {
		return int(shown.Kind)
	}
	return http.StatusOK
}

// Download answers with a text file for the browser to save.
func (p *Page) Download(file export.File) error {
	p.W.Header().Set("Content-Disposition", mime.FormatMediaType("attachment", map[string]string{"filename": file.Name}))
	return p.Send(http.StatusOK, file.MediaType+"; charset=utf-8", file.Content)
}
