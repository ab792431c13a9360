package topology_test

import (
	"strings"
	"testing"
	"time"

	"github.com/weir/weir/internal/domain/topology"
	tt "github.com/weir/weir/internal/testkit/topologytest"
)

// situation is a graph, and what a replan knows of it by name.
type situation struct {
	g     *topology.Graph
	known map[string]topology.Candidate
}

// chain has the reads net → db → app → web, and dns → web.
func chain() situation {
	return situation{tt.New().Read("net", "db").Read("db", "app").Read("app", "web").Read("dns", "web").Graph(), map[string]topology.Candidate{}}
}

func (s situation) with(name string, edit func(*topology.Candidate)) situation {
	c := s.known[tt.ID(name)]
	edit(&c)
	s.known[tt.ID(name)] = c
	return s
}

// stale makes a producer's state an hour old, and a consumer stale because of it.
func (s situation) stale(consumer, producer string, certain bool) situation {
	return s.with(producer, func(c *topology.Candidate) { c.Written = tt.Now().Add(-time.Hour) }).with(consumer, func(c *topology.Candidate) {
		c.Stale = append(c.Stale, topology.Stale{Producer: tt.Get(s.g, producer), Certain: certain})
	})
}

func (s situation) run(name string, by topology.QueuedBy, status string, edits ...func(*topology.WatchedRun)) situation {
	r := topology.WatchedRun{
		Run: topology.Run{ID: "run-1", Status: status, PlanBegan: tt.Now()}, QueuedBy: by,
		Confirmable: status == "planned", Changes: &topology.Changes{Change: 1}, CodeApplied: true,
	}
	for _, edit := range edits {
		edit(&r)
	}
	return s.with(name, func(c *topology.Candidate) { c.Runs = append(c.Runs, r) })
}

// next gives "status behind" for each selected workspace.
func (s situation) next(selected ...string) map[string]string {
	got := map[string]string{}
	for _, t := range s.g.NextRuns(topology.Replan{Selected: tt.Pick(s.g, selected...), Apply: true, Parallelism: 3}, s.known) {
		got[t.Workspace.Name] = strings.Join(append([]string{string(t.Status)}, tt.Names(t.Behind)...), " ")
	}
	return got
}

func TestAFailureHoldsTheGrandchildToo(t *testing.T) {
	for _, status := range []string{"errored", "discarded", "canceled"} {
		s := chain().stale("db", "net", true).stale("web", "dns", true).run("db", topology.ByThisReplan, status)
		equal(t, "through a child that is current", s.next("db", "app", "web"), map[string]string{"db": "failed", "app": "held db", "web": "held db"})
		equal(t, "through one that is not selected", s.next("db", "web")["web"], "held db")
	}
}

func TestOneRunSettlesASecretThatCannotBeCompared(t *testing.T) {
	s := chain().stale("db", "net", false)
	equal(t, "before", s.next("db")["db"], "to_queue")
	equal(t, "after, even if it still may be stale", s.run("db", topology.ByThisReplan, "planned_and_finished").next("db")["db"], "done")
}

func TestWhatHasToWaitOrCannotRun(t *testing.T) {
	early := func(r *topology.WatchedRun) { r.PlanBegan = tt.Past() }
	stale := func() situation { return chain().stale("app", "db", true) }
	equal(t, "a stale producer outside", stale().stale("db", "net", true).next("app")["app"], "cannot_run db")
	equal(t, "one that only may be stale", stale().stale("db", "net", false).next("app")["app"], "to_queue")
	equal(t, "somebody's run in a producer", stale().run("db", topology.ByAnother, "planned").next("db", "app"), map[string]string{"db": "busy", "app": "waiting db"})
	equal(t, "after an early run was discarded", stale().run("app", topology.ByTrigger, "discarded", early).next("app")["app"], "to_queue")
	equal(t, "after a timely one was", stale().run("app", topology.ByTrigger, "discarded").next("app")["app"], "failed")
	equal(t, "stale again after its own run", stale().run("app", topology.ByThisReplan, "applied", early).next("app")["app"], "cannot_run")

	loop := situation{tt.New().Read("ping", "pong").Read("pong", "ping", "after").Graph(), map[string]topology.Candidate{}}.
		stale("ping", "pong", true).stale("pong", "ping", true)
	equal(t, "a cycle", loop.next("ping", "pong", "after"), map[string]string{"ping": "cannot_run ping pong", "pong": "cannot_run ping pong", "after": "held ping"})
	equal(t, "one of a cycle", loop.next("ping")["ping"], "to_queue")
}

func TestWhichPlansAreConfirmed(t *testing.T) {
	for why, edit := range map[string]func(*topology.WatchedRun){
		"":                              func(r *topology.WatchedRun) { r.QueuedBy = topology.ByTrigger },
		"Somebody else queued it":       func(r *topology.WatchedRun) { r.QueuedBy = topology.ByAnother },
		"It planned before db finished": func(r *topology.WatchedRun) { r.PlanBegan = tt.Past() },
		"It would destroy 2 resources":  func(r *topology.WatchedRun) { r.Changes.Destroy = 2 },
		"does not say what it would":    func(r *topology.WatchedRun) { r.Changes = nil },
		"It needs an override":          func(r *topology.WatchedRun) { r.Status, r.Confirmable = "policy_override", false },
		"It needed an override":         func(r *topology.WatchedRun) { r.FailedPolicy = true },
		"has not been applied before":   func(r *topology.WatchedRun) { r.CodeApplied = false },
		"may not apply":                 func(r *topology.WatchedRun) { r.Refusal = "You may not apply." },
	} {
		s := chain().stale("app", "db", true).run("app", topology.ByEarlierReplan, "planned", edit)
		turn := s.g.NextRuns(topology.Replan{Selected: tt.Pick(s.g, "app"), Apply: true, Parallelism: 1}, s.known)[0]
		if (turn.Status == topology.TurnToConfirm) != (why == "") || !strings.Contains(turn.Why, why) {
			t.Errorf("want %q, got %s: %s", why, turn.Status, turn.Why)
		}
	}
}
