// Package history answers from what the store recorded over time: events, earlier moments and exposure by day.
package history

import (
	"context"
	"slices"
	"time"

	"github.com/weir/weir/internal/domain/ledger"
	"github.com/weir/weir/internal/domain/people"
	"github.com/weir/weir/internal/domain/problem"
	"github.com/weir/weir/internal/domain/rights"
	"github.com/weir/weir/internal/domain/topology"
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

// EventFilter narrows the history. Zero fields add no condition.
type EventFilter struct {
	// Select and Workspace, an id, keep the events with such a workspace at either end. It may be gone.
	Select, Workspace string
	Action            topology.EventAction
	Source            topology.Source
	Since, Until      time.Time
}

// Events lists an organization's history, newest first.
func (s *Service) Events(ctx context.Context, who rights.Principal, org string, f EventFilter, page ledger.Page) (ledger.List[topology.Event], error) {
	v, err := s.catalog.Open(ctx, who, org)
	if err != nil {
		return ledger.List[topology.Event]{}, err
	}
	ids, err := v.SelectIDs(f.Select)
	if err != nil {
		return ledger.List[topology.Event]{}, err
	}
	events, err := s.events(ctx, v.Org.Name, topology.OrgActions(), f.stored(ids), page)
	if !who.CanSeeMembers(org) {
		for i, e := range events.Items {
			events.Items[i] = people.WithoutMember(e)
		}
	}
	return events, err
}

// AdminEvents lists the history of tokens and bindings, newest first.
func (s *Service) AdminEvents(ctx context.Context, who rights.Principal, f EventFilter, page ledger.Page) (ledger.List[topology.Event], error) {
	if err := who.RequireAdmin(rights.AllOrgs); err != nil {
		return ledger.List[topology.Event]{}, err
	}
	return s.events(ctx, "", topology.AdminActions(), f.stored(nil), page)
}

func (s *Service) events(ctx context.Context, org string, actions []topology.EventAction, f store.EventFilter, page ledger.Page) (ledger.List[topology.Event], error) {
	var err error
	if f.Action, err = problem.OneOf("action", string(f.Action), actions); err != nil {
		return ledger.List[topology.Event]{}, err
	}
	return s.store.Events(ctx, org, f, page)
}

func (f EventFilter) stored(ids []string) store.EventFilter {
	if ids != nil && f.Workspace != "" {
		ids = slices.DeleteFunc(ids, func(id string) bool { return id != f.Workspace })
	} else if f.Workspace != "" {
		ids = []string{f.Workspace}
	}
	return store.EventFilter{Workspaces: ids, Action: f.Action, Source: f.Source, Since: f.Since, Until: f.Until}
}
