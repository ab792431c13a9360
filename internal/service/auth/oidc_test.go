package auth_test

import (
	"maps"
	"net/http"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/oauth2-proxy/mockoidc"

	"github.com/weir/weir/internal/service/auth"
)

func provider(t *testing.T) (*mockoidc.MockOIDC, auth.Config) {
	t.Helper()
	idp, err := mockoidc.Run()
	check(t, err)
	t.Cleanup(func() { _ = idp.Server.Close() })
	return idp, auth.Config{OIDCIssuer: idp.Issuer(), OIDCClientID: idp.ClientID, OIDCClientSecret: idp.ClientSecret}
}

func developer() *mockoidc.MockUser {
	return &mockoidc.MockUser{Subject: "42", Email: "Dev@Example.com", EmailVerified: true, PreferredUsername: "dev", Groups: []string{"payments"}}
}

// begin returns the address at the provider to which Weir sends the browser.
func (b browser) begin(at replica, returnTo string) (address string, err error) {
	err = b.visit("/signin/oidc", func(w http.ResponseWriter, r *http.Request) (err error) {
		address, err = at.BeginOIDC(w, r, returnTo)
		return err
	})
	return address, err
}

// authorize signs in at the provider and returns the address to which that sends the browser back.
func (b browser) authorize(at replica, idp *mockoidc.MockOIDC, user mockoidc.User, returnTo string, edit func(url.Values)) string {
	at.t.Helper()
	address, err := b.begin(at, returnTo)
	check(at.t, err)
	req, err := http.NewRequestWithContext(at.t.Context(), http.MethodGet, address, nil)
	check(at.t, err)
	if query := req.URL.Query(); edit != nil {
		edit(query)
		req.URL.RawQuery = query.Encode()
	}
	idp.QueueUser(user)
	reply, err := http.DefaultTransport.RoundTrip(req)
	check(at.t, err)
	defer reply.Body.Close()
	if reply.StatusCode != http.StatusFound {
		at.t.Fatalf("the provider answered %s", reply.Status)
	}
	return reply.Header.Get("Location")
}

func (b browser) finish(at replica, callback string) (returnTo string, err error) {
	err = b.visit(callback, func(w http.ResponseWriter, r *http.Request) (err error) {
		returnTo, err = at.FinishOIDC(w, r)
		return err
	})
	return returnTo, err
}

func TestAPersonHasTheRolesThatAreBoundNow(t *testing.T) {
	t.Parallel()
	idp, cfg := provider(t)
	a, tab := start(t, cfg), browser{}
	b := a.another(cfg)
	returnTo, err := tab.finish(b, tab.authorize(a, idp, developer(), "/orgs/acme?select=net", nil))
	if err != nil || returnTo != "/orgs/acme?select=net" {
		t.Fatalf("got %q, %v", returnTo, err)
	}
	who := a.wantRoles(tab.request("/"))
	if who.Name != "dev@example.com" || !who.SignedIn() {
		t.Errorf("got %+v", who)
	}

	byGroup := a.bind(auth.BindingRequest{Group: "payments", Role: editor})
	a.bind(auth.BindingRequest{Email: "dev@EXAMPLE.com", Role: viewer})
	a.bind(auth.BindingRequest{Group: "Payments", Role: adminOfAll})
	b.wantRoles(tab.request("/"), editor, viewer)
	check(t, a.RemoveBinding(t.Context(), root, byGroup.ID))
	b.wantRoles(tab.request("/"), viewer)
	b.wantResolved(who.Identity, viewer)

	_, other := provider(t)
	moved := a.another(other)
	moved.wantRefused(tab.request("/"), "session has ended")
	moved.wantResolved(who.Identity)
}

func TestAnUnverifiedEmailGivesNoRoleAndNoName(t *testing.T) {
	t.Parallel()
	idp, cfg := provider(t)
	r, tab := start(t, cfg), browser{}
	r.bind(auth.BindingRequest{Email: "admin@example.com", Role: adminOfAll})
	user := &mockoidc.MockUser{Subject: "43", Email: "admin@example.com", PreferredUsername: "admin@example.com"}
	returnTo, err := tab.finish(r, tab.authorize(r, idp, user, "//other.example", nil))
	check(t, err)
	if who := r.wantRoles(tab.request("/")); who.Name != "admin@example.com (43)" || who.Email != "" || returnTo != "/" {
		t.Errorf("got %+v, sent to %q", who, returnTo)
	}
}

