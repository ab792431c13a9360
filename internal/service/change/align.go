package change

import (
	"context"

	"github.com/weir/weir/internal/domain/organization"
	"github.com/weir/weir/internal/domain/plan"
	"github.com/weir/weir/internal/domain/rights"
)

// PlanAlign turns an align intent into steps and warnings, under the saved rules.
func (s *Service) PlanAlign(ctx context.Context, who rights.Principal, org string, in plan.Intent) (plan.Plan, error) {
	v, err := s.open(ctx, who, org)
	if err != nil {
		return plan.Plan{}, err
	}
	return s.refetch.FreshPlan(ctx, v, in.Producers, func(v *organization.View) (plan.Plan, error) { return v.Rules.Align(v.Graph, in, v.Policy) })
}
