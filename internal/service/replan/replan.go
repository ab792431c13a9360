// Package replan queues runs in the stale workspaces of a selection, in order, with the caller's own token.
// topology's NextRuns decides what may run, and this package fetches what that needs and does what it says.
// It keeps no record: a replan that is started again learns from upstream what is under way.
package replan

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"slices"
	"time"

	"github.com/weir/weir/internal/domain/organization"
	"github.com/weir/weir/internal/domain/plan"
	"github.com/weir/weir/internal/domain/selector"
	"github.com/weir/weir/internal/domain/topology"
	"github.com/weir/weir/internal/hcp"
	"github.com/weir/weir/internal/platform/jobs"
	"github.com/weir/weir/internal/service/snapshot"
)

// Options say what to replan, and how.
type Options struct {
	Selector string
	// Apply and Parallelism are those of topology.Replan.
	Apply       bool
	Parallelism int
	// Beat is the least time between two polls, and every other wait is a multiple of it. The default is 400 ms.
	Beat time.Duration
}

// Replan is one go at a selection. It is not safe for concurrent use.
type Replan struct {
	snap    *snapshot.Snapshot
	client  *hcp.Client
	account hcp.Account
	beat    time.Duration
	request topology.Replan
	// start gives the order, which must not shift while runs write new states. view has the latest facts.
	start, view *organization.View
	// tracks holds the selected workspaces and their producers, by id.
	tracks map[string]*track
	// selected is the tracks of the selection, by name.
	selected []*track
	// quickPolls counts the polls since the last one of a run that waits for a person.
	quickPolls int
}

// Prepare finds out what is stale and what is under way. It writes nothing.
func Prepare(ctx context.Context, snap *snapshot.Snapshot, options Options) (*Replan, error) {
	r := &Replan{snap: snap, client: snap.Client().Writer(), tracks: map[string]*track{}}
	ids, err := pick(ctx, snap, options.Selector)
	if err != nil {
		return nil, err
	}
	if r.account, err = r.client.Account(ctx); err != nil && !hcp.IsNotFound(err) {
		return nil, err
	}
	if err := snap.FetchProducers(ctx, ids); err != nil {
		return nil, err
	}
	if r.start, err = snap.View(ctx); err != nil {
		return nil, err
	}
	r.view, r.beat = r.start, beatFor(options.Beat, r.client.RateLimit())
	r.request = topology.Replan{Apply: options.Apply, Parallelism: options.Parallelism}
	for _, id := range ids {
		w, _ := r.start.Find(id)
		r.request.Selected = append(r.request.Selected, w)
		r.addSelected(w)
	}
	if err := snap.FetchStale(ctx, r.bearsOn); err != nil {
		return nil, err
	}
	for _, t := range r.selected {
		if err := r.takeUp(ctx, t); err != nil {
			return nil, err
		}
	}
	return r, r.refresh(ctx)
}

// takeUp watches the run that was under way when the workspaces were listed. Where upstream gave no status, one may have been.
func (r *Replan) takeUp(ctx context.Context, t *track) error {
	listed := t.workspace.Run
	if listed.ID == "" || listed.Status != "" && !listed.Active() {
		return nil
	}
	if err := r.readRun(ctx, t, listed.ID); err != nil || len(t.runs) == 0 || t.runs[0].Active() {
		return err
	}
	if listed.Status == "" {
		t.runs = nil
		return nil
	}
	return r.reread(ctx, t)
}

// pick returns the ids of the workspaces that a selector picks, by name.
func pick(ctx context.Context, snap *snapshot.Snapshot, query string) (ids []string, err error) {
	if err := snap.Fetch(ctx, snapshot.ToSelect(query)); err != nil {
		return nil, err
	}
	view, err := snap.View(ctx)
	if err != nil {
		return nil, err
	}
	selected, err := view.SelectToChange(query)
	if err == nil && len(selected) == 0 {
		err = fmt.Errorf("no workspace matches %s, so nothing was queued. Try the selector with weir workspaces", query)
	}
	for _, w := range selected {
		ids = append(ids, w.ID)
	}
	return ids, err
}

// CheckSelector refuses one that could pick more than was meant. It needs no request.
func CheckSelector(query string) error {
	_, err := selector.ParseStrict(query)
	return err
}

// Turns says where each selected workspace stands, producers first.
func (r *Replan) Turns() []topology.Turn {
	known := make(map[string]topology.Candidate, len(r.tracks))
	for id, t := range r.tracks {
		known[id] = r.candidate(t)
	}
	return r.start.NextRuns(r.request, known)
}

// Link is the address of a run's page.
func (r *Replan) Link(w *topology.Workspace, runID string) string {
	return r.start.Pages.Run(r.start.Org.Name, w.Name, runID)
}

// Notes gives the limits of the replan, as sentences.
func (r *Replan) Notes() []string {
	var notes []string
	unknown := slices.DeleteFunc(slices.Clone(r.request.Selected), func(w *topology.Workspace) bool { return w.ReadsComplete() || w.NeverRan() })
	if len(unknown) > 0 {
		notes = append(notes, "Weir does not know all that these read, so they may be stale unnoticed: "+plan.Names(unknown)+". --read-state may tell.")
	}
	if !r.start.Org.FullyVisible {
		notes = append(notes, "Your token may not see every workspace. A read of one that it cannot see is never found stale.")
	}
	return notes
}

// Run goes on until no turn is Open, or ctx ends. It tells show of the turns before each step, along with a fault that may pass.
func (r *Replan) Run(ctx context.Context, show func(turns []topology.Turn, fault error)) error {
	var fault error
	for {
		turns := r.Turns()
		show(turns, fault)
		if !slices.ContainsFunc(turns, topology.Turn.Open) {
			return nil
		}
		fault = r.step(ctx, turns)
		// Even after a fault, the step may have learned of a new state.
		fault = cmp.Or(fault, r.refresh(ctx))
		if ctx.Err() != nil {
			return ctx.Err()
		}
		if fault != nil && !hcp.IsTransient(fault) {
			return fault
		}
	}
}

// step does one thing: it queues, confirms or polls.
func (r *Replan) step(ctx context.Context, turns []topology.Turn) error {
	for _, turn := range turns {
		t := r.tracks[turn.Workspace.ID]
		if turn.Status != topology.TurnToQueue && turn.Status != topology.TurnToConfirm || time.Now().Before(t.retryAt) {
			continue
		}
		err := r.act(ctx, t, turn)
		if err != nil {
			t.retryAt = time.Now().Add(max(hcp.RetryAfter(err), waitingBeats*r.beat))
		}
		return err
	}
	if !jobs.Pause(ctx, r.beat) {
		return nil
	}
	return r.poll(ctx)
}

// refresh compares the outputs of any new state.
func (r *Replan) refresh(ctx context.Context) error {
	if err := r.snap.FetchStaleAgain(ctx, r.bearsOn); err != nil {
		return err
	}
	return r.updateView(ctx)
}

func (r *Replan) updateView(ctx context.Context) error {
	view, err := r.snap.View(ctx)
	if err == nil {
		r.view = view
	}
	return err
}

// bearsOn accepts the reads of the selected workspaces, and those of their producers.
func (r *Replan) bearsOn(read *topology.Edge) bool { return r.tracks[read.Consumer.ID] != nil }

// refused reports an answer that is about one workspace or run, and that asking again would not change.
func refused(err error) bool {
	return err != nil && !hcp.IsTransient(err) && hcp.Status(err) != http.StatusUnauthorized
}
