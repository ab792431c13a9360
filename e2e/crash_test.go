package e2e_test

import (
	"slices"
	"testing"

	"github.com/weir/weir/internal/domain/plan"
	"github.com/weir/weir/internal/hcpsim"
	"github.com/weir/weir/internal/testkit/apptest"
	"github.com/weir/weir/internal/testkit/hcpsimtest"
)

// crashPoint arranges for a request to be held, at which the server is to die.
type crashPoint func(*hcpsimtest.Sim) <-chan *hcpsim.Pause

func held(pause *hcpsim.Pause) <-chan *hcpsim.Pause {
	ch := make(chan *hcpsim.Pause, 1)
	ch <- pause
	return ch
}

func beforeCall(p hcpsim.Pattern) crashPoint {
	return func(sim *hcpsimtest.Sim) <-chan *hcpsim.Pause { return held(sim.PauseBefore(p)) }
}

func afterCall(p hcpsim.Pattern) crashPoint {
	return func(sim *hcpsimtest.Sim) <-chan *hcpsim.Pause { return held(sim.PauseAfter(p)) }
}

// beforeRecord holds the last request of the read-back that follows a call.
func beforeRecord(p hcpsim.Pattern) crashPoint {
	return func(sim *hcpsimtest.Sim) <-chan *hcpsim.Pause {
		ch := make(chan *hcpsim.Pause, 1)
		sim.After(p, hcpsim.Once(func() { ch <- sim.PauseAfter(hcpsim.ReadWorkspace.For("net")) }))
		return ch
	}
}

// crashDuring submits steps, kills the server at a point, and returns its successor and the change as that ends it.
func crashDuring(t *testing.T, sim *hcpsimtest.Sim, point crashPoint, steps ...plan.Step) (*apptest.Weir, *apptest.Reply) {
	t.Helper()
	doomed := apptest.Exec(t, apptest.Options{Sim: sim})
	pauses := point(sim)
	go doomed.Try("POST", "~/changes", map[string]any{"steps": steps}) //nolint:errcheck // The server dies before it answers.
	apptest.Eventually(t, "the call before the crash", func() bool { return len(pauses) > 0 })
	pause := <-pauses
	hcpsimtest.Await(t, pause)
	doomed.Kill()
	pause.Abort()

	w := apptest.Start(t, apptest.Options{Sim: sim, DatabaseURL: doomed.DatabaseURL})
	change := w.AwaitChange(w.Get("~/changes").JSON("items.0.id").String())
	w.Sync()
	return w, change
}

func narrowEstate(t *testing.T) (*hcpsimtest.Sim, plan.Step) {
	sim := apptest.SimWith(t, hcpsim.Options{}, "app", "db", "dormant", "net")
	sim.Grant("net", "dormant")
	sim.SetSharing("net", hcpsim.Global)
	sim.SetReads("app", "net")
	sim.SetReads("db", "net")
	return sim, plan.Step{Action: plan.SetSharing, Producer: "net", Sharing: "explicit", Consumers: []string{"app", "db"}}
}

func TestPromiseAcceptedMeansDurableInANarrow(t *testing.T) {
	t.Parallel()
	for name, point := range map[string]crashPoint{
		"before the first read":       beforeCall(hcpsim.ReadWorkspace),
		"before the flip":             beforeCall(hcpsim.UpdateWorkspace),
		"after the flip":              afterCall(hcpsim.UpdateWorkspace),
		"before the grants":           beforeCall(hcpsim.AddConsumers),
		"after the grants":            afterCall(hcpsim.AddConsumers),
		"before the record of grants": beforeRecord(hcpsim.AddConsumers),
		"before the trim":             beforeCall(hcpsim.RemoveConsumers),
		"after the trim":              afterCall(hcpsim.RemoveConsumers),
		"before the last record":      beforeRecord(hcpsim.RemoveConsumers),
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			sim, step := narrowEstate(t)
			w, change := crashDuring(t, sim, point, step)
			apptest.Equal(t, "the step", change.Strings("steps.0.[status,before.sharing]"), "applied", "global")
			apptest.Equal(t, "upstream", append(sim.Consumers("net"), string(sim.Sharing("net"))), "app", "db", "explicit")
			apptest.Equal(t, "history", slices.Sorted(slices.Values(w.History())),
				"weir grant_added net app", "weir grant_added net db", "weir grant_added net dormant",
				"weir grant_removed net dormant", "weir sharing_changed net explicit")
		})
	}
}

func TestPromiseAcceptedMeansDurableInARollback(t *testing.T) {
	t.Parallel()
	for name, point := range map[string]func(hcpsim.Pattern) crashPoint{"before the call": beforeCall, "after the call": afterCall} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			sim, step := narrowEstate(t)
			sim.Fail(hcpsim.AddConsumers, hcpsim.Always, hcpsim.Status(422))
			w, change := crashDuring(t, sim, func(sim *hcpsimtest.Sim) <-chan *hcpsim.Pause {
				ch := make(chan *hcpsim.Pause, 1)
				sim.After(hcpsim.AddConsumers, hcpsim.Once(func() { ch <- <-point(hcpsim.UpdateWorkspace)(sim) }))
				return ch
			}, step)
			apptest.Equal(t, "the step and the mode", append(change.Strings("steps.#.status"), string(sim.Sharing("net"))), "rolled_back", "global")
			apptest.Equal(t, "history", w.History(),
				"weir sharing_changed net explicit", "weir grant_added net dormant", "weir sharing_changed net global")
		})
	}
}

func TestPromiseAcceptedMeansDurableInABulkChange(t *testing.T) {
	t.Parallel()
	const add, remove = hcpsim.AddConsumers, hcpsim.RemoveConsumers
	for name, point := range map[string]crashPoint{
		"before the first read": beforeCall(hcpsim.ListConsumers.For("net")),
		"before the grants":     beforeCall(add.For("net")),
		"after the grants":      afterCall(add.For("net")),
		"after the revokes":     afterCall(remove.For("net")),
		"before the record":     beforeRecord(remove.For("net")),
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			sim := apptest.SimWith(t, hcpsim.Options{}, "app", "db", "dns", "kept", "net", "old")
			var steps []plan.Step
			var statuses, events []string
			for _, producer := range []string{"dns", "net"} {
				sim.Grant(producer, "db", "kept", "old")
				steps = append(steps,
					plan.Step{Action: plan.Grant, Producer: producer, Consumer: "app"},
					plan.Step{Action: plan.Grant, Producer: producer, Consumer: "db"},
					plan.Step{Action: plan.Revoke, Producer: producer, Consumer: "old"})
				statuses = append(statuses, "applied", "unchanged", "applied")
				events = append(events, "weir grant_added "+producer+" app", "weir grant_removed "+producer+" old")
			}
			w, change := crashDuring(t, sim, point, steps...)
			apptest.Equal(t, "the steps", change.Strings("steps.#.status"), statuses...)
			apptest.Equal(t, "upstream", slices.Concat(sim.Consumers("dns"), sim.Consumers("net")), "app", "db", "kept", "app", "db", "kept")
			apptest.Equal(t, "history", slices.Sorted(slices.Values(w.History())), slices.Sorted(slices.Values(events))...)
		})
	}
}
