package web_test

import (
	"testing"
	"time"

	"github.com/weir/weir/internal/domain/rights"
	"github.com/weir/weir/internal/testkit/apptest"
	"github.com/weir/weir/internal/testkit/pgtest"
)

func TestPagesAnswerForAPastDate(t *testing.T) {
	weir, admin := startSmall(t, nil)
	then := time.Now().UTC().Format(time.RFC3339Nano)
	old := weir.Sim.ID("old")
	weir.Sim.Delete("old")
	weir.Sim.Grant("db", "new")
	weir.Sim.SetSharing("net", "explicit")
	weir.Sync()
	const marked, teams = "You are looking at the past", "Teams and tokens with permission"
	db := "~/workspaces/" + weir.Sim.ID("db")

	admin.open(db).shows(200, teams, "!"+marked)
	admin.open(db+"?at="+then).shows(200, marked, teams, "when Weir saw it", "Who could read it 2", "lost old", "gained new", "!Revoke")
	admin.open(db+"?versus="+then).shows(200, "!"+marked, "lost old", "gained new")
	admin.open("~/workspaces/"+old+"?at="+then).shows(200, "What it could read 2", "lost db")
	admin.open("~/check?consumer=app&producer=net&at="+then).shows(200, marked, teams, "Yes, on", "No, today", "!Grant access")
	admin.open("~/check?consumer=old&producer=db&at="+then).shows(200, "Yes, on", "no record of old today")
	admin.open("~?view=table&at="+then).shows(200, marked, "db grant reads unknown old", "!unknown new", "!db read")
	admin.open("~/panel?show=db&to=&at="+then).shows(200, "2 workspaces could read it")
	admin.open("~/export?format=dot&only=drawn&at="+then).shows(200, "grants as they were on")
	admin.open("~/compare?at="+then).shows(200, "Grant added db to new", "Grant removed db to old", "Sharing changed net global to explicit", "Workspace gone old")
	admin.open("~/compare?select=name:new&at="+then).shows(200, "Grant added db to new", "!Sharing changed")
	for _, page := range []string{db + "?", "~?", "~/compare?", "~/check?consumer=app&producer=db&"} {
		admin.open(page+"at=2020-01-01").shows(422, "records of acme begin at")
		admin.open(page+"at=1/2/26").shows(422, "such as 2026-01-31")
	}
}

func TestOverviewChartsExposureFromTheDailyCounts(t *testing.T) {
	weir, admin := startSmall(t, nil)
	admin.open("~/overview").shows(200, "The chart starts tomorrow")
	apptest.Eventually(t, "the first count is a month old", func() bool {
		pgtest.Exec(t, weir.DatabaseURL, `UPDATE exposure SET day = day - 30`)
		return len(admin.open("~/overview").all(`(Pairs that can read)`)) > 0
	})
	weir.Sim.SetSharing("net", "explicit")
	weir.Sync()
	admin.open("~/overview").shows(200, "Pairs that can read: 8 → 3", "Pairs that do: 2 → 1")
}

func TestAReviewOnThePageKeepsSomeAndPlansTheRest(t *testing.T) {
	weir, admin := startSmall(t, nil)
	mark := func(producer, consumer string) string {
		if consumer != "" {
			consumer = weir.Sim.ID(consumer)
		}
		return "mark:" + weir.Sim.ID(producer) + "/" + consumer
	}
	admin.as(weir, rights.Viewer, "").open("~/review").shows(200, "db to old", "no read seen", "Teams and tokens", "!Decision")
	admin.as(weir, rights.Editor, "project:core").open("~/review").press("save", mark("db", "app"), "keep").shows(403, "Only an editor of db")

	admin.open("~/review").press("save", mark("db", "app"), "keep", "reason", "Needed").shows(200, "Recorded 1 decision to keep", "kept by admin")
	admin.open("~/review?not_reviewed_since="+time.Now().UTC().Format(time.DateOnly)).shows(200, "!db to app").
		press("save", mark("db", "old"), "revoke", mark("net", ""), "revoke").shows(200, "1 revoke and 1 sharing change").
		press("apply").once("Applied.")
	wantConsumers(t, weir, "db", "app")
	wantConsumers(t, weir, "net", "app")
}

func TestAGrantsEndIsSetOnItsPlanAndShownWithIt(t *testing.T) {
	_, admin := startSmall(t, nil)
	day := time.Now().UTC().AddDate(0, 0, 14).Format(time.DateOnly)
	admin.open("~/plan?action=grant&producer=db&consumer=app&expires_at="+day).shows(200, "only its end date changes", "only propose the revoke, because app reads db")
	admin.open("~/plan?action=grant&producer=db&consumer=new&expires_at=2020-01-01").shows(422, "has passed", "Access ends on", "!Apply")
	admin.open("~/plan?intent=grant&producers=name:db&consumers=name:new&expires_at="+day).shows(200, "Ends on "+day).press("apply").once("Applied.").shows(200, "Ends on "+day)
	for _, page := range []string{"~/workspaces/db", "~/workspaces/new", "~/review", "~/check?consumer=new&producer=db", "~?view=table"} {
		admin.open(page).shows(200, "ends in 14 days")
	}
	admin.open("/access/bindings").press("create", "kind", "group", "subject", "auditors", "role", "viewer", "org", "acme", "scope", "", "expires_at", day).
		shows(200, "ends in 14 days")
}
