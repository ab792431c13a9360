package change_test

import (
	"slices"
	"testing"

	"github.com/weir/weir/internal/hcpsim"
	"github.com/weir/weir/internal/testkit/apptest"
)

// awaitHistory waits for Weir to notice by itself, with no sync, and to come to rest.
func awaitHistory(t *testing.T, w *apptest.Weir, want ...string) {
	t.Helper()
	apptest.Eventually(t, "the events", func() bool {
		return len(w.History()) >= len(want) && w.Get("~/changes?status=queued,applying").JSON("total").Int() == 0
	})
	equal(t, "history", w.History(), want...)
}

func TestGrantWhoseReadBackIsRefusedIsUnknownUntilSeen(t *testing.T) {
	t.Parallel()
	sim := estate(t, hcpsim.Options{})
	w := start(t, sim)
	sim.After(hcpsim.AddConsumers, hcpsim.Once(func() { sim.Fail(hcpsim.ListConsumers, hcpsim.Always, hcpsim.Status(403)) }))
	change := submit(editorOf(w, "name:net"), grant("net", "app"))
	wantError(t, change, "The result is unknown")
	equal(t, "the step", change.Strings("steps.0.[status,result_unknown]"), "failed", "true")

	sim.ResetRequests()
	apptest.Eventually(t, "a fetch to be refused again", func() bool { return sim.Count(hcpsim.ListConsumers) > 0 })
	sim.ClearFaults()
	awaitHistory(t, w, "weir grant_added net app")
	id := change.JSON("id").String()
	equal(t, "the event", w.Get("~/events").Strings("items.0.[actor,change_id]"), "editor of acme (name:net)", id)
	wantOutcome(t, w.AwaitChange(id), "applied", "applied")
}

func TestSwitchWhoseReadBackIsRefusedIsUnknownUntilSeen(t *testing.T) {
	t.Parallel()
	sim := estate(t, hcpsim.Options{})
	w := start(t, sim)
	sim.After(hcpsim.UpdateWorkspace, hcpsim.Once(func() { sim.Fail(hcpsim.ReadWorkspace, hcpsim.Always, hcpsim.Status(403)) }))
	wantError(t, ended(w.Client, setSharing(w, object{"sharing": "global"})), "The result is unknown")
	sim.ClearFaults()
	apptest.Eventually(t, "the step to be applied", func() bool { return w.Get("~/changes?status=applied").JSON("total").Int() == 1 })
	equal(t, "history", w.History(), "weir sharing_changed net global")
	equal(t, "writes", writes(sim), "PATCH")
}

func TestLateGrantDoesNotOutlastTheRevokeAfterIt(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		postponed int
		history   []string
	}{
		"the grant had failed":        {hcpsim.Always, nil},
		"a repeat of it went through": {1, []string{"weir grant_added net app", "weir grant_removed net app"}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			sim := estate(t, hcpsim.Options{})
			w := start(t, sim)
			late := sim.Postpone(hcpsim.AddConsumers, c.postponed)
			id := submit(w.Client, grant("net", "app")).JSON("id").String()
			equal(t, "the revoke", submit(editorOf(w, "name:net"), revoke("net", "app")).Strings("status"), "applied")
			late.Land()

			awaitHistory(t, w, append(c.history, "weir grant_added net app", "weir grant_removed net app")...)
			equal(t, "upstream", sim.Consumers("net"))
			equal(t, "who is credited", w.Get("~/events").Strings("[items.1.change_id,items.0.actor]"), id, "editor of acme (name:net)")
			equal(t, "findings", w.Get("~/findings?kind=reverted").Strings("items.#.kind"))
		})
	}
}

func TestLateGrantBetweenARevokeAndItsReadBack(t *testing.T) {
	t.Parallel()
	sim := estate(t, hcpsim.Options{})
	w := start(t, sim)
	late := sim.Postpone(hcpsim.AddConsumers, 1)
	submit(w.Client, grant("net", "app"))
	sim.After(hcpsim.RemoveConsumers, hcpsim.Once(late.Land))
	wantOutcome(t, submit(w.Client, revoke("net", "app")), "applied", "applied")
	equal(t, "upstream", sim.Consumers("net"))
}

func TestLateSwitchDoesNotLeaveReadersLockedOut(t *testing.T) {
	t.Parallel()
	t.Run("after a rollback", func(t *testing.T) {
		t.Parallel()
		sim := broadEstate(t, hcpsim.Options{ForgetDormant: true})
		w := start(t, sim)
		late := sim.Postpone(hcpsim.UpdateWorkspace, 1)
		sim.Fail(hcpsim.AddConsumers, hcpsim.Always, hcpsim.Status(422))
		id := submit(w.Client, narrow("net", "app", "db")).JSON("id").String()
		late.Land()
		awaitHistory(t, w, slices.Repeat([]string{"weir sharing_changed net explicit", "weir sharing_changed net global"}, 2)...)
		wantOutcome(t, w.AwaitChange(id), "failed", "rolled_back")
	})
	t.Run("after an undo", func(t *testing.T) {
		t.Parallel()
		sim := estate(t, hcpsim.Options{})
		sim.SetSharing("net", hcpsim.Global)
		w := start(t, sim)
		late := sim.Postpone(hcpsim.UpdateWorkspace, 1)
		id := submit(w.Client, narrow("net")).JSON("id").String()
		ended(w.Client, w.Post("~/changes/"+id+"/undo?acknowledge=widens", nil))
		late.Land()
		awaitHistory(t, w, slices.Repeat([]string{"weir sharing_changed net explicit", "weir sharing_changed net global"}, 2)...)
	})
}

func TestGrantKeepsItsAuthorWhenTheRevokeBesideItIsSlow(t *testing.T) {
	t.Parallel()
	sim := estate(t, hcpsim.Options{})
	sim.Grant("net", "web")
	w := start(t, sim)
	sim.Fail(hcpsim.RemoveConsumers, 1, hcpsim.Ignore())
	sim.After(hcpsim.RemoveConsumers, hcpsim.Once(func() {
		sim.After(hcpsim.ReadWorkspace, hcpsim.Once(func() { sim.Fail(hcpsim.ListConsumers, 3, hcpsim.Status(503)) }))
	}))
	wantOutcome(t, submit(w.Client, grant("net", "app"), revoke("net", "web")), "applied", "applied", "applied")
	equal(t, "history", w.History(), "weir grant_added net app", "weir grant_removed net web")
}
