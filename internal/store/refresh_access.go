package store

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5"
)

// RequestFact has one fact of these workspaces fetched ahead of other work, for as long as someone will wait for it.
// It reports false, and asks for nothing, while the organization's sync is halted.
func (s *Store) RequestFact(ctx context.Context, org string, ids []string, fact Fact, wait time.Duration) (asked bool, err error) {
	err = s.inOrg(ctx, org, func(tx *orgTx) error {
		asked = !tx.halted
		if !asked {
			return nil
		}
		_, err := tx.Exec(ctx, `
			UPDATE readings r SET wanted = nextval('tickets'), due_at = now(), urgent = true, awaited_until = now() + $4::interval
			FROM workspaces w WHERE r.org = $1 AND r.workspace_id = ANY($2) AND r.fact = $3
			AND w.id = r.workspace_id AND w.org = r.org AND NOT w.gone AND `+hasOwnFetch, tx.org, ids, fact, wait)
		if err != nil {
			return err
		}
		return s.wake(ctx, tx, QueueRefreshes)
	})
	return asked, err
}

// FactFetched reports whether the fetches that RequestFact asked for have ended. One that failed has ended too: AccessAge tells.
// A producer that is being written is left out, as the write fetches it when it reads back.
func (s *Store) FactFetched(ctx context.Context, org string, ids []string, fact Fact) (done bool, err error) {
	err = s.pool.QueryRow(ctx, `
		SELECT NOT EXISTS (
			SELECT FROM readings r JOIN workspaces w ON w.id = r.workspace_id AND w.org = r.org
			WHERE r.org = $1 AND r.workspace_id = ANY($2) AND r.fact = $3 AND r.urgent AND NOT w.writing)`, org, ids, fact).Scan(&done)
	return done, err
}

// AccessAge returns when the oldest of these producers' sharing and grants was fetched, and whether the latest fetch of any failed.
func (s *Store) AccessAge(ctx context.Context, org string, ids []string) (oldest *time.Time, failed bool, err error) {
	// Planned anew each time, as ids may hold one workspace or all of them.
	err = s.pool.QueryRow(ctx, `
		SELECT min(r.read_at), coalesce(bool_or(r.error <> ''), false)
		FROM readings r JOIN workspaces w ON w.id = r.workspace_id AND w.org = r.org
		WHERE r.org = $1 AND r.workspace_id = ANY($2) AND r.fact IN ($3, $4) AND NOT w.gone AND `+hasOwnFetch,
		pgx.QueryExecModeDescribeExec, org, ids, FactSettings, FactGrants).Scan(&oldest, &failed)
	return oldest, failed, err
}

// RequestRelisting has the workspace list walked again. It reports false, and asks for nothing, while the list is failing.
func (s *Store) RequestRelisting(ctx context.Context, org string) (asked bool, err error) {
	err = s.inOrg(ctx, org, func(tx *orgTx) error {
		tag, err := tx.Exec(ctx, `UPDATE organizations SET list_wanted = nextval('tickets'), list_due_at = now() WHERE name = $1 AND list_failures = 0`, tx.org)
		if asked = tag.RowsAffected() > 0; err != nil || !asked {
			return err
		}
		return s.wake(ctx, tx, QueueListings)
	})
	return asked, err
}

// Relisted reports whether that walk has ended, and the workspaces that it missed have been looked up.
func (s *Store) Relisted(ctx context.Context, org string) (done bool, err error) {
	err = s.pool.QueryRow(ctx, `
		SELECT list_wanted = 0 AND NOT EXISTS (SELECT FROM readings WHERE org = $1 AND fact = $2 AND wanted > 0)
		FROM organizations WHERE name = $1`, org, FactSettings).Scan(&done)
	return done, err
}
