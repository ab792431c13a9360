package change_test

import (
	"net/http"
	"slices"
	"testing"

	"github.com/weir/weir/internal/domain/plan"
	"github.com/weir/weir/internal/hcpsim"
	"github.com/weir/weir/internal/testkit/apptest"
	"github.com/weir/weir/internal/testkit/hcpsimtest"
)

func TestPromiseListsAreSetsInSharing(t *testing.T) {
	t.Parallel()
	sim := estate(t, hcpsim.Options{})
	sim.Grant("net", "web")
	w := start(t, sim)
	for _, c := range []struct {
		body   object
		status string
		want   []string
	}{
		{object{"sharing": "explicit"}, "unchanged", []string{"web"}},
		{object{"consumers": nil}, "unchanged", []string{"web"}},
		{object{"consumers": []string{"db", "app", "DB", sim.ID("app")}}, "applied", []string{"app", "db"}},
		{object{"consumers": []string{"app", "db"}}, "unchanged", []string{"app", "db"}},
		{object{"consumers": []string{}}, "applied", nil},
	} {
		wantOutcome(t, ended(w.Client, w.Patch("~/workspaces/net/sharing", c.body)), "applied", c.status)
		equal(t, "upstream", sim.Consumers("net"), c.want...)
		equal(t, "the mirror", w.Consumers("net"), c.want...)
	}
}

func TestNarrowFlipsAddsAtOnceThenTrims(t *testing.T) {
	t.Parallel()
	for name, options := range map[string]hcpsim.Options{"HCP": {}, "older": {IgnoreOnlyConfigured: true}, "no dormant list": {ForgetDormant: true}} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			sim := broadEstate(t, options)
			w := start(t, sim)
			wantOutcome(t, submit(w.Client, narrow("net", "app", "db")), "applied", "applied")
			equal(t, "upstream", sim.Consumers("net"), "app", "db")
			equal(t, "the mirror", w.Consumers("net"), "app", "db")

			requests := sim.Requests(hcpsim.Everything)
			flip := slices.IndexFunc(requests, func(r hcpsim.Request) bool { return r.Method == http.MethodPatch })
			if next := requests[flip+1]; next.Method != http.MethodPost {
				t.Errorf("%s %s came between the flip and the grants", next.Method, next.Path)
			}
			w.Sync()
			if n := w.Get("~/events?source=outside").JSON("total").Int(); n != 0 {
				t.Errorf("Weir's own writes count as made outside: %v", w.History())
			}
		})
	}
}

func TestNarrowThatCannotFinishPutsTheOldModeBack(t *testing.T) {
	t.Parallel()
	for name, trouble := range map[string]func(*hcpsimtest.Sim){
		"grants refused":   func(sim *hcpsimtest.Sim) { sim.Fail(hcpsim.AddConsumers, hcpsim.Always, hcpsim.Status(422)) },
		"grants fail":      func(sim *hcpsimtest.Sim) { sim.Fail(hcpsim.AddConsumers, hcpsim.Always, hcpsim.Status(500)) },
		"grants ignored":   func(sim *hcpsimtest.Sim) { sim.Fail(hcpsim.AddConsumers, hcpsim.Always, hcpsim.Ignore()) },
		"consumer deleted": func(sim *hcpsimtest.Sim) { sim.Delete("db") },
		"nothing readable": func(sim *hcpsimtest.Sim) {
			sim.Fail(hcpsim.AddConsumers, hcpsim.Always, hcpsim.Status(422))
			sim.After(hcpsim.AddConsumers, hcpsim.Once(func() { sim.Fail("GET", 2, hcpsim.Status(403)) }))
		},
		"list unreadable": func(sim *hcpsimtest.Sim) { sim.Fail(hcpsim.ListConsumers, hcpsim.Always, hcpsim.Status(500)) },
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			sim := broadEstate(t, hcpsim.Options{})
			w := start(t, sim)
			trouble(sim)
			change := submit(w.Client, narrow("net", "app", "db"))
			wantOutcome(t, change, "failed", "rolled_back")
			wantError(t, change, "put global sharing back")
			equal(t, "the mode upstream and in the mirror", []string{string(sim.Sharing("net")), w.Get("~/workspaces/net").JSON("sharing").String()}, "global", "global")
			equal(t, "the switches in history", switches(w), "weir sharing_changed net explicit", "weir sharing_changed net global")
			equal(t, "incidents", w.Get("~/findings?kind=rollback_failed,reverted").Strings("items.#.kind"))
			wantProblem(t, w.Post("~/changes/"+change.JSON("id").String()+"/undo", nil), 409, "nothing_to_undo")
		})
	}
}

func TestNarrowRidesOutBriefFaults(t *testing.T) {
	t.Parallel()
	sim := broadEstate(t, hcpsim.Options{})
	w := start(t, sim)
	sim.Fail(hcpsim.UpdateWorkspace, 1, hcpsim.AfterWrite(hcpsim.Drop()))
	sim.Fail(hcpsim.AddConsumers, 2, hcpsim.Status(502))
	sim.Fail(hcpsim.RemoveConsumers, 4, hcpsim.Status(500))
	wantOutcome(t, submit(w.Client, narrow("net", "app", "db")), "applied", "applied")
	equal(t, "upstream", sim.Consumers("net"), "app", "db")
}

