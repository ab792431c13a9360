package cli_test

import (
	"net/http"
	"strings"
	"testing"

	"github.com/weir/weir/internal/app"
	"github.com/weir/weir/internal/domain/rights"
	"github.com/weir/weir/internal/hcpsim"
	"github.com/weir/weir/internal/testkit/apptest"
)

func TestApproveAsCode(t *testing.T) {
	t.Parallel()
	sim := apptest.SimWith(t, hcpsim.Options{}, "net", "dns", "app", "web")
	sim.SetSharing("dns", hcpsim.Global)
	sim.SetReads("app", "dns")
	sim.SetState("web", hcpsim.State{})
	w := apptest.Start(t, apptest.Options{Sim: sim, Configure: func(c *app.Config) { c.ReadOnly, c.Managed = true, "name:net,dns" }})
	admin, viewer := newShell(t, w.Client), newShell(t, w.NewToken(rights.Role{Name: rights.Viewer, Org: "acme"}))
	const main = "resource \"tfe_workspace\" \"net\" {\n  name = \"net\"\n}\n"
	propose := func(args ...string) string {
		return viewer.run(0, append(args, "--propose", "--reason=needs it", "--auto-approve", "--json")...).json("change.id")
	}
	stands := func(id string, want ...string) {
		t.Helper()
		apptest.Equal(t, "the change", w.Get("~/changes/"+id).Strings("[status,steps.#.status]|@flatten"), want...)
	}

	id, dir := propose("grant", "net", "app", "web"), code(t, "main.tf", main)
	if diff := viewer.run(2, "approve", id, "--patch", dir, "--dry-run").out; !strings.HasPrefix(diff, "--- a/main.tf") {
		t.Errorf("a dry run printed more than the diff:\n%s", diff)
	}
	viewer.run(1, "approve", id, "--patch", dir, "--auto-approve").says("Only an editor")
	if stands(id, "proposed", "pending", "pending"); readFile(t, dir, "main.tf") != main {
		t.Error("a refused approval edited the code")
	}
	admin.typing("yes\n").run(0, "approve", id, "--patch", dir).says("Approved "+id+" as code", "Edited 1 file")
	// Anyone may make the edit of a change that is approved, and asking again finds that change.
	viewer.run(0, "approve", id, "--patch", code(t, "main.tf", main), "--auto-approve").says(`ids["web"]`, "Edited 1 file")
	viewer.run(0, "proposals").says(id + "  code")
	if again := propose("grant", "net", "web", "app"); again != id {
		t.Errorf("the same steps were proposed as %s", again)
	}

	other := propose("grant", "net", "app")
	sim.Grant("net", "app")
	w.Sync()
	stands(id, "awaiting_code", "applied", "pending")
	stands(other, "applied", "unchanged")
	sim.Grant("net", "web")
	w.Sync()
	stands(id, "applied", "applied", "applied")
	event := w.Get("~/events").Strings("items.0.[action,source,change_id,reason,approver]")
	apptest.Equal(t, "the event", event, "grant_added", "outside", id, "needs it", "admin")

	// A narrow arrives in two halves: the mode, and then the list.
	narrow := propose("narrow", "name:dns")
	w.Post("~/changes/"+narrow+"/approve", map[string]any{"as_code": true}).Want(http.StatusAccepted)
	sim.SetSharing("dns", hcpsim.Explicit)
	w.Sync()
	stands(narrow, "awaiting_code", "pending")
	sim.Grant("dns", "app", "web")
	w.Sync()
	stands(narrow, "awaiting_code", "pending")
	// The grant to web is new, so it has time to come into use.
	apptest.Equal(t, "findings", w.Get("~/findings?kind=grant_without_read,reverted").Strings("items.#.message"))
	sim.Revoke("dns", "web")
	w.Sync()
	stands(narrow, "applied", "applied")
	viewer.run(2, "undo", narrow, "--dry-run").says("global")

	revoke := propose("revoke", "dns", "app")
	if code := w.Post("~/changes/"+revoke+"/approve?as_code=true", nil).Want(http.StatusConflict).Code(); code != "warnings" {
		t.Errorf("a revoke of a reader got %s", code)
	}
	w.Post("~/changes/"+revoke+"/approve?as_code=true&acknowledge=read_seen", nil).Want(http.StatusAccepted)
	viewer.run(0, "reject", revoke, "--auto-approve")
	sim.Revoke("dns", "app")
	w.Sync()
	stands(revoke, "rejected", "pending")
	wantUntouched(t, w)
}
