package syncer

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/weir/weir/internal/hcp"
	"github.com/weir/weir/internal/platform/jobs"
	"github.com/weir/weir/internal/store"
)

// refreshRest follows each refresh, so that a burst of requests for one workspace merges into a few fetches.
const refreshRest = 300 * time.Millisecond

func (w *worker) nextRefreshes(ctx context.Context) ([]jobs.Task, error) {
	urgent, err := w.lease.UrgentFetches(ctx)
	if err != nil {
		return nil, err
	}
	refreshes, err := w.lease.DueRefreshes(ctx)
	// What people wait for goes first. Within each kind, a refresh that has begun is finished before the next starts.
	return slices.Concat(w.refreshTasks(urgent, refreshes, true), w.refreshTasks(urgent, refreshes, false)), err
}

func (w *worker) refreshTasks(urgent []store.Due, refreshes []store.Refresh, awaited bool) []jobs.Task {
	tasks := w.fetchTasks(slices.DeleteFunc(slices.Clone(urgent), func(d store.Due) bool { return d.Awaited != awaited }), false)
	for _, f := range refreshes {
		if f.Awaited != awaited {
			continue
		}
		tasks = append(tasks, w.task(f.Org+"/"+f.Target, priority(store.Due{Urgent: true, Awaited: f.Awaited}), func(ctx context.Context) error {
			err := w.refresh(ctx, f)
			if err == nil {
				jobs.Pause(ctx, refreshRest)
			}
			return err
		}))
	}
	return tasks
}

func (w *worker) refresh(ctx context.Context, f store.Refresh) error {
	ticket, err := w.lease.Ticket(ctx)
	if err != nil {
		return err
	}
	found, err := w.find(ctx, f)
	switch {
	case ctx.Err() != nil:
		return ctx.Err()
	case err == nil:
		return w.lease.FinishRefresh(ctx, f, ticket, new(found.Sighting()), "")
	case !hcp.IsNotFound(err):
		return w.lease.FinishRefresh(ctx, f, ticket, nil, err.Error())
	case f.KnownID != "":
		if err := w.lease.SaveGone(ctx, f.Org, f.KnownID, ticket); err != nil {
			return err
		}
	}
	return w.lease.FinishRefresh(ctx, f, ticket, nil, "")
}

// find fetches a workspace by what may be its name or its id. If one was known, a 404 is that of its id.
func (w *worker) find(ctx context.Context, f store.Refresh) (hcp.Workspace, error) {
	if f.Target == f.KnownID || f.KnownID == "" && strings.HasPrefix(f.Target, "ws-") {
		if found, err := w.upstream.For(f.Org).WorkspaceIn(ctx, f.Org, f.Target); f.KnownID != "" || !hcp.IsNotFound(err) {
			return found, err
		}
	}
	found, err := w.upstream.For(f.Org).WorkspaceByName(ctx, f.Org, f.Target)
	if hcp.IsNotFound(err) && f.KnownID != "" {
		return w.upstream.For(f.Org).WorkspaceIn(ctx, f.Org, f.KnownID)
	}
	return found, err
}
