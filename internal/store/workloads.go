package store

import (
	"context"
	"errors"

	"github.com/jackc/pgx/v5"
)

// WorkspaceName returns "" unless the mirror has a workspace with that id in that organization.
// It fails with organization_not_found if Weir does not sync that.
func (s *Store) WorkspaceName(ctx context.Context, org, id string) (name string, err error) {
	err = s.pool.QueryRow(ctx, `
		SELECT coalesce(w.name, '') FROM organizations o LEFT JOIN workspaces w ON w.org = o.name AND w.id = $2 AND NOT w.gone
		WHERE lower(o.name) = lower($1) AND o.active`, org, id).Scan(&name)
	if errors.Is(err, pgx.ErrNoRows) {
		err = orgNotFound(org)
	}
	return name, err
}
