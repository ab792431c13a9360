package findings_test

import (
	"net/http"
	"net/url"
	"testing"

	"github.com/weir/weir/internal/domain/rights"
	"github.com/weir/weir/internal/hcpsim"
	"github.com/weir/weir/internal/testkit/pagetest"
)

func TestFindingsAreFilteredAndPaged(t *testing.T) {
	sim := pagetest.SmallEstate(t)
	for _, name := range sim.AddNumbered("open", 55) {
		sim.SetSharing(name, hcpsim.Global)
	}
	_, admin := pagetest.StartOn(t, sim, nil)
	admin.Open("~/findings").Shows(200, "All kinds 58", "57 workspaces are shared broadly", "old may read db: no read seen").
		Follow("List them one by one").Shows(200, "1–50 of 57").Follow("Next").Shows(200, "51–57 of 57")
	admin.Open("~/findings?kind=grant_without_read").Shows(200, "(serial 1) shows no read of db", "Ask its owners before you revoke it", "!is shared with")
	admin.Open("~/findings?severity=low&select=name:metrics,net").Shows(200, "All kinds 1 ", "metrics is shared with")
	admin.Open("~/findings?severity=high").Shows(200, "No finding matches")
	admin.Open("~/findings?select=colour:red").Shows(422, "Invalid selector at position 1", "Any severity")
	admin.Open("~/findings?kind=odd").Shows(422, "Unknown kind of finding")
}

func TestAFindingIsDismissedWithAReasonAndReopened(t *testing.T) {
	weir, admin := pagetest.StartSmall(t, nil)
	const page = "~/findings?kind=grant_without_read"
	list := admin.Open(page)
	list.Press("dismiss").Shows(422, "Give a reason")

	outsider := admin.As(weir, rights.Editor, "project:apps")
	one := outsider.Open(page).Shows(200, "Propose to revoke the grant", "!Dismiss…")
	outsider.Send(http.MethodPost, "~/findings/"+one.All(`id="(fnd-\w+)"`)[0], url.Values{"do": {"dismiss"}, "reason": {"No"}}).Shows(403, "outside your scope")

	after := list.Press("dismiss", "reason", "Read by <hand>").Shows(200, "is dismissed", "No finding matches")
	admin.Open("~/findings?status=dismissed").Shows(200, "Dismissed by admin", "Read by <hand>")
	after.Press("reopen").Shows(200, "no read seen", "!is dismissed")
	admin.Open("~/findings?status=dismissed").Shows(200, "Nothing is dismissed")
}

func TestAMendOpensItsPlan(t *testing.T) {
	weir, admin := pagetest.StartSmall(t, nil)
	done := admin.Open("~/findings").Follow("Revoke the grant").Shows(200, "revoke db to old").Press("apply").Once("Applied.")
	pagetest.WantConsumers(t, weir, "db", "app")
	done.Follow("Back to findings").Shows(200, "!no read seen")
}
