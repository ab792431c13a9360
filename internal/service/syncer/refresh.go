package syncer

import (
	"context"
	"strings"
	"time"

	"github.com/weir/weir/internal/hcp"
	"github.com/weir/weir/internal/platform/jobs"
	"github.com/weir/weir/internal/store"
)

// refreshRest follows each refresh, so that a burst of requests for one workspace merges into a few reads.
const refreshRest = 300 * time.Millisecond

func (w *worker) nextRefreshes(ctx context.Context) ([]jobs.Task, error) {
	urgent, err := w.lease.UrgentReads(ctx)
	if err != nil {
		return nil, err
	}
	tasks := w.readTasks(urgent, false)
	refreshes, err := w.lease.DueRefreshes(ctx)
	for _, f := range refreshes {
		tasks = append(tasks, w.task(f.Org+"/"+f.Target, hcp.Webhook, func(ctx context.Context) error {
			err := w.refresh(ctx, f)
			if err == nil {
				jobs.Pause(ctx, refreshRest)
			}
			return err
		}))
	}
	return tasks, err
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

// find reads a workspace by what may be its name or its id. If one was known, a 404 is that of its id.
func (w *worker) find(ctx context.Context, f store.Refresh) (hcp.Workspace, error) {
	if f.Target == f.KnownID || f.KnownID == "" && strings.HasPrefix(f.Target, "ws-") {
		if found, err := w.upstream.WorkspaceIn(ctx, f.Org, f.Target); f.KnownID != "" || !hcp.IsNotFound(err) {
			return found, err
		}
	}
	found, err := w.upstream.WorkspaceByName(ctx, f.Org, f.Target)
	if hcp.IsNotFound(err) && f.KnownID != "" {
		return w.upstream.WorkspaceIn(ctx, f.Org, f.KnownID)
	}
	return found, err
}
