package catalog

import (
	"context"

	"github.com/weir/weir/internal/domain/plan"
)

// Migration says how far a view's organization is from explicit sharing.
func (c *Catalog) Migration(ctx context.Context, v *View) (plan.Survey, error) {
	onceBroad, err := c.store.OnceBroad(ctx, v.Org.Name)
	if err != nil {
		return plan.Survey{}, err
	}
	return plan.TakeSurvey(v.Graph, v.Policy, onceBroad), nil
}
