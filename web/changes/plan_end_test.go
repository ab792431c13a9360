package changes_test

import (
	"testing"
	"time"

	"github.com/weir/weir/internal/testkit/apptest"
	"github.com/weir/weir/internal/testkit/pagetest"
)

func TestAGrantsEndIsSetOnItsPlanAndShownWithIt(t *testing.T) {
	_, admin := pagetest.StartSmall(t, nil)
	day := time.Now().UTC().AddDate(0, 0, 14).Format(time.DateOnly)
	admin.Open("~/plan?action=grant&producer=db&consumer=app&expires_at="+day).Shows(200, "puts an end date on access that has none", "only propose the revoke, because app reads db")
	admin.Open("~/plan?action=grant&producer=db&consumer=new&expires_at=2020-01-01").Shows(422, "has passed", "Access ends on", "!Apply")
	admin.Open("~/plan?intent=grant&producers=name:db&consumers=name:new&expires_at="+day).Shows(200, "Ends on "+day).Press("apply").Once("Applied.").Shows(200, "Ends on "+day)
	for _, page := range []string{"~/workspaces/db", "~/workspaces/new", "~/review", "~/check?consumer=new&producer=db", "~?view=table"} {
		admin.Open(page).Shows(200, "ends in 14 days")
	}
	admin.Open("/access/bindings").Press("create", "kind", "group", "subject", "auditors", "role", "viewer", "org", "acme", "scope", "", "expires_at", day).
		Shows(200, "ends in 14 days")
}

func TestPlanTakesTheDateWithWhicheverButtonIsPressed(t *testing.T) {
	weir, admin := pagetest.StartSmall(t, nil)
	day, later := time.Now().UTC().AddDate(0, 0, 7).Format(time.DateOnly), time.Now().UTC().AddDate(0, 0, 30).Format(time.DateOnly)
	end := func() string { return weir.Get("~/workspaces/db/consumers/new").JSON("expires_at").String() }
	const intent = "~/plan?intent=grant&producers=name:db&consumers=name:new"

	admin.Open(intent).Press("propose", "expires_at", later, "reason", "Reports").Shows(200, "Proposed.", "Ends on "+later)
	admin.Open(intent).Press("apply", "expires_at", "2020-01-01", "reason", "Backfill").Shows(422, "has passed").
		Press("preview", "expires_at", day).Shows(200, "Ends on "+day, "Backfill")
	admin.Open(intent).Press("apply", "expires_at", day).Once("Applied.")
	apptest.Equal(t, "the end", []string{end()}, day+"T23:59:59Z")

	t.Log("A grant that exists is named, and can be renewed.")
	renewal := admin.Open(intent).Shows(200, "in place already: new reading db (until").Press("preview", "expires_at", later).
		Shows(200, "moves the end date").Press("apply", "expires_at", later).Once("Applied.").Shows(200, "!No changes were needed")
	renewal.Follow("Undo").Shows(200, "Ends on "+day).Press("apply").Once("Applied.")

	t.Log("A date that would also end access which the page did not show is shown first.")
	admin.Open("~/plan?intent=grant&producers=name:db&consumers=name:old,net").Press("apply", "expires_at", day).
		Shows(409, "Nothing was submitted", "access that has none: old reading db")

	row := admin.Open("~/workspaces/db").Follow("End date of new on db").Shows(200, "leaves the end date of new reading db (now until", "!today")
	row.Press("apply", "expires_at", later, "never_expires", "true").Shows(422, "Clear one of the two")
	row.Press("apply", "expires_at", "", "never_expires", "true").Once("Applied.")
	apptest.Equal(t, "the end", []string{end()}, "")
}
