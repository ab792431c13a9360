package e2e_test

import (
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/weir/weir/internal/testkit/apptest"
	"github.com/weir/weir/internal/testkit/browser"
)

// suggestion selects the options once they answer the last key typed. Until then they may still move.
const suggestion = "[role=listbox]:not([aria-busy]) [role=option]"

// holdSuggestions keeps the server's next answer from the page until deliver(), which returns once the page has had it.
const holdSuggestions = `{
	const fetchNow = window.fetch;
	window.fetch = async (url, options) => {
		const reply = await fetchNow(url, options);
		if (!String(url).includes("/suggest")) return reply;
		const suggestions = await reply.json();
		return {json: () => new Promise((resolve) => {
			window.deliver = () => new Promise((done) => { resolve(suggestions); setTimeout(done, 0, true); });
		})};
	};
	true
}`

func TestALateAnswerLeavesTheSuggestionBeingPicked(t *testing.T) {
	t.Parallel()
	w := apptest.Start(t, apptest.Options{})
	b := signedInAt(t, w.Client, "/orgs/acme")
	const webProd = `[...document.querySelectorAll("[role=option]")].find((e) => e.firstChild.textContent === "web-prod")`
	typeAhead := func() {
		b.Go("/orgs/acme/workspaces/redis-prod")
		b.Fill("#consumer", "web-p")
		b.See(suggestion, "web-prod")
		browser.Eval[bool](b, holdSuggestions)
		b.Press("r")
		b.Until("window.deliver")
	}
	wantPicked := func(how string) {
		t.Helper()
		if got := browser.Eval[string](b, `document.querySelector("#consumer").value`); got != "web-prod" {
			t.Errorf("picking with %s left %q in the field, want web-prod", how, got)
		}
	}

	typeAhead()
	at := browser.Eval[[2]float64](b, `((e) => {
		e.scrollIntoView({block: "center"});
		const r = e.getBoundingClientRect();
		return [r.x + r.width / 2, r.y + r.height / 2];
	})(`+webProd+`)`)
	b.Do(chromedp.MouseEvent(chromedp.MousePressed, at[0], at[1], chromedp.ButtonLeft, chromedp.ClickCount(1)))
	browser.Eval[bool](b, "deliver()")
	b.Do(chromedp.MouseEvent(chromedp.MouseReleased, at[0], at[1], chromedp.ButtonLeft, chromedp.ClickCount(1)))
	wantPicked("the mouse")

	typeAhead()
	b.Press(kb.ArrowDown)
	b.Until(webProd + `.ariaSelected === "true"`)
	browser.Eval[bool](b, "deliver()")
	b.Press(kb.Tab)
	wantPicked("the keys")
}
