package api_test

import (
	"net/http"
	"testing"
	"time"

	"github.com/weir/weir/internal/app"
	"github.com/weir/weir/internal/domain/rights"
	"github.com/weir/weir/internal/hcpsim"
	"github.com/weir/weir/internal/testkit/apptest"
	"github.com/weir/weir/internal/testkit/pgtest"
	"github.com/weir/weir/internal/testkit/topologytest"
)

func aligning(c client, producer string) reply {
	c.t.Helper()
	return c.do("POST ~/plans", object{"intent": "align", "producers": "name:" + producer}, http.StatusOK)
}

func TestAScanWithNoProvenanceIsNoProof(t *testing.T) {
	t.Parallel()
	c := start(t, stateOff)
	const path = "~/workspaces/app/scan"
	c.scanned("app", "net").has("[origin,proof,why_not]", `["checkout",true]`)
	c.do("PUT "+path, object{"complete": true, "reads": []any{}, "origin": "upstream", "proof": true}, http.StatusOK).
		has("[origin,proof,kept]", `["checkout",false,["net"]]`).contains("--current")
	c.get(path).has("[proof,reads.#.workspace]", `[true,["net"]]`)
	c.get("~/workspaces/app").has("scan.[origin,proof]", `["checkout",true]`)
	c.do("PUT "+path, object{"complete": true, "reads": []any{}, "current": true}, http.StatusOK).has("[proof,dropped]", `[true,["net"]]`)
	c.refused("PUT "+path, object{"complete": true, "reads": []any{}, "checkout": object{"dir": "../app"}}, http.StatusUnprocessableEntity, "invalid_scan", "checkout.dir")
}

func TestAPlansIdentityTokenCannotTakeAReadAway(t *testing.T) {
	t.Parallel()
	sim := apptest.SimWith(t, hcpsim.Options{}, "net", "db", "app")
	sim.Grant("net", "app")
	w := apptest.Start(t, apptest.Options{Sim: sim, Configure: func(c *app.Config) { c.Auth.WorkloadAudience, c.ReadState = "weir", false }})
	const path = "~/workspaces/app/scan"
	applying, planning := w.As(sim.IdentityToken("app", "weir", "apply", nil)), w.As(sim.IdentityToken("app", "weir", "plan", nil))
	apptest.Equal(t, "an apply's scan", applying.Put(path, topologytest.Code("net")).Want(http.StatusOK).Strings("[proof]"), "true")

	sent := planning.Put(path, topologytest.Code("db", "owns net")).Want(http.StatusOK)
	apptest.Equal(t, "a plan's scan", sent.Strings("[proof,kept.0,out_of_scope.0]"), "false", "net", "net")
	planning.Delete(path).Want(http.StatusForbidden)
	apptest.Equal(t, "the steps of align", w.Post("~/plans", object{"intent": "align", "producers": "name:net,db"}).Want(http.StatusOK).Strings("steps.#.action"))
}

func TestAReportersClaimsCountOnlyInItsScope(t *testing.T) {
	t.Parallel()
	c := start(t, stateOff)
	reporter := c.with(rights.Reporter, "project:payments")
	reporter.scanned("app", "owns net", "owns ledger").has("out_of_scope", `["net"]`)
	c.get("~/workspaces?select=managed:true").has("items.#.name", `["ledger"]`)

	// What a wider token recorded stands while the code still says so.
	c.scanned("app", "owns net")
	reporter.scanned("app", "owns net")
	c.get("~/workspaces?select=managed:true").has("items.#.name", `["net"]`)
}

func TestAnEndDateWaitsForProof(t *testing.T) {
	t.Parallel()
	c := start(t, stateOff)
	end := "?expires_at=" + time.Now().Add(time.Hour).UTC().Format(time.RFC3339)
	for _, consumer := range []string{"idle", "web", "db"} {
		c.do("PUT ~/workspaces/ledger/consumers/"+consumer+end, nil, http.StatusOK)
	}
	c.scanned("idle")
	c.scanned("web")
	c.sim.SetState("web", hcpsim.State{Age: -time.Second})
	c.do("POST ~/workspaces/web/refresh", nil, http.StatusOK)
	c.with(rights.Reporter, "name:idle").scanned("idle", "owns ledger")

	pgtest.Exec(t, c.weir.DatabaseURL, `UPDATE grants SET expires_at = expires_at - interval '1 day'`)
	apptest.Eventually(t, "each end date has been met", func() bool {
		return c.get("~/changes?status=applied").text("total") == "5" && c.get("~/changes?status=proposed").text("total") == "1"
	})
	c.wantUpstream("ledger", "web")
	c.get("~/changes?status=proposed").contains("what web reads is unknown")
}

func TestAScanStoredByRelease2KeepsAccessAndProvesNothing(t *testing.T) {
	t.Parallel()
	c := start(t, stateOff)
	pgtest.Exec(t, c.weir.DatabaseURL, `
		INSERT INTO scans (org, workspace_id, document, first_seen, recorded_at, recorded_by)
		VALUES ('acme', $1, $2, ARRAY['2026-01-02Z'::timestamptz], now(), 'ci')`, c.sim.ID("app"),
		`{"workspace":"app","repository":"acme/infra","commit":null,"complete":true,"outputs":[{"name":"url"}],"unresolved":[],"owns":[],
		  "reads":[{"kind":"remote_state","organization":"acme","workspace":"ledger","address":"data.terraform_remote_state.ledger","uses":[{"output":"id"}]}]}`)
	c.sim.SetRunStatus("app", "discarded") // Any change makes the server load the workspace again.
	c.do("POST ~/workspaces/app/refresh", nil, http.StatusOK)

	c.get("~/workspaces/app/scan").has("[origin,proof,complete,recorded_by,reads.0.uses.0.output,outputs.0.name]", `["checkout",false,true,"ci","id","url"]`).contains("Scan it again")
	aligning(c, "net").has("steps.#", "0")
	aligning(c, "ledger").has("steps.#", "0")
	c.do("POST ~/checks", object{"scans": []any{object{"workspace": "app", "complete": true, "reads": topologytest.Code("ledger").Reads}}}, http.StatusOK).
		has("[passed,problems.0.code,problems.0.new]", `[true,"access_missing",false]`)

	c.scanned("app", "ledger")
	c.get("~/edges?kind=read").has("items.#.first_seen", `["2026-01-02T00:00:00Z"]`)
	aligning(c, "ledger").has("steps.#.action", `["grant"]`)
}
