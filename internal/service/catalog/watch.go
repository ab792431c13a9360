package catalog

import (
	"context"
	"sync"
	"time"

	"github.com/weir/weir/internal/domain/rights"
	"github.com/weir/weir/internal/store"
)

// Watcher tells open pages when the store has changed.
type Watcher struct {
	store      *store.Store
	catalog    *Catalog
	closing    context.Context
	endWatches context.CancelFunc
}

// NewWatcher takes a catalog whose source is st.
func NewWatcher(st *store.Store, graphs *Catalog) *Watcher {
	closing, endWatches := context.WithCancel(context.Background())
	return &Watcher{store: st, catalog: graphs, closing: closing, endWatches: endWatches}
}

// Watch announces what changes in an organization, each topic at most twice a second, until ctx ends or Close is called.
// After a graph topic, Open gives a graph at least that new.
func (w *Watcher) Watch(ctx context.Context, who rights.Principal, org string) (<-chan store.Topic, error) {
	if _, err := w.catalog.Open(ctx, who, org); err != nil {
		return nil, err
	}
	ctx, cancel := context.WithCancel(ctx)
	forget := context.AfterFunc(w.closing, cancel)
	out := make(chan store.Topic)
	var relays sync.WaitGroup
	for _, topic := range []store.Topic{store.TopicGraph, store.TopicSync, store.TopicChange, store.TopicRefresh} {
		signal := w.store.Subscribe(ctx, org, topic)
		relays.Go(func() {
			for receive(ctx, signal) {
				if topic == store.TopicGraph {
					_, _ = w.catalog.Latest(ctx, org) // The watcher meets any error when it opens the graph.
				}
				select {
				case out <- topic:
					receive(ctx, time.After(rebuildAfter))
				case <-ctx.Done():
				}
			}
		})
	}
	go func() {
		relays.Wait()
		forget()
		cancel()
		close(out)
	}()
	return out, nil
}

// Close ends every watch, so that open pages do not hold up a shutdown.
func (w *Watcher) Close() { w.endWatches() }

// receive reports whether ch delivered before ctx ended.
func receive[T any](ctx context.Context, ch <-chan T) bool {
	select {
	case <-ch:
		return true
	case <-ctx.Done():
		return false
	}
}
