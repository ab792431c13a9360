package web_test

import (
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"

	"github.com/weir/weir/internal/app"
	"github.com/weir/weir/internal/domain/rights"
	"github.com/weir/weir/internal/hcpsim"
	"github.com/weir/weir/internal/testkit/apptest"
	"github.com/weir/weir/internal/testkit/hcpsimtest"
	"github.com/weir/weir/internal/testkit/pagetest"
)

// fetch sends one request and follows no redirect.
func fetch(t *testing.T, c apptest.Client, method, path string, headers ...string) *http.Response {
	t.Helper()
	r, err := http.NewRequestWithContext(t.Context(), method, c.URL+path, nil)
	if err != nil {
		t.Fatal(err)
	}
	if c.Token != "" {
		r.Header.Set("Authorization", "Bearer "+c.Token)
	}
	for i := 0; i < len(headers); i += 2 {
		r.Header.Set(headers[i], headers[i+1])
	}
	reply, err := http.DefaultTransport.RoundTrip(r)
	if err != nil {
		t.Fatal(err)
	}
	return reply
}

func wantAnswer(t *testing.T, c apptest.Client, method, path string, status int, location string, headers ...string) {
	t.Helper()
	reply := fetch(t, c, method, path, headers...)
	defer reply.Body.Close()
	if reply.StatusCode != status || reply.Header.Get("Location") != location {
		body, _ := io.ReadAll(reply.Body)
		t.Errorf("%s %s: %d to %q, want %d to %q\n%.300s", method, path, reply.StatusCode, reply.Header.Get("Location"), status, location, body)
	}
}

