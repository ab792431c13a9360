package store

import (
	"context"
	"errors"
	"slices"

	"github.com/jackc/pgx/v5"

	"github.com/weir/weir/internal/domain/ledger"
	"github.com/weir/weir/internal/domain/topology"
)

// trackIncidents looks at the transaction's events before they are stored. A change of a grant or
// mode ends the incident on it, and opens one if it undoes from outside what Weir did last.
func (tx *orgTx) trackIncidents(ctx context.Context) error {
	var told []Notice
	for _, e := range tx.events {
		if !ledger.AboutAccess(e) {
			continue
		}
		consumerID := refOrZero(e.Consumer).ID
		// A change of mode leaves no grant as it was, so it ends them all. A failed rollback stays with its own flip.
		_, err := tx.Exec(ctx, `
			DELETE FROM incidents WHERE org = $1 AND producer_id = $2 AND $3 IN ('', consumer_id)
			AND NOT (kind = 'rollback_failed' AND change_id = $4 AND sharing <> $5)`,
			tx.org, e.Producer.ID, consumerID, e.ChangeID, e.After)
		if err != nil {
			return err
		}
		if e.ChangeID != "" {
			continue
		}
		incident, err := tx.undone(ctx, e)
		if errors.Is(err, pgx.ErrNoRows) {
			continue
		}
		if err == nil {
			_, err = tx.addIncident(ctx, e.Producer.ID, incident)
		}
		if err != nil {
			return err
		}
		if notice := (Notice{Kind: NoticeReverted, ChangeID: incident.ChangeID, ProducerName: e.Producer.Name}); !slices.Contains(told, notice) {
			told = append(told, notice)
		}
	}
	return tx.addNotices(ctx, told...)
}

// undone returns the incident that an outside event amounts to, or pgx.ErrNoRows.
func (tx *orgTx) undone(ctx context.Context, e topology.Event) (topology.Incident, error) {
	incident := topology.Incident{
		Kind:       topology.Reverted,
		ConsumerID: refOrZero(e.Consumer).ID,
		Granted:    e.Action == topology.GrantRemoved,
	}
	err := tx.QueryRow(ctx, `
		SELECT change_id, after FROM (
			SELECT * FROM events WHERE org = $1 AND producer_id = $2 AND consumer_id = $3
			AND action IN ('grant_added', 'grant_removed', 'sharing_changed') ORDER BY id DESC LIMIT 1
		) last
		WHERE source = 'weir' AND (action = 'sharing_changed' OR action <> $4)
		AND EXISTS (SELECT FROM steps s WHERE s.change_id = last.change_id AND s.producer_id = $2 AND s.status = 'applied')`,
		tx.org, e.Producer.ID, incident.ConsumerID, e.Action,
	).Scan(&incident.ChangeID, &incident.Sharing)
	return incident, err
}

// addIncident reports whether the incident is new.
func (tx *orgTx) addIncident(ctx context.Context, producerID string, i topology.Incident) (bool, error) {
	tag, err := tx.Exec(ctx, `
		INSERT INTO incidents AS i (org, producer_id, consumer_id, kind, change_id, granted, sharing)
		VALUES ($1, $2, $3, $4, $5, $6, $7)
		ON CONFLICT (producer_id, org, consumer_id) DO UPDATE
		SET kind = $4, change_id = $5, granted = $6, sharing = $7, at = now() WHERE (i.kind, i.change_id) <> ($4, $5)`,
		tx.org, producerID, i.ConsumerID, i.Kind, i.ChangeID, i.Granted, i.Sharing)
	return tag.RowsAffected() > 0, err
}
