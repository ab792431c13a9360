// Package reconcile keeps an organization's rules, and turns what they ask for into proposals and changes.
package reconcile

import (
	"context"
	"log/slog"
	"time"

	"github.com/weir/weir/internal/domain/rights"
	"github.com/weir/weir/internal/service/catalog"
	"github.com/weir/weir/internal/service/change"
	"github.com/weir/weir/internal/store"
)

// Service reads, plans and saves rules. Every method that takes who checks their rights.
type Service struct {
	store   *store.Store
	catalog *catalog.Catalog
	changes *change.Service
	people  change.Resolver
	log     *slog.Logger
}

// New returns the service, and has changes consult the rules on what workspaces ask for. Its background work is Job.
func New(st *store.Store, graphs *catalog.Catalog, changes *change.Service, people change.Resolver, log *slog.Logger) *Service {
	s := &Service{store: st, catalog: graphs, changes: changes, people: people, log: log}
	changes.Consult(s.decideRequest)
	return s
}

// Saved is one version of an organization's rules file. Version 0 means that none was ever saved.
type Saved struct {
	Source  string
	Version int
	By      string
	At      time.Time
}

func newSaved(v store.RulesVersion) Saved {
	return Saved{Source: v.Source, Version: v.Version, By: v.Author.Name, At: v.At}
}

// Get returns the rules in force.
func (s *Service) Get(ctx context.Context, who rights.Principal, org string) (Saved, error) {
	view, err := s.catalog.Open(ctx, who, org)
	if err != nil {
		return Saved{}, err
	}
	current, err := s.store.Rules(ctx, view.Org.Name)
	return newSaved(current), err
}

// Versions lists every saved version, newest first.
func (s *Service) Versions(ctx context.Context, who rights.Principal, org string) ([]Saved, error) {
	view, err := s.catalog.Open(ctx, who, org)
	if err != nil {
		return nil, err
	}
	stored, err := s.store.RulesVersions(ctx, view.Org.Name)
	versions := make([]Saved, len(stored))
	for i, v := range stored {
		versions[i] = newSaved(v)
	}
	return versions, err
}
