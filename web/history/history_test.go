package history_test

import (
	"strings"
	"testing"
	"time"

	"github.com/weir/weir/internal/testkit/pagetest"
)

func TestHistoryIsFilteredAndDownloaded(t *testing.T) {
	weir, admin := pagetest.StartSmall(t, nil)
	admin.Open("~/history").Shows(200, "Nothing has changed yet")
	yesterday := time.Now().UTC().AddDate(0, 0, -1).Format(time.DateOnly)
	admin.Open("~/plan?action=grant&producer=db&consumer=new").Press("apply", "reason", "For the launch").Once("Applied.")
	weir.Sim.Revoke("db", "old")
	weir.Sync()

	const ours, theirs = "Grant added db to new For the launch admin", "Grant removed db to old outside Weir"
	admin.Open("~/history?since="+yesterday).Shows(200, ours, theirs)
	admin.Open("~/history?until="+time.Now().UTC().Format(time.DateOnly)).Shows(200, ours)
	admin.Open("~/history?until="+yesterday).Shows(200, "No event matches")
	admin.Open("~/history?action=grant_added").Shows(200, ours, "!"+theirs)
	admin.Open("~/history?select=name:old").Shows(200, theirs, "!"+ours)
	admin.Open("~/history?workspace="+weir.Sim.ID("new")).Shows(200, "Workspace: new", ours, "!"+theirs)
	admin.Open("~/history?since=Tuesday").Shows(422, "is not a date")
	admin.Open("~/history?select=colour:red").Shows(422, "Invalid selector", "Any event")

	csv := admin.Open("~/history?source=outside").Follow("Download CSV").Shows(200, "grant_removed,outside").HTML
	if rows := strings.Count(csv, "\n"); rows != 2 {
		t.Errorf("the CSV has %d rows, want the head and one event:\n%s", rows, csv)
	}
}