func TestDashboardOfTheDemo(t *testing.T) {
	t.Parallel()
	w := apptest.Start(t, apptest.Options{})
	viewer := w.NewToken(rights.Role{Name: rights.Viewer, Org: "acme"})
	payments := w.NewToken(rights.Role{Name: rights.Editor, Org: "acme", Scope: "project:payments"})
	id := w.Sim.ID

	t.Run("sign-in comes first and leads back", func(t *testing.T) {
		nobody := w.As("")
		wantAnswer(t, nobody, "GET", "/orgs/acme/order?select=a", 303, "/signin?return=%2Forgs%2Facme%2Forder%3Fselect%3Da")
		wantAnswer(t, nobody, "POST", "/orgs/acme/sync", 303, "/signin?return=%2Forgs%2Facme%2Foverview", "Referer", w.URL+"/orgs/acme/overview")
		wantAnswer(t, nobody, "GET", "/orgs/acme/status", 401, "", "Weir-Live", "true")
		wantAnswer(t, viewer, "GET", "/", 303, "/orgs/acme")
	})

	t.Run("failures say what to do next", func(t *testing.T) {
		stranger := w.NewToken(rights.Role{Name: rights.Viewer, Org: "other"})
		pagetest.By(t, stranger).Open("~").Shows(403, "Ask a Weir admin", "!network-prod")
		pagetest.By(t, stranger).Open("/").Shows(200, "No organization yet")
		pagetest.By(t, w.Client).Open("/orgs/nowhere").Shows(404, "nowhere", "Go to the start")
		pagetest.By(t, viewer).Open("~/workspaces/nope").Shows(404, `no workspace "nope"`, "Search workspaces")
		pagetest.By(t, viewer).Open("~/nope").Shows(404, "no page at this address")
		for _, query := range []string{"kind=edge", "fold=size", "color=tag:", "depth=0", "direction=up", "open=x"} {
			pagetest.By(t, viewer).Open("~?"+query).Shows(422, "not valid", "Open the graph")
		}
		for _, path := range []string{"", "/workspaces", "/order"} {
			pagetest.By(t, viewer).Open("~"+path+"?select=projct:x").Shows(422, `Did you mean "project"?`)
			pagetest.By(t, viewer).Open("~"+path+"?select=zzz").Shows(200, "No workspace matches", "Show all")
		}
	})

	t.Run("focus follows depth, direction and layers", func(t *testing.T) {
		const around = "/orgs/acme?view=table&focus=eks-addons-prod"
		pagetest.By(t, viewer).Open(around+"&depth=1").Shows(200, "3 workspaces,", "eks-prod", "ingress-prod")
		pagetest.By(t, viewer).Open(around+"&depth=1&direction=upstream").Shows(200, "2 workspaces,", "eks-prod", "!ingress-prod")
		pagetest.By(t, viewer).Open(around+"&depth=all&direction=downstream").Shows(200, "4 workspaces,", "cdn-prod")
		pagetest.By(t, viewer).Open(around+"&depth=all&direction=downstream&kind=trigger").Shows(200, "2 workspaces, 1 edge")
	})

	t.Run("an edge shows its evidence", func(t *testing.T) {
		pagetest.By(t, viewer).Open("~/panel?select=prod&fold=none&show="+id("eks-prod")+"&to="+id("eks-addons-prod")).Shows(200, "data.terraform_remote_state.eks", "state serial", "Can read grant", "Re-runs trigger")
		pagetest.By(t, viewer).Open("~/panel?show=group:project/platform&to=group:project/payments").Shows(200, "eks-prod to ledger-prod")
		pagetest.By(t, viewer).Open("~/panel?show=ws-gone").Shows(200, "Not in this view")
	})

	t.Run("an export holds the view", func(t *testing.T) {
		for _, format := range []string{"dot", "mermaid", "csv"} {
			reply := viewer.Get("/orgs/acme/export?focus=cdn-prod&depth=1&kind=read&format=" + format).Want(200)
			if body := string(reply.Body); !strings.Contains(body, "web-prod") || strings.Contains(body, "-qa") ||
				!strings.HasPrefix(reply.Header.Get("Content-Disposition"), "attachment") {
				t.Errorf("%s: %v\n%s", format, reply.Header, body)
			}
		}
		pagetest.By(t, viewer).Open("~/export?format=svg").Shows(422, "Use dot, mermaid or csv")
	})

	t.Run("the table sorts and pages", func(t *testing.T) {
		pagetest.By(t, viewer).Open("~/workspaces").Shows(200, "1–50 of", "accounts-api-dev", "!web-prod")
		pagetest.By(t, viewer).Open("~/workspaces?sort=-name").Shows(200, "Tags web-qa")
		pagetest.By(t, viewer).Open("~/workspaces?page=99").Shows(200, "101–", "web-prod")
		pagetest.By(t, viewer).Open("~/workspaces?sort=-readers").Shows(200, "Tags network-prod")
	})

	t.Run("a workspace shows who may read beside who does", func(t *testing.T) {
		pagetest.By(t, viewer).Open("~/workspaces/VAULT-PROD").Shows(200,
			"3 can read it · 2 known readers", "checkout-prod grant first seen just now no read seen", "data.terraform_remote_state.vault",
			"Owned by tfe_workspace_settings.", "env=prod direct", "team=security inherited", "applied", "Consumer list just now")
		pagetest.By(t, viewer).Open("~/workspaces/ledger-prod").Shows(200, "billing-prod not allowed", "Propose to grant billing-prod", "0 known readers · 1 denied")
		pagetest.By(t, viewer).Open("~/workspaces?select=name:ledger-prod").Shows(200, "explicit 0 1 denied 0")
		pagetest.By(t, viewer).Open("~/workspaces/warehouse-prod").Shows(200, "dashboards-prod may be stale")
		pagetest.By(t, viewer).Open("~/workspaces/legacy-reports-prod").Shows(200, "no such workspace", "through global sharing", "!Add a consumer")
		pagetest.By(t, viewer).Open("~/workspaces/legacy-reports-prod?all=consumers").Shows(200, "accounts-api-dev global no read seen")
	})

	t.Run("pages offer what the person may do", func(t *testing.T) {
		pagetest.By(t, viewer).Open("~/workspaces/payments-db-prod").Shows(200, "Propose to revoke", "!Revoke")
		pagetest.By(t, payments).Open("~/workspaces/payments-db-prod").Shows(200, "Revoke airflow-dev on payments-db-prod", "Propose to revoke payments-db-prod on kms-prod")
		pagetest.By(t, viewer).Open("~/overview").Shows(200, "!Sync now")
		pagetest.By(t, payments).Open("~/overview").Shows(200, "Sync now")
		wantAnswer(t, viewer, "POST", "/orgs/acme/sync", 403, "")
		wantAnswer(t, payments, "POST", "/orgs/acme/sync?confirm_missing=true", 403, "")
		wantAnswer(t, payments, "POST", "/orgs/acme/sync?return=/orgs/acme/order", 303, "/orgs/acme/order")
		wantAnswer(t, payments, "POST", "/orgs/acme/sync?return=//example.com", 303, "/")
	})

	t.Run("the check explains and offers the grant", func(t *testing.T) {
		const check = "/orgs/acme/check?consumer=web-prod&producer="
		pagetest.By(t, w.Client).Open(check+"network-prod").Shows(200, "Yes", "shared with the whole organization", "!Grant access")
		for producer, action := range map[string]string{"kms-prod": "action=grant", "metrics-prod": "action=admit"} {
			if s := pagetest.By(t, w.Client).Open(check+producer).Shows(200, "No web-prod may not read", "Grant access"); !strings.Contains(s.HTML, action) {
				t.Errorf("the check of %s does not offer %s", producer, action)
			}
		}
		pagetest.By(t, w.Client).Open(check+"web-prod").Shows(200, "may always read its own")
		pagetest.By(t, w.Client).Open(check+"nope").Shows(404, `no workspace "nope"`, "Check")
	})

	t.Run("order names waves and cycles", func(t *testing.T) {
		const order = "/orgs/acme/order?select=name:network-prod,cdn-prod"
		pagetest.By(t, viewer).Open(order).Shows(200, "Wave 1 1 workspace network-prod Wave 2 1 workspace cdn-prod")
		pagetest.By(t, viewer).Open(order+"&direction=destroy").Shows(200, "Wave 1 1 workspace cdn-prod")
		pagetest.By(t, viewer).Open("~/order").Shows(200, "1 cycle.", "fraud-check-prod and payments-api-prod")
	})

	t.Run("the overview sums up", func(t *testing.T) {
		pagetest.By(t, viewer).Open("~/overview").Shows(200, "6 global", "7 project", "possible reads", "billing-prod", "all known", "Most exposed")
	})

	t.Run("completion", func(t *testing.T) {
		if got := viewer.Get("/orgs/acme/suggest?text=tag:env=prod+project:pay").Want(200).JSON("0.text").String(); got != "tag:env=prod project:payments" {
			t.Errorf("got %q", got)
		}
	})

	t.Run("refresh reads upstream", func(t *testing.T) {
		w.Sim.Grant("cdn-dev", "search-dev")
		wantAnswer(t, viewer, "POST", "/orgs/acme/workspaces/cdn-dev/refresh", 303, "/orgs/acme/workspaces/cdn-dev")
		pagetest.By(t, viewer).Open("~/workspaces/cdn-dev").Shows(200, "search-dev grant")
	})
}

