package catalog

import (
	"context"
	"fmt"
	"sync/atomic"
	"time"

	"github.com/weir/weir/internal/domain/mirror"
	"github.com/weir/weir/internal/domain/organization"
)

// While a sync writes, a graph is rebuilt once it is rebuildAfter old, and others may use it meanwhile until it is maxLag old.
const (
	rebuildAfter = 500 * time.Millisecond
	maxLag       = time.Second
)

// orgCache is one organization's cached graph.
type orgCache struct {
	view atomic.Pointer[cached]
	// building is held by whoever builds the next view.
	building chan struct{}
}

// cached is a view, and what tells whether it is still the latest.
type cached struct {
	*organization.View
	term int64
	// currentAt is the last moment at which nothing newer was stored.
	currentAt atomic.Pointer[time.Time]
}

// holds reports whether v, which may be nil, has everything up to a revision.
func (v *cached) holds(term, revision int64) bool {
	return v != nil && v.term == term && v.Org.Revision >= revision
}

func (c *Catalog) cacheOf(org string) *orgCache {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.caches[org] == nil {
		c.caches[org] = &orgCache{building: make(chan struct{}, 1)}
	}
	return c.caches[org]
}

func (c *Catalog) view(ctx context.Context, org string, mayLag bool) (*organization.View, error) {
	asked := time.Now()
	stored, err := c.source.Revisions(ctx, org)
	if err != nil {
		return nil, err
	}
	m := c.cacheOf(stored.Org)
	v := m.view.Load()
	if v.holds(stored.Term, stored.Latest) {
		v.currentAt.Store(&asked)
		return v.View, nil
	}
	if mayLag && v.holds(stored.Term, stored.Published) {
		if lag := asked.Sub(*v.currentAt.Load()); lag < rebuildAfter || lag < maxLag && len(m.building) > 0 {
			return v.View, nil
		}
	}
	select {
	case m.building <- struct{}{}:
		defer func() { <-m.building }()
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	v = m.view.Load()
	if v.holds(stored.Term, stored.Latest) {
		return v.View, nil
	}
	return c.build(ctx, m, stored)
}

// build loads only the workspaces that changed, and shares the rest with the view before.
func (c *Catalog) build(ctx context.Context, m *orgCache, stored mirror.Revisions) (*organization.View, error) {
	started, old := time.Now(), m.view.Load()
	if !old.holds(stored.Term, 0) {
		old = &cached{View: organization.Empty()}
	}
	update, err := c.source.Update(ctx, stored.Org, old.Org.Revision)
	if err != nil {
		return nil, fmt.Errorf("load %s: %w", stored.Org, err)
	}
	v := &cached{View: old.Next(c.cfg, update), term: stored.Term}
	v.currentAt.Store(&started)
	m.view.Store(v)
	c.builds.Add(1)
	return v.View, nil
}
