package syncer

import (
	"context"
	"errors"
	"fmt"
	"net/http"

	"github.com/weir/weir/internal/domain/topology"
	"github.com/weir/weir/internal/hcp"
	"github.com/weir/weir/internal/platform/jobs"
	"github.com/weir/weir/internal/store"
)

// outageAfter is how many reads in a row must fail before upstream as a whole is in doubt.
const outageAfter = 2 * inFlight

func priority(wanted, urgent bool) hcp.Priority {
	switch {
	case urgent:
		return hcp.Webhook
	case wanted:
		return hcp.Background
	}
	return hcp.Routine
}

// readTasks makes tasks of the state reads among due, or of the others.
func (w *worker) readTasks(due []store.Due, states bool) []jobs.Task {
	var tasks []jobs.Task
	for _, d := range due {
		if (d.Fact == store.FactState) == states {
			key := fmt.Sprint(d.Org, "/", d.WorkspaceID, "/", d.Fact)
			tasks = append(tasks, w.task(key, priority(d.Wanted, d.Urgent), func(ctx context.Context) error { return w.read(ctx, d) }))
		}
	}
	return tasks
}

// reading is one read of one fact. Its methods store the result, or else the failure.
type reading struct {
	*worker
	store.Due
	ticket store.Ticket
}

func (w *worker) read(ctx context.Context, due store.Due) error {
	ticket, err := w.lease.Ticket(ctx)
	if err != nil {
		return err
	}
	r := &reading{worker: w, Due: due, ticket: ticket}
	switch due.Fact {
	case store.FactSettings:
		err = r.settings(ctx)
	case store.FactGrants:
		err = r.grants(ctx)
	case store.FactState:
		err = r.state(ctx)
	case store.FactTriggers:
		err = r.triggers(ctx)
	}
	if f, failed := errors.AsType[failure](err); failed {
		return r.fail(ctx, f.cause)
	}
	w.faults.Store(0)
	return err
}

// failure marks an error as upstream's, as opposed to the store's.
type failure struct{ cause error }

func (f failure) Error() string { return f.cause.Error() }

func (r *reading) fail(ctx context.Context, cause error) error {
	if ctx.Err() != nil {
		return ctx.Err()
	}
	// Only the list can tell a deleted workspace, or one bad reply, from a fault of the token or the server.
	doubt := hcp.IsNotFound(cause) || hcp.Status(cause) == http.StatusUnauthorized && r.Fact != store.FactState
	if doubt || hcp.IsTransient(cause) && r.faults.Add(1)%outageAfter == 0 {
		if err := r.lease.RequestListing(ctx, r.Org); err != nil {
			return err
		}
	}
	r.log.DebugContext(ctx, "a read failed", "org", r.Org, "workspace", r.WorkspaceID, "cause", cause)
	mayPass := hcp.IsTransient(cause) || hcp.Status(cause) == http.StatusUnauthorized || errors.Is(cause, errStateMissing)
	return r.lease.SaveFailure(ctx, r.Due, r.ticket, cause.Error(), mayPass || doubt)
}

func (r *reading) workspace(ctx context.Context) (hcp.Workspace, error) {
	return r.upstream.WorkspaceIn(ctx, r.Org, r.WorkspaceID)
}

func (r *reading) settings(ctx context.Context) error {
	w, err := r.workspace(ctx)
	switch {
	case hcp.IsNotFound(err):
		return r.lease.SaveGone(ctx, r.Org, r.WorkspaceID, r.ticket)
	case err != nil:
		return failure{err}
	}
	return r.lease.SaveSettings(ctx, r.Due, r.ticket, w.Sighting())
}

func (r *reading) grants(ctx context.Context) error {
	known, err := r.lease.KnownGrants(ctx, r.Org, r.WorkspaceID)
	if err != nil {
		return err
	}
	walk := r.upstream.WalkConsumers(ctx, r.WorkspaceID)
	if walk.Err == nil {
		if plain, err := r.plain(ctx, known, walk.ConsumerList); err != nil {
			return err
		} else if plain {
			return r.lease.SaveGrants(ctx, r.Due, r.ticket, walk.ConsumerList)
		}
	} else if !hcp.IsNotFound(walk.Err) {
		return failure{walk.Err}
	}
	seen, err := r.upstream.Confirm(ctx, r.Org, r.WorkspaceID, walk, hcp.Expectation{Known: known.Consumers})
	if err != nil {
		return failure{err}
	}
	return r.lease.SaveAccess(ctx, r.Due, r.ticket, seen)
}

// plain reports whether a list can be believed without reading the mode again: it is as known,
// or is a first one and too short to be the answer of an older server under broad sharing.
func (r *reading) plain(ctx context.Context, known store.KnownGrants, list topology.ConsumerList) (bool, error) {
	switch {
	case len(list.Lacks(known.Consumers)) > 0:
		return false, nil
	case len(list.Consumers) == len(known.Consumers):
		return true, nil
	case known.Known:
		return false, nil
	}
	// Under either broad mode, the list would hold all of each project that it touches.
	project, members := list.Consumers[0].Project.ID, 0
	for _, c := range list.Consumers {
		if c.Project.ID == project {
			members++
		}
	}
	return r.lease.ProjectExceeds(ctx, r.Org, project, 2*members+1)
}

var errNoTriggerList = errors.New("the server answers 404 for run triggers; let the token's team read runs, or set WEIR_READ_TRIGGERS=false")

func (r *reading) triggers(ctx context.Context) error {
	producerIDs, err := r.upstream.Triggers(ctx, r.WorkspaceID)
	if hcp.IsNotFound(err) {
		if _, err = r.workspace(ctx); err == nil {
			err = errNoTriggerList
		}
	}
	if err != nil {
		return failure{err}
	}
	return r.lease.SaveTriggers(ctx, r.Due, r.ticket, producerIDs)
}
