package store

import (
	"context"
	"errors"

	"github.com/jackc/pgx/v5"

	"github.com/weir/weir/internal/domain/topology"
)

func scanColumns(s *topology.Scan) columns {
	return columns{
		{"document", &s.Scan}, {"first_seen", &s.FirstSeen}, {"recorded_at", &s.RecordedAt}, {"recorded_by", &s.RecordedBy},
		{"code_recording", &s.Code}, {"state_recording", &s.State}, {"waiting", &s.Waiting},
	}
}

// loadedScan copies a row of scans. One with no recording was written by release 2.
func loadedScan(s topology.Scan) *topology.Scan {
	if s.Code == nil && s.State == nil {
		s.OfUnknownOrigin()
	}
	return &s
}

// SaveScan adds a scan to what is known of a workspace, and returns the workspace's settings with the result.
// It sets the evidence's time. Every replica answers with it from then on.
func (s *Store) SaveScan(ctx context.Context, org, id string, evidence topology.Evidence) (w *topology.Workspace, receipt topology.Receipt, err error) {
	err = s.inOrg(ctx, org, func(tx *orgTx) error {
		if err := tx.QueryRow(ctx, `SELECT clock_timestamp()`).Scan(&evidence.At); err != nil {
			return err
		}
		var batch pgx.Batch
		if w, receipt, err = tx.learn(ctx, &batch, id, evidence); err != nil {
			return err
		}
		tx.publish()
		return tx.send(ctx, &batch)
	})
	return w, receipt, err
}

func (tx *orgTx) learn(ctx context.Context, batch *pgx.Batch, id string, evidence topology.Evidence) (*topology.Workspace, topology.Receipt, error) {
	r, err := tx.row(ctx, id)
	if err != nil {
		return nil, topology.Receipt{}, err
	}
	w := &r.Workspace
	var earlier topology.Scan
	err = tx.QueryRow(ctx, `SELECT `+scanColumns(&earlier).names()+` FROM scans WHERE org = $1 AND workspace_id = $2`, tx.org, id).
		Scan(scanColumns(&earlier).fields()...)
	if err == nil {
		w.Scan = loadedScan(earlier)
	} else if !errors.Is(err, pgx.ErrNoRows) {
		return nil, topology.Receipt{}, err
	}
	known, receipt, err := w.Learn(evidence)
	if err == nil {
		w.Scan = known
		tx.putScan(batch, id, known)
	}
	return w, receipt, err
}

func (tx *orgTx) putScan(batch *pgx.Batch, id string, known *topology.Scan) {
	stored := append(columns{{"org", tx.org}, {"workspace_id", id}}, scanColumns(known)...)
	batch.Queue(stored.insert("scans")+` ON CONFLICT (workspace_id, org) DO UPDATE SET (`+stored.names()+`) = (`+stored.placeholders()+`)`,
		stored.fields()...)
	tx.touch(batch, id)
}

// catchUpScans lets the scans of the workspaces that this transaction wrote follow their runs and states.
func (tx *orgTx) catchUpScans(ctx context.Context) error {
	if len(tx.written) == 0 {
		return nil
	}
	ids := make([]string, 0, len(tx.written))
	for id := range tx.written {
		ids = append(ids, id)
	}
	// Most scans wait for nothing, and are not worth decoding.
	waiting, err := collect(ctx, tx, func(row pgx.CollectableRow) (topology.Workspace, error) {
		var id string
		var known topology.Scan
		err := row.Scan(append([]any{&id}, scanColumns(&known).fields()...)...)
		w := tx.written[id]
		w.Scan = loadedScan(known)
		return w, err
	}, `SELECT workspace_id, `+scanColumns(&topology.Scan{}).names()+` FROM scans WHERE org = $1 AND workspace_id = ANY($2)
		AND (waiting IS NOT NULL OR code_recording ? 'rests_on_variables' AND NOT code_recording ? 'first_apply')`, tx.org, ids)
	if err != nil {
		return err
	}
	var batch pgx.Batch
	for _, w := range waiting {
		if known := w.CatchUp(); known != w.Scan {
			tx.putScan(&batch, w.ID, known)
		}
	}
	return tx.send(ctx, &batch)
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
