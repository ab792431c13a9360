package change

import (
	"context"

	"github.com/weir/weir/internal/domain/plan"
	"github.com/weir/weir/internal/domain/rights"
	"github.com/weir/weir/internal/service/catalog"
)

// PlanAlign turns an align intent into steps and warnings, under the saved rules.
func (s *Service) PlanAlign(ctx context.Context, who rights.Principal, org string, in plan.Intent) (plan.Plan, error) {
	v, err := s.open(ctx, who, org)
	if err != nil {
		return plan.Plan{}, err
	}
	return s.catalog.FreshPlan(ctx, v, in.Producers, func(v *catalog.View) (plan.Plan, error) { return v.Rules.Align(v.Graph, in, v.Policy) })
}
