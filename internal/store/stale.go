package store

import (
	"context"
	"reflect"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/weir/weir/internal/domain/topology"
)

// SaveStaleFacts has write set a workspace's output history or last plan, and returns a revision that has the result.
// Both name the state or run that they are of, so one that comes late misleads nobody, and is fetched again.
func (l *Lease) SaveStaleFacts(ctx context.Context, org, id string, write func(*topology.Workspace)) (revision int64, err error) {
	err = l.commit(ctx, org, repeatable, func(tx *orgTx) error {
		r, err := tx.row(ctx, id)
		if err != nil {
			return err
		}
		var batch pgx.Batch
		before := r.Workspace
		write(&r.Workspace)
		if !reflect.DeepEqual(before, r.Workspace) {
			batch.Queue(`UPDATE workspaces SET outputs = $3, planned = $4 WHERE org = $1 AND id = $2`, tx.org, id, r.Outputs, r.Planned)
			tx.touch(&batch, id)
			tx.requireCatchUp()
		}
		revision = tx.revision
		return tx.send(ctx, &batch)
	})
	return revision, err
}

// StaleRead is a pair whose consumer has been stale since a change.
type StaleRead struct {
	ProducerID string    `json:"producer_id"`
	ConsumerID string    `json:"consumer_id"`
	ChangedAt  time.Time `json:"changed_at"`
}

// NoticeStale queues a notice for each producer, of those consumers that people have not been told of since that change.
func (l *Lease) NoticeStale(ctx context.Context, org string, reads []StaleRead) error {
	return l.fenced(ctx, durable, func(tx pgx.Tx) error {
		_, err := tx.Exec(ctx, `
			WITH news AS (
				INSERT INTO stale_notices AS told (org, producer_id, consumer_id, changed_at)
				SELECT $1, * FROM jsonb_to_recordset($2) AS given (producer_id text, consumer_id text, changed_at timestamptz)
				ON CONFLICT (org, producer_id, consumer_id) DO UPDATE SET changed_at = excluded.changed_at WHERE told.changed_at < excluded.changed_at
				RETURNING producer_id, consumer_id, changed_at
			)
			INSERT INTO notices (org, kind, producer_name, about)
			SELECT $1, $3, p.name, jsonb_build_object('names', jsonb_agg(c.name ORDER BY c.name), 'at', min(changed_at))
			FROM news JOIN workspaces p ON (p.id, p.org) = (producer_id, $1) JOIN workspaces c ON (c.id, c.org) = (consumer_id, $1)
			GROUP BY p.id, p.name ORDER BY p.name`, org, orEmpty(reads), NoticeStale)
		if err != nil {
			return err
		}
		return l.wake(ctx, tx, QueueNotices)
	})
}
