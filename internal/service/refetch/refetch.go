// Package refetch fetches workspaces again before an answer that must not rest on old facts.
package refetch

import (
	"context"
	"fmt"
	"time"

	"github.com/weir/weir/internal/domain/export"
	"github.com/weir/weir/internal/domain/organization"
	"github.com/weir/weir/internal/domain/plan"
	"github.com/weir/weir/internal/domain/topology"
	"github.com/weir/weir/internal/prose"
	"github.com/weir/weir/internal/service/catalog"
	"github.com/weir/weir/internal/store"
)

// Service is safe for concurrent use. Each method that takes a principal checks its rights.
type Service struct {
	store   *store.Store
	catalog *catalog.Catalog
}

// New returns a service that reads its graphs from the catalog.
func New(st *store.Store, graphs *catalog.Catalog) *Service {
	return &Service{store: st, catalog: graphs}
}

// maxRefetched is the most producers that a plan or an export fetches again: two requests each, under two seconds of the budget.
const maxRefetched = 20

// FreshPlan builds a plan from v, and again once the producers that a selector picks have been fetched.
// Where they are too many or the fetch fails, a note gives the age of what the plan rests on.
func (s *Service) FreshPlan(ctx context.Context, v *organization.View, producers string, build func(*organization.View) (plan.Plan, error)) (plan.Plan, error) {
	// A plan that is refused costs no request.
	p, err := build(v)
	if err != nil {
		return p, err
	}
	picked, err := v.Select(producers, nil)
	if err != nil {
		return p, err
	}
	fresh, notes, err := s.refetch(ctx, v, picked)
	if err == nil && fresh != v {
		p, err = build(fresh)
	}
	if err != nil {
		return plan.Plan{}, err
	}
	p.Notes = append(p.Notes, notes...)
	if len(p.Steps) > 0 {
		return p, nil
	}
	org, err := s.store.Organization(ctx, v.Org.Name)
	if org.ListedAt != nil && time.Since(*org.ListedAt) > time.Minute {
		p.Notes = append(p.Notes, fmt.Sprintf("Weir last listed the workspaces %s. Any that were created or tagged since may be missing from this plan.",
			prose.Ago(*org.ListedAt, time.Now())))
	}
	return p, err
}

// ExportTerraform writes the sharing of some of v's producers as code, fetching them again as FreshPlan does.
func (s *Service) ExportTerraform(ctx context.Context, v *organization.View, producers []*topology.Workspace, acknowledge []string) ([]byte, error) {
	fresh, notes, err := s.refetch(ctx, v, producers)
	if err != nil {
		return nil, err
	}
	var current []*topology.Workspace
	for _, earlier := range producers {
		if w, ok := fresh.Find(earlier.ID); ok {
			current = append(current, w)
		}
	}
	return export.Terraform(fresh.Graph, current, acknowledge, notes...)
}

// refetch returns a view with the producers' present sharing and grants, or else v's with a note on their age.
func (s *Service) refetch(ctx context.Context, v *organization.View, producers []*topology.Workspace) (*organization.View, []string, error) {
	if len(producers) == 0 {
		return v, nil, nil
	}
	ids := make([]string, len(producers))
	for i, w := range producers {
		ids[i] = w.ID
	}
	why := fmt.Sprintf("Weir fetches at most %d producers again, and %s are selected.", maxRefetched, prose.Number(len(ids)))
	var ended bool
	if len(ids) <= maxRefetched {
		var err error
		if ended, err = s.store.RefreshAccess(ctx, v.Org.Name, ids); err != nil {
			return nil, nil, err
		}
		if v, err = s.catalog.Latest(ctx, v.Org.Name); err != nil {
			return nil, nil, err
		}
		why = "Weir could not fetch every producer again just now."
	}
	oldest, failed, err := s.store.AccessAge(ctx, v.Org.Name, ids)
	if err != nil || ended && !failed {
		return v, nil, err
	}
	if oldest != nil {
		why += fmt.Sprintf(" The oldest sharing or consumer list used here was fetched %s. Changes made outside Weir since then are not shown.",
			prose.Ago(*oldest, time.Now()))
	}
	return v, []string{why}, nil
}
