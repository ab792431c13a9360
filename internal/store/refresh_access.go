package store

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5"
)

// accessPatience is how long a plan or an export waits for its producers to be fetched.
const accessPatience = 5 * time.Second

// RefreshAccess has the sharing and grants of these producers fetched ahead of other work, and reports whether that ended in time.
// A fetch that fails has ended too: AccessAge tells.
func (s *Store) RefreshAccess(ctx context.Context, org string, ids []string) (ended bool, err error) {
	giveUp := time.Now().Add(accessPatience)
	// The mode goes first, as it says whether there is a list to fetch.
	for _, fact := range []Fact{FactSettings, FactGrants} {
		var halted bool
		err := s.inOrg(ctx, org, func(tx *orgTx) error {
			if halted = tx.halted; halted {
				return nil
			}
			_, err := tx.Exec(ctx, `
				UPDATE readings r SET wanted = nextval('tickets'), due_at = now(), urgent = true, awaited_until = now() + $4::interval
				FROM workspaces w WHERE r.org = $1 AND r.workspace_id = ANY($2) AND r.fact = $3
				AND w.id = r.workspace_id AND w.org = r.org AND NOT w.gone AND `+hasOwnFetch, tx.org, ids, fact, accessPatience)
			if err != nil {
				return err
			}
			return s.wake(ctx, tx, QueueRefreshes)
		})
		if err != nil || halted {
			return false, err
		}
		// A producer that is being written is left out: its read-back is its fetch.
		ended, err = s.await(ctx, org, TopicRefresh, time.Until(giveUp), func() (done bool, err error) {
			err = s.pool.QueryRow(ctx, `
				SELECT NOT EXISTS (
					SELECT FROM readings r JOIN workspaces w ON w.id = r.workspace_id AND w.org = r.org
					WHERE r.org = $1 AND r.workspace_id = ANY($2) AND r.fact = $3 AND r.urgent AND NOT w.writing)`, org, ids, fact).Scan(&done)
			return done, err
		})
		if err != nil || !ended {
			return false, err
		}
	}
	return true, nil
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
