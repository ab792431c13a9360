package e2e_test

import (
	"fmt"
	"html"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"

	"github.com/go-chi/chi/v5"

	"github.com/weir/weir/internal/app"
	"github.com/weir/weir/internal/testkit/browser"
)

func TestPromiseOneDoorEveryRouteAsEveryCaller(t *testing.T) {
	t.Parallel()
	s := startSite(t, func(cfg *app.Config) { cfg.ReadTeams = true })
	var routed, stated []string
	_ = chi.Walk(s.Routes, func(method, route string, _ http.Handler, _ ...func(http.Handler) http.Handler) error {
		routed = append(routed, method+" "+route)
		return nil
	})
	visitors := s.visitors()
	for _, e := range expectations() {
		if stated = append(stated, e.route()); !slices.Contains(routed, e.route()) {
			t.Errorf("%s is not a route", e.route())
			continue
		}
		s.tryRefused(e, visitors)
		for name := range strings.FieldsSeq(e.may) {
			line, body := s.fill(e, "acme")
			r := s.send(visitors[name](line), line, body)
			if e.status != 0 && r.Status != e.status || e.status == 0 && (r.Status >= http.StatusBadRequest || r.asksToSignIn()) {
				t.Errorf("%s %s as %s: got %d %.300s", e.line, e.body, name, r.Status, r.Body)
			}
			if name == asOtherAdmin && strings.Contains(r.Body, "ours-") {
				t.Errorf("%s shows acme to the admin of another organization", e.line)
			}
		}
	}
	for _, route := range routed {
		if !slices.Contains(stated, route) {
			t.Errorf("%s has no stated expectation: add it to routes_table_test.go", route)
		}
	}
}

func (r siteReply) asksToSignIn() bool {
	return r.Status == http.StatusUnauthorized || strings.HasPrefix(r.Header.Get("Location"), "/signin?return=") || r.Header.Get("Location") == "/signin"
}

// tryRefused makes the request as each caller who may not, and wants it to change and show nothing.
func (s *site) tryRefused(e expectation, visitors map[string]func(string) visitor) {
	line, body := s.fill(e, "acme")
	before := s.settled()
	for name, visit := range visitors {
		if slices.Contains(strings.Fields(e.may), name) {
			continue
		}
		r := s.send(visit(line), line, body)
		if name == asNobody && !r.asksToSignIn() || name != asNobody && r.Status != http.StatusForbidden {
			s.t.Errorf("%s %s as %s: got %d, want a refusal", e.line, e.body, name, r.Status)
		}
		if (name == asNobody || name == asOtherAdmin) && strings.Contains(r.Body, "ours-") {
			s.t.Errorf("%s shows acme to %s", e.line, name)
		}
	}
	if after := s.settled(); after != before {
		s.t.Errorf("%s %s was refused, yet\n%sbecame\n%s", e.line, e.body, before, after)
	}
}

func TestNoRouteTakesAWriteFromAnotherSite(t *testing.T) {
	t.Parallel()
	s := startSite(t, nil)
	admin := s.session(s.Token)
	admin["Sec-Fetch-Site"] = []string{"cross-site"}
	var writes [][2]string
	for _, e := range expectations() {
		if !strings.HasPrefix(e.line, http.MethodGet) && !strings.HasPrefix(e.line, http.MethodHead) {
			line, body := s.fill(e, "acme")
			writes = append(writes, [2]string{line, body})
		}
	}
	before := s.settled()
	for _, write := range writes {
		if r := s.send(admin, write[0], write[1]); r.Status != http.StatusForbidden || !strings.Contains(r.Body, "cross_site") {
			t.Errorf("%s: got %d %.300s", write[0], r.Status, r.Body)
		}
	}
	// A link from another site brings the cookie along, so no GET may act on a form's fields.
	for _, write := range writes {
		if _, path, _ := strings.Cut(write[0], " "); !strings.HasPrefix(path, "/api/") {
			path, query, _ := strings.Cut(path, "?")
			s.send(admin, "GET "+path+"?"+query+"&"+write[1], "")
		}
	}
	if after := s.settled(); after != before || s.send(admin, "GET /api/v1/me", "").Status != http.StatusOK {
		t.Errorf("the session has ended, or\n%sbecame\n%s", before, after)
	}
}

// The other page is on another port of the same host, so the browser sends the cookie: SameSite alone would not stop it.
func TestAFormOnAnotherSiteChangesNothingInChromium(t *testing.T) {
	t.Parallel()
	s := startSite(t, nil)
	action := s.URL + "/orgs/acme/plan?action=grant&producer=" + s.producer + "&consumer=" + s.consumer + "&do=apply&" + s.provide("{plan_form}")
	form := fmt.Sprintf(`<form method="post" action="%s"><button id="go">Go</button></form>`, html.EscapeString(action))
	other := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, "<!DOCTYPE html>", form) }))
	t.Cleanup(other.Close)

	b := browser.Start(t, s.URL)
	b.SignIn(s.Token)
	before := s.settled()
	browser.Eval[string](b, "location.href = "+browser.JS(other.URL))
	b.Click("#go")
	b.See("body", "came from another site")
	if after := s.settled(); after != before {
		t.Errorf("%sbecame\n%s", before, after)
	}

	b.Go("/orgs/acme/workspaces")
	browser.Eval[string](b, "document.body.innerHTML = "+browser.JS(form))
	b.Click("#go")
	b.Until(`location.pathname.includes("/changes/")`)
}
