package e2e_test

import (
	"net/http"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/weir/weir/internal/domain/rights"
	"github.com/weir/weir/internal/testkit/apptest"
	"github.com/weir/weir/internal/testkit/browser"
)

func TestTheRulesEditorFromAMistakeToAGrant(t *testing.T) {
	t.Parallel()
	w := apptest.Start(t, apptest.Options{})
	admin := w.NewToken(rights.Role{Name: rights.Admin, Org: "acme"})
	b := signedInAt(t, admin, "/orgs/acme/rules")
	const source = `share "cache" {
  producers { names = ["redis-qa"] }
  consumers { names = ["web-qa"] }
}
`
	b.Fill("#source", strings.NewReplacer("\n", kb.Enter, "consumers", "onsumers").Replace(source))
	b.Do(chromedp.KeyEvent(kb.Enter, chromedp.KeyModifiers(chromedp.ModifierCtrl)))
	b.See("#diagnostics", `Did you mean "consumers"?`)
	b.See(".gutter mark", "3")
	b.ClickText("#diagnostics button", "Line 3, column 3")
	b.Press("c")

	// The session ends before the text is saved.
	w.Delete("/api/v1/tokens/" + w.Get("/api/v1/tokens").JSON("items.0.id").String()).Want(http.StatusNoContent)
	b.Click("#preview")
	b.See("[role=alert]", "You are signed out")
	b.SignIn(w.Token)
	b.Go("/orgs/acme/rules")
	b.ClickText("button", "Restore it")

	b.Click("#preview")
	b.See("#rules-plan", "1 grant on 1 producer")
	b.ClickText("button", "Save and apply 1 step")
	b.See("#change[data-status=applied]", "By the rule cache")
	if got := string(w.Get("~/rules").Body); got != source || !w.Sim.MayRead("web-qa", "redis-qa") {
		t.Errorf("the consumers of redis-qa are %q, and the rules are:\n%s", w.Sim.Consumers("redis-qa"), got)
	}

	b.ClickText("a", "Back to rules")
	b.See("#versions", "in force")
	if browser.Eval[bool](b, `document.querySelector("#rules-draft").checkVisibility()`) {
		t.Error("the saved text is still offered as a draft")
	}
}
