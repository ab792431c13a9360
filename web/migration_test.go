package web_test

import (
	"testing"

	"github.com/weir/weir/internal/app"
	"github.com/weir/weir/internal/domain/rights"
	"github.com/weir/weir/internal/hcpsim"
	"github.com/weir/weir/internal/testkit/apptest"
	"github.com/weir/weir/internal/testkit/hcpsimtest"
)

func broadEstate(t *testing.T) *hcpsimtest.Sim {
	sim := apptest.SimWith(t, hcpsim.Options{}, "idle", "dns", "iam", "owned", "app", "busy", "admin")
	for _, name := range []string{"idle", "dns", "iam", "owned"} {
		sim.SetSharing(name, hcpsim.Global)
	}
	sim.SetReads("app", "dns", "owned")
	sim.SetReads("busy", "iam")
	sim.SetRunStatus("busy", "planning")
	sim.SetState("admin", hcpsim.State{Owns: []string{"owned"}})
	return sim
}

func TestTheMigrationPageLeadsOutOfBroadSharing(t *testing.T) {
	weir, admin := startOn(t, broadEstate(t), nil)
	page := admin.open("~/findings").shows(200, "4 workspaces are shared broadly", "!idle is shared with").follow("Leave broad sharing")
	page.shows(200, "0 of 4 narrowed", "need 3 grants", "No read seen 1 idle", "Need a list 2 of which 1 blocked dns iam", "Owned by code 1 owned",
		"weir narrow 'sharing:global,project managed:true' --patch .", "A reader is running · blocks 1 producer iam", "Wait for it to end. busy")
	page.follow("Plan to turn their sharing off").press("apply").once("Applied.")
	admin.open("~/migration").shows(200, "1 of 4 narrowed", "No read seen 0 There is nothing to do")

	for _, name := range []string{"dns", "iam", "owned"} {
		weir.Sim.SetSharing(name, hcpsim.Explicit)
	}
	weir.Sync()
	admin.open("~/migration").shows(200, "No workspace is shared broadly", "4 producers left broad sharing", "weir align")
}

func TestTheMigrationPageDoesNotTakeUnknownReadsForNone(t *testing.T) {
	_, admin := startOn(t, broadEstate(t), func(c *app.Config) { c.ReadState = false })
	admin.open("~/migration").shows(200, "Nothing can be narrowed yet", "The readers of 4 are unknown", "No read seen 0 None is known", "!Plan t")
}

func TestAProposalIsApprovedAsCodeOnItsPage(t *testing.T) {
	sim := broadEstate(t)
	sim.SetSharing("owned", hcpsim.Explicit)
	weir, admin := startOn(t, sim, nil)
	proposal := admin.as(weir, rights.Viewer, "").open("~/plan?action=grant&producer=owned&consumer=app").press("propose", "reason", "Please")
	admin.open(proposal.path).press("approve-as-code", "reason", "Agreed").shows(200, "Approved as code.", "Apply now",
		`tfe_workspace_settings.this["owned"] in admin`, `"`+sim.ID("app")+`", # app`, "--patch .")
	admin.open("~/changes?status=awaiting_code").shows(200, "Let app read owned")

	sim.Grant("owned", "app")
	weir.Sync()
	admin.open(proposal.path).shows(200, "Applied.", "made in code", "!--patch")
	admin.open("~/history").shows(200, `in code, for token "viewer of acme"`, "approved by admin")
	if n := sim.Count(hcpsim.Writes); n > 0 {
		t.Errorf("%d writes were sent", n)
	}
}
