// Package change is the one door for writes of sharing and grants: it authorizes, records, applies and reads back.
package change

import (
	"context"
	"log/slog"
	"sync/atomic"
	"time"

	"github.com/weir/weir/internal/domain/ledger"
	"github.com/weir/weir/internal/domain/organization"
	"github.com/weir/weir/internal/domain/plan"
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
	store    *store.Store
	catalog  *catalog.Catalog
	refetch  *refetch.Service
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
	return &Service{store: st, catalog: graphs, refetch: refetch.New(st, graphs), upstream: upstream, people: people, readOnly: readOnly, log: log}
}

// ReadOnly reports whether this server refuses every upstream write.
func (s *Service) ReadOnly() bool { return s.readOnly }

// Filter narrows a list of changes.
type Filter = store.ChangeFilter

// Plan turns a grant, revoke or narrow intent into steps and warnings.
func (s *Service) Plan(ctx context.Context, who rights.Principal, org string, in plan.Intent) (plan.Plan, error) {
	v, err := s.open(ctx, who, org)
	if err != nil {
		return plan.Plan{}, err
	}
	return s.refetch.FreshPlan(ctx, v, in.Producers, func(v *organization.View) (plan.Plan, error) { return plan.Build(v.Graph, in, v.Policy) })
}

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

// open returns a graph with no lag: a read that was stored a moment ago may call for a warning.
func (s *Service) open(ctx context.Context, who rights.Principal, org string) (*organization.View, error) {
	if err := who.RequireView(org); err != nil {
		return nil, err
	}
	return s.catalog.Latest(ctx, org)
}
