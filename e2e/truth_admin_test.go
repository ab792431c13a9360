package e2e_test

import (
	"net/http"
	"testing"

	"github.com/oauth2-proxy/mockoidc"
	"github.com/weir/weir/internal/app"
	"github.com/weir/weir/internal/domain/rights"
	"github.com/weir/weir/internal/hcpsim"
	"github.com/weir/weir/internal/testkit/apptest"
	"github.com/weir/weir/internal/testkit/browser"
)

func TestTheAdminPagesSayWhatTheyWillDo(t *testing.T) {
	t.Parallel()
	w := apptest.Start(t, apptest.Options{})
	b := signedInAt(t, w.Client, "/orgs/acme/webhooks?select=name:redis-prod,web-prod")
	removeOnlyTheListedWebhooks(w, b)
	warnOfRolesThatMatchNothing(b)

	editor := w.NewToken(rights.Role{Name: rights.Editor, Org: "acme", Scope: "project:payments"})
	browser.Eval[bool](b, `fetch("/signout", { method: "POST" }).then((reply) => reply.ok)`)
	b.SignIn(editor.Token)
	b.Click(`[aria-label^="Signed in as"]`)
	b.See(".menu-body", "can change project:payments")
}

func warnOfRolesThatMatchNothing(b *browser.Browser) {
	b.Go("/access/bindings")
	b.Fill("#subject", "dev@example.com")
	b.Choose("#role-0", "editor")
	b.Fill("#scope-0", "project:paymnets\r")
	b.See(".entry", `No workspace matches this scope, so the role can change nothing. Did you mean "project:payments"?`)
	b.See(".entry", "looks like an email address")
	b.Screenshot("bindings-idle")
}

func TestARetriedSignInAndTheLastAdmin(t *testing.T) {
	t.Parallel()
	idp, useProvider := mockProvider(t)
	w := apptest.Start(t, apptest.Options{NoWait: true, Sim: apptest.SimWith(t, hcpsim.Options{}, "net"), Configure: func(cfg *app.Config) {
		useProvider(cfg)
		cfg.Auth.AdminToken, cfg.Auth.Bindings = "", `[{"email":"admin@example.com","role":"admin","org":"*"}]`
	}})
	b := browser.Start(t, w.URL)
	const wanted = "/access/bindings"

	b.Go(wanted)
	// A token without a subject does not check out.
	idp.QueueUser(&mockoidc.MockUser{})
	b.ClickText("a", "Continue with single sign-on")
	b.See("[role=alert]", "could not verify")
	idp.QueueUser(&mockoidc.MockUser{Subject: "1", Email: "admin@example.com", EmailVerified: true})
	b.ClickText("a", "Continue with single sign-on")
	b.See("h2", "New role binding")

	b.ClickText("button", "Remove…")
	b.See(":popover-open", "This is the last admin role.")
	b.Screenshot("last-admin")
	b.Go(wanted)
	b.Fill("#subject", "platform")
	b.Choose("#role-0", "admin")
	b.Choose("#org-0", "*")
	b.ClickText("button", "Bind the role")
	b.See("[role=status]", "The role is bound")
	b.Click(`[aria-label^="Remove admin@example.com"]`)
	b.See(":popover-open", "This is your own admin role.")
}

func removeOnlyTheListedWebhooks(w *apptest.Weir, b *browser.Browser) {
	press := func(dialog string) {
		b.Click("[popovertarget=" + dialog + "]")
		b.Click("button[value=" + dialog + "]")
	}
	press("install")
	b.See("h2", "2 of 2 workspaces covered")

	w.Sim.Fail("DELETE", 1, hcpsim.Status(http.StatusForbidden))
	b.Go("/orgs/acme/webhooks?select=name:web-prod")
	press("remove")
	b.See("td", "It is still covered through its workspace.")
	b.ClickText("a", "See why")
	b.See("h2", "1 of 1 workspace covered")
	press("remove")
	b.See("h2", "1 of "+w.Get("~/workspaces").JSON("total").String()+" workspaces covered")
}
