package reconcile

import (
	"context"
	"sync"
	"time"

	"github.com/weir/weir/internal/platform/jobs"
	"github.com/weir/weir/internal/store"
)

// rest keeps an organization whose graph moves all the time from being planned without a pause.
const rest = 250 * time.Millisecond

// Job is the background work: one pass over an organization's rules whenever its graph or its open changes have moved.
func (s *Service) Job(lease *store.Lease) jobs.Job {
	w := &worker{Service: s, lease: lease, last: map[string]lastPass{}}
	return jobs.Job{Queue: store.QueueRules, Width: 1, Next: w.next}
}

// worker remembers its passes in memory, so that one which finds nothing to do writes nothing.
// A new holder of the lock starts with one pass over each organization.
type worker struct {
	*Service
	lease *store.Lease

	mu   sync.Mutex
	last map[string]lastPass
}

type lastPass struct {
	at time.Time
	// quiet is how the organization stood when a pass last found nothing to do. No pass is due until that changes.
	quiet store.RulesMark
}

func (w *worker) next(ctx context.Context) ([]jobs.Task, error) {
	marks, err := w.lease.RulesMarks(ctx)
	if err != nil {
		return nil, err
	}
	var tasks []jobs.Task
	for _, mark := range marks {
		if !w.due(mark) {
			continue
		}
		settled, err := w.lease.Settled(ctx, mark.Org)
		if err != nil {
			return nil, err
		}
		if settled {
			tasks = append(tasks, jobs.Task{Key: mark.Org, Run: func(ctx context.Context) error { return w.run(ctx, mark) }})
		}
	}
	return tasks, nil
}

func (w *worker) due(mark store.RulesMark) bool {
	w.mu.Lock()
	defer w.mu.Unlock()
	last := w.last[mark.Org]
	return last.quiet != mark && time.Since(last.at) > rest
}

func (w *worker) run(ctx context.Context, mark store.RulesMark) error {
	quiet, err := w.pass(ctx, mark.Org)
	last := lastPass{at: time.Now()}
	if quiet {
		last.quiet = mark
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	w.last[mark.Org] = last
	return err
}
