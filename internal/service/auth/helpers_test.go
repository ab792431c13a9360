package auth_test

import (
	"encoding/json"
	"errors"
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/weir/weir/internal/domain/ledger"
	"github.com/weir/weir/internal/domain/problem"
	"github.com/weir/weir/internal/domain/rights"
	"github.com/weir/weir/internal/service/auth"
	"github.com/weir/weir/internal/store"
	"github.com/weir/weir/internal/testkit/storetest"
)

const adminToken = "an-admin-token-of-32-characters!"

var (
	viewer     = rights.Role{Name: rights.Viewer, Org: "acme"}
	editor     = rights.Role{Name: rights.Editor, Org: "acme", Scope: "project:payments"}
	adminOfAll = rights.Role{Name: rights.Admin, Org: rights.AllOrgs}
	root       = rights.Principal{Identity: rights.Identity{Name: "root"}, Roles: []rights.Role{adminOfAll}}
)

// replica is one server's auth service.
type replica struct {
	*auth.Service
	t     *testing.T
	store *store.Store
	log   *strings.Builder
}

func start(t *testing.T, cfg auth.Config) replica {
	t.Helper()
	return replica{t: t, store: storetest.New(t)}.another(cfg)
}

// another starts a service on the same database: a second replica, or this one after a restart.
func (r replica) another(cfg auth.Config) replica {
	r.t.Helper()
	cfg.PublicURL, r.log = "http://127.0.0.1:8080", &strings.Builder{}
	var err error
	r.Service, err = auth.New(r.store, cfg, slog.New(slog.NewTextHandler(io.MultiWriter(r.log, r.t.Output()), nil)))
	check(r.t, err)
	check(r.t, r.Start(r.t.Context()))
	return r
}

func (r replica) newToken(roles ...rights.Role) (rights.Token, string) {
	r.t.Helper()
	token, secret, err := r.CreateToken(r.t.Context(), root, auth.TokenRequest{Name: "ci", Roles: roles})
	check(r.t, err)
	return token, secret
}

// identify passes a request through the middleware.
func (r replica) identify(req *http.Request) (who rights.Principal, refusal *problem.Error) {
	r.Middleware(http.HandlerFunc(func(_ http.ResponseWriter, req *http.Request) {
		who, refusal = auth.From(req.Context()), auth.Refusal(req.Context())
	})).ServeHTTP(httptest.NewRecorder(), req)
	return who, refusal
}

// wantRoles fails unless the request is let in with these roles.
func (r replica) wantRoles(req *http.Request, roles ...rights.Role) rights.Principal {
	r.t.Helper()
	who, refusal := r.identify(req)
	if refusal != nil || rights.Describe(who.Roles) != rights.Describe(roles) {
		r.t.Fatalf("got the roles [%s] and the refusal %v, want [%s]", rights.Describe(who.Roles), refusal, rights.Describe(roles))
	}
	return who
}

func (r replica) wantRefused(req *http.Request, saying string) {
	r.t.Helper()
	who, refusal := r.identify(req)
	if refusal == nil || !strings.Contains(refusal.Detail, saying) || who.SignedIn() || len(who.Roles) > 0 {
		r.t.Fatalf("got %+v and the refusal %v, want one that says %q", who, refusal, saying)
	}
}

// wantResolved checks the roles that a queued change of id's would run on.
func (r replica) wantResolved(id rights.Identity, roles ...rights.Role) {
	r.t.Helper()
	stored, err := json.Marshal(id)
	check(r.t, err)
	id = rights.Identity{}
	check(r.t, json.Unmarshal(stored, &id))
	who, err := r.Resolve(r.t.Context(), id)
	check(r.t, err)
	if rights.Describe(who.Roles) != rights.Describe(roles) {
		r.t.Fatalf("%s resolves to [%s], want [%s]", id.Name, rights.Describe(who.Roles), rights.Describe(roles))
	}
}

// history lists the events of tokens and bindings, oldest first, as "actor action".
func (r replica) history() string {
	r.t.Helper()
	events, err := r.store.Events(r.t.Context(), "", store.EventFilter{}, ledger.Page{})
	check(r.t, err)
	var lines []string
	for _, e := range events.Items {
		lines = append([]string{e.Actor + " " + string(e.Action)}, lines...)
	}
	return strings.Join(lines, ", ")
}

func bearer(secret string) *http.Request {
	r := httptest.NewRequest(http.MethodGet, "/", nil)
	r.Header.Set("Authorization", "Bearer "+secret)
	return r
}

// browser keeps cookies between requests.
type browser map[string]*http.Cookie

func (b browser) request(target string) *http.Request {
	r := httptest.NewRequest(http.MethodGet, target, nil)
	for _, cookie := range b {
		r.AddCookie(cookie)
	}
	return r
}

func (b browser) visit(target string, handler func(http.ResponseWriter, *http.Request) error) error {
	w := httptest.NewRecorder()
	err := handler(w, b.request(target))
	for _, line := range w.Header().Values("Set-Cookie") {
		cookie, _ := http.ParseSetCookie(line)
		if b[cookie.Name] = cookie; cookie.MaxAge < 0 {
			delete(b, cookie.Name)
		}
	}
	return err
}

func (b browser) signIn(at replica, target, secret string) error {
	return b.visit(target, func(w http.ResponseWriter, r *http.Request) error { return at.SignInWithToken(w, r, secret) })
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func wantCode(t *testing.T, err error, code string) {
	t.Helper()
	if p, ok := errors.AsType[*problem.Error](err); !ok || p.Code != code {
		t.Errorf("got %v, want the code %s", err, code)
	}
}
