package jobs_test

import (
	"context"
	"errors"
	"log/slog"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/weir/weir/internal/platform/jobs"
	"github.com/weir/weir/internal/testkit/pgtest"
)

func succeed(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func newScheduler(t *testing.T) (*jobs.Scheduler, *pgxpool.Pool) {
	log := slog.New(slog.DiscardHandler)
	pool, err := pgxpool.New(t.Context(), pgtest.URL(t))
	succeed(t, err)
	t.Cleanup(pool.Close)
	succeed(t, jobs.Migrate(t.Context(), pool, log))
	scheduler, err := jobs.New(pool, log)
	succeed(t, err)
	return scheduler, pool
}

// always is a job with one task, which is always due.
func always(queue jobs.Queue, run func(context.Context) error) jobs.Job {
	return jobs.Job{Queue: queue, Width: 1, Next: func(context.Context) ([]jobs.Task, error) { return []jobs.Task{{Key: "only", Run: run}}, nil }}
}

func TestDueWorkRunsWithoutAWakeUpUntilTheLockIsLost(t *testing.T) {
	t.Parallel()
	scheduler, _ := newScheduler(t)
	held, lose := context.WithCancelCause(t.Context())
	defer lose(nil)
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	lost, stuck := errors.New("the lock is lost"), make(chan struct{})

	// The second queue runs while the first is stuck, and ends both.
	err := scheduler.Work(ctx, held, []jobs.Job{
		always("slow", func(ctx context.Context) error {
			close(stuck)
			<-ctx.Done()
			return nil
		}),
		always("quick", func(context.Context) error {
			select {
			case <-stuck:
				lose(lost)
			default:
			}
			return jobs.ErrStillDue
		}),
	})

	if !errors.Is(err, lost) {
		t.Errorf("the work ended with %v", err)
	}
}

func TestAWakeUpIsPartOfItsTransaction(t *testing.T) {
	t.Parallel()
	scheduler, pool := newScheduler(t)
	ctx := t.Context()
	want := func(when string, n int) {
		t.Helper()
		var got int
		succeed(t, pool.QueryRow(ctx, `SELECT count(*) FROM river_job`).Scan(&got))
		if got != n {
			t.Errorf("%s there are %d jobs, want %d", when, got, n)
		}
	}
	tx, err := pool.Begin(ctx)
	succeed(t, err)
	succeed(t, scheduler.Wake(ctx, tx, "test"))
	succeed(t, tx.Rollback(ctx))
	want("after a rollback", 0)

	succeed(t, pgx.BeginFunc(ctx, pool, func(tx pgx.Tx) error { return scheduler.Wake(ctx, tx, "test") }))
	want("after a commit", 1)

	_, err = pool.Exec(ctx, `INSERT INTO river_job (kind, args, max_attempts) VALUES ('of_another_program', '{}', 1)`)
	succeed(t, err)
	succeed(t, pgx.BeginFunc(ctx, pool, func(tx pgx.Tx) error { return jobs.DropWakeUps(ctx, tx) }))
	want("after dropping the wake-ups", 1)
}
