package syncer

import (
	"context"
	"errors"
	"fmt"
	"net/http"

	"github.com/weir/weir/internal/hcp"
	"github.com/weir/weir/internal/platform/jobs"
	"github.com/weir/weir/internal/service/fetch"
	"github.com/weir/weir/internal/store"
)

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

// attempt is one try at learning one fact. Its methods store the result, or else the failure.
type attempt struct {
	*worker
	store.Due
	ticket store.Ticket
}

func (w *worker) fetch(ctx context.Context, due store.Due) error {
	ticket, err := w.lease.Ticket(ctx)
	if err != nil {
		return err
	}
	a := &attempt{worker: w, Due: due, ticket: ticket}
	switch due.Fact {
	case store.FactSettings:
		err = a.settings(ctx)
	case store.FactGrants:
		err = a.grants(ctx)
	case store.FactState:
		err = a.state(ctx)
	case store.FactTriggers:
		err = a.triggers(ctx)
	}
	if fault, failed := errors.AsType[failure](err); failed {
		return a.fail(ctx, fault.cause)
	}
	w.faults.Store(0)
	return err
}

// failure marks an error as upstream's, as opposed to the store's.
type failure struct{ cause error }

func (f failure) Error() string { return f.cause.Error() }

func (a *attempt) fail(ctx context.Context, cause error) error {
	if ctx.Err() != nil {
		return ctx.Err()
	}
	// Only the list can tell a deleted workspace, or one bad reply, from a fault of the token or the server.
	doubt := hcp.IsNotFound(cause) || hcp.Status(cause) == http.StatusUnauthorized && a.Fact != store.FactState
	if doubt || hcp.IsTransient(cause) && a.faults.Add(1)%fetch.OutageAfter == 0 {
		if err := a.lease.RequestListing(ctx, a.Org); err != nil {
			return err
		}
	}
	a.log.DebugContext(ctx, "a fetch failed", "org", a.Org, "workspace", a.WorkspaceID, "cause", cause)
	mayPass := hcp.IsTransient(cause) || hcp.Status(cause) == http.StatusUnauthorized || errors.Is(cause, fetch.ErrStateMissing)
	return a.lease.SaveFailure(ctx, a.Due, a.ticket, cause.Error(), mayPass || doubt)
}

func (a *attempt) settings(ctx context.Context) error {
	w, err := a.source(a.Org).Workspace(ctx, a.WorkspaceID)
	switch {
	case hcp.IsNotFound(err):
		return a.lease.SaveGone(ctx, a.Org, a.WorkspaceID, a.ticket)
	case err != nil:
		return failure{err}
	}
	return a.lease.SaveSettings(ctx, a.Due, a.ticket, w.Sighting())
}

func (a *attempt) grants(ctx context.Context) error {
	known, err := a.lease.KnownGrants(ctx, a.Org, a.WorkspaceID)
	if err != nil {
		return err
	}
	seen, withMode, err := a.source(a.Org).Grants(ctx, a.WorkspaceID, fetch.KnownGrants{
		Fetched: known.Known, Consumers: known.Consumers,
		ProjectExceeds: func(projectID string, n int) bool {
			// If the store cannot tell, the mode is fetched too, which is always safe.
			exceeds, err := a.lease.ProjectExceeds(ctx, a.Org, projectID, n)
			return err == nil && exceeds
		},
	})
	switch {
	case err != nil:
		return failure{err}
	case withMode:
		return a.lease.SaveAccess(ctx, a.Due, a.ticket, seen)
	}
	return a.lease.SaveGrants(ctx, a.Due, a.ticket, seen.List)
}

func (a *attempt) state(ctx context.Context) error {
	inspected, err := a.lease.InspectedVersion(ctx, a.Org, a.WorkspaceID)
	if err != nil {
		return err
	}
	found, err := a.source(a.Org).State(ctx, a.WorkspaceID, inspected)
	if err != nil {
		return failure{err}
	}
	return a.lease.SaveState(ctx, a.Due, a.ticket, found)
}

func (a *attempt) triggers(ctx context.Context) error {
	producerIDs, err := a.source(a.Org).Triggers(ctx, a.WorkspaceID)
	if err != nil {
		return failure{err}
	}
	return a.lease.SaveTriggers(ctx, a.Due, a.ticket, producerIDs)
}
