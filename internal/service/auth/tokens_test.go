package auth_test

import (
	"crypto/sha256"
	"fmt"
	"log/slog"
	"strings"
	"testing"
	"time"

	"github.com/weir/weir/internal/domain/problem"
	"github.com/weir/weir/internal/domain/rights"
	"github.com/weir/weir/internal/service/auth"
)

func TestATokenWorksUntilItIsRevokedOnAnyReplica(t *testing.T) {
	t.Parallel()
	a := start(t, auth.Config{})
	b := a.another(auth.Config{})
	token, secret := a.newToken(editor, viewer, editor)
	who := b.wantRoles(bearer(secret), editor, viewer)
	b.wantResolved(who.Identity, editor, viewer)
	tab := browser{}
	check(t, tab.signIn(b, "/", " "+secret+"\n"))
	a.wantRoles(tab.request("/"), editor, viewer)

	check(t, a.RevokeToken(t.Context(), root, token.ID))
	b.wantRefused(bearer(secret), "revoked")
	b.wantRefused(tab.request("/"), "session has ended")
	b.wantResolved(who.Identity)
	wantCode(t, a.RevokeToken(t.Context(), root, token.ID), "token_not_found")
	if got := a.history(); got != "root token_created, root token_revoked" {
		t.Errorf("history is %q", got)
	}
}

func TestATokenIsListedWithItsExpiryAndLastUse(t *testing.T) {
	t.Parallel()
	r := start(t, auth.Config{})
	_, used := r.newToken(viewer)
	r.newToken(viewer)
	r.wantRoles(bearer(used), viewer)
	tokens, err := r.Tokens(t.Context(), root)
	check(t, err)
	if len(tokens) != 2 || tokens[0].LastUsedAt != nil || tokens[1].LastUsedAt == nil {
		t.Fatalf("got %+v", tokens)
	}
	if life := tokens[0].ExpiresAt.Sub(tokens[0].CreatedAt).Round(time.Hour); life != auth.DefaultTokenDays*24*time.Hour {
		t.Errorf("it lasts %s", life)
	}
}

func TestAnExpiredTokenEndsItsSessionsAndChanges(t *testing.T) {
	t.Parallel()
	r := start(t, auth.Config{})
	hash := sha256.Sum256([]byte("weir_old"))
	_, err := r.store.CreateToken(t.Context(), rights.Token{ID: "tok-old", Roles: []rights.Role{adminOfAll}, ExpiresAt: time.Now().Add(-time.Minute)}, hash[:])
	check(t, err)
	id := rights.Identity{Kind: rights.KindToken, ID: "tok-old"}
	cookie := sha256.Sum256([]byte("cookie"))
	check(t, r.store.CreateSession(t.Context(), cookie[:], id, time.Hour))

	r.wantRefused(bearer("weir_old"), "expired")
	r.wantRefused(browser{"": {Name: "weir_session", Value: "cookie"}}.request("/"), "session has ended")
	r.wantResolved(id)
	if link, _ := r.SignInLink(t.Context()); link == "" {
		t.Error("the only admin has expired, and there is no sign-in link")
	}
}

func TestBadTokenRequestsStoreNothing(t *testing.T) {
	t.Parallel()
	r := start(t, auth.Config{})
	roles := []rights.Role{viewer}
	for _, req := range []auth.TokenRequest{
		{Name: " ", Roles: roles}, {Name: "a\nb", Roles: roles}, {Name: strings.Repeat("x", 101), Roles: roles}, {Name: "ci"},
		{Name: "ci", Roles: roles, ExpiresInDays: -1}, {Name: "ci", Roles: roles, ExpiresInDays: auth.MaxTokenDays + 1},
		{Name: "ci", Roles: []rights.Role{viewer, {Name: rights.Editor, Org: "acme", Scope: "sharing:global"}}},
	} {
		if _, _, err := r.CreateToken(t.Context(), root, req); problem.Code(err) == "" {
			t.Errorf("%+v: got %v", req, err)
		}
	}
	if got := r.history(); got != "" {
		t.Errorf("history is %q", got)
	}
}

