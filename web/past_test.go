package web_test

import (
	"testing"
	"time"

	"github.com/weir/weir/internal/testkit/pagetest"
)

func TestPagesAnswerForAPastDate(t *testing.T) {
	weir, admin := pagetest.StartSmall(t, nil)
	then := time.Now().UTC().Format(time.RFC3339Nano)
	old := weir.Sim.ID("old")
	weir.Sim.Delete("old")
	weir.Sim.Grant("db", "new")
	weir.Sim.SetSharing("net", "explicit")
	weir.Sync()
	const marked, teams = "You are looking at the past", "Teams and tokens with permission"
	db := "~/workspaces/" + weir.Sim.ID("db")

	admin.Open(db).Shows(200, teams, "!"+marked)
	admin.Open(db+"?at="+then).Shows(200, marked, teams, "when Weir saw it", "Who could read it 2", "lost old", "gained new", "!Revoke")
	admin.Open(db+"?versus="+then).Shows(200, "!"+marked, "lost old", "gained new")
	admin.Open("~/workspaces/"+old+"?at="+then).Shows(200, "What it could read 2", "lost db")
	admin.Open("~/check?consumer=app&producer=net&at="+then).Shows(200, marked, teams, "Yes, on", "No, today", "!Grant access")
	admin.Open("~/check?consumer=old&producer=db&at="+then).Shows(200, "Yes, on", "no record of old today")
	admin.Open("~?view=table&at="+then).Shows(200, marked, "db grant reads unknown old", "!unknown new", "!db read")
	admin.Open("~/panel?show=db&to=&at="+then).Shows(200, "2 workspaces could read it")
	admin.Open("~/export?format=dot&only=drawn&at="+then).Shows(200, "grants as they were on")
	admin.Open("~/compare?at="+then).Shows(200, "Grant added db to new", "Grant removed db to old", "Sharing changed net global to explicit", "Workspace gone old")
	admin.Open("~/compare?select=name:new&at="+then).Shows(200, "Grant added db to new", "Sharing changed net global to explicit", "!Grant removed")
	for _, page := range []string{db + "?", "~?", "~/compare?", "~/check?consumer=app&producer=db&"} {
		admin.Open(page+"at=2020-01-01").Shows(422, "records of acme begin at")
		admin.Open(page+"at=1/2/26").Shows(422, "such as 2026-01-31")
	}
}
