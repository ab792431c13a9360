package syncer

import (
	"context"
	"errors"
	"fmt"
	"net/http"

	"github.com/weir/weir/internal/domain/mirror"
	"github.com/weir/weir/internal/hcp"
	"github.com/weir/weir/internal/platform/jobs"
	"github.com/weir/weir/internal/store"
)

// outageAfter is how many fetches in a row must fail before upstream as a whole is in doubt.
const outageAfter = 2 * inFlight

func priority(due store.Due) hcp.Priority {
	switch {
	case due.Urgent && due.Awaited:
		return hcp.Awaited
	case due.Urgent:
		return hcp.Webhook
	case due.Wanted:
		return hcp.Background
	}
	return hcp.Routine
}

// fetchTasks makes tasks of the state fetches among due, or of the others.
func (w *worker) fetchTasks(due []store.Due, states bool) []jobs.Task {
	var tasks []jobs.Task
	for _, d := range due {
		if (d.Fact == store.FactState) == states {
			key := fmt.Sprint(d.Org, "/", d.WorkspaceID, "/", d.Fact)
			tasks = append(tasks, w.task(key, priority(d), func(ctx context.Context) error { return w.fetch(ctx, d) }))
		}
	}
	return tasks
}

// fetch is one attempt to learn one fact. Its methods store the result, or else the failure.
type fetch struct {
	*worker
	store.Due
	ticket store.Ticket
}

func (w *worker) fetch(ctx context.Context, due store.Due) error {
	ticket, err := w.lease.Ticket(ctx)
	if err != nil {
		return err
	}
	f := &fetch{worker: w, Due: due, ticket: ticket}
	switch due.Fact {
	case store.FactSettings:
		err = f.settings(ctx)
	case store.FactGrants:
		err = f.grants(ctx)
	case store.FactState:
		err = f.state(ctx)
	case store.FactTriggers:
		err = f.triggers(ctx)
	}
	if fault, failed := errors.AsType[failure](err); failed {
		return f.fail(ctx, fault.cause)
	}
	w.faults.Store(0)
	return err
}

// failure marks an error as upstream's, as opposed to the store's.
type failure struct{ cause error }

func (f failure) Error() string { return f.cause.Error() }

func (f *fetch) fail(ctx context.Context, cause error) error {
	if ctx.Err() != nil {
		return ctx.Err()
	}
	// Only the list can tell a deleted workspace, or one bad reply, from a fault of the token or the server.
	doubt := hcp.IsNotFound(cause) || hcp.Status(cause) == http.StatusUnauthorized && f.Fact != store.FactState
	if doubt || hcp.IsTransient(cause) && f.faults.Add(1)%outageAfter == 0 {
		if err := f.lease.RequestListing(ctx, f.Org); err != nil {
			return err
		}
	}
	f.log.DebugContext(ctx, "a fetch failed", "org", f.Org, "workspace", f.WorkspaceID, "cause", cause)
	mayPass := hcp.IsTransient(cause) || hcp.Status(cause) == http.StatusUnauthorized || errors.Is(cause, errStateMissing)
	return f.lease.SaveFailure(ctx, f.Due, f.ticket, cause.Error(), mayPass || doubt)
}

func (f *fetch) workspace(ctx context.Context) (hcp.Workspace, error) {
	return f.upstream.For(f.Org).WorkspaceIn(ctx, f.Org, f.WorkspaceID)
}

func (f *fetch) settings(ctx context.Context) error {
	w, err := f.workspace(ctx)
	switch {
	case hcp.IsNotFound(err):
		return f.lease.SaveGone(ctx, f.Org, f.WorkspaceID, f.ticket)
	case err != nil:
		return failure{err}
	}
	return f.lease.SaveSettings(ctx, f.Due, f.ticket, w.Sighting())
}

func (f *fetch) grants(ctx context.Context) error {
	known, err := f.lease.KnownGrants(ctx, f.Org, f.WorkspaceID)
	if err != nil {
		return err
	}
	walk := f.upstream.For(f.Org).WalkConsumers(ctx, f.WorkspaceID)
	if walk.Err == nil {
		if plain, err := f.plain(ctx, known, walk.ConsumerList); err != nil {
			return err
		} else if plain {
			return f.lease.SaveGrants(ctx, f.Due, f.ticket, walk.ConsumerList)
		}
	} else if !hcp.IsNotFound(walk.Err) {
		return failure{walk.Err}
	}
	seen, err := f.upstream.For(f.Org).Confirm(ctx, f.Org, f.WorkspaceID, walk, hcp.Expectation{Known: known.Consumers})
	if err != nil {
		return failure{err}
	}
	return f.lease.SaveAccess(ctx, f.Due, f.ticket, seen)
}

// plain reports whether a list can be believed without reading the mode again: it is as known,
// or is a first one and too short to be the answer of an older server under broad sharing.
func (f *fetch) plain(ctx context.Context, known store.KnownGrants, list mirror.ConsumerList) (bool, error) {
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
	return f.lease.ProjectExceeds(ctx, f.Org, project, 2*members+1)
}

var errNoTriggerList = errors.New("the server answers 404 for run triggers; let the token's team read runs, or set WEIR_READ_TRIGGERS=false")

func (f *fetch) triggers(ctx context.Context) error {
	producerIDs, err := f.upstream.For(f.Org).Triggers(ctx, f.WorkspaceID)
	if hcp.IsNotFound(err) {
		if _, err = f.workspace(ctx); err == nil {
			err = errNoTriggerList
		}
	}
	if err != nil {
		return failure{err}
	}
	return f.lease.SaveTriggers(ctx, f.Due, f.ticket, producerIDs)
}
