package e2e_test

import (
	"fmt"
	"regexp"
	"strings"

	"github.com/weir/weir/internal/hcpsim"
	"github.com/weir/weir/internal/testkit/browser"
)

// longName is as long as names get upstream.
var longName = "ledger-" + strings.Repeat("reconciliation_", 5) + "eu1-prod"

// longNamed reads, is read and has a finding, so that its name is on most pages.
func longNamed() hcpsim.Workspace {
	return hcpsim.Workspace{
		Name: longName, Project: "payments", Tags: map[string]string{"env": "prod"}, Sharing: hcpsim.Explicit, RunStatus: "applied",
		Consumers: []string{"ledger-prod"}, State: hcpsim.Reading("ledger-prod", "dns-zones"),
	}
}

// outOfView lists what a person would have to scroll sideways to reach. On a phone a table may scroll, but not its controls.
const outOfView = `(async () => {
	const found = [], root = document.documentElement;
	const outside = (e) => e.getBoundingClientRect().left < -1 || e.getBoundingClientRect().right > root.clientWidth + 1;
	const shown = (selector) => [...document.querySelectorAll(selector)].filter((e) => e.checkVisibility());
	if (root.scrollWidth > root.clientWidth) found.push("the page's right edge");
	for (const e of shown("main :is(input, select, button, .button)").filter(outside)) found.push(e.outerHTML.slice(0, 100));
	for (const e of shown(".table-scroll")) {
		if (innerWidth >= 1280 && e.scrollWidth > e.clientWidth + 1) found.push("the last columns of " + e.ariaLabel);
	}
	for (const menu of shown("details.menu")) {
		await new Promise((done) => (menu.addEventListener("toggle", () => setTimeout(done), {once: true}), menu.open = true));
		if (outside(menu.querySelector(".menu-body"))) found.push("the menu " + menu.querySelector("summary").textContent);
		await new Promise((done) => (menu.addEventListener("toggle", done, {once: true}), menu.open = false));
	}
	return found.slice(0, 3);
})()`

// fit checks the page on screen at the widths of a phone and of a laptop.
func (a *auditor) fit() {
	a.t.Helper()
	width, path := browser.Eval[int64](a.Browser, "innerWidth"), a.Path()
	for _, tried := range []int64{390, 1280} {
		a.Resize(tried, 900)
		for _, what := range browser.Eval[[]string](a.Browser, outOfView) {
			a.t.Errorf("%s at %d px: out of view: %s", path, tried, what)
		}
		for _, theme := range []string{"dark", "light"} {
			a.Theme(theme)
			a.Screenshot(fmt.Sprintf("%d-%s-%02d%.40s", tried, theme, len(a.seen), notInFileName.ReplaceAllString(strings.TrimPrefix(path, "/orgs/acme"), "-")))
		}
	}
	a.Resize(width, 900)
}

var notInFileName = regexp.MustCompile(`\W+`)
