package change

import (
	"context"
	"sync/atomic"
	"time"

	"github.com/weir/weir/internal/platform/jobs"
	"github.com/weir/weir/internal/store"
)

const (
	producersInFlight = 4
	// stallAfter is how long accepted changes may lie with no server working on them, and still be sent.
	// After a longer outage, or in a restored dump, people may since have decided otherwise.
	stallAfter = 15 * time.Minute
)

// Job applies accepted changes and follows up calls of unknown fate, for one term of the upstream lock.
func (s *Service) Job(lease *store.Lease) jobs.Job {
	var resumed atomic.Bool
	return jobs.Job{Queue: store.QueueChanges, Width: producersInFlight, Next: func(ctx context.Context) ([]jobs.Task, error) {
		if !resumed.Load() {
			if err := lease.MarkStalled(ctx, stallAfter); err != nil {
				return nil, err
			}
			resumed.Store(true)
		}
		orgs, err := lease.DueRechecks(ctx)
		if err != nil {
			return nil, err
		}
		var tasks []jobs.Task
		for _, org := range orgs {
			tasks = append(tasks, jobs.Task{Key: "recheck " + org, Run: func(ctx context.Context) error { return lease.Recheck(ctx, org) }})
		}
		writes, err := lease.DueWrites(ctx)
		for _, due := range writes {
			task := jobs.Task{Key: due.Org + "/" + due.ProducerID, Run: func(ctx context.Context) error { return s.apply(ctx, lease, due) }}
			// Tasks with the same key never run at once, so only one producer narrows at a time.
			if due.Narrows {
				task.Key = "narrow"
			}
			tasks = append(tasks, task)
		}
		return tasks, err
	}}
}
