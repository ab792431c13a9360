package web_test

import (
	"net/http"
	"net/url"
	"testing"

	"github.com/weir/weir/internal/domain/rights"
	"github.com/weir/weir/internal/hcpsim"
)

func TestAProposalIsDecidedByTheProducersEditors(t *testing.T) {
	weir, admin := startSmall(t, nil)
	viewer, editor, other := admin.as(weir, rights.Viewer, ""), admin.as(weir, rights.Editor, "project:data"), admin.as(weir, rights.Editor, "project:apps")
	viewer.open("~/changes").shows(200, "No changes yet", "!Inbox")

	proposal := viewer.open("~/plan?action=revoke&producer=db&consumer=app").press("propose", "reason", "Moved to the API")
	proposal.shows(200, "Proposed.", "Withdraw", "A known reader loses access", "!Approve and apply")
	other.open("~/changes?view=inbox").shows(200, "Nothing is waiting for you")
	other.open(proposal.path).shows(200, "Only an editor of the producer", "!Reject")
	other.request(http.MethodPost, proposal.path, url.Values{"do": {"approve"}}).shows(403, "Only an editor whose scope")

	shown := editor.open("~/changes?view=inbox").shows(200, "Moved to the API").follow("Stop app reading db")
	shown.press("approve", "reason", "Agreed").shows(409, "1 warning still to acknowledge", "Agreed")
	wantConsumers(t, weir, "db", "app", "old")
	shown.press("approve", append(shown.boxes(), "reason", "Agreed")...).once("Applied.").shows(200, "Approved by editor", "Agreed", "Back to changes")
	wantConsumers(t, weir, "db", "old")
	shown.press("reject").shows(409, "Applied.")
}

func TestARejectedProposalChangesNothing(t *testing.T) {
	weir, admin := startSmall(t, nil)
	proposal := admin.as(weir, rights.Viewer, "").open("~/plan?action=grant&producer=db&consumer=new").press("propose", "reason", "Please")
	admin.open(proposal.path).press("reject", "reason", "Use the replica").shows(200, "Rejected.", "Use the replica", "not run", "!Undo")
	wantConsumers(t, weir, "db", "app", "old")

	admin.open("~/changes?status=rejected&producer=db").shows(200, "Let new read db")
	admin.open("~/changes?status=applied").shows(200, "No change matches")
	admin.open("~/changes?producer=net").shows(200, "No change matches")
	admin.open("~/changes?status=done").shows(422, "Unknown status")
}

func TestAProposalThatCanNoLongerRunSaysWhy(t *testing.T) {
	weir, admin := startSmall(t, nil)
	proposal := admin.open("~/plan?action=grant&producer=db&consumer=new").press("propose", "reason", "Please")
	weir.Sim.SetSharing("db", hcpsim.Global)
	weir.Sync()
	admin.open(proposal.path).shows(200, "cannot be approved right now", "shared with the whole organization", "!Approve and apply", "Withdraw")
}

func TestAPartialChangeShowsEachOutcomeAndIsUndone(t *testing.T) {
	weir, admin := startSmall(t, nil)
	weir.Sim.Fail(hcpsim.AddConsumers.For("old"), hcpsim.Always, hcpsim.Status(http.StatusForbidden))
	done := admin.open("~/plan?intent=grant&producers=name:db,old&consumers=name:new").press("apply").once("Partly applied.")
	done.shows(200, "2 grants on db and old", "1 of 2 steps did not go through", "db to new applied")
	done.follow("1 failed").shows(200, "old to new", "!db to new")

	done.follow("Undo").shows(200, "1 revoke on 1 producer").press("apply").once("Applied.").shows(200, "Undoes")
	wantConsumers(t, weir, "db", "app", "old")
	done.follow("Undo").shows(409, "cannot be undone")
}
