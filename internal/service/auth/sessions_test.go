package auth_test

import (
	"maps"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/weir/weir/internal/service/auth"
)

func TestASessionRotatesAtSignInAndEndsAtSignOut(t *testing.T) {
	t.Parallel()
	r := start(t, auth.Config{})
	_, first := r.newToken(viewer)
	_, second := r.newToken(editor)
	tab := browser{}
	check(t, tab.signIn(r, "/", first))
	wantCode(t, tab.signIn(r, "/", "a typo"), "unauthenticated")
	r.wantRoles(tab.request("/"), viewer)

	before := maps.Clone(tab)
	check(t, tab.signIn(r, "/", second))
	r.wantRefused(before.request("/"), "session has ended")
	r.wantRoles(tab.request("/"), editor)

	before = maps.Clone(tab)
	check(t, tab.visit("/", r.SignOut))
	r.wantRefused(before.request("/"), "session has ended")
	if len(tab) > 0 {
		t.Errorf("cookies are left: %v", tab)
	}
}

func TestASessionExpires(t *testing.T) {
	t.Parallel()
	r := start(t, auth.Config{AdminToken: adminToken, SessionLifetime: time.Microsecond})
	tab := browser{}
	check(t, tab.signIn(r, "/", adminToken))
	r.wantRefused(tab.request("/"), "session has ended")
}

func TestABadTokenDoesNotFallBackOnTheCookie(t *testing.T) {
	t.Parallel()
	r := start(t, auth.Config{AdminToken: adminToken})
	tab := browser{}
	check(t, tab.signIn(r, "/", adminToken))
	req := tab.request("/")
	req.SetBasicAuth("for", "a proxy")
	r.wantRoles(req, adminOfAll)
	req.Header.Set("Authorization", "bearer wrong")
	r.wantRefused(req, "not known")
}

func TestCookies(t *testing.T) {
	t.Parallel()
	r := start(t, auth.Config{AdminToken: adminToken})
	for target, name := range map[string]string{"http://127.0.0.1/": "weir_session", "https://127.0.0.1/": "__Host-weir_session"} {
		tab := browser{}
		check(t, tab.signIn(r, target, adminToken))
		c := tab[name]
		if c == nil || !c.HttpOnly || c.SameSite != http.SameSiteLaxMode || c.Secure != strings.HasPrefix(target, "https") ||
			c.MaxAge != 12*60*60 || strings.Contains(c.Value, adminToken) {
			t.Errorf("%s sets %v", target, tab)
		}
		r.wantRoles(tab.request(target), adminOfAll)
	}
}

func (b browser) follow(at replica, link string) error {
	return b.visit(link, func(w http.ResponseWriter, r *http.Request) error {
		return at.SignInWithLink(w, r, r.URL.Query().Get("code"))
	})
}

func (r replica) link() string {
	r.t.Helper()
	link, err := r.SignInLink(r.t.Context())
	check(r.t, err)
	return link
}

func TestTheLinkWorksOnceAndUntilSignInIsSetUp(t *testing.T) {
	t.Parallel()
	r := start(t, auth.Config{})
	link, spare, tab := r.link(), r.link(), browser{}
	check(t, tab.follow(r, link))
	who := r.wantRoles(tab.request("/"), adminOfAll)
	wantCode(t, browser{}.follow(r, link), "unauthenticated")
	wantCode(t, browser{}.follow(r, "/signin/link"), "unauthenticated")

	r.newToken(viewer)
	if r.link() == "" {
		t.Error("a viewer's token counts as set up")
	}
	r.newToken(adminOfAll)
	if r.link() != "" {
		t.Error("a link is made although an admin has a token")
	}
	wantCode(t, browser{}.follow(r, spare), "unauthenticated")

	r.wantResolved(who.Identity, adminOfAll)
	check(t, tab.visit("/", r.SignOut))
	r.wantResolved(who.Identity)
}

func TestWhenSignInCountsAsSetUp(t *testing.T) {
	t.Parallel()
	r := start(t, auth.Config{})
	const admins = `[{"group":"platform","role":"admin","org":"*"}]`
	for name, c := range map[string]struct {
		cfg      auth.Config
		wantLink bool
	}{
		"the admin token":           {auth.Config{AdminToken: adminToken}, false},
		"the demo":                  {auth.Config{AdminToken: adminToken, Demo: true}, true},
		"a provider and no admin":   {auth.Config{OIDCIssuer: "http://127.0.0.1", OIDCClientID: "weir"}, true},
		"an admin and no provider":  {auth.Config{Bindings: admins}, true},
		"a provider with its admin": {auth.Config{OIDCIssuer: "http://127.0.0.1", OIDCClientID: "weir", Bindings: admins}, false},
	} {
		if link := r.another(c.cfg).link(); (link != "") != c.wantLink {
			t.Errorf("with %s the link is %q", name, link)
		}
	}
}

func TestReturnToStaysOnThisSite(t *testing.T) {
	for _, target := range []string{"/", "/orgs/acme?select=tag%3Aenv#top", `/orgs/acme?select=name:"a\\b"`} {
		if got := auth.ReturnTo(target); got != target {
			t.Errorf("%q became %q", target, got)
		}
	}
	for _, target := range []string{
		"", "orgs", "https://other.example", "//other.example", `/\other.example`, "/\t/other.example", `/a/../\other.example`,
		"javascript:alert(1)", "/a\r\nSet-Cookie: x", "/signin?return=/", "/" + strings.Repeat("x", 2000),
	} {
		if got := auth.ReturnTo(target); got != "/" {
			t.Errorf("%q became %q", target, got)
		}
	}
}
