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
)

// Fetcher brings what the catalog knows up to date. It is a Mirror, or a snapshot.
type Fetcher interface {
	// Discover fetches a workspace that may be new, and returns its id, or "" if upstream has none by that name or id.
	Discover(ctx context.Context, org, nameOrID string) (string, error)
	// Access fetches the sharing and grants of workspaces. What was fetched after freshSince, if that is set, will do.
	// doubt is empty if all are now fresh, and otherwise says why not and how old they are.
	Access(ctx context.Context, org string, ids []string, freshSince time.Time) (doubt string, err error)
}

// Service is safe for concurrent use.
type Service struct {
	Fetcher
	catalog *catalog.Catalog
}

// New returns a service whose fetcher feeds the catalog.
func New(fetcher Fetcher, graphs *catalog.Catalog) *Service {
	return &Service{Fetcher: fetcher, catalog: graphs}
}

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
	fresh, notes, err := s.Producers(ctx, v, picked)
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
	listedAt, err := s.catalog.ListedAt(ctx, v)
	if listedAt != nil && time.Since(*listedAt) > time.Minute {
		p.Notes = append(p.Notes, fmt.Sprintf("Weir last listed the workspaces %s. Any that were created or tagged since may be missing from this plan.",
			prose.Ago(*listedAt, time.Now())))
	}
	return p, err
}

// ExportTerraform writes the sharing of some of v's producers as code, fetching them again as FreshPlan does.
func (s *Service) ExportTerraform(ctx context.Context, v *organization.View, producers []*topology.Workspace, acknowledge []string) ([]byte, error) {
	listed := true
	// These are too many to fetch one by one, but the import of a single deleted workspace would fail the whole apply.
	if mirror, ok := s.Fetcher.(Mirror); ok && len(producers) > Max {
		var err error
		if listed, err = mirror.relist(ctx, v.Org.Name); err != nil {
			return nil, err
		}
	}
	fresh, notes, err := s.Producers(ctx, v, producers)
	if err != nil {
		return nil, err
	}
	if !listed {
		notes = append(notes, "Weir could not list the workspaces again just now, so one that was deleted in the last minutes may still be here.")
	}
	var current []*topology.Workspace
	for _, earlier := range producers {
		if w, ok := fresh.Find(earlier.ID); ok {
			current = append(current, w)
		}
	}
	return export.Terraform(fresh.Graph, current, acknowledge, notes...)
}

// Producers returns a view with the producers' present sharing and grants, or else with a note on their age.
func (s *Service) Producers(ctx context.Context, v *organization.View, producers []*topology.Workspace) (*organization.View, []string, error) {
	if len(producers) == 0 {
		return v, nil, nil
	}
	ids := make([]string, len(producers))
	for i, w := range producers {
		ids[i] = w.ID
	}
	doubt, err := s.Access(ctx, v.Org.Name, ids, time.Time{})
	if err != nil {
		return nil, nil, err
	}
	latest, err := s.catalog.Latest(ctx, v.Org.Name)
	if doubt == "" {
		return latest, nil, err
	}
	return latest, []string{doubt}, err
}
