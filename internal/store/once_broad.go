package store

import (
	"context"

	"github.com/jackc/pgx/v5"
)

// OnceBroad lists the ids of the producers that history shows leaving global or project sharing.
func (s *Store) OnceBroad(ctx context.Context, org string) ([]string, error) {
	return collect(ctx, s.pool, pgx.RowTo[string],
		`SELECT DISTINCT producer_id FROM events WHERE org = $1 AND action = 'sharing_changed' AND before <> 'explicit'`, org)
}
