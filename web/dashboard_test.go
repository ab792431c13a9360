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
)

func by(t *testing.T, c apptest.Client) person { return person{t, c.URL, c.Token} }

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
		by(t, stranger).open("~").shows(403, "Ask a Weir admin", "!network-prod")
		by(t, stranger).open("/").shows(200, "No organization yet")
		by(t, w.Client).open("/orgs/nowhere").shows(404, "nowhere", "Go to the start")
		by(t, viewer).open("~/workspaces/nope").shows(404, `no workspace "nope"`, "Search workspaces")
		by(t, viewer).open("~/nope").shows(404, "no page at this address")
		for _, query := range []string{"kind=edge", "fold=size", "color=tag:", "depth=0", "direction=up", "open=x"} {
			by(t, viewer).open("~?"+query).shows(422, "not valid", "Open the graph")
		}
		for _, path := range []string{"", "/workspaces", "/order"} {
			by(t, viewer).open("~"+path+"?select=projct:x").shows(422, `Did you mean "project"?`)
			by(t, viewer).open("~"+path+"?select=zzz").shows(200, "No workspace matches", "Show all")
		}
	})

	t.Run("focus follows depth, direction and layers", func(t *testing.T) {
		const around = "/orgs/acme?view=table&focus=eks-addons-prod"
		by(t, viewer).open(around+"&depth=1").shows(200, "3 workspaces,", "eks-prod", "ingress-prod")
		by(t, viewer).open(around+"&depth=1&direction=upstream").shows(200, "2 workspaces,", "eks-prod", "!ingress-prod")
		by(t, viewer).open(around+"&depth=all&direction=downstream").shows(200, "4 workspaces,", "cdn-prod")
		by(t, viewer).open(around+"&depth=all&direction=downstream&kind=trigger").shows(200, "2 workspaces, 1 edge")
	})

	t.Run("an edge shows its evidence", func(t *testing.T) {
		by(t, viewer).open("~/panel?select=prod&fold=none&show="+id("eks-prod")+"&to="+id("eks-addons-prod")).shows(200, "data.terraform_remote_state.eks", "state serial", "Can read grant", "Re-runs trigger")
		by(t, viewer).open("~/panel?show=group:project/platform&to=group:project/payments").shows(200, "eks-prod to ledger-prod")
		by(t, viewer).open("~/panel?show=ws-gone").shows(200, "Not in this view")
	})

	t.Run("an export holds the view", func(t *testing.T) {
		for _, format := range []string{"dot", "mermaid", "csv"} {
			reply := viewer.Get("/orgs/acme/export?focus=cdn-prod&depth=1&kind=read&format=" + format).Want(200)
			if body := string(reply.Body); !strings.Contains(body, "web-prod") || strings.Contains(body, "-qa") ||
				!strings.HasPrefix(reply.Header.Get("Content-Disposition"), "attachment") {
				t.Errorf("%s: %v\n%s", format, reply.Header, body)
			}
		}
		by(t, viewer).open("~/export?format=svg").shows(422, "Use dot, mermaid or csv")
	})

	t.Run("the table sorts and pages", func(t *testing.T) {
		by(t, viewer).open("~/workspaces").shows(200, "1–50 of", "accounts-api-dev", "!web-prod")
		by(t, viewer).open("~/workspaces?sort=-name").shows(200, "Tags web-qa")
		by(t, viewer).open("~/workspaces?page=99").shows(200, "101–", "web-prod")
		by(t, viewer).open("~/workspaces?sort=-readers").shows(200, "Tags network-prod")
	})

	t.Run("a workspace shows who may read beside who does", func(t *testing.T) {
		by(t, viewer).open("~/workspaces/VAULT-PROD").shows(200,
			"3 can read it · 2 known readers", "checkout-prod grant first seen just now no read seen", "data.terraform_remote_state.vault",
			"Owned by tfe_workspace_settings.", "env=prod direct", "team=security inherited", "applied", "Consumer list just now")
		by(t, viewer).open("~/workspaces/ledger-prod").shows(200, "billing-prod not allowed", "Propose to grant billing-prod", "0 known readers · 1 denied")
		by(t, viewer).open("~/workspaces?select=name:ledger-prod").shows(200, "explicit 0 1 denied 0")
		by(t, viewer).open("~/workspaces/warehouse-prod").shows(200, "dashboards-prod stale")
		by(t, viewer).open("~/workspaces/legacy-reports-prod").shows(200, "no such workspace", "through global sharing", "!Add a consumer")
		by(t, viewer).open("~/workspaces/legacy-reports-prod?all=consumers").shows(200, "accounts-api-dev global no read seen")
	})

	t.Run("pages offer what the person may do", func(t *testing.T) {
		by(t, viewer).open("~/workspaces/payments-db-prod").shows(200, "Propose to revoke", "!Revoke")
		by(t, payments).open("~/workspaces/payments-db-prod").shows(200, "Revoke airflow-dev on payments-db-prod", "Propose to revoke payments-db-prod on kms-prod")
		by(t, viewer).open("~/overview").shows(200, "!Sync now")
		by(t, payments).open("~/overview").shows(200, "Sync now")
		wantAnswer(t, viewer, "POST", "/orgs/acme/sync", 403, "")
		wantAnswer(t, payments, "POST", "/orgs/acme/sync?confirm_missing=true", 403, "")
		wantAnswer(t, payments, "POST", "/orgs/acme/sync?return=/orgs/acme/order", 303, "/orgs/acme/order")
		wantAnswer(t, payments, "POST", "/orgs/acme/sync?return=//example.com", 303, "/")
	})

	t.Run("the check explains and offers the grant", func(t *testing.T) {
		const check = "/orgs/acme/check?consumer=web-prod&producer="
		by(t, w.Client).open(check+"network-prod").shows(200, "Yes", "shared with the whole organization", "!Grant access")
		for producer, action := range map[string]string{"kms-prod": "action=grant", "metrics-prod": "action=admit"} {
			if s := by(t, w.Client).open(check+producer).shows(200, "No web-prod may not read", "Grant access"); !strings.Contains(s.html, action) {
				t.Errorf("the check of %s does not offer %s", producer, action)
			}
		}
		by(t, w.Client).open(check+"web-prod").shows(200, "may always read its own")
		by(t, w.Client).open(check+"nope").shows(404, `no workspace "nope"`, "Check")
	})

	t.Run("order names waves and cycles", func(t *testing.T) {
		const order = "/orgs/acme/order?select=name:network-prod,cdn-prod"
		by(t, viewer).open(order).shows(200, "Wave 1 1 workspace network-prod Wave 2 1 workspace cdn-prod")
		by(t, viewer).open(order+"&direction=destroy").shows(200, "Wave 1 1 workspace cdn-prod")
		by(t, viewer).open("~/order").shows(200, "1 cycle.", "fraud-check-prod and payments-api-prod")
	})

	t.Run("the overview sums up", func(t *testing.T) {
		by(t, viewer).open("~/overview").shows(200, "6 global", "7 project", "possible reads", "billing-prod", "all known", "Most exposed")
	})

	t.Run("completion", func(t *testing.T) {
		if got := viewer.Get("/orgs/acme/suggest?text=tag:env=prod+project:pay").Want(200).JSON("0.text").String(); got != "tag:env=prod project:payments" {
			t.Errorf("got %q", got)
		}
	})

	t.Run("refresh reads upstream", func(t *testing.T) {
		w.Sim.Grant("cdn-dev", "search-dev")
		wantAnswer(t, viewer, "POST", "/orgs/acme/workspaces/cdn-dev/refresh", 303, "/orgs/acme/workspaces/cdn-dev")
		by(t, viewer).open("~/workspaces/cdn-dev").shows(200, "search-dev grant")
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

	s := by(t, w.Client).open("~/workspaces/net").shows(200, "Open in Terraform")
	if upstream := w.Sim.URL + "/app/acme/workspaces/net"; !strings.Contains(s.html, upstream) {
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
		s := by(t, w.Client).open("~"+path).shows(200, phrases...).shows(200, "!no read seen", "!unused")
		if !strings.Contains(s.html, "State reading is off") || !strings.Contains(s.html, "Read-only.") {
			t.Errorf("%s lacks the banner", path)
		}
	}
}
