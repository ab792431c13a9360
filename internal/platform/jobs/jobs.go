// Package jobs runs background work. What is due lives in the rows of whoever owns the work.
package jobs

import (
	"context"
	"fmt"
	"log/slog"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/riverqueue/river"
	"github.com/riverqueue/river/riverdriver/riverpgxv5"
	"github.com/riverqueue/river/rivermigrate"
)

// Queue names a kind of background work. Each has a River queue, so that none waits for another.
type Queue string

const (
	// alarmInterval is how soon work that comes due by the clock is noticed.
	alarmInterval = 500 * time.Millisecond
	// shutdownGrace is how long tasks in flight may take to finish when the server stops.
	shutdownGrace = 5 * time.Second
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

// Scheduler wakes queues from any server, and works them on the one that holds the lock.
type Scheduler struct {
	pool  *pgxpool.Pool
	river *river.Client[pgx.Tx]
	log   *slog.Logger
}

// New returns a scheduler on a database that has been through Migrate.
func New(pool *pgxpool.Pool, log *slog.Logger) (s *Scheduler, err error) {
	s = &Scheduler{pool: pool, log: log}
	s.river, err = river.NewClient(riverpgxv5.New(pool), s.riverConfig())
	return s, err
}

// Migrate brings River's own tables up to date.
func Migrate(ctx context.Context, pool *pgxpool.Pool, log *slog.Logger) error {
	migrator, err := rivermigrate.New(riverpgxv5.New(pool), &rivermigrate.Config{Logger: slog.New(warningsOnly{log.Handler()})})
	if err == nil {
		_, err = migrator.Migrate(ctx, rivermigrate.DirectionUp, nil)
	}
	return err
}

func (s *Scheduler) riverConfig() *river.Config {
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

// Wake has the holder of the lock look at a queue's rows once tx commits.
func (s *Scheduler) Wake(ctx context.Context, tx pgx.Tx, queue Queue) error {
	_, err := s.river.InsertTx(ctx, tx, wakeArgs{}, &river.InsertOpts{Queue: string(queue)})
	return err
}

// DropWakeUps forgets the wake-ups of earlier holders of the lock, and no other job. Work finds whatever they stood for.
func DropWakeUps(ctx context.Context, tx pgx.Tx) error {
	_, err := tx.Exec(ctx, `DELETE FROM river_job WHERE kind = $1`, wakeArgs{}.Kind())
	return err
}

// Work runs the jobs until the server stops (ctx) or the lock is lost (held).
func (s *Scheduler) Work(ctx, held context.Context, jobs []Job) error {
	pumps := map[string]*pump{}
	config := s.riverConfig()
	config.Queues, config.Workers = map[string]river.QueueConfig{}, river.NewWorkers()
	for _, job := range jobs {
		pumps[string(job.Queue)] = &pump{Job: job, log: s.log, stopping: ctx.Done()}
		config.Queues[string(job.Queue)] = river.QueueConfig{MaxWorkers: 1}
	}
	river.AddWorker(config.Workers, river.WorkFunc(func(ctx context.Context, job *river.Job[wakeArgs]) error {
		pumps[job.Queue].run(ctx)
		return nil
	}))
	client, err := river.NewClient(riverpgxv5.New(s.pool), config)
	if err == nil {
		err = client.Start(held)
	}
	if err != nil {
		return fmt.Errorf("start the job queue: %w", err)
	}
	defer stopRiver(held, client)

	for {
		s.alarm(held, pumps)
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
func (s *Scheduler) alarm(ctx context.Context, pumps map[string]*pump) {
	for queue, p := range pumps {
		if p.running.Load() || len(p.due(ctx)) == 0 {
			continue
		}
		if _, err := s.river.Insert(ctx, wakeArgs{}, &river.InsertOpts{Queue: queue}); err != nil {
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
