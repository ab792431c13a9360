package store

import (
	"context"

	"github.com/jackc/pgx/v5"

	"github.com/weir/weir/internal/platform/jobs"
)

// The queues of the mirror and of changes.
const (
	QueueChanges   jobs.Queue = "changes"
	QueueRefreshes jobs.Queue = "refreshes"
	QueueDiscovery jobs.Queue = "discovery"
	QueueListings  jobs.Queue = "listings"
	QueueReads     jobs.Queue = "reads"
	QueueStates    jobs.Queue = "states"
	QueueCode      jobs.Queue = "code"
	QueueOutputs   jobs.Queue = "outputs"
	QueueNotices   jobs.Queue = "notices"
	QueueExposure  jobs.Queue = "exposure"
)

// dueWindow is how many due rows a job looks at in one query.
const dueWindow = 32

// wake has the holder of the lock look at a queue's rows once tx commits.
func (s *Store) wake(ctx context.Context, tx pgx.Tx, queue jobs.Queue) error {
	return s.scheduler.Wake(ctx, tx, queue)
}

// work runs the jobs until the server stops (ctx) or the lock is lost (held).
func (l *Lease) work(ctx, held context.Context, work []jobs.Job) error {
	if err := l.fenced(ctx, repeatable, func(tx pgx.Tx) error { return jobs.DropWakeUps(ctx, tx) }); err != nil {
		return err
	}
	return l.scheduler.Work(ctx, held, work)
}
