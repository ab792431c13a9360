package store

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/weir/weir/internal/platform/jobs"
)

// A holder that stops answering cancels its own calls after heartbeatTimeout, before Postgres
// ends its session after sessionTimeout and so frees the lock for another.
const (
	heartbeat        = 500 * time.Millisecond
	heartbeatTimeout = 4 * time.Second
	sessionTimeout   = "7s"
)

// ErrFenced is returned for a commit by a server that has lost the upstream lock.
var ErrFenced = errors.New("another server holds the upstream lock")

// Lease is the Store of the one server that holds the upstream lock. Only it can store what upstream said.
type Lease struct {
	*Store
	term int64
}

// Lead competes for the upstream lock until ctx ends. Each time it wins, it asks for the jobs
// to run, and works them until the lock is lost.
func (s *Store) Lead(ctx context.Context, work func(*Lease) []jobs.Job) {
	var last string
	for {
		err := s.lead(ctx, work)
		if !jobs.Pause(ctx, heartbeat) {
			return
		}
		if err.Error() != last {
			last = err.Error()
			s.log.WarnContext(ctx, "background work waits for the database", "cause", err)
		}
	}
}

func (s *Store) lead(ctx context.Context, work func(*Lease) []jobs.Job) error {
	conn, err := s.connect(ctx)
	if err != nil {
		return err
	}
	defer disconnect(conn)
	lease, err := s.acquire(ctx, conn)
	if err != nil {
		return err
	}
	s.log.InfoContext(ctx, "this server talks to the upstream API", "term", lease.term)

	// Calls end at once when the lock is lost, but are given time to finish at shutdown.
	held, lost := context.WithCancelCause(context.WithoutCancel(ctx))
	beating := make(chan struct{})
	go func() {
		defer close(beating)
		lost(keepAlive(held, conn))
	}()
	defer func() {
		lost(nil)
		<-beating
	}()
	return lease.work(ctx, held, work(lease))
}

func (s *Store) acquire(ctx context.Context, conn *pgx.Conn) (*Lease, error) {
	if _, err := conn.Exec(ctx, `SELECT set_config('idle_session_timeout', $1, false)`, sessionTimeout); err != nil {
		return nil, err
	}
	// Polled, not waited for: a waiting statement would hold a snapshot and keep vacuum from working.
	for won := false; !won; {
		attempt, cancel := context.WithTimeout(ctx, heartbeatTimeout)
		err := conn.QueryRow(attempt, `SELECT pg_try_advisory_lock($1)`, upstreamLock).Scan(&won)
		cancel()
		if err != nil {
			return nil, err
		}
		if !won && !jobs.Pause(ctx, heartbeat) {
			return nil, ctx.Err()
		}
	}
	lease := &Lease{Store: s}
	if err := conn.QueryRow(ctx, `UPDATE lease SET term = term + 1 RETURNING term`).Scan(&lease.term); err != nil {
		return nil, fmt.Errorf("start a term: %w", err)
	}
	return lease, nil
}

func keepAlive(ctx context.Context, conn *pgx.Conn) error {
	for jobs.Pause(ctx, heartbeat) {
		beat, cancel := context.WithTimeout(ctx, heartbeatTimeout)
		err := conn.Ping(beat)
		cancel()
		if err != nil {
			return fmt.Errorf("lost the upstream lock: %w", err)
		}
	}
	return ctx.Err()
}

// durability says whether a commit waits for the disk.
type durability bool

const (
	// repeatable suits reads: one that a crash of Postgres loses is due again.
	repeatable durability = false
	durable    durability = true
)

// fenced runs fn in a transaction that can commit only within this lease's term.
func (l *Lease) fenced(ctx context.Context, d durability, fn func(pgx.Tx) error) error {
	return pgx.BeginFunc(ctx, l.pool, func(tx pgx.Tx) error {
		// The timeout keeps a frozen holder's open transaction from blocking the next term.
		var term int64
		err := tx.QueryRow(ctx, `
			SELECT term, set_config('idle_in_transaction_session_timeout', $1, true),
				CASE WHEN NOT $2 THEN set_config('synchronous_commit', 'off', true) END
			FROM lease FOR SHARE`, sessionTimeout, bool(d)).Scan(&term, nil, nil)
		if err != nil {
			return err
		}
		if term != l.term {
			return ErrFenced
		}
		return fn(tx)
	})
}

// commit is a fenced inOrg that also notices when the sync has nothing left to read.
func (l *Lease) commit(ctx context.Context, org string, d durability, fn func(*orgTx) error) error {
	return l.fenced(ctx, d, func(inner pgx.Tx) error {
		return l.lockOrg(ctx, inner, org, func(tx *orgTx) error {
			if err := fn(tx); err != nil {
				return err
			}
			return tx.settle(ctx)
		})
	})
}