func TestFailedRollbackIsAHighFindingUntilFixed(t *testing.T) {
	t.Parallel()
	incidents := func(w *apptest.Weir) []string {
		return w.Get("~/findings?kind=rollback_failed").Strings("items.#.severity")
	}
	breakAfterFlip := func(sim *hcpsimtest.Sim, status int) {
		sim.After(hcpsim.UpdateWorkspace, hcpsim.Once(func() { sim.Fail(hcpsim.Writes, hcpsim.Always, hcpsim.Status(status)) }))
	}
	t.Run("by hand after a refusal", func(t *testing.T) {
		t.Parallel()
		sim := broadEstate(t, hcpsim.Options{})
		w := start(t, sim)
		breakAfterFlip(sim, 403)
		change := submit(w.Client, narrow("net", "app", "db"))
		wantOutcome(t, change, "failed", "failed")
		wantError(t, change, "readers may be denied")
		equal(t, "findings", incidents(w), "high")

		sim.ClearFaults()
		wantOutcome(t, ended(w.Client, w.Post("~/changes/"+change.JSON("id").String()+"/undo?acknowledge=widens", nil)), "applied", "applied")
		equal(t, "findings once fixed", incidents(w))
	})
	t.Run("by itself after an outage", func(t *testing.T) {
		t.Parallel()
		sim := broadEstate(t, hcpsim.Options{})
		w := start(t, sim)
		breakAfterFlip(sim, 503)
		change := inBackground(t, w, w.Client, narrow("net", "app", "db"))
		apptest.Eventually(t, "the finding", func() bool { return len(incidents(w)) == 1 })
		sim.ClearFaults()
		if status := change().JSON("steps.0.status").String(); status == "failed" || !sim.MayRead("app", "net") {
			t.Errorf("the step is %s, and app may read: %v", status, sim.MayRead("app", "net"))
		}
		equal(t, "findings once fixed", incidents(w))
	})
}

func TestFlippedStepFinishesWhateverHappensToRights(t *testing.T) {
	t.Parallel()
	sim := broadEstate(t, hcpsim.Options{})
	w := start(t, sim)
	editor := editorOf(w, "project:platform")
	// The failed trim makes it a new attempt, which would otherwise check rights again.
	sim.Fail(hcpsim.RemoveConsumers, 3, hcpsim.Status(500))
	pause := sim.PauseAfter(hcpsim.UpdateWorkspace)
	change := inBackground(t, w, editor, narrow("net", "app", "db"))
	hcpsimtest.Await(t, pause)
	revokeToken(w, editor)
	pause.Release()
	wantOutcome(t, change(), "applied", "applied")
	equal(t, "upstream", sim.Consumers("net"), "app", "db")
}

func TestNarrowingTheDemoKeepsEveryReadAndUndoRestoresAll(t *testing.T) {
	t.Parallel()
	w := apptest.Start(t, apptest.Options{})
	sim, names := w.Sim, w.Names("")
	access := func() (pairs []string) {
		for _, producer := range names {
			for _, consumer := range names {
				if sim.MayRead(consumer, producer) {
					pairs = append(pairs, producer+" "+consumer)
				}
			}
		}
		return pairs
	}
	before := access()

	var p struct{ Steps []plan.Step }
	reply := w.Post("~/plans", object{"intent": "narrow", "producers": "sharing:global,project"}).Want(200)
	reply.Decode(&p)
	sim.ResetRequests()
	change := ended(w.Client, w.Post("~/changes", object{"steps": p.Steps, "acknowledge": reply.Strings("warnings.#.id")}))
	wantOutcome(t, change, "applied", slices.Repeat([]string{"applied"}, len(p.Steps))...)
	equal(t, "broadly shared", w.Names("sharing:global,project"))

	var flipped string
	for _, r := range sim.Requests(hcpsim.Writes) {
		if r.Method == http.MethodPatch {
			flipped = r.Path
		} else if r.Path != flipped+"/relationships/remote-state-consumers" {
			t.Errorf("%s %s came while %s was narrowing", r.Method, r.Path, flipped)
		}
	}
	reads := w.Get("~/edges?kind=read&limit=1000").JSON("items").Array()
	for _, read := range reads {
		producer, consumer := read.Get("producer.name").String(), read.Get("consumer.name").String()
		if read.Get("producer.id").String() != "" && slices.Contains(before, producer+" "+consumer) && !sim.MayRead(consumer, producer) {
			t.Errorf("%s can no longer read %s", consumer, producer)
		}
	}
	if len(p.Steps) < 10 || len(reads) < 100 || len(access()) >= len(before)/2 {
		t.Errorf("%d steps over %d reads took %d pairs to %d", len(p.Steps), len(reads), len(before), len(access()))
	}

	sim.ResetRequests()
	undo := ended(w.Client, w.Post("~/changes/"+change.JSON("id").String()+"/undo", object{"acknowledge": plan.Codes()}))
	wantOutcome(t, undo, "applied", slices.Repeat([]string{"applied"}, len(p.Steps))...)
	equal(t, "access after the undo", access(), before...)
	equal(t, "the undo's writes", slices.Compact(writes(sim)), "PATCH")
}
