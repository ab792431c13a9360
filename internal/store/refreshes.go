package store

import (
	"context"
	"errors"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/weir/weir/internal/domain/mirror"
)

// servedKept is how long the outcome of a refresh is kept for those who wait for it.
const servedKept = time.Minute

// Refresh is a request to fetch one workspace ahead of background work.
type Refresh struct {
	Org string
	// Target is a name or an id, and KnownID the workspace that the mirror takes it for, if any.
	Target, KnownID string
	// Awaited says that a person is waiting for it.
	Awaited bool
}

// RequestRefresh asks for a workspace, known or not, to be fetched. Requests for one target merge,
// and one made during a fetch leads to another. It goes ahead of webhooks' requests for as long as someone will wait for it.
func (s *Store) RequestRefresh(ctx context.Context, org, target string, wait time.Duration) (Ticket, error) {
	var ticket Ticket
	err := pgx.BeginFunc(ctx, s.pool, func(tx pgx.Tx) error {
		err := tx.QueryRow(ctx, `
			INSERT INTO refreshes (org, target, wanted, awaited_until)
			SELECT name, $2, nextval('tickets'), now() + $3::interval FROM organizations WHERE lower(name) = lower($1) AND active
			ON CONFLICT (org, target) DO UPDATE SET wanted = greatest(refreshes.wanted, excluded.wanted),
				awaited_until = greatest(refreshes.awaited_until, excluded.awaited_until)
			RETURNING wanted`, org, target, wait).Scan(&ticket)
		if errors.Is(err, pgx.ErrNoRows) {
			return orgNotFound(org)
		}
		if err != nil {
			return err
		}
		return s.wake(ctx, tx, QueueRefreshes)
	})
	return ticket, err
}

// HasFactOlder reports whether a workspace has a fact older than age, apart from those that are asked for already or keep failing.
func (s *Store) HasFactOlder(ctx context.Context, org, id string, age time.Duration) (older bool, err error) {
	err = s.pool.QueryRow(ctx, `
		SELECT EXISTS (
			SELECT FROM readings r JOIN workspaces w ON w.id = r.workspace_id AND w.org = r.org
			WHERE w.id = $2 AND lower(w.org) = lower($1) AND `+hasOwnFetch+`
			AND NOT r.urgent AND r.error = '' AND coalesce(r.read_at < now() - $3::interval, true)
		)`, org, id, age).Scan(&older)
	return older, err
}

// RefreshOutcome is how a request for a refresh stands. Once it is Served, it has a WorkspaceID, a Failure, or neither if there is no such workspace.
type RefreshOutcome struct {
	Served               bool
	WorkspaceID, Failure string
}

// RefreshOutcome looks up the request that was given this ticket.
func (s *Store) RefreshOutcome(ctx context.Context, org, target string, ticket Ticket) (o RefreshOutcome, err error) {
	err = s.pool.QueryRow(ctx, `SELECT served > $3, workspace_id, error FROM refreshes WHERE lower(org) = lower($1) AND target = $2`,
		org, target, ticket).Scan(&o.Served, &o.WorkspaceID, &o.Failure)
	return o, err
}

// FactsFetched reports whether every fact of a workspace that a refresh asked for has been fetched, or has failed.
func (s *Store) FactsFetched(ctx context.Context, org, id string) (done bool, err error) {
	err = s.pool.QueryRow(ctx, `SELECT NOT EXISTS (SELECT FROM readings WHERE workspace_id = $2 AND lower(org) = lower($1) AND urgent)`,
		org, id).Scan(&done)
	return done, err
}

// DueRefreshes lists the refreshes that no fetch has met yet: people's first, then the oldest.
func (l *Lease) DueRefreshes(ctx context.Context) ([]Refresh, error) {
	return collect(ctx, l.pool, pgx.RowToStructByName[Refresh], `
		SELECT org, target, awaited_until > now() AS awaited, coalesce(
			(SELECT id FROM workspaces w WHERE w.org = f.org AND id = target),
			(SELECT id FROM workspaces w WHERE w.org = f.org AND lower(name) = lower(target) AND NOT gone ORDER BY revision DESC LIMIT 1), '') AS known_id
		FROM refreshes f WHERE wanted > served AND org IN (SELECT name FROM organizations WHERE active)
		ORDER BY awaited DESC, wanted LIMIT $1`, dueWindow)
}

// FinishRefresh stores the workspace that a refresh found, if it found one, and puts its other facts first in line.
// After a failure, which cause describes, the facts are left to background fetches.
func (l *Lease) FinishRefresh(ctx context.Context, f Refresh, ticket Ticket, seen *mirror.Sighting, cause string) error {
	return l.commit(ctx, f.Org, repeatable, func(tx *orgTx) error {
		var batch pgx.Batch
		var id string
		if seen != nil {
			id = seen.ID
			if err := tx.saveOne(ctx, ticket, nil, *seen); err != nil {
				return err
			}
			tx.wantFacts(&batch, id, true)
			if f.Awaited {
				tx.wantTeams(&batch, `subject = $2 AND due_at IS NOT NULL`, id)
			}
			batch.Queue(`
				UPDATE readings r SET awaited_until = f.awaited_until FROM refreshes f
				WHERE r.org = $1 AND r.workspace_id = $2 AND f.org = $1 AND f.target = $3 AND f.awaited_until > greatest(now(), r.awaited_until)`,
				tx.org, id, f.Target)
		} else if cause != "" && f.KnownID != "" {
			tx.want(&batch, FactSettings, f.KnownID)
			tx.wantFacts(&batch, f.KnownID, false)
		}
		batch.Queue(`UPDATE refreshes SET served = $3, served_at = now(), workspace_id = $4, error = $5 WHERE org = $1 AND target = $2`,
			tx.org, f.Target, ticket, id, cause)
		batch.Queue(`DELETE FROM refreshes WHERE org = $1 AND served > wanted AND served_at < now() - $2::interval`, tx.org, servedKept)
		tx.served(Due{Urgent: true})
		if err := tx.send(ctx, &batch); err != nil {
			return err
		}
		if tx.readCode {
			if err := l.wake(ctx, tx, QueueCode); err != nil {
				return err
			}
		}
		return l.wake(ctx, tx, QueueStates)
	})
}

func (tx *orgTx) wantFacts(batch *pgx.Batch, id string, urgent bool) {
	batch.Queue(`
		UPDATE readings r SET wanted = nextval('tickets'), due_at = now(), urgent = urgent OR $3 FROM workspaces w
		WHERE r.org = $1 AND r.workspace_id = $2 AND w.id = r.workspace_id AND w.org = r.org AND `+needsRequest, tx.org, id, urgent)
}
