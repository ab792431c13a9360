package e2e_test

import (
	"net/http"
	"strings"
	"testing"

	"github.com/oauth2-proxy/mockoidc"

	"github.com/weir/weir/internal/app"
	"github.com/weir/weir/internal/testkit/apptest"
	"github.com/weir/weir/internal/testkit/browser"
)

func TestSingleSignOnFromNoRoleToSignOut(t *testing.T) {
	t.Parallel()
	idp, useProvider := mockProvider(t)
	w := apptest.Start(t, apptest.Options{Configure: func(cfg *app.Config) {
		useProvider(cfg)
		cfg.Auth.Bindings = `[{"email":"admin@example.com","role":"admin","org":"*"}]`
	}})
	idp.QueueUser(&mockoidc.MockUser{Subject: "42", Email: "dev@example.com", EmailVerified: true, Groups: []string{"payments"}})
	b := browser.Start(t, w.URL)
	const wanted = "/orgs/acme/findings?kind=cycle"

	b.Go(wanted)
	b.ClickText("a", "Continue with single sign-on")
	b.See("h1", "You have no role yet")
	b.See("main", "Ask admin@example.com")
	b.See("main dd", "payments")
	b.Screenshot("no-role")
	if text := b.Text("body"); strings.Contains(text, "-prod") {
		t.Errorf("a person with no role sees workspaces:\n%s", text)
	}

	w.Post("/api/v1/bindings", map[string]string{"group": "payments", "role": "viewer", "org": "acme"}).Want(http.StatusCreated)
	b.ClickText("a", "Look again")
	b.See(".finding", "fraud-check-prod")
	if got := b.Path(); got != wanted {
		t.Errorf("signing in led to %s, want %s", got, wanted)
	}

	b.Click(`[aria-label="Signed in as dev@example.com"]`)
	b.ClickText("button", "Sign out")
	b.See("[role=status]", "You are signed out")
	b.Go(wanted)
	b.See("h1", "Sign in to Weir")
}
