package web_test

import (
	"net/http"
	"net/url"
	"strings"
	"testing"

	"github.com/weir/weir/internal/app"
	"github.com/weir/weir/internal/testkit/apptest"
)

// firstReply makes one request, and gives where it leads and whether it opens a session.
func firstReply(t *testing.T, method, address string, form url.Values) (location string, session bool) {
	t.Helper()
	req, err := http.NewRequestWithContext(t.Context(), method, address, strings.NewReader(form.Encode()))
	if err != nil {
		t.Fatal(err)
	}
	req.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	resp, err := (&http.Transport{DisableKeepAlives: true}).RoundTrip(req)
	if err != nil {
		t.Fatal(err)
	}
	defer resp.Body.Close()
	return resp.Header.Get("Location"), len(resp.Cookies()) > 0
}

func TestSignInLeadsBackOnlyWithinTheSite(t *testing.T) {
	weir, nobody := startSmall(t, nil)
	nobody.token = ""
	page := nobody.open("~/findings?kind=cycle").shows(200, "Sign in to Weir", "!single sign-on")
	if got := page.all(`name="return" value="([^"]*)"`)[0]; got != "/orgs/acme/findings?kind=cycle" {
		t.Errorf("the form leads back to %q", got)
	}
	for target, want := range map[string]string{"/orgs/acme/history": "/orgs/acme/history", "": "/", "//example.com": "/", "https://example.com": "/"} {
		if got, session := firstReply(t, http.MethodPost, weir.URL+"/signin", url.Values{"token": {weir.Token}, "return": {target}}); got != want || !session {
			t.Errorf("return=%q leads to %q (session: %t), want %q", target, got, session, want)
		}
	}

	if _, session := firstReply(t, http.MethodPost, weir.URL+"/signin?token="+weir.Token, nil); session {
		t.Error("a token in the address opened a session")
	}
	wrong := nobody.request(http.MethodPost, "/signin", url.Values{"token": {"mistyped-secret"}}).shows(401, "This token is not known")
	if strings.Contains(wrong.html, "mistyped-secret") {
		t.Error("the page repeats the token")
	}
	nobody.open("/signin/oidc").shows(404, "Single sign-on is not set up", "Weir token")
}

func TestTheSignInLinkWorksOnce(t *testing.T) {
	t.Parallel()
	weir := apptest.Start(t, apptest.Options{Sim: smallEstate(t), NoWait: true, Configure: func(cfg *app.Config) { cfg.Auth.AdminToken = "" }})
	if got, session := firstReply(t, http.MethodGet, weir.SignInLink, nil); got != "/" || !session {
		t.Fatalf("the link leads to %q (session: %t)", got, session)
	}
	person{t: t}.open(weir.SignInLink).shows(401, "This link has been used")
}
