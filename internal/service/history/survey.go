package history

import (
	"context"

	"github.com/weir/weir/internal/domain/organization"
	"github.com/weir/weir/internal/domain/plan"
)

// Survey says how far a view's organization is from explicit sharing.
func (s *Service) Survey(ctx context.Context, v *organization.View) (plan.Survey, error) {
	onceBroad, err := s.store.OnceBroad(ctx, v.Org.Name)
	if err != nil {
		return plan.Survey{}, err
	}
	return plan.TakeSurvey(v.Graph, v.Policy, onceBroad), nil
}
