package replan_test

import (
	"context"
	"errors"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/weir/weir/internal/domain/topology"
	"github.com/weir/weir/internal/hcpsim"
	"github.com/weir/weir/internal/service/replan"
	"github.com/weir/weir/internal/service/snapshot"
	"github.com/weir/weir/internal/testkit/hcpsimtest"
)

// estate is a simulator with the producer net, whose outputs are id, zone and the sensitive password.
type estate struct {
	*hcpsimtest.Sim
	t     *testing.T
	token string
	apply bool
}

func newEstate(t *testing.T) *estate {
	t.Parallel()
	sim := hcpsimtest.Start(t, hcpsim.Options{})
	sim.AddProducer("net", time.Hour, map[string]any{"id": 1, "zone": 1, "password": hcpsim.Sensitive{Value: "first"}})
	return &estate{Sim: sim, t: t, token: sim.Token, apply: true}
}

// single has app alone, stale.
func single(t *testing.T) *estate {
	e := newEstate(t)
	e.AddFollower("app", true, "net.id")
	e.change("id")
	return e
}

// diamond has left and right stale, and app below both. dns uses an output that did not change.
func diamond(t *testing.T) *estate {
	e := newEstate(t)
	e.AddFollower("left", true, "net.id")
	e.AddFollower("right", true, "net.id")
	e.AddFollower("app", false, "left.id", "right.id")
	e.AddFollower("dns", true, "net.zone")
	e.change("id")
	return e
}

func (e *estate) change(output string) { e.ApplyOutputs("net", map[string]any{output: 2}) }

func (e *estate) plans(name string, plan hcpsim.Plan) {
	e.OnPlan(name, func(hcpsim.Reader) hcpsim.Plan { return plan })
}

// turns is by name.
type turns map[string]topology.Turn

func (ts turns) is(name string, status topology.TurnStatus) bool { return ts[name].Status == status }

// statuses leaves out the workspaces that are current.
func (ts turns) statuses() map[string]string {
	statuses := map[string]string{}
	for name, t := range ts {
		if t.Status != topology.TurnCurrent {
			statuses[name] = string(t.Status)
		}
	}
	return statuses
}

func byName(list []topology.Turn) turns {
	ts := turns{}
	for _, t := range list {
		ts[t.Workspace.Name] = t
	}
	return ts
}

// replan runs one to its end, or until watch, which may be nil, returns true as if for Ctrl-C.
func (e *estate) replan(selector string, watch func(turns) bool) turns {
	e.t.Helper()
	ctx, cancel := context.WithTimeout(e.t.Context(), time.Minute)
	defer cancel()
	snap, err := snapshot.Take(ctx, snapshot.Options{Address: e.URL, Token: e.token, ReadCode: true, ReadTriggers: true, ReadOutputs: true, CacheDir: e.t.TempDir()})
	if err != nil {
		e.t.Fatal(err)
	}
	defer snap.Close()
	job, err := replan.Prepare(ctx, snap, replan.Options{Selector: selector, Apply: e.apply, Parallelism: 3, Beat: 10 * time.Millisecond})
	if err == nil {
		err = job.Run(ctx, func(list []topology.Turn, _ error) {
			if watch != nil && watch(byName(list)) {
				cancel()
			}
		})
	}
	if job == nil {
		e.t.Fatal(err)
	}
	got := byName(job.Turns())
	if err != nil && !errors.Is(err, context.Canceled) {
		e.t.Fatalf("%v, at %v", err, got.statuses())
	}
	return got
}

func until(name string, status topology.TurnStatus) func(turns) bool {
	return func(ts turns) bool { return ts.is(name, status) }
}

// once calls f the first time that a workspace has a status.
func once(name string, status topology.TurnStatus, f func(topology.Turn)) func(turns) bool {
	called := false
	return func(ts turns) bool {
		if !called && ts.is(name, status) {
			called = true
			f(ts[name])
		}
		return false
	}
}

// queued lists the runs that a replan has made in a workspace.
func (e *estate) queued(name string) []hcpsim.RunRecord {
	return slices.DeleteFunc(e.Runs(name), func(r hcpsim.RunRecord) bool { return r.Source != "tfe-api" })
}

func equal[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

func wantTurn(t *testing.T, turn topology.Turn, status topology.TurnStatus, why string) {
	t.Helper()
	if turn.Status != status || !strings.Contains(turn.Why, why) {
		t.Errorf("got %s: %s\nwant %s: %s", turn.Status, turn.Why, status, why)
	}
}
