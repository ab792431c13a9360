package changes_test

import (
	"testing"

	"github.com/weir/weir/internal/domain/rights"
	"github.com/weir/weir/internal/hcpsim"
	"github.com/weir/weir/internal/testkit/pagetest"
)

func TestAMergedProposalShowsEachAuthorAndReason(t *testing.T) {
	weir, admin := pagetest.StartSmall(t, nil)
	const grant = "~/plan?action=grant&producer=db&consumer=new"
	editor := admin.As(weir, rights.Editor, "project:data")
	editor.Open(grant).Press("propose", "reason", "For the reports")
	admin.As(weir, rights.Viewer, "").Open(grant).Press("propose", "reason", "For the audit").
		Shows(200, "For the reports", `Also proposed by token "viewer of acme"`, "For the audit")

	admin.Open("~/changes?view=inbox").Shows(200, "Let new read db", "Proposed 1 more time since")
	editor.Open("~/changes?view=inbox").Shows(200, "Nothing is waiting for you")
}

func TestAPlanFromThePageStopsAtAGrantThatItDidNotShow(t *testing.T) {
	weir, admin := pagetest.StartSmall(t, nil)
	shown := admin.Open("~/plan?action=set_sharing&producer=db&sharing=explicit&consumers=name:app")
	weir.Sim.Grant("db", "new")
	shown.Press("apply", shown.Boxes()...).Once("Failed.").Shows(200, "new would now lose access", "!Undo")
	pagetest.WantConsumers(t, weir, "db", "app", "new", "old")
}

func TestAChangeSaysWhenItsResultIsUnknown(t *testing.T) {
	weir, admin := pagetest.StartSmall(t, nil)
	weir.Sim.After(hcpsim.AddConsumers, hcpsim.Once(func() { weir.Sim.Fail(hcpsim.ListConsumers, hcpsim.Always, hcpsim.Status(403)) }))
	admin.Open("~/plan?action=grant&producer=db&consumer=new").Press("apply").Once("The result of 1 step is unknown.")
}
