package store

import (
	"context"
	"fmt"
	"log/slog"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/riverqueue/river"
	"github.com/riverqueue/river/riverdriver/riverpgxv5"
)

// Queue names a kind of background work. Each has a River queue, so that none waits for another.
type Queue string

// The queues of the mirror and of changes.
const (
	QueueChanges   Queue = "changes"
	QueueRefreshes Queue = "refreshes"
	QueueDiscovery Queue = "discovery"
	QueueListings  Queue = "listings"
	QueueReads     Queue = "reads"
	QueueStates    Queue = "states"
	QueueNotices   Queue = "notices"
)

const (
	// alarmInterval is how soon work that comes due by the clock is noticed.
	alarmInterval = 500 * time.Millisecond
	// shutdownGrace is how long tasks in flight may take to finish when the server stops.
	shutdownGrace = 5 * time.Second
	// dueWindow is how many due rows a job looks at in one query.
	dueWindow = 32
)

// Job is the work of one queue. The work lives in Weir's own rows; a River job only wakes it,
// so a new holder of the lock resumes at once and a lost or doubled wake-up does no harm.
type Job struct {
	Queue Queue
	// Width is how many tasks run at once.
	Width int
	// Next lists what is due, most pressing first. It changes nothing, and may be called at any time.
	Next func(context.Context) ([]Task, error)
}

// Task is one unit of due work. Two tasks of a job with the same key never run at once.
// Run must leave the rows so that Next no longer lists it, or return an error.
type Task struct {
	Key string
	Run func(context.Context) error
}

type wakeArgs struct{}

func (wakeArgs) Kind() string { return "wake" }

func (s *Store) riverConfig() *river.Config {
	return &river.Config{
		Logger:      slog.New(warningsOnly{s.log.Handler()}),
		MaxAttempts: 1,
		// River drops the notification of an insert that follows another within the cooldown.
		FetchCooldown:               river.FetchCooldownMin,
		FetchPollInterval:           time.Second,
		JobTimeout:                  -1,
		CompletedJobRetentionPeriod: time.Minute,
		DiscardedJobRetentionPeriod: time.Minute,
	}
}

// wake has the holder of the lock look at a queue's rows once tx commits.
func (s *Store) wake(ctx context.Context, tx pgx.Tx, queue Queue) error {
	_, err := s.river.InsertTx(ctx, tx, wakeArgs{}, &river.InsertOpts{Queue: string(queue)})
	return err
}

// work runs the jobs until the server stops (ctx) or the lock is lost (held).
func (l *Lease) work(ctx, held context.Context, jobs []Job) error {
	// Wake-ups of earlier terms are spent; the alarm below finds whatever they stood for.
	if err := l.fenced(ctx, repeatable, func(tx pgx.Tx) error {
		_, err := tx.Exec(ctx, `DELETE FROM river_job`)
		return err
	}); err != nil {
		return err
	}
	pumps := map[string]*pump{}
	config := l.riverConfig()
	config.Queues, config.Workers = map[string]river.QueueConfig{}, river.NewWorkers()
	for _, job := range jobs {
		pumps[string(job.Queue)] = &pump{Job: job, log: l.log, stopping: ctx.Done()}
		config.Queues[string(job.Queue)] = river.QueueConfig{MaxWorkers: 1}
	}
	river.AddWorker(config.Workers, river.WorkFunc(func(ctx context.Context, job *river.Job[wakeArgs]) error {
		pumps[job.Queue].run(ctx)
		return nil
	}))
	client, err := river.NewClient(riverpgxv5.New(l.pool), config)
	if err == nil {
		err = client.Start(held)
	}
	if err != nil {
		return fmt.Errorf("start the job queue: %w", err)
	}
	defer stopRiver(held, client)

	for {
		l.alarm(held, pumps)
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-held.Done():
			return context.Cause(held)
		case <-time.After(alarmInterval):
		}
	}
}

// alarm wakes each resting queue that has work. An idle Weir thus writes nothing.
func (l *Lease) alarm(ctx context.Context, pumps map[string]*pump) {
	for queue, p := range pumps {
		if p.running.Load() || len(p.due(ctx)) == 0 {
			continue
		}
		if _, err := l.river.Insert(ctx, wakeArgs{}, &river.InsertOpts{Queue: queue}); err != nil {
			p.report(ctx, "", err)
		}
	}
}

func stopRiver(held context.Context, client *river.Client[pgx.Tx]) {
	grace, cancel := context.WithTimeout(held, shutdownGrace)
	defer cancel()
	if client.Stop(grace) != nil {
		_ = client.StopAndCancel(context.WithoutCancel(held)) // It fails only when its context ends.
	}
}

// warningsOnly keeps River's routine messages out of the log.
type warningsOnly struct{ slog.Handler }

func (h warningsOnly) Enabled(ctx context.Context, level slog.Level) bool {
	return level >= slog.LevelWarn && h.Handler.Enabled(ctx, level)
}

func (h warningsOnly) WithAttrs(attrs []slog.Attr) slog.Handler {
	return warningsOnly{h.Handler.WithAttrs(attrs)}
}
