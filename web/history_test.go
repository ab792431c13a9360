package web_test

import (
	"strings"
	"testing"
	"time"
)

func TestHistoryIsFilteredAndDownloaded(t *testing.T) {
	weir, admin := startSmall(t, nil)
	admin.open("~/history").shows(200, "Nothing has changed yet")
	yesterday := time.Now().UTC().AddDate(0, 0, -1).Format(time.DateOnly)
	admin.open("~/plan?action=grant&producer=db&consumer=new").press("apply", "reason", "For the launch").once("Applied.")
	weir.Sim.Revoke("db", "old")
	weir.Sync()

	const ours, theirs = "Grant added db to new For the launch admin", "Grant removed db to old outside Weir"
	admin.open("~/history?since="+yesterday).shows(200, ours, theirs)
	admin.open("~/history?until="+time.Now().UTC().Format(time.DateOnly)).shows(200, ours)
	admin.open("~/history?until="+yesterday).shows(200, "No event matches")
	admin.open("~/history?action=grant_added").shows(200, ours, "!"+theirs)
	admin.open("~/history?select=name:old").shows(200, theirs, "!"+ours)
	admin.open("~/history?workspace="+weir.Sim.ID("new")).shows(200, "Workspace: new", ours, "!"+theirs)
	admin.open("~/history?since=Tuesday").shows(422, "is not a date")
	admin.open("~/history?select=colour:red").shows(422, "Invalid selector", "Any event")

	csv := admin.open("~/history?source=outside").follow("Download CSV").shows(200, "grant_removed,outside").html
	if rows := strings.Count(csv, "\n"); rows != 2 {
		t.Errorf("the CSV has %d rows, want the head and one event:\n%s", rows, csv)
	}
}
