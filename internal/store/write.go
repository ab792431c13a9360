package store

import (
	"context"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/weir/weir/internal/domain/ledger"
	"github.com/weir/weir/internal/domain/plan"
	"github.com/weir/weir/internal/domain/topology"
)

// DueWrite is a producer whose next steps can run now.
type DueWrite struct {
	Org, ProducerID, ChangeID string
	// Narrows says that the next step may take the producer from broad to explicit sharing.
	Narrows bool
}

// Write is the steps of one change that go to one producer together: a set_sharing, or grants and
// revokes of different consumers. Its holder settles the steps in memory and commits them with Record.
type Write struct {
	// Change has no steps of its own.
	Change     ledger.Change
	ProducerID string
	Steps      []*ledger.Step
	// RetryIn is how long the steps that stay pending rest after a release.
	RetryIn time.Duration
	// RollbackFailed says that the producer is left half narrowed.
	RollbackFailed bool
}

// DueWrites lists the producers that have steps to run, each with the earliest accepted change that touches it.
// Steps already sent go first, then small changes, so that one person's grant does not wait for another's bulk change.
func (l *Lease) DueWrites(ctx context.Context) ([]DueWrite, error) {
	return collect(ctx, l.pool, pgx.RowToStructByPos[DueWrite], `
		SELECT org, producer_id, id, sharing = 'explicit' FROM (
			SELECT DISTINCT ON (c.org, s.producer_id) c.org, s.producer_id, c.id, c.size, c.accepted, s.position, s.sharing, s.sent, s.due_at
			FROM changes c JOIN steps s ON s.change_id = c.id AND s.status = 'pending'
			WHERE c.status IN ('queued', 'applying') AND c.org IN (SELECT name FROM organizations WHERE active)
			ORDER BY c.org, s.producer_id, c.accepted, s.position
		) heads WHERE due_at <= now() ORDER BY NOT sent, size, accepted, position LIMIT $1`, dueWindow)
}

// Hold loads a producer's next steps, and keeps every other read of it from being stored until they are released.
func (l *Lease) Hold(ctx context.Context, due DueWrite) (*Write, error) {
	w := &Write{ProducerID: due.ProducerID}
	err := l.commit(ctx, due.Org, repeatable, func(tx *orgTx) error {
		pending, err := collect(ctx, tx, func(row pgx.CollectableRow) (*ledger.Step, error) {
			s := &ledger.Step{}
			return s, row.Scan(stepFields(s)...)
		}, `SELECT `+stepColumns+` FROM steps WHERE change_id = $1 AND producer_id = $2 AND status = 'pending' ORDER BY position`,
			due.ChangeID, due.ProducerID)
		if err != nil {
			return err
		}
		if len(pending) == 0 {
			return ErrOvertaken
		}
		w.Steps = leading(pending)
		changes, err := collect(ctx, tx, scanChange, `UPDATE changes SET status = 'applying' WHERE id = $1 RETURNING `+changeColumns, due.ChangeID)
		if err != nil {
			return err
		}
		w.Change = changes[0]
		tx.signal(TopicChange)
		var batch pgx.Batch
		tx.setWriting(&batch, due.ProducerID, true)
		return tx.send(ctx, &batch)
	})
	return w, err
}

// leading returns the first steps, as many as can be sent in any order.
func leading(steps []*ledger.Step) []*ledger.Step {
	if steps[0].Action == plan.SetSharing {
		return steps[:1]
	}
	touched := map[string]bool{}
	for i, s := range steps {
		if s.Action == plan.SetSharing || touched[s.Consumer] || s.Sent != steps[0].Sent {
			return steps[:i]
		}
		touched[s.Consumer] = true
	}
	return steps
}

func (tx *orgTx) setWriting(batch *pgx.Batch, producerID string, writing bool) {
	batch.Queue(`UPDATE workspaces SET writing = $3 WHERE org = $1 AND id = $2`, tx.org, producerID, writing)
	tx.outdate(batch, FactSettings, producerID)
	tx.outdate(batch, FactGrants, producerID)
}

