package store

import (
	"context"
	"errors"

	"github.com/jackc/pgx/v5"

	"github.com/weir/weir/internal/domain/ledger"
	"github.com/weir/weir/internal/domain/rights"
)

// ErrCancelled tells the holder of a write that its steps were cancelled meanwhile. Nothing is stored, and nothing may be sent.
var ErrCancelled = errors.New("the steps were cancelled")

// Cancel fails the steps of a running change that have not been sent.
// A step is committed as sent before its first call, under the same lock, so it is either cancelled or sent.
func (s *Store) Cancel(ctx context.Context, org, id string, by rights.Identity) (c ledger.Change, err error) {
	err = s.inOrg(ctx, org, func(tx *orgTx) error {
		if c, err = loadChange(ctx, tx, org, id); err != nil {
			return err
		}
		if _, err := c.Cancellable(); err != nil {
			return err
		}
		var batch pgx.Batch
		batch.Queue(`UPDATE changes SET cancelled_by = $2 WHERE id = $1`, id, by)
		batch.Queue(`UPDATE steps SET status = 'failed', cancelled = true, error = $2 WHERE change_id = $1 AND status = 'pending' AND NOT sent`,
			id, "Cancelled by "+rights.Byline(by.Name)+" before it was sent.")
		// An attempt that holds a producer stores nothing more. Where other steps wait, they release it.
		batch.Queue(`
			UPDATE workspaces w SET writing = false
			WHERE org = $1 AND writing AND id IN (SELECT producer_id FROM steps WHERE change_id = $2 AND cancelled) AND NOT EXISTS (
				SELECT FROM steps s JOIN changes c ON c.id = s.change_id
				WHERE s.producer_id = w.id AND s.status = 'pending' AND c.status IN ('queued', 'applying'))`, tx.org, id)
		if err := tx.send(ctx, &batch); err != nil {
			return err
		}
		tx.signal(TopicChange)
		if err := tx.concludeChange(ctx, id); err != nil {
			return err
		}
		c, err = loadChange(ctx, tx, org, id)
		return err
	})
	return c, err
}

func (tx *orgTx) requireNotCancelled(ctx context.Context, w *Write) error {
	positions := make([]int, len(w.Steps))
	for i, s := range w.Steps {
		positions[i] = s.Position
	}
	var cancelled bool
	err := tx.QueryRow(ctx, `
		SELECT cancelled_by IS NOT NULL AND EXISTS (SELECT FROM steps WHERE change_id = $1 AND position = ANY($2) AND cancelled)
		FROM changes WHERE id = $1`, w.Change.ID, positions).Scan(&cancelled)
	if err == nil && cancelled {
		return ErrCancelled
	}
	return err
}

// Holdup is what a running change waits for, besides the upstream API.
type Holdup struct {
	// Earlier is the first change that was accepted before it and has steps to go on one of its producers, and Producer that one's name.
	Earlier, Producer string
	// Others counts the running changes of all organizations, as they share one server.
	Others int
}

// Holdup says what stands before a running change.
func (s *Store) Holdup(ctx context.Context, c ledger.Change) (h Holdup, err error) {
	err = s.pool.QueryRow(ctx, `
		SELECT coalesce(first.id, ''), coalesce(first.producer_name, ''),
			(SELECT count(*) FROM changes WHERE status IN ('queued', 'applying') AND id <> $1)
		FROM changes own LEFT JOIN LATERAL (
			SELECT c.id, s.producer_name FROM changes c JOIN steps s ON s.change_id = c.id AND s.status = 'pending'
			WHERE c.org = own.org AND c.status IN ('queued', 'applying') AND c.accepted < own.accepted
			AND s.producer_id IN (SELECT producer_id FROM steps WHERE change_id = $1 AND status = 'pending')
			ORDER BY c.accepted, s.position LIMIT 1) first ON true
		WHERE own.id = $1`, c.ID).Scan(&h.Earlier, &h.Producer, &h.Others)
	return h, err
}

// Sequel is a change that undoes or retries another, or is meant to.
type Sequel struct {
	ID     string
	Status ledger.ChangeStatus
	Retry  bool
}

// Sequels lists the newest few of a change's retries and undos, without the rejected ones and the undos that failed.
func (s *Store) Sequels(ctx context.Context, c ledger.Change) ([]Sequel, error) {
	return collect(ctx, s.pool, pgx.RowToStructByName[Sequel], `
		SELECT id, status, retry_of = $1 AS retry FROM changes
		WHERE status <> 'rejected' AND (retry_of = $1 AND retry_of <> '' OR undo_of = $1 AND undo_of <> '' AND status <> 'failed')
		ORDER BY seq DESC LIMIT 5`, c.ID)
}
