package change_test

import (
	"slices"
	"sync"
	"testing"

	"github.com/weir/weir/internal/domain/plan"
	"github.com/weir/weir/internal/hcpsim"
	"github.com/weir/weir/internal/testkit/apptest"
	"github.com/weir/weir/internal/testkit/hcpsimtest"
)

func TestGrantAndRevokeAreSafeToRepeat(t *testing.T) {
	t.Parallel()
	sim := estate(t, hcpsim.Options{})
	sim.Grant("net", "web")
	w := start(t, sim)

	wantOutcome(t, submit(w.Client, grant("net", "app"), grant("app", "net")), "applied", "applied", "applied")
	wantOutcome(t, submit(w.Client, grant("NET", "App")), "applied", "unchanged")
	equal(t, "upstream", sim.Consumers("net"), "app", "web")
	equal(t, "the mirror", w.Consumers("net"), "app", "web")

	wantOutcome(t, submit(w.Client, revoke("net", "app")), "applied", "applied")
	wantOutcome(t, submit(w.Client, revoke("net", "app")), "applied", "unchanged")
	equal(t, "upstream", sim.Consumers("net"), "web")
	equal(t, "writes", writes(sim), "POST", "POST", "DELETE")
	w.Sync()
	equal(t, "history", slices.Sorted(slices.Values(w.History())), "weir grant_added app net", "weir grant_added net app", "weir grant_removed net app")
}

func TestPromiseReadBack(t *testing.T) {
	t.Parallel()
	sim := estate(t, hcpsim.Options{})
	sim.Grant("net", "web")
	w := start(t, sim)
	sim.Fail(hcpsim.Writes, hcpsim.Always, hcpsim.Ignore())
	for _, step := range []plan.Step{grant("net", "app"), revoke("net", "web"), narrow("net", "app"), narrow("net")} {
		change := submit(w.Client, step)
		wantOutcome(t, change, "failed", "failed")
		wantError(t, change, "reading back does not show it")
	}
	wantOutcome(t, ended(w.Client, w.Patch("~/workspaces/net/sharing", object{"sharing": "global", "acknowledge": []string{"widens"}})), "failed", "failed")
	equal(t, "the mirror", w.Consumers("net"), "web")
	equal(t, "history", w.History())
}

func TestWriteWhoseReplyIsLostIsAppliedOnce(t *testing.T) {
	t.Parallel()
	sim := estate(t, hcpsim.Options{})
	w := start(t, sim)
	sim.Fail(hcpsim.AddConsumers, 1, hcpsim.AfterWrite(hcpsim.Status(500)))
	wantOutcome(t, submit(w.Client, grant("net", "app")), "applied", "applied")
	sim.Fail(hcpsim.AddConsumers, 2, hcpsim.Status(503))
	wantOutcome(t, submit(w.Client, grant("net", "db")), "applied", "applied")
	sim.After(hcpsim.AddConsumers, hcpsim.Once(func() { sim.Fail(hcpsim.ListConsumers, 4, hcpsim.Status(502)) }))
	wantOutcome(t, submit(w.Client, grant("net", "web")), "applied", "applied")
	equal(t, "history", w.History(), "weir grant_added net app", "weir grant_added net db", "weir grant_added net web")
}

func TestEachStepHasItsOwnOutcome(t *testing.T) {
	t.Parallel()
	sim := estate(t, hcpsim.Options{})
	w := start(t, sim)
	sim.Delete("db")
	sim.Fail(hcpsim.AddConsumers.For("dns"), hcpsim.Always, hcpsim.Status(403))
	change := submit(w.Client, grant("dns", "app"), grant("net", "app"), grant("net", "db"), grant("net", "web"), grant("db", "app"))
	wantOutcome(t, change, "partial", "failed", "applied", "failed", "applied", "failed")
	equal(t, "upstream", sim.Consumers("net"), "app", "web")
}

func TestBulkGoesInBatchesPerProducerAndDirection(t *testing.T) {
	t.Parallel()
	sim := estate(t, hcpsim.Options{})
	sim.Grant("net", "app", "db")
	names := sim.AddNumbered("svc", 130)
	w := start(t, sim)
	steps := []plan.Step{revoke("net", "app"), revoke("net", "db")}
	for _, name := range names {
		steps = append(steps, grant("net", name))
	}
	wantOutcome(t, submit(w.Client, steps...), "applied", slices.Repeat([]string{"applied"}, len(steps))...)
	equal(t, "writes", writes(sim), "POST", "POST", "DELETE")
	equal(t, "the mirror", w.Consumers("net"), names...)
}