// Record commits the state of a write's steps together with what it has seen of the producer, if anything.
func (l *Lease) Record(ctx context.Context, w *Write, seen *topology.AccessSighting, ticket Ticket) error {
	return l.commit(ctx, w.Change.Org, durable, func(tx *orgTx) error { return tx.recordWrite(ctx, w, seen, ticket) })
}

// Release is Record at the end of an attempt. The producer stays held while a step that was sent is pending,
// since a read by anyone else could take Weir's own write for one made outside.
func (l *Lease) Release(ctx context.Context, w *Write, seen *topology.AccessSighting, ticket Ticket) error {
	return l.commit(ctx, w.Change.Org, durable, func(tx *orgTx) error {
		if err := tx.recordWrite(ctx, w, seen, ticket); err != nil {
			return err
		}
		var batch pgx.Batch
		if !slices.ContainsFunc(w.Steps, func(s *ledger.Step) bool { return s.Sent && s.Status == ledger.StepPending }) {
			tx.setWriting(&batch, w.ProducerID, false)
			if seen == nil {
				tx.want(&batch, FactSettings, w.ProducerID)
				tx.wantFacts(&batch, w.ProducerID, false)
			}
		}
		if err := tx.send(ctx, &batch); err != nil {
			return err
		}
		if err := tx.trackRollback(ctx, w); err != nil {
			return err
		}
		return tx.concludeChange(ctx, w.Change.ID)
	})
}

func (tx *orgTx) recordWrite(ctx context.Context, w *Write, seen *topology.AccessSighting, ticket Ticket) error {
	if seen != nil {
		if err := tx.saveAccess(ctx, ticket, w, *seen); err != nil {
			return err
		}
	}
	var batch pgx.Batch
	for _, s := range w.Steps {
		batch.Queue(`
			UPDATE steps SET status = $3, error = $4, sent = $5, before = $6, after = $7, attempts = $8, due_at = now() + $9, rolling_back = $10
			WHERE change_id = $1 AND position = $2`,
			w.Change.ID, s.Position, s.Status, s.Error, s.Sent, s.Before, s.After, s.Attempts, w.RetryIn, s.RollingBack)
	}
	tx.signal(TopicChange)
	return tx.send(ctx, &batch)
}

// trackRollback raises the incident of a failed rollback, or ends it when a set_sharing step has come to rest.
func (tx *orgTx) trackRollback(ctx context.Context, w *Write) error {
	step := w.Steps[0]
	var batch pgx.Batch
	switch {
	case w.RollbackFailed:
		incident := topology.Incident{Kind: topology.RollbackFailed, ChangeID: w.Change.ID, Sharing: step.Before.Sharing}
		isNew, err := tx.addIncident(ctx, w.ProducerID, incident)
		if err != nil || !isNew {
			return err
		}
		if err := tx.addNotices(ctx, Notice{Kind: NoticeRollbackFailed, ChangeID: w.Change.ID, ProducerName: step.ProducerName}); err != nil {
			return err
		}
	case step.Action == plan.SetSharing && step.Status != ledger.StepPending && step.Status != ledger.StepFailed:
		tag, err := tx.Exec(ctx, `DELETE FROM incidents WHERE org = $1 AND producer_id = $2 AND kind = $3`, tx.org, w.ProducerID, topology.RollbackFailed)
		if err != nil || tag.RowsAffected() == 0 {
			return err
		}
	default:
		return nil
	}
	tx.touch(&batch, w.ProducerID)
	tx.expose()
	return tx.send(ctx, &batch)
}

// concludeChange gives a change its last status once no step is pending, and lets its author see the result everywhere.
func (tx *orgTx) concludeChange(ctx context.Context, id string) error {
	tag, err := tx.Exec(ctx, `
		UPDATE changes SET finished_at = now(), status = (
			SELECT CASE WHEN bool_and(status IN ('applied', 'unchanged')) THEN 'applied'
				WHEN bool_or(status IN ('applied', 'unchanged')) THEN 'partial' ELSE 'failed' END
			FROM steps WHERE change_id = $1)
		WHERE id = $1 AND NOT EXISTS (SELECT FROM steps WHERE change_id = $1 AND status = 'pending')`, id)
	if tag.RowsAffected() > 0 {
		tx.expose()
	}
	return err
}
