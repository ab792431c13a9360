package browser

import (
	"context"
	"encoding/json"
	"fmt"
	"time"

	"github.com/chromedp/chromedp"
)

// Eval returns the value of a JavaScript expression, or of the promise that it gives.
func Eval[T any](b *Browser, expression string) T {
	b.t.Helper()
	return run(b, chromedp.Evaluate[T](expression, chromedp.EvalAwaitPromise))
}

// JS spells a value as JavaScript.
func JS(value any) string {
	text, err := json.Marshal(value)
	if err != nil {
		panic(err)
	}
	return string(text)
}

// Until waits, across navigations, until a page has loaded on which a JavaScript expression is truthy.
func (b *Browser) Until(expression string) {
	b.t.Helper()
	await[bool](b, expression, "Boolean("+expression+") || null")
}

// await returns the first value of an expression that is not null.
func await[T any](b *Browser, what, expression string) T {
	b.t.Helper()
	ctx, cancel := context.WithTimeout(b.ctx, patience)
	defer cancel()
	var last error
	for ; ctx.Err() == nil; time.Sleep(20 * time.Millisecond) {
		// A question put to a page that is being left may never be answered.
		attempt, giveUp := context.WithTimeout(ctx, patience/8)
		value, err := chromedp.Run(attempt, chromedp.Evaluate[*T](`document.readyState === "complete" ? (`+expression+`) : null`))
		giveUp()
		if err == nil && value != nil {
			return *value
		}
		if ctx.Err() == nil {
			last = err
		}
	}
	b.t.Fatalf("browser: waited in vain for %s (last error: %v) at %s, which shows:\n%.3000s",
		what, last, b.Path(), Eval[string](b, "document.body.innerText"))
	panic("unreachable")
}

// Wait waits until an element matches a CSS selector.
func (b *Browser) Wait(selector string) {
	b.t.Helper()
	b.Until("document.querySelector(" + JS(selector) + ")")
}

// See waits until a visible element that matches a CSS selector holds this text.
func (b *Browser) See(selector, text string) {
	b.t.Helper()
	await[bool](b, fmt.Sprintf("%q in %s", text, selector), visible(selector, text)+" ? true : null")
}

// visible is an expression for the first visible element that matches and holds text.
func visible(selector, text string) string {
	return fmt.Sprintf(`[...document.querySelectorAll(%s)].find((e) => e.checkVisibility() && e.textContent.replace(/\s+/g, " ").includes(%s))`,
		JS(selector), JS(text))
}

// Text is the text of the first visible element that matches.
func (b *Browser) Text(selector string) string {
	b.t.Helper()
	return await[string](b, selector, visible(selector, "")+"?.innerText ?? null")
}

// Path is the address on screen, without the site.
func (b *Browser) Path() string {
	b.t.Helper()
	return Eval[string](b, "location.pathname + location.search")
}

// Click clicks with the mouse on the first visible element that matches.
func (b *Browser) Click(selector string) {
	b.t.Helper()
	b.ClickText(selector, "")
}

// ClickText clicks with the mouse on the first visible element that matches and holds this text, once nothing covers it.
func (b *Browser) ClickText(selector, text string) {
	b.t.Helper()
	at := await[[2]float64](b, fmt.Sprintf("%s %q to be clickable", selector, text), `((e) => {
		if (!e || e.disabled) return null;
		e.scrollIntoView({block: "center", inline: "nearest"});
		const r = e.getClientRects()[0], at = [r.x + r.width / 2, r.y + r.height / 2];
		return e.contains(document.elementFromPoint(...at)) ? at : null;
	})(`+visible(selector, text)+`)`)
	b.Do(chromedp.MouseClickXY(at[0], at[1]))
}

// Fill focuses a field and types text over what it holds.
func (b *Browser) Fill(selector, text string) {
	b.t.Helper()
	await[bool](b, selector, `((e) => e ? (e.focus(), e.select(), true) : null)(`+visible(selector, "")+`)`)
	b.Press("\b" + text)
}

// Choose picks the option with this value in a select element.
func (b *Browser) Choose(selector, value string) {
	b.t.Helper()
	await[bool](b, fmt.Sprintf("the option %q of %s", value, selector), `((e, value) => {
		if (!e || ![...e.options].some((option) => option.value === value)) return null;
		e.value = value;
		e.dispatchEvent(new Event("change", {bubbles: true}));
		return true;
	})(`+visible(selector, "")+`, `+JS(value)+`)`)
}

// Press types keys into whatever has the focus. Package chromedp/kb names those that are no letters; "\r" is Enter.
func (b *Browser) Press(keys string) {
	b.t.Helper()
	b.Do(chromedp.KeyEvent(keys))
}
