package narrowing_test

import (
	"testing"

	"github.com/weir/weir/internal/app"
	"github.com/weir/weir/internal/domain/scan"
	"github.com/weir/weir/internal/hcpsim"
	"github.com/weir/weir/internal/testkit/apptest"
	"github.com/weir/weir/internal/testkit/pagetest"
	"github.com/weir/weir/internal/testkit/topologytest"
)

func TestTheMigrationPageLeadsOutOfBroadSharing(t *testing.T) {
	weir, admin := pagetest.StartOn(t, pagetest.BroadEstate(t), nil)
	page := admin.Open("~/findings").Shows(200, "4 workspaces are shared broadly", "!idle is shared with").Follow("Leave broad sharing")
	page.Shows(200, "0 of 4 narrowed", "need 3 grants", "No read seen 1 idle", "Need a list 2 of which 1 blocked dns iam", "Owned by code 1 owned",
		"weir narrow 'sharing:global,project managed:true' --patch .", "A reader is running · blocks 1 producer iam", "Wait for it to end. busy")
	page.Follow("Plan to turn their sharing off").Press("apply").Once("Applied.")
	admin.Open("~/migration").Shows(200, "1 of 4 narrowed", "No read seen 0 There is nothing to do")

	for _, name := range []string{"dns", "iam", "owned"} {
		weir.Sim.SetSharing(name, hcpsim.Explicit)
	}
	weir.Sync()
	admin.Open("~/migration").Shows(200, "No workspace is shared broadly", "4 producers left broad sharing", "weir align")
}

func TestTheMigrationPageDoesNotTakeUnknownReadsForNone(t *testing.T) {
	_, admin := pagetest.StartOn(t, pagetest.BroadEstate(t), func(c *app.Config) { c.ReadState = false })
	admin.Open("~/migration").Shows(200, "Nothing can be narrowed yet", "The readers of 4 are unknown", "No read seen 0 None is known", "!Plan t")
}

func TestAProducerNeedsNoListOnlyOnceAllThatMayReadItAreInspected(t *testing.T) {
	sim := apptest.SimWith(t, hcpsim.Options{}, "net", "app", "blank")
	sim.SetSharing("net", hcpsim.Global)
	sim.SetReads("app", "net")
	weir, admin := pagetest.StartOn(t, sim, func(c *app.Config) { c.ReadState = false })
	weir.Put("~/workspaces/net/scan", topologytest.Code()).Want(200)
	admin.Open("~/migration").Shows(200, "No read seen 0", "Readers unknown 1", "!need no list")
	apptest.Equal(t, "the producers with no reader", weir.Names("sharing:global readers:0"))

	weir.Put("~/workspaces/app/scan", topologytest.Code()).Want(200)
	admin.Open("~/migration").Shows(200, "No read seen 1 net", "need no list", "!Readers unknown")
}

func TestAProducerThatAFutureWorkspaceMayReadIsBlocked(t *testing.T) {
	sim := apptest.SimWith(t, hcpsim.Options{}, "net", "app")
	sim.SetSharing("net", hcpsim.Global)
	weir, admin := pagetest.StartOn(t, sim, nil)
	code := topologytest.Code()
	code.Untaken = []scan.Untaken{{Workspace: "net", File: "main.tf", Line: 1}}
	weir.Put("~/workspaces/app/scan", code).Want(200)
	admin.Open("~/migration").Shows(200, "A future workspace may need access · blocks 1 producer net Code names these producers")
}

func TestMigrationStartsWithTheStatesThatLikelyHoldSecrets(t *testing.T) {
	sim := pagetest.BroadEstate(t)
	sim.SetState("idle", hcpsim.State{Types: []string{"tls_private_key"}})
	weir, admin := pagetest.StartOn(t, sim, nil)
	admin.Open("~/findings").Shows(200, "Secrets are likely in 1").Follow("Secrets are likely in 1").Shows(200, "It likely holds secrets: tls_private_key.", "!dns is shared")
	admin.Open("~/workspaces/idle").Shows(200, "It likely holds secrets: tls_private_key.")
	admin.Open("~/migration").Shows(200, "Start with these 1", "idle tls_private_key").Follow("Plan to narrow them").Press("apply").Once("Applied.")
	apptest.Equal(t, "still shared broadly", weir.Names("sharing:global,project"), "dns", "iam", "owned")
}
