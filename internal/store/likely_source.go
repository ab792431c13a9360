package store

import (
	"context"

	"github.com/jackc/pgx/v5"

	"github.com/weir/weir/internal/domain/ledger"
	"github.com/weir/weir/internal/domain/topology"
)

// inferSources names, on each change of access made outside, the workspace whose code owns the producer's sharing.
// Of several owners it takes the one that wrote its state last.
func (tx *orgTx) inferSources(ctx context.Context) error {
	outside := map[string][]*topology.Event{}
	var producers []string
	for i := range tx.events {
		if e := &tx.events[i]; e.Source == topology.SourceOutside && ledger.AboutAccess(*e) {
			if outside[e.Producer.ID] == nil {
				producers = append(producers, e.Producer.ID)
			}
			outside[e.Producer.ID] = append(outside[e.Producer.ID], e)
		}
	}
	if len(producers) == 0 {
		return nil
	}
	owners, err := collect(ctx, tx, pgx.RowToStructByName[struct {
		ProducerID string
		topology.LikelySource
	}], `
		SELECT DISTINCT ON (producer_id) producer_id, w.id, w.name, w.run_id FROM (
			SELECT producer_id, owner_id FROM ownerships WHERE org = $1 AND producer_id = ANY($2)
			UNION ALL
			SELECT p.id, s.workspace_id FROM scans s CROSS JOIN jsonb_array_elements(s.document->'owns') owned
			JOIN workspaces p ON p.org = $1 AND p.id = ANY($2) AND lower(p.name) = lower(owned->>'workspace')
			WHERE s.org = $1 AND s.document->'owns' @> '[{}]'
		) owners JOIN workspaces w ON w.id = owner_id AND w.org = $1 AND NOT w.gone
		ORDER BY producer_id, w.state_at DESC, w.id`, tx.org, producers)
	for _, owner := range owners {
		for _, e := range outside[owner.ProducerID] {
			e.LikelySource = &owner.LikelySource
		}
	}
	return err
}
