package changes_test

import (
	"testing"
	"time"

	"github.com/weir/weir/internal/testkit/pagetest"
)

func TestAGrantsEndIsSetOnItsPlanAndShownWithIt(t *testing.T) {
	_, admin := pagetest.StartSmall(t, nil)
	day := time.Now().UTC().AddDate(0, 0, 14).Format(time.DateOnly)
	admin.Open("~/plan?action=grant&producer=db&consumer=app&expires_at="+day).Shows(200, "only its end date changes", "only propose the revoke, because app reads db")
	admin.Open("~/plan?action=grant&producer=db&consumer=new&expires_at=2020-01-01").Shows(422, "has passed", "Access ends on", "!Apply")
	admin.Open("~/plan?intent=grant&producers=name:db&consumers=name:new&expires_at="+day).Shows(200, "Ends on "+day).Press("apply").Once("Applied.").Shows(200, "Ends on "+day)
	for _, page := range []string{"~/workspaces/db", "~/workspaces/new", "~/review", "~/check?consumer=new&producer=db", "~?view=table"} {
		admin.Open(page).Shows(200, "ends in 14 days")
	}
	admin.Open("/access/bindings").Press("create", "kind", "group", "subject", "auditors", "role", "viewer", "org", "acme", "scope", "", "expires_at", day).
		Shows(200, "ends in 14 days")
}
