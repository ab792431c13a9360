package e2e_test

import (
	"fmt"
	"testing"

	"github.com/chromedp/chromedp/kb"

	"github.com/weir/weir/internal/domain/rights"
	"github.com/weir/weir/internal/hcpsim"
	"github.com/weir/weir/internal/testkit/apptest"
	"github.com/weir/weir/internal/testkit/browser"
	"github.com/weir/weir/internal/testkit/hcpsimtest"
)

func signedInAt(t *testing.T, c apptest.Client, path string) *browser.Browser {
	t.Helper()
	b := browser.Start(t, c.URL)
	b.SignIn(c.Token)
	b.Go(path)
	return b
}

// tabTo presses Tab until the focus is on an element that matches and holds this text.
func tabTo(t *testing.T, b *browser.Browser, selector, text string) {
	t.Helper()
	b.See(selector, text)
	there := fmt.Sprintf("document.activeElement.matches(%s) && document.activeElement.textContent.includes(%s)", browser.JS(selector), browser.JS(text))
	for presses := 0; !browser.Eval[bool](b, there); presses++ {
		if presses == 60 {
			t.Fatalf("Tab does not reach %s %q at %s", selector, text, b.Path())
		}
		b.Press(kb.Tab)
	}
}

func TestNarrowFromAFindingWatchItAndUndoIt(t *testing.T) {
	t.Parallel()
	sim := hcpsimtest.Start(t, hcpsim.Options{})
	sim.Load(hcpsim.Demo())
	sim.SetRunStatus("certificates-prod", "applying")
	w := apptest.Start(t, apptest.Options{Sim: sim})
	b := signedInAt(t, w.Client, "/orgs/acme/findings?select=name:dns-zones")

	b.ClickText("a", "Narrow to the known readers")
	b.See(".step", "119 can read it today, 4 afterwards")
	b.Until(lineOf("added", "dns-zones", "status-page"))
	b.Fill("#reason", "Leaving global sharing")
	b.ClickText("button", "Apply 1 step")
	b.Wait("[name=acknowledge]:invalid:focus")

	pause := sim.PauseBefore(hcpsim.AddConsumers)
	defer pause.Release()
	b.ClickText("label", "A reader is running")
	b.ClickText("button", "Apply 1 step")
	b.Wait("#change[data-status=applying] progress")
	b.See(".step", "pending")
	b.Screenshot("change-applying")
	pause.Release()
	b.See("#change[data-status=applied] .step", "applied")
	if !sim.MayRead("status-page", "dns-zones") || sim.MayRead("cart-dev", "dns-zones") {
		t.Fatalf("after narrowing, dns-zones is %s with the consumers %q", sim.Sharing("dns-zones"), sim.Consumers("dns-zones"))
	}

	b.ClickText("a", "Undo")
	b.ClickText("label", "Sharing gets broader")
	b.ClickText("button", "Apply 1 step")
	b.See("#change[data-status=applied]", "Undoes")
	if got := sim.Sharing("dns-zones"); got != hcpsim.Global {
		t.Errorf("after the undo, sharing is %s", got)
	}
	b.ClickText("a", "Back to findings")
	b.See(".finding", "dns-zones is shared with the whole organization")
}

func TestAProposalReachesTheInboxAndItsApprovalTheAuthor(t *testing.T) {
	t.Parallel()
	w := apptest.Start(t, apptest.Options{})
	viewer := w.NewToken(rights.Role{Name: rights.Viewer, Org: "acme"})
	owner := w.NewToken(rights.Role{Name: rights.Editor, Org: "acme", Scope: "project:payments"})
	author := signedInAt(t, viewer, "/orgs/acme/findings?severity=high")
	editor := signedInAt(t, owner, "/orgs/acme/changes?view=inbox")
	editor.See("#page", "Nothing is waiting for you")

	author.ClickText("a", "Propose to grant access")
	author.Fill("#reason", "Billing cannot run")
	author.ClickText("button", "Propose")
	author.Wait("#change[data-status=proposed]")

	editor.ClickText("#page a", "Let billing-prod read ledger-prod")
	editor.See("#change-facts", "Billing cannot run")
	editor.Fill("#reason", "Sorry about that")
	// A live update must leave what is being typed alone.
	viewer.Put("~/workspaces/ledger-qa/consumers/cart-qa?propose=true&reason=Another", nil)
	editor.See("#inbox-count", "2")
	editor.ClickText("button", "Approve and apply")
	editor.Wait("#change[data-status=applied]")

	author.See("#change[data-status=applied]", "Sorry about that")
	author.Until(`!document.querySelector("#decision, #figure")`)
	if !w.Sim.MayRead("billing-prod", "ledger-prod") {
		t.Error("the approved grant did not reach the upstream API")
	}
}

func TestGrantInBulkAndDismissByKeyboardAlone(t *testing.T) {
	t.Parallel()
	w := apptest.Start(t, apptest.Options{})
	b := signedInAt(t, w.Client, "/orgs/acme/changes")
	enter := func(selector, text string) {
		t.Helper()
		tabTo(t, b, selector, text)
		b.Press(kb.Enter)
	}

	enter("a", "New plan")
	tabTo(t, b, "#producers", "")
	b.Press("name:vault-qa")
	tabTo(t, b, "#consumers", "")
	b.Press("name:cart-*")
	tabTo(t, b, "#same_tags", "")
	b.Press("env" + kb.Enter)
	b.See("#listed", "1 grant on 1 producer")
	tabTo(t, b, "[name=acknowledge]", "")
	b.Press(" " + kb.Tab + "Carts need secrets")
	enter("button", "Apply 1 step")
	b.See("#change[data-status=applied]", "Carts need secrets")
	if !w.Sim.MayRead("cart-qa", "vault-qa") || w.Sim.MayRead("cart-dev", "vault-qa") {
		t.Errorf("the consumers of vault-qa are %q, want cart-qa added and no other cart", w.Sim.Consumers("vault-qa"))
	}

	enter("nav a", "Health")
	b.See("h1", "Overview")
	enter("nav a", "Findings")
	b.See("h1", "Findings")
	tabTo(t, b, "#select", "")
	b.Press("name:redis-qa" + kb.Enter)
	b.Until(`document.querySelectorAll(".finding").length === 1`)
	enter("button", "Dismiss…")
	b.Press("Read by a script" + kb.Enter)
	b.See("[role=status]", "is dismissed")
	if got := w.Get("~/events?action=finding_dismissed").JSON("items.0.reason").String(); got != "Read by a script" {
		t.Errorf("the dismissal's reason is %q", got)
	}
}

func TestAPlansPagesTurnInPlaceAndAnEditedFormHoldsItBack(t *testing.T) {
	t.Parallel()
	w := apptest.Start(t, apptest.Options{})
	b := signedInAt(t, w.Client, "/orgs/acme/plan?intent=grant&producers=sharing:explicit&consumers=name:web-dev")

	b.Fill("#reason", "Kept")
	b.Click("#steps [rel=next]")
	b.See("#steps .pager", "51–100")
	if got := browser.Eval[string](b, `document.querySelector("#reason").value`); got != "Kept" {
		t.Errorf("after turning the page the reason is %q", got)
	}
	b.Fill("#consumers", "name:web-qa")
	b.Wait("#plan[inert]")
	b.Fill("#consumers", "name:web-dev")
	b.Wait("#plan:not([inert])")
}
