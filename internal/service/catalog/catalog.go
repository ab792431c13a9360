// Package catalog keeps the current graph of each organization in memory.
package catalog

import (
	"context"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/weir/weir/internal/domain/mirror"
	"github.com/weir/weir/internal/domain/organization"
	"github.com/weir/weir/internal/domain/rights"
)

// Source is where a catalog gets its facts: the store, or a snapshot.
type Source interface {
	Organizations(ctx context.Context) ([]mirror.Organization, error)
	Organization(ctx context.Context, name string) (mirror.Organization, error)
	Revisions(ctx context.Context, org string) (mirror.Revisions, error)
	Update(ctx context.Context, org string, since int64) (organization.Update, error)
	Freshness(ctx context.Context, org string, ids []string) (map[string]mirror.Freshness, error)
	TeamsReadAt(ctx context.Context, org string) (*time.Time, error)
}

// Catalog is safe for concurrent use. Each method that takes a principal checks its rights.
type Catalog struct {
	source Source
	cfg    organization.Settings
	builds atomic.Int64

	mu     sync.Mutex
	caches map[string]*orgCache
}

// New returns a catalog that loads each organization when it is first asked for.
func New(source Source, cfg organization.Settings) *Catalog {
	return &Catalog{source: source, cfg: cfg, caches: map[string]*orgCache{}}
}

// Builds counts the graphs built so far.
func (c *Catalog) Builds() int64 { return c.builds.Load() }

// Organizations lists those that who may see, with their sync status.
func (c *Catalog) Organizations(ctx context.Context, who rights.Principal) ([]mirror.Organization, error) {
	orgs, err := c.source.Organizations(ctx)
	for i := range orgs {
		orgs[i].FullyVisible = orgs[i].FullyVisible || c.cfg.SeesAll
	}
	return slices.DeleteFunc(orgs, func(o mirror.Organization) bool { return !who.CanView(o.Name) }), err
}

// Organization returns one organization with its sync status.
func (c *Catalog) Organization(ctx context.Context, who rights.Principal, org string) (mirror.Organization, error) {
	if err := who.RequireView(org); err != nil {
		return mirror.Organization{}, err
	}
	o, err := c.source.Organization(ctx, org)
	o.FullyVisible = o.FullyVisible || c.cfg.SeesAll
	return o, err
}

// Open returns an organization's graph. It holds every finished change, and may lack the last second of background reads.
func (c *Catalog) Open(ctx context.Context, who rights.Principal, org string) (*organization.View, error) {
	if err := who.RequireView(org); err != nil {
		return nil, err
	}
	return c.view(ctx, org, true)
}

// OpenLatest is Open for a caller who needs everything stored so far.
func (c *Catalog) OpenLatest(ctx context.Context, who rights.Principal, org string) (*organization.View, error) {
	if err := who.RequireView(org); err != nil {
		return nil, err
	}
	return c.Latest(ctx, org)
}

// Latest returns a graph that holds everything stored so far. It checks no rights, so handlers call OpenLatest.
func (c *Catalog) Latest(ctx context.Context, org string) (*organization.View, error) {
	return c.view(ctx, org, false)
}

// Freshness returns the age of the facts of each of these workspaces.
func (c *Catalog) Freshness(ctx context.Context, v *organization.View, ids ...string) (map[string]mirror.Freshness, error) {
	return c.source.Freshness(ctx, v.Org.Name, ids)
}

// TeamsReadAt is when the oldest of the lists of teams behind v was read. It is nil if none was, and for the past.
func (c *Catalog) TeamsReadAt(ctx context.Context, v *organization.View) (at *time.Time, err error) {
	if v.Past == nil && v.People.Known() {
		at, err = c.source.TeamsReadAt(ctx, v.Org.Name)
	}
	return at, err
}

// ListedAt is when the workspace list behind v was last read whole. It is nil if it never was.
func (c *Catalog) ListedAt(ctx context.Context, v *organization.View) (*time.Time, error) {
	org, err := c.source.Organization(ctx, v.Org.Name)
	return org.ListedAt, err
}
