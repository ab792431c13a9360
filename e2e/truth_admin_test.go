package e2e_test

import (
	"net/http"
	"testing"

	"github.com/weir/weir/internal/hcpsim"
	"github.com/weir/weir/internal/testkit/apptest"
	"github.com/weir/weir/internal/testkit/browser"
)

func TestTheAdminPagesSayWhatTheyWillDo(t *testing.T) {
	t.Parallel()
	w := apptest.Start(t, apptest.Options{})
	b := signedInAt(t, w.Client, "/orgs/acme/webhooks?select=name:redis-prod,web-prod")
	removeOnlyTheListedWebhooks(w, b)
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
