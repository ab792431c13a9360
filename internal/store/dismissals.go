package store

import (
	"context"

	"github.com/jackc/pgx/v5"

	"github.com/weir/weir/internal/domain/finding"
	"github.com/weir/weir/internal/domain/topology"
)

// Dismissals returns an organization's dismissals by finding id.
func (s *Store) Dismissals(ctx context.Context, org string) (map[string]*finding.Dismissal, error) {
	list, err := collect(ctx, s.pool, pgx.RowToAddrOfStructByPos[finding.Dismissal],
		`SELECT finding_id, actor, reason, at FROM dismissals WHERE org = $1`, org)
	byFinding := make(map[string]*finding.Dismissal, len(list))
	for _, d := range list {
		byFinding[d.FindingID] = d
	}
	return byFinding, err
}

// Dismiss stores a dismissal together with its event.
func (s *Store) Dismiss(ctx context.Context, org string, d finding.Dismissal, event topology.Event) error {
	return s.inOrg(ctx, org, func(tx *orgTx) error {
		tx.record(event)
		tx.signal(TopicGraph)
		_, err := tx.Exec(ctx, `
			INSERT INTO dismissals (org, finding_id, actor, reason) VALUES ($1, $2, $3, $4)
			ON CONFLICT (org, finding_id) DO UPDATE SET actor = $3, reason = $4, at = now()`,
			tx.org, d.FindingID, d.By, d.Reason)
		return err
	})
}

// Reopen takes a dismissal back. The event is stored only if there was one.
func (s *Store) Reopen(ctx context.Context, org, findingID string, event topology.Event) error {
	return s.inOrg(ctx, org, func(tx *orgTx) error {
		tag, err := tx.Exec(ctx, `DELETE FROM dismissals WHERE org = $1 AND finding_id = $2`, tx.org, findingID)
		if tag.RowsAffected() > 0 {
			tx.record(event)
			tx.signal(TopicGraph)
		}
		return err
	})
}
