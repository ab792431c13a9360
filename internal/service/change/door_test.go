package change_test

import (
	"testing"

	"github.com/weir/weir/internal/app"
	"github.com/weir/weir/internal/domain/plan"
	"github.com/weir/weir/internal/domain/rights"
	"github.com/weir/weir/internal/hcpsim"
	"github.com/weir/weir/internal/testkit/apptest"
	"github.com/weir/weir/internal/testkit/hcpsimtest"
)

func TestPromiseOneDoorAtSubmission(t *testing.T) {
	t.Parallel()
	sim := estate(t, hcpsim.Options{})
	w := start(t, sim)
	editor := editorOf(w, "name:app")
	for _, steps := range [][]plan.Step{{grant("net", "app")}, {grant("app", "db"), grant("net", "unknown")}} {
		wantProblem(t, editor.Post("~/changes", object{"steps": steps}), 403, "forbidden")
	}
	if n := sim.Count(hcpsim.Everything); n != 0 {
		t.Errorf("refused changes caused %d upstream requests", n)
	}
	sim.AddWorkspaces("fresh")
	wantProblem(t, editor.Put("~/workspaces/fresh/consumers/app", nil), 403, "forbidden")
	equal(t, "writes", writes(sim))
}

func TestPromiseOneDoorOnAFreshRead(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		step      plan.Step
		meanwhile func(*apptest.Weir, apptest.Client)
		cause     string
	}{
		"moved out of scope": {grant("net", "app"), func(w *apptest.Weir, _ apptest.Client) { w.Sim.Move("net", "vault") }, "no longer has the right"},
		"token revoked":      {grant("net", "app"), revokeToken, "no longer has the right"},
		"made global":        {revoke("net", "web"), func(w *apptest.Weir, _ apptest.Client) { w.Sim.SetSharing("net", hcpsim.Global) }, "not in force"},
		"made global under a list": {narrow("net", "app"), func(w *apptest.Weir, _ apptest.Client) {
			w.Sim.SetSharing("net", hcpsim.Global)
			w.Sim.SetReads("db", "net")
			w.Post("~/workspaces/db/refresh", nil).Want(200)
		}, "db reads net"},
		"a read seen": {revoke("net", "web"), func(w *apptest.Weir, _ apptest.Client) {
			w.Sim.SetReads("web", "net")
			w.Post("~/workspaces/web/refresh", nil).Want(200)
		}, "web reads net"},
		"forbidden": {grant("net", "app"), func(w *apptest.Weir, _ apptest.Client) {
			w.Put("~/rules", "forbid \"no\" {\n producers { names = [\"net\"] }\n consumers { names = [\"app\"] }\n}").Want(200)
		}, "forbids app"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			sim := estate(t, hcpsim.Options{})
			sim.Grant("net", "web")
			w := start(t, sim)
			editor := editorOf(w, "project:platform")
			pause := sim.PauseBefore(hcpsim.ListConsumers.For("net"))
			await := inBackground(t, w, editor, c.step)
			hcpsimtest.Await(t, pause)
			c.meanwhile(w, editor)
			pause.Release()
			change := await()
			wantOutcome(t, change, "failed", "failed")
			wantError(t, change, c.cause)
			equal(t, "writes", writes(sim))
		})
	}
}

func TestReadOnlyRefusesWritesAndTakesProposals(t *testing.T) {
	t.Parallel()
	sim := estate(t, hcpsim.Options{})
	w := apptest.Start(t, apptest.Options{Sim: sim, Configure: func(cfg *app.Config) { cfg.ReadOnly = true }})
	wantProblem(t, w.Put("~/workspaces/net/consumers/app", nil), 403, "read_only")
	id := w.Put("~/workspaces/net/consumers/app?propose=true&reason=later", nil).Want(202).JSON("id").String()
	wantProblem(t, w.Post("~/changes/"+id+"/approve", nil), 403, "read_only")
	equal(t, "writes", writes(sim))
}

func TestProposalRunsOnItsApproversRights(t *testing.T) {
	t.Parallel()
	sim := estate(t, hcpsim.Options{})
	sim.Grant("net", "web")
	w := start(t, sim)
	viewer, outsider, editor := w.NewToken(rights.Role{Name: rights.Viewer, Org: "acme"}), editorOf(w, "name:web"), editorOf(w, "project:platform")

	const propose = "~/workspaces/net/consumers/web?propose=true"
	wantProblem(t, viewer.Delete(propose), 422, "reason_required")
	wantProblem(t, viewer.Post("~/changes", object{"steps": []plan.Step{grant("net", "app"), grant("dns", "app")}, "propose": true, "reason": "x"}), 422, "one_producer")
	id := viewer.Delete(propose + "&reason=retired").Want(202).JSON("id").String()
	equal(t, "an identical proposal", outsider.Delete(propose+"&reason=again").Strings("id"), id)

	approve := "~/changes/" + id + "/approve"
	wantProblem(t, viewer.Post(approve, nil), 403, "forbidden")
	wantProblem(t, outsider.Post(approve, nil), 403, "forbidden")
	wantProblem(t, editorOf(w, "name:db").Post("~/changes/"+id+"/reject", nil), 403, "forbidden")
	sim.SetReads("web", "net")
	w.Sync()
	refusal := editor.Post(approve, nil)
	wantProblem(t, refusal, 409, "warnings")
	equal(t, "writes", writes(sim))

	revokeToken(w, viewer)
	wantOutcome(t, ended(editor, editor.Post(approve, object{"acknowledge": refusal.Strings("warnings.#.id")})), "applied", "applied")
	equal(t, "the event", w.Get("~/events").Strings("items.0.[actor,approver,reason,change_id]"), "viewer of acme", "editor of acme (project:platform)", "retired", id)
	wantProblem(t, editor.Post(approve, nil), 409, "not_proposed")
}

func TestAuthorMayWithdrawButNotApprove(t *testing.T) {
	t.Parallel()
	w := start(t, estate(t, hcpsim.Options{}))
	editor := editorOf(w, "")
	path := "~/changes/" + editor.Put("~/workspaces/net/consumers/app?propose=true&reason=review", nil).Want(202).JSON("id").String()
	wantProblem(t, editor.Post(path+"/approve", nil), 403, "forbidden")
	wantProblem(t, editor.Post(path+"/undo", nil), 409, "not_finished")
	equal(t, "status", editor.Post(path+"/reject", nil).Want(200).Strings("status"), "rejected")
	wantProblem(t, w.Post(path+"/approve", nil), 409, "not_proposed")
}

func TestUndoTakesBackOnlyWhatChanged(t *testing.T) {
	t.Parallel()
	sim := estate(t, hcpsim.Options{})
	sim.Grant("net", "web", "dns")
	w := start(t, sim)
	change := submit(w.Client, grant("net", "app"), grant("net", "web"), revoke("net", "dns"), revoke("net", "db"))
	undo := "~/changes/" + change.JSON("id").String() + "/undo"

	wantProblem(t, editorOf(w, "name:app").Post(undo, nil), 403, "forbidden")
	undone := ended(w.Client, w.Post(undo, nil))
	wantOutcome(t, undone, "applied", "applied", "applied")
	equal(t, "the inverse", undone.Strings("[steps.#.action,steps.#.consumer_name]|@flatten"), "grant", "revoke", "dns", "app")
	equal(t, "upstream", sim.Consumers("net"), "dns", "web")
	wantProblem(t, w.Post(undo, nil), 409, "superseded")
}