func TestFiftyConcurrentGrantsAllLand(t *testing.T) {
	t.Parallel()
	sim := estate(t, hcpsim.Options{})
	names := sim.AddNumbered("svc", 50)
	w := start(t, sim)
	var callers sync.WaitGroup
	for _, name := range names {
		callers.Go(func() {
			if reply, err := w.Try("PUT", "~/workspaces/net/consumers/"+name, nil); err != nil || reply.Status > 202 {
				t.Errorf("grant %s: %v, %v", name, reply, err)
			}
		})
	}
	callers.Wait()
	apptest.Eventually(t, "all to be applied", func() bool { return w.Get("~/changes?status=applied").JSON("total").Int() == 50 })
	equal(t, "upstream", sim.Consumers("net"), names...)
	equal(t, "the mirror", w.Consumers("net"), names...)
}

func TestOppositeChangesApplyInTheOrderAccepted(t *testing.T) {
	t.Parallel()
	sim := estate(t, hcpsim.Options{})
	w := start(t, sim)
	// The first must also be tried again, which the second may not overtake.
	sim.Fail(hcpsim.AddConsumers, 2, hcpsim.Status(500))
	pause := sim.PauseBefore(hcpsim.AddConsumers)
	first := inBackground(t, w, w.Client, grant("net", "app"))
	hcpsimtest.Await(t, pause)
	second := inBackground(t, w, w.Client, revoke("net", "app"))
	pause.Release()
	wantOutcome(t, first(), "applied", "applied")
	wantOutcome(t, second(), "applied", "applied")

	wantOutcome(t, submit(w.Client, grant("net", "db"), revoke("net", "db"), grant("net", "db")), "applied", "applied", "applied", "applied")
	equal(t, "upstream", sim.Consumers("net"), "db")
	equal(t, "history", w.History()[:2], "weir grant_added net app", "weir grant_removed net app")
}

func TestWorkspaceCreatedAMomentAgo(t *testing.T) {
	t.Parallel()
	sim := estate(t, hcpsim.Options{})
	w := start(t, sim)
	sim.AddWorkspaces("fresh", "ws-by-name", "by-id")
	wantOutcome(t, submit(w.Client, grant("fresh", "ws-by-name"), grant("fresh", sim.ID("by-id"))), "applied", "applied", "applied")
	equal(t, "the mirror", w.Consumers("fresh"), "by-id", "ws-by-name")
	wantProblem(t, w.Put("~/workspaces/net/consumers/nothing", nil), 404, "workspace_not_found")
}

func TestPromiseNeverReplaceKeepsHiddenConsumers(t *testing.T) {
	t.Parallel()
	sim := estate(t, hcpsim.Options{})
	sim.Grant("net", "web", "db")
	sim.Hide(sim.Token, "web")
	w := start(t, sim)
	wantOutcome(t, submit(w.Client, narrow("net", "app")), "applied", "applied")
	equal(t, "upstream", sim.Consumers("net"), "app", "web")

	// A revoke must not pass for done because its consumer can no longer be seen.
	sim.Hide(sim.Token, "app")
	wantOutcome(t, submit(w.Client, revoke("net", "app")), "failed", "failed")
}

func TestOutsideEditMetByAChangeIsNotCreditedToIt(t *testing.T) {
	t.Parallel()
	sim := estate(t, hcpsim.Options{})
	w := start(t, sim)
	sim.Grant("net", "app")
	sim.After(hcpsim.AddConsumers, hcpsim.Once(func() { sim.Grant("net", "web") }))
	wantOutcome(t, submit(w.Client, grant("net", "app"), grant("net", "db")), "applied", "unchanged", "applied")
	equal(t, "history", slices.Sorted(slices.Values(w.History())), "outside grant_added net app", "outside grant_added net web", "weir grant_added net db")
}

func TestRevertFromOutsideIsReportedAndNotFought(t *testing.T) {
	t.Parallel()
	sim := broadEstate(t, hcpsim.Options{})
	w := start(t, sim)
	submit(w.Client, narrow("net", "app", "db"), grant("dns", "app"))
	sim.SetSharing("net", hcpsim.Global)
	sim.Revoke("dns", "app")
	sim.ResetRequests()
	w.Sync()
	equal(t, "reverted", w.Get("~/findings?kind=reverted").Strings("items.#.producer.name"), "dns", "net")
	equal(t, "writes", writes(sim))

	submit(w.Client, grant("dns", "app"))
	equal(t, "reverted once granted again", w.Get("~/findings?kind=reverted").Strings("items.#.producer.name"), "net")
}
