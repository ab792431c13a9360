package store

import (
	"cmp"
	"context"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/weir/weir/internal/domain/ledger"
	"github.com/weir/weir/internal/domain/rights"
)

// ProposalCount is how many open proposals a producer has, from one person or from everyone else.
type ProposalCount struct {
	ProducerID string
	Own        bool
	Count      int
}

// ProposalCounts counts an organization's open proposals by producer, and by whether who made them.
func (s *Store) ProposalCounts(ctx context.Context, org string, who rights.Identity) ([]ProposalCount, error) {
	return collect(ctx, s.pool, pgx.RowToStructByName[ProposalCount], `
		SELECT s.producer_id, (c.author->>'kind', c.author->>'id') = ($2, $3) AS own, count(*)
		FROM changes c JOIN steps s ON s.change_id = c.id AND s.position = 0
		WHERE c.org = $1 AND c.status = 'proposed' GROUP BY s.producer_id, own`, org, who.Kind, who.ID)
}

// mergeProposal adds c's author and reason to the open proposal with the same steps, and returns that, if there is one.
func (tx *orgTx) mergeProposal(ctx context.Context, c ledger.Change, fingerprint string) (twin ledger.Change, found bool, err error) {
	twins, err := loadChanges(ctx, tx, `org = $1 AND status IN ($3, 'awaiting_code') AND fingerprint = $2 ORDER BY seq`, tx.org, fingerprint, c.Status)
	if err != nil || len(twins) == 0 {
		return ledger.Change{}, false, err
	}
	twin = twins[0]
	added, err := twin.Merge(ledger.Request{Author: c.Author, Reason: c.Reason, At: time.Now()})
	if added {
		twin.UndoOf, twin.RetryOf = cmp.Or(twin.UndoOf, c.UndoOf), cmp.Or(twin.RetryOf, c.RetryOf)
		tx.signal(TopicChange)
		_, err = tx.Exec(ctx, `UPDATE changes SET also_proposed = $2, undo_of = $3, retry_of = $4 WHERE id = $1`,
			twin.ID, twin.AlsoProposed, twin.UndoOf, twin.RetryOf)
	}
	return twin, true, err
}

// leaveToOthers withdraws who's request from a merged proposal, and reports whether the proposal stays open for someone else.
func (tx *orgTx) leaveToOthers(ctx context.Context, c *ledger.Change, who rights.Identity) (bool, error) {
	if !c.Withdraw(who) {
		return false, nil
	}
	var batch pgx.Batch
	batch.Queue(`UPDATE changes SET author = $2, reason = $3, created_at = $4, also_proposed = $5 WHERE id = $1`,
		c.ID, c.Author, c.Reason, c.CreatedAt, c.AlsoProposed)
	if who.Kind == KindRule {
		// A rule owns the grants that carry its name, and would revoke these.
		batch.Queue(`UPDATE steps SET rule = '' WHERE change_id = $1`, c.ID)
	}
	tx.signal(TopicChange)
	return true, tx.send(ctx, &batch)
}

// checkOpenProposals applies the limit for each author. A rule has none: the size of its plan bounds what it proposes.
func (tx *orgTx) checkOpenProposals(ctx context.Context, author rights.Identity) error {
	if author.Kind == KindRule {
		return nil
	}
	var open int
	err := tx.QueryRow(ctx, `SELECT count(*) FROM changes WHERE org = $1 AND status = 'proposed' AND (author->>'kind', author->>'id') = ($2, $3)`,
		tx.org, author.Kind, author.ID).Scan(&open)
	if err != nil {
		return err
	}
	return ledger.RequireRoomForProposal(open)
}
