package syncer_test

import (
	"strings"
	"testing"

	"github.com/weir/weir/internal/app"
	"github.com/weir/weir/internal/hcpsim"
	"github.com/weir/weir/internal/testkit/apptest"
)

func wantText(t *testing.T, reply *apptest.Reply, part string, present bool) {
	t.Helper()
	if strings.Contains(string(reply.Want(200).Body), part) != present {
		t.Errorf("%q is present: %t, in %s", part, !present, reply.Body)
	}
}

func TestPromiseNoSilentLossFromStateToPlan(t *testing.T) {
	t.Parallel()
	sim := apptest.SimWith(t, hcpsim.Options{}, "admin", "alias", "db", "elsewhere", "net", "outputs", "renamed")
	sim.SetSharing("net", hcpsim.Global)
	sim.SetState("admin", hcpsim.State{Creates: []string{"net", "db"}})
	sim.SetState("alias", hcpsim.State{Reads: []hcpsim.Read{{Workspace: "network", Host: "tfe-alias.example.test"}}})
	sim.SetState("elsewhere", hcpsim.State{Reads: []hcpsim.Read{{Workspace: "network", Host: "tfe-alt.example.test"}}})
	sim.SetState("outputs", hcpsim.State{Reads: []hcpsim.Read{{Workspace: "db", Outputs: true}}})
	sim.SetReads("renamed", "net")
	w := apptest.Start(t, apptest.Options{Sim: sim, Configure: func(cfg *app.Config) {
		cfg.HostAliases = []string{"TFE-alias.example.test:443"}
	}})
	sim.Rename("net", "network")
	w.Sync()

	plan := w.Post("~/plans", map[string]any{"intent": "narrow", "producers": "name:network"}).Want(200)
	equal(t, "kept", plan.Strings("steps.0.consumers"), sim.ID("alias"), sim.ID("renamed"))
	wantFields(t, plan, "warnings.#.code", `["read_seen","managed_elsewhere"]`,
		"warnings.0.workspaces.1.name", `"elsewhere"`, "warnings.1.workspaces.1.name", `"admin"`)
	wantFields(t, w.Get("~/workspaces/network/consumers/elsewhere"), "read_seen", "null")
	wantFields(t, w.Get("~/findings?kind=read_without_grant"), "items.#.severity", `["medium"]`,
		"items.0.fix.label", `"Grant access"`)
}

func TestPlansAndExportsFetchSmallSelectionsAndDateTheRest(t *testing.T) {
	t.Parallel()
	sim := apptest.SimWith(t, hcpsim.Options{}, "app", "deleted", "net")
	sim.AddNumbered("many", 21)
	sim.Grant("net", "deleted")
	w := apptest.Start(t, apptest.Options{Sim: sim, Configure: noTriggers})
	revoke := func(format, producers string) *apptest.Reply {
		return w.Post("~/plans?format="+format, map[string]any{"intent": "revoke", "producers": producers, "consumers": "name:app"})
	}
	const dated = "used here was fetched"

	sim.Grant("net", "app")
	wantFields(t, revoke("json", "name:net"), "steps.#", "1", "notes", "[]")

	sim.ResetRequests()
	wantText(t, revoke("json", "name:many*"), dated, true)
	wantText(t, revoke("tfvars", "name:many*"), dated, true)
	wantText(t, w.Get("~/export/terraform?select=name:many*"), dated, true)
	if n := sim.Count(hcpsim.ListConsumers); n != 0 {
		t.Errorf("a large selection cost %d requests", n)
	}

	deleted := sim.ID("deleted")
	sim.Delete("deleted")
	w.Sync()
	sim.Revoke("net", "app")
	code := w.Get("~/export/terraform?select=name:net")
	for _, absent := range []string{deleted, sim.ID("app"), dated} {
		wantText(t, code, absent, false)
	}

	sim.Fail(hcpsim.ListConsumers, hcpsim.Always, hcpsim.Status(403))
	wantText(t, revoke("json", "name:net"), dated, true)
}
