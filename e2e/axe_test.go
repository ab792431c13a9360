package e2e_test

import (
	"net/http"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/go-chi/chi/v5"
	"github.com/oauth2-proxy/mockoidc"

	"github.com/weir/weir/internal/app"
	"github.com/weir/weir/internal/domain/rights"
	"github.com/weir/weir/internal/hcpsim"
	"github.com/weir/weir/internal/testkit/apptest"
	"github.com/weir/weir/internal/testkit/browser"
)

// auditor runs axe-core on what a browser shows.
type auditor struct {
	*browser.Browser
	t    *testing.T
	axe  string
	seen []string
}

func axeSource(t *testing.T) string {
	t.Helper()
	source, err := os.ReadFile("../node_modules/axe-core/axe.min.js")
	if err != nil && os.Getenv("CI") == "true" {
		t.Fatalf("axe-core is missing: run npm ci (%v)", err)
	} else if err != nil {
		t.Skip("axe-core is missing: run npm ci")
	}
	return string(source)
}

// touching lists the words of two elements that are drawn with no space between them. templ drops the space before a
// component, and the markup cannot tell that from a gap that CSS makes.
const touching = `(() => {
	const box = (node, at) => {
		const range = new Range();
		range.setStart(node, at), range.setEnd(node, at + 1);
		return range.getBoundingClientRect();
	};
	const found = [], texts = document.createTreeWalker(document.body, NodeFilter.SHOW_TEXT,
		(node) => node.parentElement.checkVisibility() && node.parentElement.getBoundingClientRect().width > 1);
	for (let left = texts.nextNode(), right; (right = texts.nextNode()); left = right) {
		if (!/[\w,.:;?]$/.test(left.data) || !/^\w/.test(right.data)) continue;
		if (left.parentElement.matches("mark")) continue; // It marks the one letter at which a selector went wrong.
		const l = box(left, left.length - 1), r = box(right, 0);
		if (l.width && r.width && l.top < r.bottom && r.top < l.bottom && Math.abs(r.left - l.right) < 2) {
			found.push(left.data.slice(-30) + "|" + right.data.slice(0, 30));
		}
	}
	return found;
})()`

// audit checks the page on screen: that it fits, that no words touch, every rule in the light theme, and in the dark those that depend on colour.
func (a *auditor) audit() {
	a.t.Helper()
	a.Until("true")
	path := a.Path()
	a.seen = append(a.seen, strings.Split(path, "?")[0])
	a.fit()
	for _, words := range browser.Eval[[]string](a.Browser, touching) {
		a.t.Errorf("%s lacks a space at %q", path, words)
	}
	if !browser.Eval[bool](a.Browser, `"axe" in window`) {
		browser.Eval[bool](a.Browser, a.axe+";true")
	}
	for _, pass := range [][2]string{{"dark", `runOnly: ["color-contrast", "link-in-text-block"]`}, {"light", ""}} {
		a.Theme(pass[0])
		violations := browser.Eval[[]string](a.Browser, `axe.run({resultTypes: ["violations"], preload: false, `+pass[1]+`}).then((result) =>
			result.violations.filter((v) => v.impact === "serious" || v.impact === "critical").map((v) =>
				v.id + " on " + v.nodes.length + " elements, such as " + v.nodes[0].html.slice(0, 200) + ": " + v.nodes[0].failureSummary))`)
		for _, violation := range violations {
			a.t.Errorf("%s, %s: %s", path, pass[0], violation)
		}
	}
}

func (a *auditor) visit(paths ...string) {
	a.t.Helper()
	for _, path := range paths {
		a.Go(strings.Replace(path, "~", "/orgs/acme", 1))
		a.audit()
	}
}

// wantEveryPageSeen fails for a route of the dashboard that gives a page and was not audited.
func (a *auditor) wantEveryPageSeen(routes chi.Routes) {
	a.t.Helper()
	noPage := regexp.MustCompile(`^/(api/|static/|signin/|healthz|readyz|metrics|$)|/(panel|export|suggest|status|live)$`)
	_ = chi.Walk(routes, func(method, route string, _ http.Handler, _ ...func(http.Handler) http.Handler) error {
		page := regexp.MustCompile("^" + regexp.MustCompile(`\{\w+\}`).ReplaceAllString(strings.TrimSuffix(route, "/"), "[^/]+") + "$")
		if method == http.MethodGet && !noPage.MatchString(route) && !slices.ContainsFunc(a.seen, page.MatchString) {
			a.t.Errorf("no audit covers %s", route)
		}
		return nil
	})
}

