package syncer

import (
	"context"
	"net/http"

	"github.com/weir/weir/internal/domain/people"
	"github.com/weir/weir/internal/domain/topology"
	"github.com/weir/weir/internal/hcp"
	"github.com/weir/weir/internal/platform/jobs"
	"github.com/weir/weir/internal/service/fetch"
	"github.com/weir/weir/internal/store"
)

func (w *worker) nextTeams(ctx context.Context) ([]jobs.Task, error) {
	if !w.cfg.Reach.Teams {
		return nil, nil
	}
	all, err := w.lease.DueTeams(ctx)
	tasks := make([]jobs.Task, len(all))
	for i, due := range all {
		tasks[i] = w.task(due.Org+"/"+due.Subject, priority(store.Due{Wanted: due.Wanted}), func(ctx context.Context) error { return w.readTeams(ctx, due) })
	}
	return tasks, err
}

func (w *worker) readTeams(ctx context.Context, due store.DueTeams) error {
	ticket, err := w.lease.Ticket(ctx)
	if err != nil {
		return err
	}
	if !due.IsRoster() {
		return w.readTeamList(ctx, due, ticket)
	}
	roster, err := w.source(due.Org).Roster(ctx)
	if err != nil {
		return w.failTeams(ctx, due, ticket, err)
	}
	return w.lease.SaveRoster(ctx, due, ticket, roster)
}

func (w *worker) readTeamList(ctx context.Context, due store.DueTeams, ticket store.Ticket) error {
	if due.Sight == people.Unread {
		return w.lease.RestTeamLists(ctx, due.Org)
	}
	earlier, err := w.lease.TeamList(ctx, due)
	if err != nil {
		return err
	}
	list, err := w.source(due.Org).TeamList(ctx, fetch.TeamSubject{ID: due.Subject, Project: due.Project}, due.Sight, earlier)
	if err != nil {
		return w.failTeams(ctx, due, ticket, err)
	}
	w.faults.Store(0)
	if earlier.Sight != people.Unread {
		// The list stays due, and is fetched again after the roster.
		if asked, err := w.lease.RosterFirst(ctx, due.Org, topology.Without(list.IDs(), earlier.IDs())); asked || err != nil {
			return err
		}
	}
	return w.lease.SaveTeamList(ctx, due, ticket, list)
}

func (w *worker) failTeams(ctx context.Context, due store.DueTeams, ticket store.Ticket, cause error) error {
	if ctx.Err() != nil {
		return ctx.Err()
	}
	// Only the workspace list can tell a fault of the token or the server, and it halts the rest if there is one.
	refused := hcp.Status(cause) == http.StatusUnauthorized
	if refused || hcp.IsTransient(cause) && w.faults.Add(1)%fetch.OutageAfter == 0 {
		if err := w.lease.RequestListing(ctx, due.Org); err != nil {
			return err
		}
	}
	return w.lease.SaveTeamsFault(ctx, due, ticket, store.TeamsFault{Cause: cause.Error(), Transient: refused || hcp.IsTransient(cause)})
}
