package store

import (
	"context"
	"errors"
	"regexp"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/weir/weir/internal/domain/mirror"
	"github.com/weir/weir/internal/domain/problem"
)

const (
	// refreshPatience is how long a caller waits for the workspace itself, and again for its edges.
	refreshPatience = 10 * time.Second
	// staleAfter is the age at which opening a workspace fetches it again.
	staleAfter = time.Minute
)

// possibleTarget is wider than what any server allows in a workspace's name or id.
var possibleTarget = regexp.MustCompile(`^[\w.-]{1,255}$`)

// Refresh is a request to fetch one workspace ahead of background work.
type Refresh struct {
	Org string
	// Target is a name or an id, and KnownID the workspace that the mirror takes it for, if any.
	Target, KnownID string
	// Awaited says that a person is waiting for it.
	Awaited bool
}

// RequestRefresh asks for a workspace, known or not, to be fetched. Requests for one target merge,
// and one made during a fetch leads to another.
func (s *Store) RequestRefresh(ctx context.Context, org, target string) (Ticket, error) {
	return s.requestRefresh(ctx, org, target, 0)
}

// requestRefresh puts the request ahead of webhooks' for as long as someone will wait for it.
func (s *Store) requestRefresh(ctx context.Context, org, target string, wait time.Duration) (Ticket, error) {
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

// RequestRefreshIfStale is RequestRefresh for a workspace that has a fact over a minute old.
func (s *Store) RequestRefreshIfStale(ctx context.Context, org, id string) error {
	// A fact that is already asked for, or that keeps failing, is not worth another request.
	var stale bool
	err := s.pool.QueryRow(ctx, `
		SELECT EXISTS (
			SELECT FROM readings r JOIN workspaces w ON w.id = r.workspace_id AND w.org = r.org
			WHERE w.id = $2 AND lower(w.org) = lower($1) AND `+hasOwnFetch+`
			AND NOT r.urgent AND r.error = '' AND coalesce(r.read_at < now() - $3::interval, true)
		)`, org, id, staleAfter).Scan(&stale)
	if stale {
		_, err = s.RequestRefresh(ctx, org, id)
	}
	return err
}

// Refresh has a workspace fetched and waits for it, and with edges also for its grants, state and triggers.
// It returns the workspace's id, or "" if upstream has none by that name or id.
func (s *Store) Refresh(ctx context.Context, org, target string, edges bool) (string, error) {
	if !possibleTarget.MatchString(target) {
		return "", nil
	}
	ticket, err := s.requestRefresh(ctx, org, target, 2*refreshPatience)
	if err != nil {
		return "", err
	}
	var id, cause string
	served, err := s.await(ctx, org, TopicRefresh, refreshPatience, func() (served bool, err error) {
		err = s.pool.QueryRow(ctx, `SELECT served > $3, workspace_id, error FROM refreshes WHERE lower(org) = lower($1) AND target = $2`,
			org, target, ticket).Scan(&served, &id, &cause)
		return served, err
	})
	switch {
	case err != nil:
		return "", err
	case !served:
		return "", problem.New(problem.Unavailable, "refresh_pending", "Weir is still waiting for HCP Terraform or Terraform Enterprise to answer about %q. Try again shortly.", target)
	case cause != "":
		return "", problem.New(problem.Upstream, "upstream", "%q could not be fetched: %s", target, cause)
	case id == "" || !edges:
		return id, nil
	}
	// If the edges take too long, the caller gets the workspace with their ages as they stand.
	_, err = s.await(ctx, org, TopicRefresh, refreshPatience, func() (done bool, err error) {
		err = s.pool.QueryRow(ctx, `SELECT NOT EXISTS (SELECT FROM readings WHERE workspace_id = $2 AND lower(org) = lower($1) AND urgent)`,
			org, id).Scan(&done)
		return done, err
	})
	return id, err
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
		batch.Queue(`DELETE FROM refreshes WHERE org = $1 AND served > wanted AND served_at < now() - $2::interval`, tx.org, staleAfter)
		tx.served(Due{Urgent: true})
		if err := tx.send(ctx, &batch); err != nil {
			return err
		}
		return l.wake(ctx, tx, QueueStates)
	})
}

func (tx *orgTx) wantFacts(batch *pgx.Batch, id string, urgent bool) {
	batch.Queue(`
		UPDATE readings r SET wanted = nextval('tickets'), due_at = now(), urgent = urgent OR $3 FROM workspaces w
		WHERE r.org = $1 AND r.workspace_id = $2 AND w.id = r.workspace_id AND w.org = r.org AND `+needsRequest, tx.org, id, urgent)
}
