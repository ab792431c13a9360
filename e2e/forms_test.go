package e2e_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/weir/weir/internal/hcpsim"
	"github.com/weir/weir/internal/testkit/apptest"
	"github.com/weir/weir/internal/testkit/browser"
)

func TestFormsNeitherLoseNorDoubleWhatWasEntered(t *testing.T) {
	t.Parallel()
	names := []string{"db", "net"}
	for i := range 60 {
		names = append(names, fmt.Sprintf("app-%02d", i))
	}
	sim := apptest.SimWith(t, hcpsim.Options{}, names...)
	sim.Grant("net", names[2:]...)
	w := apptest.Start(t, apptest.Options{Sim: sim})
	b := signedInAt(t, w.Client, "/orgs/acme/plan?intent=grant&producers=name:db&consumers=name:app-00")

	aPlanKeepsItsDateAndReason(t, w, b)
	aReviewIsSavedOnceWithTheMarksOfEachPage(t, w, b)
	aDeletedWorkspaceDoesNotBlockASelection(w, b)
}

func wantValue(b *browser.Browser, selector, value string) {
	b.Until(`document.querySelector(` + browser.JS(selector) + `)?.value === ` + browser.JS(value))
}

func aPlanKeepsItsDateAndReason(t *testing.T, w *apptest.Weir, b *browser.Browser) {
	typeDate := func(days int) string {
		day := time.Now().UTC().AddDate(0, 0, days).Format(time.DateOnly)
		b.Wait("#expires_at")
		// What keys do to a date field depends on the locale.
		browser.Eval[bool](b, `(document.querySelector("#expires_at").value = `+browser.JS(day)+`,
			document.querySelector("#expires_at").dispatchEvent(new Event("input", {bubbles: true})))`)
		return day
	}
	first := typeDate(7)
	b.Fill("#reason", "Backfill")
	b.Click("button[value=preview]")
	b.See("#steps", "Ends on "+first)
	wantValue(b, "#expires_at", first)
	wantValue(b, "#reason", "Backfill")
	b.Screenshot("plan-end-date")

	second := typeDate(14)
	b.Click("button[value=apply]")
	b.See("#change[data-status=applied]", "Backfill")
	apptest.Equal(t, "the end", w.Get("~/workspaces/db/consumers").Strings("items.#.expires_at"), second+"T23:59:59Z")

	b.Go("/orgs/acme/workspaces/db")
	b.Screenshot("grant-row")
	b.ClickText("#consumers a", "End date")
	b.Click("[name=never_expires]")
	b.Screenshot("plan-remove-end")
	b.Click("button[value=apply]")
	b.See("#change[data-status=applied]", "With no end date")
}

func aReviewIsSavedOnceWithTheMarksOfEachPage(t *testing.T, w *apptest.Weir, b *browser.Browser) {
	b.Go("/orgs/acme/review?select=name:net")
	b.ClickText(".review-rows label", "Keep")
	b.Fill("#reason", "Yearly audit")
	b.ClickText(".pager button", "Next")
	b.See("#page", "With 1 decision on other pages")
	b.ClickText(".review-rows label", "Keep")
	b.Screenshot("review-second-page")
	b.ClickText(".pager button", "Previous")
	b.Until(`document.querySelectorAll("[value=keep]:checked").length === 1 && document.querySelector(".pager").textContent.includes("1–50")`)

	// The listener runs after the page's own, and counts the submissions that would go out.
	sent := browser.Eval[int](b, `(() => {
		let sent = 0;
		addEventListener("submit", (event) => { if (!event.defaultPrevented) sent++; });
		const save = document.querySelector("button[value=save]");
		save.click();
		save.click();
		return sent;
	})()`)
	if sent != 1 {
		t.Errorf("a double click sent the form %d times", sent)
	}
	b.See("main", "Recorded 2 decisions to keep")
	apptest.Equal(t, "the keeps", w.Get("~/events?action=access_kept").Strings("items.#.reason"), "Yearly audit", "Yearly audit")
}

func aDeletedWorkspaceDoesNotBlockASelection(w *apptest.Weir, b *browser.Browser) {
	b.Go("/orgs/acme/workspaces")
	b.Click(`[aria-label="Select app-01"]`)
	b.Click(`[aria-label="Select app-02"]`)
	w.Sim.Delete("app-01")
	w.Sync()
	b.ClickText("#picked button", "Grant")
	b.See(".plan-form", "leaves out 1 selected workspace")
	wantValue(b, "#producers", "name:app-02")
}
