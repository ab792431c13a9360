package store

import (
	"context"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/weir/weir/internal/domain/ledger"
	"github.com/weir/weir/internal/domain/past"
	"github.com/weir/weir/internal/domain/plan"
	"github.com/weir/weir/internal/domain/topology"
	"github.com/weir/weir/internal/platform/jobs"
)

// QueueExpiry is the queue that ends grants and roles.
const QueueExpiry jobs.Queue = "expiry"

// KindExpiry is the kind of identity under which the end of a grant is proposed. It has no rights.
const KindExpiry = "expiry"

// Ending is a grant whose date has passed, and that nothing is revoking.
type Ending struct {
	Org string
	Pair
	ExpiresAt time.Time
	// DatedBy is the change that set the date. EndedBy is an earlier revoke that did not go through, if there was one.
	DatedBy, EndedBy string
}

// A step that has yet to run on the pair may give it a new date, so its end waits for that.
const dueEndings = `
	SELECT g.org, producer_id AS producer, consumer_id AS consumer, expires_at, dated_by, ended_by FROM grants g
	WHERE expires_at <= now() AND NOT overdue AND g.org IN (SELECT name FROM organizations WHERE active)
	AND NOT EXISTS (SELECT FROM workspaces w WHERE w.org = g.org AND w.id IN (g.producer_id, g.consumer_id) AND w.gone)
	AND NOT EXISTS (
		SELECT FROM changes c JOIN steps s ON s.change_id = c.id AND s.status = 'pending'
		WHERE c.status IN ('queued', 'applying') AND s.producer_id = g.producer_id AND s.consumer_id IN ('', g.consumer_id))`

// DueEndings lists the grants to revoke, some of each organization.
func (l *Lease) DueEndings(ctx context.Context) ([]Ending, error) {
	return collect(ctx, l.pool, pgx.RowToStructByName[Ending],
		dueEndings+` ORDER BY row_number() OVER (PARTITION BY g.org ORDER BY expires_at) LIMIT $1`, dueWindow)
}

// EndGrant stores the change or proposal that revokes a grant, unless the grant has been dealt with since.
func (l *Lease) EndGrant(ctx context.Context, e Ending, revoke ledger.Change) error {
	return l.commit(ctx, e.Org, durable, func(tx *orgTx) error {
		still, err := collect(ctx, tx, pgx.RowToStructByName[Ending],
			dueEndings+` AND g.org = $1 AND producer_id = $2 AND consumer_id = $3 AND expires_at = $4 AND ended_by = $5`,
			tx.org, e.Producer, e.Consumer, e.ExpiresAt, e.EndedBy)
		if err != nil || len(still) == 0 {
			return err
		}
		if revoke, err = tx.submit(ctx, revoke); err != nil {
			return err
		}
		var batch pgx.Batch
		batch.Queue(`UPDATE grants SET ended_by = $4, overdue = $5, remind_at = NULL WHERE org = $1 AND producer_id = $2 AND consumer_id = $3`,
			tx.org, e.Producer, e.Consumer, revoke.ID, !revoke.Status.Running())
		tx.touch(&batch, e.Producer)
		tx.requireCatchUp()
		return tx.send(ctx, &batch)
	})
}

// datedGrants returns by consumer the grants of a producer that have an end.
func (tx *orgTx) datedGrants(ctx context.Context, producerID string) (map[string]topology.Grant, error) {
	grants, err := collect(ctx, tx, pgx.RowToStructByNameLax[topology.Grant], `
		SELECT consumer_id, ended_by, expires_at FROM grants WHERE org = $1 AND producer_id = $2 AND expires_at IS NOT NULL`, tx.org, producerID)
	byConsumer := make(map[string]topology.Grant, len(grants))
	for _, g := range grants {
		byConsumer[g.ConsumerID] = g
	}
	return byConsumer, err
}

