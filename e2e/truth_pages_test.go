package e2e_test

import (
	"net/http"
	"testing"

	"github.com/weir/weir/internal/testkit/apptest"
	"github.com/weir/weir/internal/testkit/browser"
)

func TestOpenPagesStayTrue(t *testing.T) {
	t.Parallel()
	w := apptest.Start(t, apptest.Options{})
	b := signedInAt(t, w.Client, "/orgs/acme/overview")
	if covered := browser.Eval[[]string](b, overlappingBadges); len(covered) > 0 {
		t.Errorf("badges overlap the text of %q", covered)
	}
	aFixedFindingComesBackOpen(w, b)
	aRenamedWorkspaceShowsWhatBroke(w, b)
	aDeletedWorkspaceLeavesItsPage(w, b)
	theRulesPreviewIsOfTheTextOnScreen(b)
	searchingKeepsTheSortAndTheTicks(t, w, b)
}

const overlappingBadges = `[...document.querySelectorAll(".brief li")]
	.filter((li) => li.querySelector(".badge").getBoundingClientRect().right >= li.querySelector("a").getBoundingClientRect().left)
	.map((li) => li.innerText)`

func aFixedFindingComesBackOpen(w *apptest.Weir, b *browser.Browser) {
	b.Go("/orgs/acme/findings?severity=HIGH&select=name:ledger-prod")
	b.Until(`document.querySelector("[name=severity]").value === "high"`)
	b.ClickText("button", "Dismiss…")
	b.Fill(":popover-open [name=reason]", "Being fixed\r")
	b.See("[role=status]", "is dismissed")
	b.ClickText("a", "Dismissed")
	b.See(".dismissal", "Being fixed")

	w.Put("~/workspaces/ledger-prod/consumers/billing-prod", nil).Want(http.StatusOK)
	b.See("#page", "No finding matches")
	w.Delete("~/workspaces/ledger-prod/consumers/billing-prod?acknowledge=read_seen").Want(http.StatusOK)
	b.ClickText("a", "Open")
	b.See(".finding", "billing-prod reads ledger-prod")
}

func aRenamedWorkspaceShowsWhatBroke(w *apptest.Weir, b *browser.Browser) {
	b.Go("/orgs/acme/workspaces/kafka-qa")
	id := w.Sim.ID("kafka-qa")
	w.Sim.Rename("kafka-qa", "msk-qa")
	w.Post("~/workspaces/"+id+"/refresh", nil).Want(http.StatusOK)
	b.See("h1", "msk-qa")
	b.See("#former-readers", "Its old name is still read by 6 workspaces")
	b.See("#findings", "which has been renamed to msk-qa")
	b.Screenshot("renamed")
}

func aDeletedWorkspaceLeavesItsPage(w *apptest.Weir, b *browser.Browser) {
	for name, page := range map[string]string{"cdn-dev": "/workspaces/cdn-dev", "cdn-qa": "?focus=cdn-qa"} {
		b.Go("/orgs/acme" + page)
		b.See("h1", name)
		w.Sim.Delete(name)
		w.Post("~/workspaces/"+name+"/refresh", nil).Want(http.StatusNotFound)
		b.See("main", name+" was deleted")
	}
}

func theRulesPreviewIsOfTheTextOnScreen(b *browser.Browser) {
	write := func(text string) {
		browser.Eval[bool](b, `document.querySelector("#source").select(), document.execCommand("insertText", false, `+browser.JS(text)+`)`)
	}
	save := func() {
		b.Click("#preview")
		b.Click("button[value=save]")
	}
	b.Go("/orgs/acme/rules")
	write("forbid \"sealed\" {\n producers { names = [\"vault-prod\"] }\n consumers { names = [\"checkout-prod\"] }\n}\n")
	b.Click("#preview")
	b.See("#rules-check", `checkout-prod may read vault-prod, which the rule "sealed" forbids.`)
	b.Screenshot("rules-forbid")
	b.Click("button[value=save]")
	b.See("[role=status]", "is saved")
	save()
	b.See("[role=status]", "Nothing was saved, because the text is the same")

	write("# A draft.\n")
	b.Go("/orgs/acme/rules")
	b.Click("#preview")
	b.See("#rules-plan", "the same as the saved ones")
	b.ClickText("button", "Restore it")
	b.Until(`document.querySelector("#source").value === "# A draft.\n" && document.querySelector("#rules-check").innerText.trim() === ""`)
}

func searchingKeepsTheSortAndTheTicks(t *testing.T, w *apptest.Weir, b *browser.Browser) {
	b.Go("/orgs/acme?select=name:ledger-prod")
	b.Wait(".graph-page[data-drawn]")
	b.Fill("#select", "project:payments \r")
	b.Until(`document.title.startsWith("project:payments ·")`)

	b.Go("/orgs/acme/workspaces")
	b.Click(`[aria-label="Select aws-accounts"]`)
	b.ClickText("thead a", "Known readers")
	b.Wait("th[aria-sort=descending]")
	b.Fill("#select", "projct:x \r")
	b.See("#select-error", `Did you mean "project"?`)
	b.Fill("#select", "name:aws-*,network-* \r")
	b.Until(`!document.querySelector("#select-error") && !document.querySelector(".pager") && document.querySelector("[data-pick]:checked")`)
	b.See("th[aria-sort=descending]", "Known readers")
	b.See("tbody tr:first-child", "network-prod")
	b.See("#picked", "1 selected")
	b.Wait(`#section-pages a[href*="order?select=name"]`)

	before := b.Path()
	w.Stop()
	b.ClickText("thead a", "Name")
	b.See("#unreachable", "cannot be reached")
	apptest.Equal(t, "the address", []string{b.Path()}, before)
}