func TestOnlyAnAdminOfAllManagesTokensAndBindings(t *testing.T) {
	t.Parallel()
	r, ctx := start(t, auth.Config{}), t.Context()
	token, _ := r.newToken(viewer)
	who := rights.Principal{Roles: []rights.Role{{Name: rights.Admin, Org: "acme"}, {Name: rights.Editor, Org: "*"}}}
	_, _, createToken := r.CreateToken(ctx, who, auth.TokenRequest{Name: "ci", Roles: []rights.Role{viewer}})
	_, listTokens := r.Tokens(ctx, who)
	_, createBinding := r.CreateBinding(ctx, who, auth.BindingRequest{Group: "all", Role: viewer})
	_, listBindings := r.Bindings(ctx, who)
	for _, err := range []error{
		createToken, listTokens, r.RevokeToken(ctx, who, token.ID), createBinding, listBindings, r.RemoveBinding(ctx, who, "bind-1"),
	} {
		wantCode(t, err, "forbidden")
	}
}

func TestChangingTheAdminTokenEndsAllThatRestedOnIt(t *testing.T) {
	t.Parallel()
	r := start(t, auth.Config{AdminToken: adminToken})
	who := r.wantRoles(bearer(adminToken), adminOfAll)
	tab := browser{}
	check(t, tab.signIn(r, "/", adminToken))

	same := r.another(auth.Config{AdminToken: adminToken})
	same.wantRoles(tab.request("/"), adminOfAll)
	same.wantResolved(who.Identity, adminOfAll)
	for _, setting := range []string{adminToken + "2", ""} {
		changed := r.another(auth.Config{AdminToken: setting})
		changed.wantRefused(bearer(adminToken), "not known")
		changed.wantRefused(bearer(""), "not known")
		changed.wantRefused(tab.request("/"), "session has ended")
		changed.wantResolved(who.Identity)
	}
}

func TestFailuresAreThrottledAndValidCredentialsAreNot(t *testing.T) {
	t.Parallel()
	r := start(t, auth.Config{AdminToken: adminToken})
	for range 20 {
		r.wantRefused(bearer("one-stale-token"), "not known")
	}
	for i := range 9 {
		wantCode(t, browser{}.signIn(r, "/", fmt.Sprint("typo-", i)), "unauthenticated")
	}
	wantCode(t, browser{}.signIn(r, "/", "one-more"), "throttled")
	r.wantRefused(bearer("one-more"), "too many attempts")

	r.wantRoles(bearer(adminToken), adminOfAll)
	check(t, browser{}.signIn(r, "/", adminToken))
	elsewhere := bearer("one-more")
	elsewhere.RemoteAddr = "192.0.2.2:1"
	r.wantRefused(elsewhere, "not known")
}

func TestADatabaseThatIsDownIsNotAWrongToken(t *testing.T) {
	t.Parallel()
	r := start(t, auth.Config{})
	_, secret := r.newToken(viewer)
	r.store.Close()
	if _, refusal := r.identify(bearer(secret)); refusal == nil || refusal.Kind != problem.Unavailable {
		t.Errorf("got %v", refusal)
	}
	if strings.Contains(r.log.String(), secret) {
		t.Error("the log holds the token")
	}
}

func TestBadSettingsAreNamed(t *testing.T) {
	for _, c := range []struct {
		cfg  auth.Config
		want string
	}{
		{auth.Config{AdminToken: "hunter2"}, "at least 32"},
		{auth.Config{AdminToken: "hunter2" + adminToken + "\n"}, "line break"},
		{auth.Config{SessionLifetime: -time.Hour}, "WEIR_SESSION_LIFETIME"},
		{auth.Config{Bindings: `{"group":"a"}`}, "not a JSON list"},
		{auth.Config{Bindings: `[{"group":"a","role":"admin","org":"*"},{"grop":"a"}]`}, `binding 2: json: unknown field "grop"`},
		{auth.Config{Bindings: `[{"group":"a","role":"admin"}]`}, "needs an org"},
		{auth.Config{OIDCClientSecret: "hunter2"}, "WEIR_OIDC_ISSUER"},
		{auth.Config{OIDCIssuer: "https://id.example.com"}, "WEIR_OIDC_CLIENT_ID"},
		{auth.Config{OIDCIssuer: "http://id.example.com", OIDCClientID: "weir"}, "https://"},
	} {
		_, err := auth.New(nil, c.cfg, slog.Default())
		if err == nil || !strings.Contains(err.Error(), c.want) || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("got %v, want an error that says %q", err, c.want)
		}
	}
}
