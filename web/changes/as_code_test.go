package changes_test

import (
	"testing"

	"github.com/weir/weir/internal/domain/rights"
	"github.com/weir/weir/internal/hcpsim"
	"github.com/weir/weir/internal/testkit/pagetest"
)

func TestAProposalIsApprovedAsCodeOnItsPage(t *testing.T) {
	sim := pagetest.BroadEstate(t)
	sim.SetSharing("owned", hcpsim.Explicit)
	weir, admin := pagetest.StartOn(t, sim, nil)
	proposal := admin.As(weir, rights.Viewer, "").Open("~/plan?action=grant&producer=owned&consumer=app").Press("propose", "reason", "Please")
	admin.Open(proposal.Path).Press("approve-as-code", "reason", "Agreed").Shows(200, "Approved as code.", "Apply now",
		`tfe_workspace_settings.this["owned"] in admin`, `"`+sim.ID("app")+`", # app`, "--patch .")
	admin.Open("~/changes?status=awaiting_code").Shows(200, "Let app read owned")

	sim.Grant("owned", "app")
	weir.Sync()
	admin.Open(proposal.Path).Shows(200, "Applied.", "made in code", "!--patch")
	admin.Open("~/history").Shows(200, `in code, for token "viewer of acme"`, "approved by admin")
	if n := sim.Count(hcpsim.Writes); n > 0 {
		t.Errorf("%d writes were sent", n)
	}
}
