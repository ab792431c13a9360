package e2e_test

import (
	"net/http"
	"testing"

	"github.com/weir/weir/internal/hcpsim"
	"github.com/weir/weir/internal/testkit/apptest"
	"github.com/weir/weir/internal/testkit/browser"
	"github.com/weir/weir/internal/testkit/hcpsimtest"
)

func TestAChangeSaysHowItStandsAndAlwaysHasAWayOn(t *testing.T) {
	t.Parallel()
	sim := apptest.SimWith(t, hcpsim.Options{}, "app", "db", "dns", "net", "web")
	sim.SetSharing("net", hcpsim.Global)
	sim.SetSharing("dns", hcpsim.Global)
	sim.SetReads("app", "net", "dns")
	w := apptest.Start(t, apptest.Options{Sim: sim})
	b := signedInAt(t, w.Client, "/orgs/acme/plan?action=revoke&producer=db&consumer=web")
	b.See("#plan", "Weir knows of no grant for web on db")
	b.See(".step .badge", "changes nothing")
	b.Until(`!document.querySelector("#drawn").textContent.includes("removed")`)
	b.Screenshot("revoke-nothing")

	lockedOutReadersAreAnAlarm(w, b)
	aQueuedChangeIsCancelledAndRetried(t, w, b)
	theRestOfANarrowIsUndone(t, w, b)
}

func applyPlan(b *browser.Browser, query string) {
	b.Go("/orgs/acme/plan?" + query)
	b.Click("button[value=apply]")
}

func lockedOutReadersAreAnAlarm(w *apptest.Weir, b *browser.Browser) {
	allowGrants := w.Sim.Fail(hcpsim.AddConsumers, hcpsim.Always, hcpsim.Status(http.StatusServiceUnavailable))
	defer allowGrants()
	allowRollback := make(chan func(), 1)
	w.Sim.After(hcpsim.UpdateWorkspace, hcpsim.Once(func() {
		allowRollback <- w.Sim.Fail(hcpsim.UpdateWorkspace, hcpsim.Always, hcpsim.Status(http.StatusServiceUnavailable))
	}))
	applyPlan(b, "intent=narrow&producers=name:net")
	b.See("#change-status .danger", "Readers of net may be locked out.")
	b.Screenshot("locked-out")
	// Weir tries the grants by turns with the rollback, so those must still fail.
	(<-allowRollback)()
	b.See("#change-status", "Fix the cause and retry.")
	b.Until(`!document.querySelector("#change-status").textContent.includes("locked out")`)
}

func aQueuedChangeIsCancelledAndRetried(t *testing.T, w *apptest.Weir, b *browser.Browser) {
	pause := w.Sim.PauseBefore(hcpsim.AddConsumers.For("db"))
	applyPlan(b, "action=grant&producer=db&consumer=app")
	hcpsimtest.Await(t, pause)
	b.Wait("#change")
	applyPlan(b, "action=grant&producer=db&consumer=web")
	b.See("#change-status", "It waits for an earlier change to db")
	b.Screenshot("queued")
	b.Click("button[value=cancel]")
	b.See("#change-status", "Cancelled. 1 of 1 step did not run.")
	pause.Release()

	cancelled := b.Path()
	b.ClickText("a", "Retry…")
	b.Click("button[value=apply]")
	b.Wait("#change[data-status=applied]")
	apptest.Equal(t, "the consumers", w.Sim.Consumers("db"), "app", "web")
	b.Go(cancelled)
	b.Until(`!document.querySelector(".page-head").textContent.includes("Retry")`)
}

func theRestOfANarrowIsUndone(t *testing.T, w *apptest.Weir, b *browser.Browser) {
	applyPlan(b, "intent=narrow&producers=sharing:global")
	b.Wait("#change[data-status=applied]")
	narrow := b.Path()
	w.Put("~/workspaces/net/consumers/web", nil).Want(http.StatusOK)
	planTheRest := func() {
		b.Go(narrow)
		b.ClickText("a", "Undo…")
		b.See("#plan", "the consumer list of net has since been changed")
		b.ClickText("a", "Undo the rest")
		b.See("#plan .notice", "This leaves out one part of the change")
	}

	planTheRest()
	b.Fill("#reason", "Too early")
	b.Click("button[value=propose]")
	b.ClickText("#change-facts a", "An earlier change")
	b.ClickText("#change-status a", "An undo is proposed.")
	b.ClickText("button", "Withdraw")
	b.See("#change-status", "Withdrawn.")

	planTheRest()
	b.Click("[name=acknowledge]")
	b.Click("button[value=apply]")
	b.Wait("#change[data-status=applied]")
	apptest.Equal(t, "the modes", []string{string(w.Sim.Sharing("dns")), string(w.Sim.Sharing("net"))}, "global", "explicit")
	b.Go(narrow)
	b.See("#change-status", "It has been undone")
	b.Until(`!document.querySelector(".page-head").textContent.includes("Undo")`)
	b.Go("/orgs/acme/changes")
	b.See(".badge", "withdrawn")
	b.See(".badge", "cancelled")
	b.Screenshot("changes")
}