func netAndApp(t *testing.T) *hcpsimtest.Sim {
	return apptest.SimWith(t, hcpsim.Options{}, "net", "app")
}

func TestOpeningAStaleWorkspaceReadsItAgain(t *testing.T) {
	t.Parallel()
	w := apptest.Start(t, apptest.Options{Sim: netAndApp(t)})
	w.Sim.Grant("net", "app")
	db, err := pgx.Connect(t.Context(), w.DatabaseURL)
	if err != nil {
		t.Fatal(err)
	}
	defer db.Close(t.Context())
	if _, err := db.Exec(t.Context(), `UPDATE readings SET read_at = now() - interval '2 minutes'`); err != nil {
		t.Fatal(err)
	}

	s := pagetest.By(t, w.Client).Open("~/workspaces/net").Shows(200, "Open in Terraform")
	if upstream := w.Sim.URL + "/app/acme/workspaces/net"; !strings.Contains(s.HTML, upstream) {
		t.Errorf("the page has no link to %s", upstream)
	}
	apptest.Eventually(t, "the grant made outside shows", func() bool {
		return w.Get("~/workspaces/net/consumers/app").JSON("allowed").Bool()
	})
}

func TestPromiseUnknownIsUnknownOnPages(t *testing.T) {
	t.Parallel()
	sim := netAndApp(t)
	sim.Grant("net", "app")
	sim.SetReads("app", "net")
	w := apptest.Start(t, apptest.Options{Sim: sim, Configure: func(c *app.Config) { c.ReadState, c.ReadOnly = false, true }})

	for path, phrases := range map[string][]string{
		"":                                 {"reads unknown for 2 workspaces"},
		"/overview":                        {"unknown whether they are used", "reading is off"},
		"/workspaces":                      {"1 unknown unknown"},
		"/workspaces/net":                  {"1 can read it · its readers are unknown", "Incomplete.", "app assumed", "Plan to revoke"},
		"/order":                           {"This answer is incomplete."},
		"/check?consumer=app&producer=net": {"Whether it does is unknown"},
	} {
		s := pagetest.By(t, w.Client).Open("~"+path).Shows(200, phrases...).Shows(200, "!no read seen", "!unused")
		if !strings.Contains(s.HTML, "State reading is off") || !strings.Contains(s.HTML, "Read-only.") {
			t.Errorf("%s lacks the banner", path)
		}
	}
}
