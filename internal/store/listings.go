package store

import (
	"context"
	"slices"

	"github.com/jackc/pgx/v5"

	"github.com/weir/weir/internal/domain/mirror"
	"github.com/weir/weir/internal/domain/topology"
)

// DueListing is an organization whose workspace list is to be walked. Wanted says that a sync waits for it.
type DueListing struct {
	Org    string
	Wanted bool
}

// Listing is the outcome of one walk of an organization's workspace list.
type Listing struct {
	// Ticket was drawn before the walk began.
	Ticket Ticket
	Seen   []string
	// Error says why the walk is partial or, if nothing was Seen, why it failed.
	Error string
	Notes []string
}

// DueListings lists the organizations whose workspace list is due.
func (l *Lease) DueListings(ctx context.Context) ([]DueListing, error) {
	return collect(ctx, l.pool, pgx.RowToStructByName[DueListing], `
		SELECT name AS org, list_wanted > 0 AS wanted FROM organizations WHERE active AND list_due_at <= now() ORDER BY list_wanted = 0, list_due_at`)
}

// ListingWanted reports whether a walk has been asked for since ticket.
func (l *Lease) ListingWanted(ctx context.Context, org string, since Ticket) (bool, error) {
	var wanted bool
	err := l.pool.QueryRow(ctx, `SELECT list_wanted > $2 FROM organizations WHERE name = $1`, org, since).Scan(&wanted)
	return wanted, err
}

// RequestListing asks for a walk of the list, which alone can tell a deleted workspace from a token problem.
func (l *Lease) RequestListing(ctx context.Context, org string) error {
	return l.commit(ctx, org, repeatable, func(tx *orgTx) error {
		var batch pgx.Batch
		tx.wantListing(&batch)
		if err := tx.send(ctx, &batch); err != nil {
			return err
		}
		return l.wake(ctx, tx, QueueListings)
	})
}

// wantListing leaves a failing list to its own retries.
func (tx *orgTx) wantListing(batch *pgx.Batch) {
	batch.Queue(`
		UPDATE organizations SET list_wanted = nextval('tickets'), list_due_at = now()
		WHERE name = $1 AND list_wanted = 0 AND list_failures = 0`, tx.org)
}

// SaveOrganization stores what upstream says of the organization itself. Nil projects keeps those known.
func (l *Lease) SaveOrganization(ctx context.Context, org string, seesAll bool, projects []topology.Project) error {
	return l.commit(ctx, org, repeatable, func(tx *orgTx) error {
		var sawAll bool
		var known []topology.Project
		if err := tx.QueryRow(ctx, `SELECT sees_all, projects FROM organizations WHERE name = $1`, tx.org).Scan(&sawAll, &known); err != nil {
			return err
		}
		if projects == nil {
			projects = known
		}
		if sawAll == seesAll && slices.Equal(known, projects) {
			return nil
		}
		tx.bumpRevision()
		_, err := tx.Exec(ctx, `UPDATE organizations SET sees_all = $2, projects = $3 WHERE name = $1`, tx.org, seesAll, orEmpty(projects))
		return err
	})
}

// FinishListing records the end of a walk. What a whole walk missed is read directly; nothing is gone on its word alone.
func (l *Lease) FinishListing(ctx context.Context, org string, walk Listing) error {
	var added int
	err := l.commit(ctx, org, repeatable, func(tx *orgTx) error {
		var batch pgx.Batch
		tx.halted = walk.Error != "" && len(walk.Seen) == 0
		var suspicious bool
		if walk.Error == "" {
			missing, suspicion, err := tx.missing(ctx, walk.Seen)
			if err != nil {
				return err
			}
			suspicious = suspicion != ""
			walk.Error, tx.halted = suspicion, suspicious
			if !suspicious {
				tx.want(&batch, FactSettings, missing...)
			}
		}
		if !tx.baselined && walk.Error == "" {
			added = len(walk.Seen)
			tx.bumpRevision() // The graph is now known to be whole.
		}
		batch.Queue(`
			UPDATE organizations SET error = $3, notes = $4, halted = $5, needs_confirmation = $7, syncing = true,
				confirm_missing = confirm_missing AND list_wanted > $2,
				list_wanted = CASE WHEN list_wanted > $2 THEN list_wanted ELSE 0 END,
				list_failures = CASE WHEN $3 = '' THEN 0 ELSE list_failures + 1 END,
				listed_at = CASE WHEN $3 = '' THEN now() ELSE listed_at END,
				recorded_since = coalesce(recorded_since, CASE WHEN $3 = '' THEN span_moment() END),
				list_due_at = now() + CASE WHEN list_wanted > $2 THEN '0' WHEN $3 = '' THEN $6::interval
					ELSE least(interval '1s' * 2 ^ least(list_failures, 12), $6::interval / 5) END
			WHERE name = $1`, tx.org, walk.Ticket, walk.Error, orEmpty(walk.Notes), tx.halted, listInterval, suspicious)
		tx.syncing = true
		tx.followTeamSubjects(&batch)
		if err := tx.send(ctx, &batch); err != nil {
			return err
		}
		return l.wake(ctx, tx, QueueReads)
	})
	if err == nil && added > analyzeAbove {
		err = l.analyze(ctx)
	}
	return err
}

// missing lists the workspaces that a whole walk did not show, and says so if they are too many to believe.
func (tx *orgTx) missing(ctx context.Context, seen []string) (ids []string, suspicion string, err error) {
	var known int
	var confirmed bool
	err = tx.QueryRow(ctx, `
		SELECT array(SELECT id FROM workspaces WHERE org = $1 AND NOT gone EXCEPT SELECT unnest($2::text[])),
			(SELECT count(*) FROM workspaces WHERE org = $1 AND NOT gone), confirm_missing
		FROM organizations WHERE name = $1`, tx.org, seen).Scan(&ids, &known, &confirmed)
	if !confirmed {
		suspicion = mirror.Suspicion(len(ids), known)
	}
	return ids, suspicion, err
}
