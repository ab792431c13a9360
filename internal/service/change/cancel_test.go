package change_test

import (
	"testing"

	"github.com/weir/weir/internal/domain/plan"
	"github.com/weir/weir/internal/hcpsim"
	"github.com/weir/weir/internal/testkit/apptest"
	"github.com/weir/weir/internal/testkit/hcpsimtest"
)

// running submits steps, and returns the address of their change without waiting for it.
func running(t *testing.T, w *apptest.Weir, steps ...plan.Step) string {
	t.Helper()
	before := w.Get("~/changes").JSON("total").Int()
	go w.Try("POST", "~/changes", object{"steps": steps, "acknowledge": plan.Codes()}) //nolint:errcheck // The list of changes tells.
	apptest.Eventually(t, "the change to be stored", func() bool { return w.Get("~/changes").JSON("total").Int() > before })
	return "~/changes/" + w.Get("~/changes").JSON("items.0.id").String()
}

func TestAStepThatIsCancelledWhileItsProducerIsFetchedIsNeverSent(t *testing.T) {
	t.Parallel()
	for name, step := range map[string]plan.Step{"grant": grant("net", "app"), "set_sharing": narrow("net", "app")} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			sim := estate(t, hcpsim.Options{})
			w := start(t, sim)
			pause := sim.PauseBefore(hcpsim.ListConsumers.For("net"))
			change := running(t, w, step)
			hcpsimtest.Await(t, pause)

			wantProblem(t, editorOf(w, "name:db").Post(change+"/cancel", nil), 403, "forbidden")
			cancelled := w.Post(change+"/cancel", nil).Want(200)
			equal(t, "the change", cancelled.Strings("[status,ending,cancelled_by,steps.0.status]"), "failed", "cancelled", "admin", "failed")
			wantProblem(t, w.Post(change+"/cancel", nil), 409, "not_cancellable")
			pause.Release()

			// The producer is no longer held, so a sync reads it and the next change runs.
			sim.Grant("net", "dns")
			w.Sync()
			equal(t, "the mirror", w.Consumers("net"), "dns")
			wantOutcome(t, submit(w.Client, revoke("net", "dns")), "applied", "applied")
			equal(t, "writes", writes(sim), "DELETE")
			wantOutcome(t, w.Get(change), "failed", "failed")
		})
	}
}

func TestCancellingLetsANarrowThatWasSentFinish(t *testing.T) {
	t.Parallel()
	sim := broadEstate(t, hcpsim.Options{})
	sim.SetSharing("dns", hcpsim.Global)
	w := start(t, sim)
	pause := sim.PauseAfter(hcpsim.UpdateWorkspace)
	change := running(t, w, narrow("net", "app", "db"), narrow("dns"))
	hcpsimtest.Await(t, pause)

	id := w.Post(change+"/cancel", nil).Want(200).JSON("id").String()
	pause.Release()
	wantOutcome(t, w.AwaitChange(id), "partial", "applied", "failed")
	equal(t, "upstream", append(sim.Consumers("net"), string(sim.Sharing("dns"))), "app", "db", "global")
}

func TestUndoingAnOldGrantLeavesANewerOne(t *testing.T) {
	t.Parallel()
	sim := estate(t, hcpsim.Options{})
	w := start(t, sim)
	undo := "~/changes/" + submit(w.Client, grant("net", "app"), grant("net", "db")).JSON("id").String() + "/undo"
	submit(w.Client, revoke("net", "app"))
	submit(w.Client, grant("net", "app"))

	wantProblem(t, w.Post(undo, nil), 409, "superseded")
	equal(t, "the notes", w.Get(undo+"?rest=true").Want(200).Strings("notes.[0]"),
		"This leaves out one part of the change, as the grant of app on net has since been removed and made anew.")

	proposal := w.Post(undo+"?rest=true&propose=true&reason=Unused", nil).Want(202)
	equal(t, "the proposal undoes", []string{"~/changes/" + proposal.JSON("undo_of").String() + "/undo"}, undo)
	withdrawn := w.Post("~/changes/"+proposal.JSON("id").String()+"/reject", nil).Want(200)
	equal(t, "the withdrawn proposal", withdrawn.Strings("[status,ending]"), "rejected", "withdrawn")

	wantOutcome(t, ended(w.Client, w.Post(undo+"?rest=true", nil)), "applied", "applied")
	equal(t, "upstream", sim.Consumers("net"), "app")
}
