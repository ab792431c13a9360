package e2e_test

import (
	"io"
	"net/http"
	"net/http/cookiejar"
	"regexp"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/oauth2-proxy/mockoidc"

	"github.com/weir/weir/internal/app"
	"github.com/weir/weir/internal/domain/rights"
	"github.com/weir/weir/internal/hcpsim"
	"github.com/weir/weir/internal/testkit/apptest"
	"github.com/weir/weir/internal/testkit/hcpsimtest"
)

// Every route of an organization is tried on the other one with acme's ids, by its admin and by an admin of both.
func TestNoIDReachesAcrossOrganizations(t *testing.T) {
	t.Parallel()
	s := startSite(t, nil)
	visitors, theirs := s.visitors(), s.Sim.ID("other/theirs-net")
	type request struct {
		line, body string
		hasID      bool
	}
	var requests []request
	hasID := regexp.MustCompile(`\{(ws|consumer|proposal|applied|finding|team|user)\}`)
	for _, e := range expectations() {
		if strings.HasPrefix(e.line, http.MethodPost) && strings.HasSuffix(e.line, "/checks") {
			continue // A check takes workspaces that do not exist yet, and is tried below.
		}
		// The panel answers that what it showed is gone.
		if named := hasID.MatchString(e.line+e.body) && !strings.Contains(e.line, "/panel"); strings.Contains(e.line, "{org}") &&
			(named || strings.HasPrefix(e.line, http.MethodGet)) {
			line, body := s.fill(e, "other")
			requests = append(requests, request{line, body, named})
		}
	}
	requests = append(requests,
		request{"PUT /api/v1/orgs/other/workspaces/" + theirs + "/consumers/" + s.consumer, "", true},
		request{"PATCH /api/v1/orgs/other/workspaces/" + theirs + "/sharing", `{"consumers":["` + s.consumer + `"]}`, true},
		request{"GET /api/v1/orgs/other/events?workspace=" + s.producer, "", false},
		request{"GET /orgs/other/history?workspace=" + s.producer, "", false},
		request{"GET /api/v1/orgs/other/workspaces?select=around:" + s.producer, "", false},
		request{"POST /api/v1/orgs/other/workspaces/..%2F..%2Facme%2Fworkspaces%2F" + s.producer + "/refresh", "", true},
	)
	before := s.settled()
	for _, req := range requests {
		for _, name := range []string{asOtherAdmin, asAdminOfAll} {
			r := s.send(visitors[name](req.line), req.line, req.body)
			if req.hasID && r.Status != http.StatusNotFound || r.Status >= http.StatusInternalServerError || strings.Contains(r.Body, "ours-") {
				t.Errorf("%s %s as %s: got %d %.300s", req.line, req.body, name, r.Status, r.Body)
			}
		}
	}
	verdictOn := func(id string) string {
		scans := []map[string]any{{"workspace": id, "complete": false, "reads": []any{}}}
		return strings.ReplaceAll(string(s.Post("/api/v1/orgs/other/checks", map[string]any{"scans": scans}).Want(http.StatusOK).Body), id, "ID")
	}
	apptest.Equal(t, "a check of acme's workspace, beside one of none", []string{verdictOn(s.consumer)}, verdictOn("ws-0000000000000000"))
	if after := s.settled(); after != before {
		t.Errorf("%sbecame\n%s", before, after)
	}
	apptest.Equal(t, "the other's workspaces", s.Get("/api/v1/orgs/other/workspaces").Strings("items.#.name"), "theirs-app", "theirs-net")
	apptest.Equal(t, "its admin's organizations",
		s.NewToken(rights.Role{Name: rights.Admin, Org: "other"}).Get("/api/v1/orgs").Strings("items.#.name"), "other")
}

// wantQueuedChangeStopped queues a grant behind a change that is held upstream, and takes the right away meanwhile.
func (s *site) wantQueuedChangeStopped(editor visitor, takeAway func()) {
	t := s.t
	var waiting sync.WaitGroup
	pause := s.Sim.PauseBefore(hcpsim.RemoveConsumers)
	waiting.Go(func() { s.Delete("~/workspaces/ours-net/consumers/ours-idle") })
	hcpsimtest.Await(t, pause)
	waiting.Go(func() { s.send(editor, "PUT /api/v1/orgs/acme/workspaces/ours-net/consumers/ours-app", "") })
	apptest.Eventually(t, "the grant to be queued", func() bool { return s.Get("~/changes").JSON("total").Int() == 2 })
	takeAway()
	pause.Release()
	waiting.Wait()

	change := s.AwaitChange(s.Get("~/changes").JSON("items.0.id").String())
	if change.JSON("status").String() != "failed" || !strings.Contains(change.JSON("steps.0.error").String(), "no longer has the right") {
		t.Errorf("the change is %s", change.Body)
	}
	if n := s.Sim.Count(hcpsim.AddConsumers); n > 0 {
		t.Errorf("%d grants were sent", n)
	}
}