func TestASignInThatDoesNotCheckOutOpensNoSession(t *testing.T) {
	t.Parallel()
	idp, cfg := provider(t)
	first := start(t, cfg)
	for _, param := range []string{"state", "nonce", "code_challenge"} {
		r, tab := first.another(cfg), browser{}
		_, err := tab.finish(r, tab.authorize(r, idp, developer(), "/", func(query url.Values) {
			if len(query.Get(param)) < 43 || query.Get("code_challenge_method") != "S256" {
				t.Errorf("Weir asks for %v", query)
			}
			query.Set(param, "of-another-sign-in")
		}))
		wantCode(t, err, "unauthenticated")
		r.wantRefused(tab.request("/"), "sign in")
	}

	tab := browser{}
	callback := tab.authorize(first, idp, developer(), "/", nil)
	_, err := browser{}.finish(first, callback)
	wantCode(t, err, "unauthenticated")
	replay := maps.Clone(tab)
	_, err = tab.finish(first, callback)
	check(t, err)
	_, err = replay.finish(first, callback)
	wantCode(t, err, "unauthenticated")
}

func TestAnExpiredIDTokenIsRefused(t *testing.T) {
	t.Parallel()
	idp, cfg := provider(t)
	idp.FastForward(-time.Hour)
	r, tab := start(t, cfg), browser{}
	_, err := tab.finish(r, tab.authorize(r, idp, developer(), "/", nil))
	if wantCode(t, err, "unauthenticated"); !strings.Contains(r.log.String(), "expired") {
		t.Errorf("the log is %q", r.log)
	}
}

func TestAWrongClientSecretIsNotRepeated(t *testing.T) {
	t.Parallel()
	idp, cfg := provider(t)
	cfg.OIDCClientSecret = "hunter2"
	r, tab := start(t, cfg), browser{}
	_, err := tab.finish(r, tab.authorize(r, idp, developer(), "/", nil))
	wantCode(t, err, "unauthenticated")
	if said := r.log.String() + err.Error(); strings.Contains(said, "hunter2") || !strings.Contains(said, "invalid_client") {
		t.Errorf("Weir says %s", said)
	}
}

func TestTheProvidersRefusalIsPassedOn(t *testing.T) {
	t.Parallel()
	idp, cfg := provider(t)
	r, tab := start(t, cfg), browser{}
	callback := tab.authorize(r, idp, developer(), "/", nil) + "&error=access_denied&error_description=Not+assigned"
	if _, err := tab.finish(r, callback); err == nil || !strings.Contains(err.Error(), "Not assigned") {
		t.Errorf("got %v", err)
	}
}

func TestAProviderThatIsDownIsAskedAgain(t *testing.T) {
	t.Parallel()
	idp, cfg := provider(t)
	idp.QueueError(&mockoidc.ServerError{Code: http.StatusServiceUnavailable, Error: "down"})
	r := start(t, cfg)
	_, err := browser{}.begin(r, "/")
	wantCode(t, err, "oidc_unavailable")
	_, err = browser{}.begin(r, "/")
	check(t, err)

	_, err = browser{}.begin(r.another(auth.Config{}), "/")
	wantCode(t, err, "oidc_off")
}

func TestEachTabReturnsToItsOwnPageAlsoAfterARefusal(t *testing.T) {
	t.Parallel()
	idp, cfg := provider(t)
	r, tabs := start(t, cfg), browser{}
	callbacks := map[string]string{}
	for _, page := range []string{"/first", "/second", "/refused"} {
		callbacks[page] = tabs.authorize(r, idp, developer(), page, nil)
	}
	callbacks["/refused"] += "&error=access_denied"
	for page, callback := range callbacks {
		if returnTo, err := tabs.finish(r, callback); returnTo != page || (err != nil) != (page == "/refused") {
			t.Errorf("the sign-in for %s gave %q, %v", page, returnTo, err)
		}
	}

	unfinished := browser{}
	for range 20 {
		_, err := unfinished.begin(r, "/")
		check(t, err)
	}
	if len(unfinished) != 5 {
		t.Errorf("unfinished sign-ins left %d cookies, want 5", len(unfinished))
	}
}
