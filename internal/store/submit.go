package store

import (
	"context"
	"crypto/rand"
	"strings"

	"github.com/jackc/pgx/v5"

	"github.com/weir/weir/internal/domain/ledger"
	"github.com/weir/weir/internal/domain/rights"
)

// SubmitChange stores a queued or proposed change, and its job, in one transaction.
// A proposal whose steps are those of an open one merges into that.
func (s *Store) SubmitChange(ctx context.Context, c ledger.Change) (ledger.Change, error) {
	err := s.inOrg(ctx, c.Org, func(tx *orgTx) (err error) {
		c, err = tx.submit(ctx, c)
		return err
	})
	return c, err
}

func (tx *orgTx) submit(ctx context.Context, c ledger.Change) (ledger.Change, error) {
	digest := ledger.Fingerprint(c.Steps)
	if c.Status.Open() {
		if twin, found, err := tx.mergeProposal(ctx, c, digest); found || err != nil {
			return twin, err
		}
		if err := tx.checkOpenProposals(ctx, c.Author); err != nil {
			return ledger.Change{}, err
		}
	}
	id := "chg-" + strings.ToLower(rand.Text()[:16])
	_, err := tx.Exec(ctx, `
		INSERT INTO changes (id, org, status, author, reason, acknowledged, undo_of, fingerprint, size, approver, accepted_risks, as_code, retry_of, accepted)
		VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13, CASE WHEN $3 = 'queued' THEN nextval('tickets') END)`,
		id, tx.org, c.Status, c.Author, c.Reason, orEmpty(c.Acknowledged), c.UndoOf, digest, len(c.Steps), c.Approver, c.AcceptedRisks, c.AsCode, c.RetryOf)
	if err != nil {
		return ledger.Change{}, err
	}
	_, err = tx.CopyFrom(ctx, pgx.Identifier{"steps"}, []string{
		"change_id", "position", "action", "producer_id", "producer_name", "consumer_id", "consumer_name", "sharing", "consumers",
		"rule", "assumes", "planned_from", "expires_at", "never_expires", "had",
	}, pgx.CopyFromSlice(len(c.Steps), func(i int) ([]any, error) {
		s := c.Steps[i]
		return []any{
			id, i, s.Action, s.Producer, s.ProducerName, s.Consumer, s.ConsumerName, s.Sharing, s.Consumers,
			s.Rule, s.Assumes, s.PlannedFrom, s.ExpiresAt, s.NeverExpires, s.Had,
		}, nil
	}))
	if err != nil {
		return ledger.Change{}, err
	}
	tx.signal(TopicChange)
	if c.Status.Open() {
		err = tx.addNotices(ctx, Notice{Kind: NoticeKind(c.Status), ChangeID: id, ProducerName: c.Steps[0].ProducerName})
	} else {
		err = tx.store.wake(ctx, tx, QueueChanges)
	}
	if err != nil {
		return ledger.Change{}, err
	}
	return loadChange(ctx, tx, tx.org, id)
}

// Decision is an approval or a rejection.
type Decision struct {
	By     rights.Identity
	Reason string
	// Consent and Steps belong to an approval. Steps carry the modes that its warnings were worked out from.
	ledger.Consent
	Steps []ledger.Step
}

// Approve queues an open proposal.
func (s *Store) Approve(ctx context.Context, org, id string, v Decision) (ledger.Change, error) {
	return s.decide(ctx, org, id, ledger.ChangeQueued, v)
}

// Reject closes an open proposal. From one of several who made it, it withdraws only their request.
func (s *Store) Reject(ctx context.Context, org, id string, v Decision) (ledger.Change, error) {
	return s.decide(ctx, org, id, ledger.ChangeRejected, v)
}

func (s *Store) decide(ctx context.Context, org, id string, status ledger.ChangeStatus, v Decision) (ledger.Change, error) {
	var c ledger.Change
	err := s.inOrg(ctx, org, func(tx *orgTx) (err error) {
		if c, err = loadChange(ctx, tx, org, id); err != nil {
			return err
		}
		if err := c.RequireProposed(); err != nil {
			return err
		}
		if status == ledger.ChangeRejected && c.ProposedBy(v.By) {
			if stays, err := tx.leaveToOthers(ctx, &c, v.By); stays || err != nil {
				return err
			}
		}
		var batch pgx.Batch
		batch.Queue(`
			UPDATE changes SET status = $2, approver = $3, verdict = $4, acknowledged = $5, accepted_risks = $6,
				as_code = $2 = 'awaiting_code' OR as_code AND $2 = 'rejected',
				accepted = CASE WHEN $2 = 'queued' THEN nextval('tickets') END, finished_at = CASE WHEN $2 = 'rejected' THEN now() END
			WHERE id = $1`, id, status, v.By, v.Reason, orEmpty(v.Acknowledged), v.AcceptedRisks)
		for _, step := range v.Steps {
			if status != ledger.ChangeAwaitingCode {
				step.Before, step.Had = nil, nil
			}
			batch.Queue(`
				UPDATE steps SET planned_from = $3, before = $4, had = $5, after = NULL, status = 'pending', due_at = now()
				WHERE change_id = $1 AND position = $2`, id, step.Position, step.PlannedFrom, step.Before, step.Had)
		}
		if err := tx.send(ctx, &batch); err != nil {
			return err
		}
		tx.signal(TopicChange)
		if c, err = loadChange(ctx, tx, org, id); err != nil {
			return err
		}
		if status != ledger.ChangeAwaitingCode {
			return s.wake(ctx, tx, QueueChanges)
		}
		if err := tx.observe(ctx, &c, ledger.StepUnchanged); err != nil {
			return err
		}
		c, err = loadChange(ctx, tx, org, id)
		return err
	})
	return c, err
}
