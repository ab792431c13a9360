package change

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/weir/weir/internal/domain/organization"
	"github.com/weir/weir/internal/domain/plan"
	"github.com/weir/weir/internal/domain/rights"
	"github.com/weir/weir/internal/service/catalog"
	"github.com/weir/weir/internal/service/refetch"
)

// Planner says what a change would do, and writes nothing. It needs no store, so it also plans on a snapshot.
type Planner struct {
	catalog *catalog.Catalog
	refetch *refetch.Service
}

// NewPlanner returns a planner that has the producers of each plan fetched again.
func NewPlanner(graphs *catalog.Catalog, fetcher refetch.Fetcher) *Planner {
	return &Planner{catalog: graphs, refetch: refetch.New(fetcher, graphs)}
}

// Plan turns a grant, revoke or narrow intent into steps and warnings.
func (s *Planner) Plan(ctx context.Context, who rights.Principal, org string, in plan.Intent) (plan.Plan, error) {
	v, err := s.open(ctx, who, org)
	if err != nil {
		return plan.Plan{}, err
	}
	return s.refetch.FreshPlan(ctx, v, in.Producers, func(v *organization.View) (plan.Plan, error) {
		p, err := plan.Build(v.Graph, in, v.Policy)
		return p, cmp.Or(err, plan.RequireFuture(p.Steps, time.Now()))
	})
}

// PlanAlign turns an align intent into steps and warnings, under the saved rules.
func (s *Planner) PlanAlign(ctx context.Context, who rights.Principal, org string, in plan.Intent) (plan.Plan, error) {
	v, err := s.open(ctx, who, org)
	if err != nil {
		return plan.Plan{}, err
	}
	return s.refetch.FreshPlan(ctx, v, in.Producers, func(v *organization.View) (plan.Plan, error) { return v.Rules.Align(v.Graph, in, v.Policy) })
}

// Preview checks steps and works out their warnings, as Submit would. The result is a plan, so its steps carry what it assumes.
func (s *Planner) Preview(ctx context.Context, who rights.Principal, org string, steps []plan.Step) (plan.Plan, error) {
	v, err := s.open(ctx, who, org)
	if err == nil {
		v, err = s.discover(ctx, v, steps)
	}
	if err != nil {
		return plan.Plan{}, err
	}
	p, err := validateNow(v, steps)
	p.Steps = plan.Assume(v.Graph, p.Steps)
	return p, err
}

// open returns a graph with no lag: a read that was stored a moment ago may call for a warning.
func (s *Planner) open(ctx context.Context, who rights.Principal, org string) (*organization.View, error) {
	if err := who.RequireView(org); err != nil {
		return nil, err
	}
	return s.catalog.Latest(ctx, org)
}

// discover asks upstream for the workspaces that steps name and v lacks, up to the first that does not exist.
func (s *Planner) discover(ctx context.Context, v *organization.View, steps []plan.Step) (*organization.View, error) {
	if len(steps) > plan.MaxSteps {
		return nil, plan.TooManySteps(len(steps))
	}
	for _, step := range steps {
		for _, name := range slices.Concat([]string{step.Producer, step.Consumer}, step.Consumers) {
			if _, known := v.Find(name); known || name == "" {
				continue
			}
			id, err := s.refetch.Discover(ctx, v.Org.Name, name)
			if err != nil || id == "" {
				return v, err
			}
			if v, err = s.catalog.Latest(ctx, v.Org.Name); err != nil {
				return nil, err
			}
		}
	}
	return v, nil
}
