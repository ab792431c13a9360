package web_test

import (
	"testing"

	"github.com/weir/weir/internal/domain/rights"
	"github.com/weir/weir/internal/hcpsim"
)

func TestAMergedProposalShowsEachAuthorAndReason(t *testing.T) {
	weir, admin := startSmall(t, nil)
	const grant = "~/plan?action=grant&producer=db&consumer=new"
	editor := admin.as(weir, rights.Editor, "project:data")
	editor.open(grant).press("propose", "reason", "For the reports")
	admin.as(weir, rights.Viewer, "").open(grant).press("propose", "reason", "For the audit").
		shows(200, "For the reports", `Also proposed by token "viewer of acme"`, "For the audit")

	admin.open("~/changes?view=inbox").shows(200, "Let new read db", "Proposed 1 more time since")
	editor.open("~/changes?view=inbox").shows(200, "Nothing is waiting for you")
}

func TestAPlanFromThePageStopsAtAGrantThatItDidNotShow(t *testing.T) {
	weir, admin := startSmall(t, nil)
	shown := admin.open("~/plan?action=set_sharing&producer=db&sharing=explicit&consumers=name:app")
	weir.Sim.Grant("db", "new")
	shown.press("apply", shown.boxes()...).once("Failed.").shows(200, "new would now lose access", "!Undo")
	wantConsumers(t, weir, "db", "app", "new", "old")
}

func TestAChangeSaysWhenItsResultIsUnknown(t *testing.T) {
	weir, admin := startSmall(t, nil)
	weir.Sim.After(hcpsim.AddConsumers, hcpsim.Once(func() { weir.Sim.Fail(hcpsim.ListConsumers, hcpsim.Always, hcpsim.Status(403)) }))
	admin.open("~/plan?action=grant&producer=db&consumer=new").press("apply").once("The result of 1 step is unknown.")
}
