// Package change is the one door for writes of sharing and grants: it authorizes, records, applies and reads back.
package change

import (
	"context"
	"log/slog"
	"sync/atomic"
	"time"

	"github.com/weir/weir/internal/domain/ledger"
	"github.com/weir/weir/internal/domain/rights"
	"github.com/weir/weir/internal/hcp"
	"github.com/weir/weir/internal/service/catalog"
	"github.com/weir/weir/internal/service/refetch"
	"github.com/weir/weir/internal/store"
)

// Resolver gives an identity the roles that it has now.
type Resolver interface {
	Resolve(context.Context, rights.Identity) (rights.Principal, error)
}

// Service takes changes on any replica. Its job applies them on the one that holds the upstream lock.
type Service struct {
	*Planner
	store    *store.Store
	upstream hcp.Upstream
	people   Resolver
	arbiter  Arbiter
	readOnly bool
	log      *slog.Logger
	// hasConsumerLists is set once the server has shown one.
	hasConsumerLists atomic.Bool
}

// New returns the service.
func New(st *store.Store, graphs *catalog.Catalog, upstream hcp.Upstream, people Resolver, readOnly bool, log *slog.Logger) *Service {
	return &Service{Planner: NewPlanner(graphs, refetch.NewMirror(st)), store: st, upstream: upstream, people: people, readOnly: readOnly, log: log}
}

// ReadOnly reports whether this server refuses every upstream write.
func (s *Service) ReadOnly() bool { return s.readOnly }

// Filter narrows a list of changes.
type Filter = store.ChangeFilter

// Get returns one change.
func (s *Service) Get(ctx context.Context, who rights.Principal, org, id string) (ledger.Change, error) {
	if err := who.RequireView(org); err != nil {
		return ledger.Change{}, err
	}
	return s.store.Change(ctx, org, id)
}

// List lists changes, newest first.
func (s *Service) List(ctx context.Context, who rights.Principal, org string, f Filter, page ledger.Page) (ledger.List[ledger.Change], error) {
	v, err := s.catalog.Open(ctx, who, org)
	if err != nil {
		return ledger.List[ledger.Change]{}, err
	}
	return s.store.Changes(ctx, v.Org.Name, f, page)
}

// Wait returns c once it is no longer running, or as it stands when patience runs out.
func (s *Service) Wait(ctx context.Context, c ledger.Change, patience time.Duration) (ledger.Change, error) {
	if !c.Status.Running() {
		return c, nil
	}
	return s.store.AwaitChange(ctx, c.Org, c.ID, patience)
}