func TestEveryPageFitsTheScreenAndHasNoSeriousViolation(t *testing.T) {
	t.Parallel()
	axe := axeSource(t)
	idp, useProvider := mockProvider(t)
	w := apptest.Start(t, apptest.Options{Configure: func(cfg *app.Config) {
		useProvider(cfg)
		cfg.ReadTeams, cfg.ReadOutputs = true, true
	}})
	w.Sim.Add(longNamed())
	w.Sync()
	w.Put("~/workspaces/"+longName+"/consumers/ledger-db-prod?reason=Backfill", nil)
	a := &auditor{Browser: browser.Start(t, w.URL), t: t, axe: axe}

	a.visit("/signin", "/signin/link?code=wrong")
	idp.QueueUser(&mockoidc.MockUser{Subject: "42"})
	a.Go("/signin/oidc")
	a.See("h1", "no role")
	a.audit()
	a.ClickText("main button", "Sign out")
	a.See("h1", "Sign in")
	a.SignIn(w.Token)

	viewer := w.NewToken(rights.Role{Name: rights.Viewer, Org: "acme"})
	proposal := viewer.Put("~/workspaces/vault-dev/consumers/cart-dev?propose=true&reason=Secrets", nil).Want(http.StatusAccepted).JSON("id").String()
	made := w.Put("~/workspaces/redis-qa/consumers/web-qa?reason=Sessions", nil).JSON("id").String()
	today := time.Now().UTC().Format(time.DateOnly)
	finding := w.Get("~/findings").JSON("items.0.id").String()
	owned := w.Get("~/workspaces?select=managed:true+sharing:explicit").JSON("items.0.name").String()
	inCode := viewer.Put("~/workspaces/"+owned+"/consumers/web-dev?propose=true&reason=Secrets", nil).Want(http.StatusAccepted).JSON("id").String()
	w.Post("~/changes/"+inCode+"/approve", map[string]any{"as_code": true}).Want(http.StatusAccepted)
	w.Put("~/rules", "# None yet.\n").Want(http.StatusOK)
	w.Post("/api/v1/bindings", map[string]string{"group": "payments", "role": "editor", "org": "acme", "scope": "project:payments"})

	w.Put("~/run-task?global=true", nil).Want(http.StatusAccepted)
	apptest.Eventually(t, "the run task", func() bool { return w.Get("~/run-task").JSON("global.status").String() == "covered" })
	code, err := hcpsim.Pack(os.DirFS(folderOf(t, "live/cart-dev/main.tf", "data \"tfe_outputs\" \"it\" {\n  organization = \"acme\"\n  workspace = \"vault-prod\"\n}\noutput \"it\" { value = data.tfe_outputs.it.values.address }\n")))
	if err != nil {
		t.Fatal(err)
	}
	check := w.Sim.Run(t.Context(), hcpsim.RunSpec{Workspace: "cart-dev", Archive: code, Speculative: true}).Tasks[0].ID

	a.visit(
		"~/checks", "~/checks/"+check, "~/webhooks/run-task?select=name:ledger-*",
		"~", "~?focus=eks-addons-prod&show="+w.Sim.ID("eks-addons-prod"), "~?focus=eks-addons-prod&view=table", "~?select=colour:red",
		"~/overview", "~/evidence", "~/migration", "~/workspaces?select=tag:env=prod+project:payments", "~/workspaces/ledger-prod", "~/workspaces/"+longName, "~/workspaces/alerts-prod",
		"~/review?select=name:ledger-*", "~/compare?at="+today, "~/workspaces/ledger-prod?at="+today, "~?focus=eks-addons-prod&at="+today,
		"~/check?producer=ledger-prod&consumer=billing-prod&at="+today,
		"~/order?select=project:payments", "~/check?producer=ledger-prod&consumer=billing-prod", "~/missing",
		"~/plan?intent=narrow&producers=name:dns-zones", "~/plan?intent=revoke&producers=name:eks-prod&consumers=name:*",
		"~/plan?intent=grant&producers=net&consumers=", "~/plan?action=grant&producer=metrics-prod&consumer=cart-prod",
		"~/plan?intent=narrow&producers=name:dns-zones&format=tfvars", "~/terraform?select=name:ledger-*",
		"~/changes", "~/changes/"+proposal, "~/changes/"+made, "~/changes/"+inCode, "~/history", "~/findings/"+finding,
		"~/webhooks?select=name:ledger-*", "/access/bindings", "/access/events", "~/findings?severity=high",
	)
	a.ClickText("button", "Dismiss…")
	a.audit()

	a.Go("/orgs/acme/workspaces/ledger-prod?at=" + time.Now().UTC().Format(time.RFC3339Nano))
	wantValue(a.Browser, "[name=at]", today)

	a.Go("/access")
	a.Fill("#name", "ci\r")
	a.Wait("#secret")
	a.audit()

	a.Go("/orgs/acme/rules")
	for result, source := range map[string]string{
		"#diagnostics": "share {",
		"#rules-plan":  "share \"a\" {\rproducers { names = [\"vault-qa\"] }\rconsumers { names = [\"web-qa\"] }\r}",
	} {
		a.Fill("#source", source)
		a.Click("#preview")
		a.See(result, "")
		a.audit()
	}

	a.Resize(390, 800)
	a.visit("~", "~/changes/"+proposal)
	a.wantEveryPageSeen(w.Routes)
}
