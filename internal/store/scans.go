package store

import (
	"context"
	"errors"

	"github.com/jackc/pgx/v5"

	"github.com/weir/weir/internal/domain/scan"
	"github.com/weir/weir/internal/domain/topology"
)

func scanColumns(s *topology.Scan) columns {
	return columns{{"document", &s.Scan}, {"first_seen", &s.FirstSeen}, {"recorded_at", &s.RecordedAt}, {"recorded_by", &s.RecordedBy}}
}

// SaveScan replaces a workspace's scan. Every replica answers with it from then on.
func (s *Store) SaveScan(ctx context.Context, org, id string, found scan.Scan, by string) (*topology.Scan, error) {
	recorded := &topology.Scan{Scan: found, RecordedBy: by}
	return recorded, s.inOrg(ctx, org, func(tx *orgTx) error {
		if err := tx.QueryRow(ctx, `SELECT clock_timestamp()`).Scan(&recorded.RecordedAt); err != nil {
			return err
		}
		earlier := &topology.Scan{}
		err := tx.QueryRow(ctx, `DELETE FROM scans WHERE org = $1 AND workspace_id = $2 RETURNING `+scanColumns(earlier).names(), tx.org, id).
			Scan(scanColumns(earlier).fields()...)
		if err != nil && !errors.Is(err, pgx.ErrNoRows) {
			return err
		}
		recorded.Follow(earlier)
		var batch pgx.Batch
		stored := append(columns{{"org", tx.org}, {"workspace_id", id}}, scanColumns(recorded)...)
		batch.Queue(stored.insert("scans"), stored.fields()...)
		tx.touch(&batch, id)
		tx.publish()
		return tx.send(ctx, &batch)
	})
}

// DeleteScan forgets a workspace's scan, if it has one.
func (s *Store) DeleteScan(ctx context.Context, org, id string) error {
	return s.inOrg(ctx, org, func(tx *orgTx) error {
		tag, err := tx.Exec(ctx, `DELETE FROM scans WHERE org = $1 AND workspace_id = $2`, tx.org, id)
		if err != nil || tag.RowsAffected() == 0 {
			return err
		}
		var batch pgx.Batch
		tx.touch(&batch, id)
		tx.publish()
		return tx.send(ctx, &batch)
	})
}
