package catalog

import (
	"context"

	"github.com/weir/weir/internal/domain/migration"
)

// Migration says how far a view's organization is from explicit sharing.
func (c *Catalog) Migration(ctx context.Context, v *View) (migration.Survey, error) {
	onceBroad, err := c.store.OnceBroad(ctx, v.Org.Name)
	if err != nil {
		return migration.Survey{}, err
	}
	return migration.Take(v.Graph, v.Policy, onceBroad), nil
}
