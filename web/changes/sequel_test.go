package changes_test

import (
	"testing"

	"github.com/weir/weir/internal/app"
	"github.com/weir/weir/internal/domain/rights"
	"github.com/weir/weir/internal/hcpsim"
	"github.com/weir/weir/internal/testkit/apptest"
	"github.com/weir/weir/internal/testkit/pagetest"
)

const grantToNew = "~/plan?action=grant&producer=db&consumer=new"

func TestAFailedChangeFollowsWhatCameAfterIt(t *testing.T) {
	weir, admin := pagetest.StartSmall(t, nil)
	weir.Sim.Fail(hcpsim.AddConsumers, hcpsim.Always, hcpsim.Ignore())
	failed := admin.Open(grantToNew).Press("apply").Once("The result of 1 step is unknown.").Shows(200, "Weir could not change who reads db")
	weir.Sim.ClearFaults()

	failed.Follow("Retry").Press("apply").Once("Applied.").Shows(200, "Retries An earlier change")
	admin.Open(failed.Path).Shows(200, "A later change has settled this", "!unknown").Follow("It was retried, and that went through").Shows(200, "Applied.")

	weir.Delete("~/workspaces/db/consumers/new").Want(200)
	admin.Open(failed.Path).Shows(200, "!Retry…")
}

func TestTheRetryOfARulesGrantKeepsTheRule(t *testing.T) {
	weir, admin := pagetest.StartSmall(t, nil)
	weir.Sim.Fail(hcpsim.AddConsumers, hcpsim.Always, hcpsim.Status(403))
	weir.Put("~/rules", "share \"data\" {\nproducers { names = [\"db\"] }\nconsumers { names = [\"new\"] }\napply = \"auto\"\n}\n").Want(200)
	apptest.Eventually(t, "the rule's grant fails", func() bool { return weir.Get("~/changes?status=failed").JSON("total").Int() > 0 })
	weir.Sim.ClearFaults()

	admin.Open("~/changes/" + weir.Get("~/changes?status=failed").JSON("items.0.id").String()).Follow("Retry").Press("apply").Once("Applied.")

	weir.Put("~/rules", "# none\n").Want(200)
	apptest.Eventually(t, "the revoke is proposed", func() bool {
		return weir.Get("~/changes?status=proposed").JSON("items.0.steps.0.action").String() == "revoke"
	})
}

func TestAnUndoSaysWhatARetryLeftInForce(t *testing.T) {
	weir, admin := pagetest.StartOn(t, pagetest.BroadEstate(t), nil)
	weir.Sim.Fail(hcpsim.UpdateWorkspace.For("dns"), hcpsim.Always, hcpsim.Status(403))
	apply := func(plan pagetest.Page) pagetest.Page { return plan.Press("apply", plan.Boxes()...) }
	narrow := apply(admin.Open("~/plan?intent=narrow&producers=name:dns,idle")).Once("Partly applied.")
	weir.Sim.ClearFaults()
	apply(narrow.Follow("Retry")).Once("Applied.")
	apply(narrow.Follow("Undo")).Once("Applied.")

	retry := admin.Open(narrow.Path).Shows(200, "undone in part", "is still in force").Follow("a later change")
	apply(retry.Follow("Undo")).Once("Applied.")
	admin.Open(narrow.Path).Shows(200, "It has been undone.", "!still in force")
}

func TestAPlanSaysWhenARuleWillBarItsUndo(t *testing.T) {
	weir, admin := pagetest.StartSmall(t, nil)
	weir.Put("~/rules", "forbid \"retired\" {\nproducers { names = [\"net\", \"db\"] }\nconsumers { names = [\"old\"] }\n}\n").Want(200)
	for _, query := range []string{"intent=narrow&producers=name:net", "action=revoke&producer=db&consumer=old"} {
		plan := admin.Open("~/plan?"+query).Shows(200, "cannot be undone in full", `the rule "retired" forbids old`)
		plan.Press("apply", plan.Boxes()...).Once("Applied.").Shows(200, "!Undo")
	}
}

func TestWithdrawingLeavesAMergedProposalToItsOtherAuthors(t *testing.T) {
	weir, admin := pagetest.StartSmall(t, nil)
	first, second, third := admin.As(weir, rights.Viewer, ""), admin.As(weir, rights.Reporter, ""), admin.As(weir, rights.Editor, "project:apps")
	proposal := first.Open(grantToNew).Press("propose", "reason", "For the reports")
	second.Open(grantToNew).Press("propose", "reason", "For the audit")

	third.Open(grantToNew).Press("propose", "reason", "For the backfill").Press("reject").Shows(200, "Proposed.", "For the reports", "!For the backfill")
	proposal.Press("reject").Shows(200, "Proposed.", "For the audit", "!For the reports", "!Withdraw")
	second.Open(proposal.Path).Press("reject").Shows(200, "Withdrawn.")
}

func TestAReadOnlyWeirTakesProposals(t *testing.T) {
	_, admin := pagetest.StartSmall(t, func(cfg *app.Config) { cfg.ReadOnly = true })
	admin.Open(grantToNew).Shows(200, "!Apply 1 step").Press("propose", "reason", "Reports").Press("approve-as-code").Shows(200, "Approved as code.")
}
