package e2e_test

import (
	"testing"

	"github.com/chromedp/chromedp/kb"

	"github.com/weir/weir/internal/testkit/apptest"
)

func TestSignInSearchGrantSeeTheEdgeAndRevoke(t *testing.T) {
	t.Parallel()
	w := apptest.Start(t, apptest.Options{})
	g := openGraph(t, w, "")
	grant := lineOf("unread", "redis-prod", "web-prod")

	g.Press("/")
	g.Fill("#select:focus", "redis-pr")
	g.See(suggestion, "redis-prod")
	g.Press(kb.ArrowDown + kb.Enter)
	g.See("h1", "name:redis-prod")
	g.clickBox("redis-prod")
	g.ClickText("#panel a", "Open workspace")

	g.Fill("#consumer", "web-p")
	g.ClickText(suggestion, "web-prod")
	g.Click("#add-consumer button")
	g.ClickText("form button", "Apply")
	g.Wait("#change[data-status=applied]")
	if !w.Sim.MayRead("web-prod", "redis-prod") {
		t.Fatal("the grant did not reach the upstream API")
	}

	g.ClickText("a", "Back to the workspace")
	g.See("#consumers", "by a change")
	g.ClickText("a", "Show in graph")
	g.Until(grant)
	g.Screenshot("graph-granted")

	g.ClickText("#panel a", "Open workspace")
	g.ClickText("#consumers a", "Revoke web-prod")
	g.ClickText("form button", "Apply")
	g.Wait("#change[data-status=applied]")
	if w.Sim.MayRead("web-prod", "redis-prod") || !w.Sim.MayRead("cart-prod", "redis-prod") {
		t.Errorf("after the revoke the consumers are %q, want cart-prod alone", w.Sim.Consumers("redis-prod"))
	}
	g.Go("/orgs/acme?focus=redis-prod&depth=all")
	g.Until(boxOf("web-prod") + " && !" + grant)
}

func TestRowsPickedAcrossPagesBecomeAPlan(t *testing.T) {
	t.Parallel()
	w := apptest.Start(t, apptest.Options{})
	b := signedInAt(t, w.Client, "/orgs/acme/workspaces")

	b.Click(`[aria-label="Select aws-accounts"]`)
	b.Click(".pager [rel=next]")
	b.Click(`[aria-label="Select network-prod"]`)
	b.ClickText("thead a", "Can read it")
	b.Wait(`th[aria-sort=descending]`)
	b.Until(`document.querySelectorAll("[data-pick]:checked").length === 2`)
	b.See("#picked", "2 selected")

	b.ClickText("#picked button", "Narrow")
	b.Until(`document.querySelector("#producers")?.value === "name:aws-accounts,network-prod"`)
}
