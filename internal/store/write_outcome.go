package store

import (
	"context"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/weir/weir/internal/domain/ledger"
	"github.com/weir/weir/internal/domain/mirror"
	"github.com/weir/weir/internal/domain/plan"
	"github.com/weir/weir/internal/domain/topology"
)

// Record commits the state of a write's steps together with what it has seen of the producer, if anything.
func (l *Lease) Record(ctx context.Context, w *Write, seen *mirror.AccessSighting, ticket Ticket) error {
	err := l.commit(ctx, w.Change.Org, durable, func(tx *orgTx) error { return tx.recordWrite(ctx, w, seen, ticket) })
	if err == nil {
		w.Mode = nil
	}
	return err
}

// Release is Record at the end of an attempt. The producer stays held while a step that was sent is pending,
// since a read by anyone else could take Weir's own write for one made outside.
func (l *Lease) Release(ctx context.Context, w *Write, seen *mirror.AccessSighting, ticket Ticket) error {
	return l.commit(ctx, w.Change.Org, durable, func(tx *orgTx) error {
		if err := tx.recordWrite(ctx, w, seen, ticket); err != nil {
			return err
		}
		var batch pgx.Batch
		if !slices.ContainsFunc(w.Steps, func(s *ledger.Step) bool { return s.Sent && s.Status == ledger.StepPending }) {
			tx.setWriting(&batch, w.ProducerID, false)
			if seen == nil {
				tx.wantAccess(&batch, w.ProducerID)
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

func (tx *orgTx) recordWrite(ctx context.Context, w *Write, seen *mirror.AccessSighting, ticket Ticket) error {
	if err := tx.requireNotCancelled(ctx, w); err != nil {
		return err
	}
	if w.Mode != nil {
		if err := tx.saveOne(ctx, ticket, w, *w.Mode); err != nil {
			return err
		}
	}
	if seen != nil {
		if err := tx.saveAccess(ctx, ticket, w, *seen); err != nil {
			return err
		}
	}
	if err := tx.dateGrants(ctx, w.Change, w.Steps...); err != nil {
		return err
	}
	var batch pgx.Batch
	for _, s := range w.Steps {
		saveStep(&batch, w.Change.ID, s, w.RetryIn)
	}
	tx.signal(TopicChange)
	return tx.send(ctx, &batch)
}

// saveStep also has the producer watched if the step has ended with calls in doubt.
func saveStep(batch *pgx.Batch, changeID string, s *ledger.Step, retryIn time.Duration) {
	batch.Queue(`
		UPDATE steps SET status = @status, error = @error, sent = @sent, before = @before, after = @after, had = @had, attempts = @attempts,
			due_at = now() + @retry_in, rolling_back = @rolling_back, calls_in_doubt = @calls_in_doubt,
			rechecks = 0, recheck_at = CASE WHEN @watched THEN now() + @first_recheck::interval END
		WHERE change_id = @change_id AND position = @position`, pgx.StrictNamedArgs{
		"change_id": changeID, "position": s.Position, "status": s.Status, "error": s.Error, "sent": s.Sent, "before": s.Before, "after": s.After,
		"had": s.Had, "attempts": s.Attempts, "retry_in": retryIn, "rolling_back": s.RollingBack, "calls_in_doubt": s.CallsInDoubt,
		"watched": s.Status != ledger.StepPending && s.CallsInDoubt > 0, "first_recheck": ledger.FirstRecheck,
	})
}

// wantAccess asks for a producer's mode and grants to be fetched.
func (tx *orgTx) wantAccess(batch *pgx.Batch, producerID string) {
	tx.want(batch, FactSettings, producerID)
	tx.wantFacts(batch, producerID, false)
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
	tx.requireCatchUp()
	return tx.send(ctx, &batch)
}

// concludeChange gives a change its last status once no step is pending, and lets its author see the result everywhere.
func (tx *orgTx) concludeChange(ctx context.Context, id string) error {
	ended, err := loadChanges(ctx, tx, `id = $1 AND NOT EXISTS (SELECT FROM steps WHERE change_id = $1 AND status = 'pending')`, id)
	if err != nil || len(ended) == 0 {
		return err
	}
	tx.requireCatchUp()
	_, err = tx.Exec(ctx, `UPDATE changes SET status = $2, finished_at = coalesce(finished_at, now()) WHERE id = $1`, id, ledger.Conclude(ended[0].Steps))
	return err
}