func TestPromiseOneDoorATokenRevokedOnAnotherReplicaStopsItsQueuedChange(t *testing.T) {
	t.Parallel()
	s := startSite(t, nil)
	replica := apptest.Start(t, apptest.Options{Sim: s.Sim, DatabaseURL: s.DatabaseURL})
	editor := s.NewToken(rights.Role{Name: rights.Editor, Org: "acme", Scope: "project:platform"})
	s.wantQueuedChangeStopped(s.session(editor.Token), func() {
		replica.Delete("/api/v1/tokens/" + s.Get("/api/v1/tokens").JSON("items.0.id").String()).Want(http.StatusNoContent)
		editor.Get("~").Want(http.StatusUnauthorized)
	})
}

func TestPromiseOneDoorARemovedBindingStopsItsQueuedChange(t *testing.T) {
	t.Parallel()
	idp, withProvider := mockProvider(t)
	s := startSite(t, withProvider)
	binding := s.Post("/api/v1/bindings", map[string]any{"group": "platform", "role": "editor", "org": "acme"}).Want(http.StatusCreated)
	editor := s.singleSignOn(idp, "platform")
	s.wantQueuedChangeStopped(editor, func() {
		s.Delete("/api/v1/bindings/" + binding.JSON("id").String()).Want(http.StatusNoContent)
		if r := s.send(editor, "GET /api/v1/orgs/acme", ""); r.Status != http.StatusForbidden {
			t.Errorf("with no binding: got %d %s", r.Status, r.Body)
		}
	})
}

func TestPromiseOneDoorAProducerMovedOutOfScopeStopsAQueuedChange(t *testing.T) {
	t.Parallel()
	s := startSite(t, nil)
	editor := s.NewToken(rights.Role{Name: rights.Editor, Org: "acme", Scope: "project:platform"})
	s.wantQueuedChangeStopped(s.session(editor.Token), func() { s.Sim.Move("ours-net", "vault") })
}

func TestRevokingATokenEndsItsLiveStream(t *testing.T) {
	t.Parallel()
	s := startSite(t, nil)
	req, _ := http.NewRequestWithContext(t.Context(), http.MethodGet, s.URL+"/orgs/acme/live", nil)
	req.Header = http.Header(s.session(s.NewToken(rights.Role{Name: rights.Viewer, Org: "acme"}).Token))
	stream, err := (&http.Client{Timeout: 2 * time.Minute}).Do(req)
	if err != nil {
		t.Fatal(err)
	}
	defer stream.Body.Close()
	s.Delete("/api/v1/tokens/" + s.Get("/api/v1/tokens").JSON("items.0.id").String()).Want(http.StatusNoContent)
	s.provide("{applied}")
	if events, err := io.ReadAll(stream.Body); err != nil || !strings.Contains(string(events), "hello") || strings.Contains(string(events), "event: change") {
		t.Errorf("the stream ended with %v after %q", err, events)
	}
}

func mockProvider(t *testing.T) (*mockoidc.MockOIDC, func(*app.Config)) {
	t.Helper()
	idp, err := mockoidc.Run()
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = idp.Server.Close() })
	return idp, func(cfg *app.Config) {
		cfg.Auth.OIDCIssuer, cfg.Auth.OIDCClientID, cfg.Auth.OIDCClientSecret = idp.Issuer(), idp.ClientID, idp.ClientSecret
	}
}

// singleSignOn signs a member of the group in.
func (s *site) singleSignOn(idp *mockoidc.MockOIDC, group string) visitor {
	s.t.Helper()
	idp.QueueUser(&mockoidc.MockUser{Subject: "42", Email: "dev@example.com", EmailVerified: true, Groups: []string{group}})
	jar, _ := cookiejar.New(nil)
	resp, err := (&http.Client{Jar: jar, Transport: &http.Transport{DisableKeepAlives: true}}).Get(s.URL + "/signin/oidc")
	if err != nil {
		s.t.Fatal(err)
	}
	defer resp.Body.Close()
	cookies := jar.Cookies(resp.Request.URL)
	if len(cookies) != 1 {
		s.t.Fatalf("signing in ended with %s and the cookies %v", resp.Status, cookies)
	}
	return visitor{"Cookie": {cookies[0].String()}}
}
