package changes_test

import (
	"net/http"
	"net/url"
	"testing"

	"github.com/weir/weir/internal/domain/rights"
	"github.com/weir/weir/internal/hcpsim"
	"github.com/weir/weir/internal/testkit/pagetest"
)

func TestAProposalIsDecidedByTheProducersEditors(t *testing.T) {
	weir, admin := pagetest.StartSmall(t, nil)
	viewer, editor, other := admin.As(weir, rights.Viewer, ""), admin.As(weir, rights.Editor, "project:data"), admin.As(weir, rights.Editor, "project:apps")
	viewer.Open("~/changes").Shows(200, "No changes yet", "!Inbox")

	proposal := viewer.Open("~/plan?action=revoke&producer=db&consumer=app").Press("propose", "reason", "Moved to the API")
	proposal.Shows(200, "Proposed.", "Withdraw", "A known reader loses access", "!Approve and apply")
	other.Open("~/changes?view=inbox").Shows(200, "Nothing is waiting for you")
	other.Open(proposal.Path).Shows(200, "Only an editor of the producer", "!Reject")
	other.Send(http.MethodPost, proposal.Path, url.Values{"do": {"approve"}}).Shows(403, "Only an editor whose scope")

	shown := editor.Open("~/changes?view=inbox").Shows(200, "Moved to the API").Follow("Stop app reading db")
	shown.Press("approve", "reason", "Agreed").Shows(409, "1 warning still to acknowledge", "Agreed")
	pagetest.WantConsumers(t, weir, "db", "app", "old")
	shown.Press("approve", append(shown.Boxes(), "reason", "Agreed")...).Once("Applied.").Shows(200, "Approved by editor", "Agreed", "Back to changes")
	pagetest.WantConsumers(t, weir, "db", "old")
	shown.Press("reject").Shows(409, "Applied.")
}

func TestARejectedProposalChangesNothing(t *testing.T) {
	weir, admin := pagetest.StartSmall(t, nil)
	proposal := admin.As(weir, rights.Viewer, "").Open("~/plan?action=grant&producer=db&consumer=new").Press("propose", "reason", "Please")
	admin.Open(proposal.Path).Press("reject", "reason", "Use the replica").Shows(200, "Rejected.", "Use the replica", "not run", "!Undo")
	pagetest.WantConsumers(t, weir, "db", "app", "old")

	admin.Open("~/changes?status=rejected&producer=db").Shows(200, "Let new read db")
	admin.Open("~/changes?status=applied").Shows(200, "No change matches")
	admin.Open("~/changes?producer=net").Shows(200, "No change matches")
	admin.Open("~/changes?status=done").Shows(422, "Unknown status")
}

func TestAProposalThatCanNoLongerRunSaysWhy(t *testing.T) {
	weir, admin := pagetest.StartSmall(t, nil)
	proposal := admin.Open("~/plan?action=grant&producer=db&consumer=new").Press("propose", "reason", "Please")
	weir.Sim.SetSharing("db", hcpsim.Global)
	weir.Sync()
	admin.Open(proposal.Path).Shows(200, "cannot be approved right now", "shared with the whole organization", "!Approve and apply", "Withdraw")
}

func TestAPartialChangeShowsEachOutcomeAndIsUndone(t *testing.T) {
	weir, admin := pagetest.StartSmall(t, nil)
	weir.Sim.Fail(hcpsim.AddConsumers.For("old"), hcpsim.Always, hcpsim.Status(http.StatusForbidden))
	done := admin.Open("~/plan?intent=grant&producers=name:db,old&consumers=name:new").Press("apply").Once("Partly applied.")
	done.Shows(200, "2 grants on db and old", "1 of 2 steps did not go through", "db to new applied")
	done.Follow("1 failed").Shows(200, "old to new", "!db to new")

	done.Follow("Undo").Shows(200, "1 revoke on 1 producer").Press("apply").Once("Applied.").Shows(200, "Undoes")
	pagetest.WantConsumers(t, weir, "db", "app", "old")
	done.Follow("Undo").Shows(409, "cannot be undone")
}