// redates reports whether a change to one producer asks for an end that its grants do not have.
func (tx *orgTx) redates(ctx context.Context, c *ledger.Change) (bool, error) {
	dated, err := tx.datedGrants(ctx, c.Steps[0].Producer)
	return slices.ContainsFunc(c.Steps, func(s ledger.Step) bool {
		return s.Action == plan.Grant && s.Redates(dated[s.Consumer].ExpiresAt)
	}), err
}

// dateGrants gives grants the end that c's steps on one producer ask for. Only the steps that have succeeded count.
func (tx *orgTx) dateGrants(ctx context.Context, c ledger.Change, steps ...*ledger.Step) error {
	steps = slices.DeleteFunc(slices.Clone(steps), func(s *ledger.Step) bool { return s.Action != plan.Grant || !s.Succeeded() })
	if len(steps) == 0 {
		return nil
	}
	was, err := tx.datedGrants(ctx, steps[0].Producer)
	if err != nil {
		return err
	}
	var batch pgx.Batch
	for _, s := range steps {
		old := was[s.Consumer]
		if s.Rule != "" && !s.Sent {
			// An undo brings a list back with one step, and the rules of its grants with the next.
			batch.Queue(`UPDATE grants SET rule = $5 WHERE org = $1 AND producer_id = $2 AND consumer_id = $3 AND change_id = $4`,
				tx.org, s.Producer, s.Consumer, c.ID, s.Rule)
			tx.touch(&batch, s.Producer)
		}
		if !s.Redates(old.ExpiresAt) {
			continue
		}
		batch.Queue(`
			UPDATE grants SET expires_at = $4, remind_at = $5, dated_by = $6, ended_by = '', overdue = false
			WHERE org = $1 AND producer_id = $2 AND consumer_id = $3`,
			tx.org, s.Producer, s.Consumer, s.ExpiresAt, past.Reminder(s.ExpiresAt, time.Now()), c.ID)
		if old.EndedBy != "" {
			if err := tx.withdrawEnding(ctx, old.EndedBy); err != nil {
				return err
			}
		}
		tx.touch(&batch, s.Producer)
		event := edgeEvent(topology.ExpiryChanged, topology.Ref{ID: s.Producer, Name: s.ProducerName}, topology.Ref{ID: s.Consumer, Name: s.ConsumerName})
		event.Before, event.After = endDate(old.ExpiresAt), endDate(s.ExpiresAt)
		tx.record(c.Credit(event))
	}
	return tx.send(ctx, &batch)
}

// withdrawEnding takes back the proposal to revoke a grant that has now been renewed.
func (tx *orgTx) withdrawEnding(ctx context.Context, id string) error {
	open, err := loadChanges(ctx, tx, `id = $1 AND status IN ('proposed', 'awaiting_code') AND author->>'kind' = $2`, id, KindExpiry)
	if err != nil || len(open) == 0 {
		return err
	}
	if stays, err := tx.leaveToOthers(ctx, &open[0], open[0].Author); stays || err != nil {
		return err
	}
	_, err = tx.Exec(ctx, `UPDATE changes SET status = 'rejected', approver = author, verdict = $2, finished_at = now() WHERE id = $1`,
		id, "Withdrawn: the grant has been renewed.")
	return err
}

func endDate(t *time.Time) string {
	if t == nil {
		return plan.Never
	}
	return t.UTC().Format(time.RFC3339)
}

// Current reports whether the organization was listed on time, and all that this showed of a workspace has been fetched or has failed.
func (l *Lease) Current(ctx context.Context, org, workspaceID string) (current bool, err error) {
	err = l.pool.QueryRow(ctx, `
		SELECT error = '' AND coalesce(listed_at > now() - 2 * $3::interval, false)
			AND NOT EXISTS (SELECT FROM readings WHERE org = $1 AND workspace_id = $2 AND wanted > 0)
		FROM organizations WHERE name = $1`, org, workspaceID, listInterval).Scan(&current)
	return current, err
}
