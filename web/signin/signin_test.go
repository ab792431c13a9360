package signin_test

import (
	"net/http"
	"net/url"
	"strings"
	"testing"

	"github.com/weir/weir/internal/app"
	"github.com/weir/weir/internal/testkit/apptest"
	"github.com/weir/weir/internal/testkit/pagetest"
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
	weir, _ := pagetest.StartSmall(t, nil)
	nobody := pagetest.By(t, weir.As(""))
	page := nobody.Open("~/findings?kind=cycle").Shows(200, "Sign in to Weir", "!single sign-on")
	if got := page.All(`name="return" value="([^"]*)"`)[0]; got != "/orgs/acme/findings?kind=cycle" {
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
	wrong := nobody.Send(http.MethodPost, "/signin", url.Values{"token": {"mistyped-secret"}}).Shows(401, "This token is not known")
	if strings.Contains(wrong.HTML, "mistyped-secret") {
		t.Error("the page repeats the token")
	}
	nobody.Open("/signin/oidc").Shows(404, "Single sign-on is not set up", "Weir token")
}

func TestTheSignInLinkWorksOnce(t *testing.T) {
	t.Parallel()
	weir := apptest.Start(t, apptest.Options{Sim: pagetest.SmallEstate(t), NoWait: true, Configure: func(cfg *app.Config) { cfg.Auth.AdminToken = "" }})
	if got, session := firstReply(t, http.MethodGet, weir.SignInLink, nil); got != "/" || !session {
		t.Fatalf("the link leads to %q (session: %t)", got, session)
	}
	pagetest.By(t, apptest.Client{}).Open(weir.SignInLink).Shows(401, "This link has been used")
}
