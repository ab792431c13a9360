package web_test

import (
	"net/http"
	"net/url"
	"testing"

	"github.com/weir/weir/internal/domain/rights"
	"github.com/weir/weir/internal/hcpsim"
)

func TestFindingsAreFilteredAndPaged(t *testing.T) {
	sim := smallEstate(t)
	for _, name := range sim.AddNumbered("open", 55) {
		sim.SetSharing(name, hcpsim.Global)
	}
	_, admin := startOn(t, sim, nil)
	admin.open("~/findings").shows(200, "All kinds 58", "57 workspaces are shared broadly", "old may read db: no read seen").
		follow("List them one by one").shows(200, "1–50 of 57").follow("Next").shows(200, "51–57 of 57")
	admin.open("~/findings?kind=grant_without_read").shows(200, "(serial 1) shows no read of db", "Ask its owners before you revoke it", "!is shared with")
	admin.open("~/findings?severity=low&select=name:metrics,net").shows(200, "All kinds 1 ", "metrics is shared with")
	admin.open("~/findings?severity=high").shows(200, "No finding matches")
	admin.open("~/findings?select=colour:red").shows(422, "Invalid selector at position 1", "Any severity")
	admin.open("~/findings?kind=odd").shows(422, "Unknown kind of finding")
}

func TestAFindingIsDismissedWithAReasonAndReopened(t *testing.T) {
	weir, admin := startSmall(t, nil)
	const page = "~/findings?kind=grant_without_read"
	list := admin.open(page)
	list.press("dismiss").shows(422, "Give a reason")

	outsider := admin.as(weir, rights.Editor, "project:apps")
	one := outsider.open(page).shows(200, "Propose to revoke the grant", "!Dismiss…")
	outsider.request(http.MethodPost, "~/findings/"+one.all(`id="(fnd-\w+)"`)[0], url.Values{"do": {"dismiss"}, "reason": {"No"}}).shows(403, "outside your scope")

	after := list.press("dismiss", "reason", "Read by <hand>").shows(200, "is dismissed", "No finding matches")
	admin.open("~/findings?status=dismissed").shows(200, "Dismissed by admin", "Read by <hand>")
	after.press("reopen").shows(200, "no read seen", "!is dismissed")
	admin.open("~/findings?status=dismissed").shows(200, "Nothing is dismissed")
}

func TestAMendOpensItsPlan(t *testing.T) {
	weir, admin := startSmall(t, nil)
	done := admin.open("~/findings").follow("Revoke the grant").shows(200, "revoke db to old").press("apply").once("Applied.")
	wantConsumers(t, weir, "db", "app")
	done.follow("Back to findings").shows(200, "!no read seen")
}
