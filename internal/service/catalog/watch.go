package catalog

import (
	"context"
	"sync"
	"time"

	"github.com/weir/weir/internal/domain/rights"
	"github.com/weir/weir/internal/store"
)

// Watch announces what changes in an organization, each topic at most twice a second, until ctx ends or Close is called.
// After a graph topic, Open gives a graph at least that new.
func (c *Catalog) Watch(ctx context.Context, who rights.Principal, org string) (<-chan store.Topic, error) {
	if _, err := c.Open(ctx, who, org); err != nil {
		return nil, err
	}
	ctx, cancel := context.WithCancel(ctx)
	forget := context.AfterFunc(c.closing, cancel)
	out := make(chan store.Topic)
	var relays sync.WaitGroup
	for _, topic := range []store.Topic{store.TopicGraph, store.TopicSync, store.TopicChange, store.TopicRefresh} {
		signal := c.store.Subscribe(ctx, org, topic)
		relays.Go(func() {
			for receive(ctx, signal) {
				if topic == store.TopicGraph {
					_, _ = c.Latest(ctx, org) // The watcher meets any error when it opens the graph.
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

// Close ends every watch, so that open pages do not hold up a shutdown. Everything else goes on working.
func (c *Catalog) Close() { c.endWatches() }

// receive reports whether ch delivered before ctx ended.
func receive[T any](ctx context.Context, ch <-chan T) bool {
	select {
	case <-ch:
		return true
	case <-ctx.Done():
		return false
	}
}
