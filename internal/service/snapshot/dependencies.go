package snapshot

import (
	"context"
	"slices"

	"github.com/weir/weir/internal/domain/topology"
	"github.com/weir/weir/internal/hcp"
)

// FetchDependencies gets all that says which workspace depends on which, and whatever else is needed.
func (s *Snapshot) FetchDependencies(ctx context.Context, needs ...Need) error {
	if err := s.Fetch(ctx, append(needs, All(Reads|Triggers))...); err != nil {
		return err
	}
	// Grants count only where they stand in for reads that are unknown.
	view, err := s.View(ctx)
	if err != nil || len(view.Uninspected()) == 0 {
		return err
	}
	return s.Fetch(ctx, All(Grants))
}

// FetchProducers is FetchDependencies for some workspaces, by id, and all that they depend on, however far up.
func (s *Snapshot) FetchProducers(ctx context.Context, ids []string) error {
	met := map[string]bool{}
	for _, id := range ids {
		met[id] = true
	}
	ids, unknownReads := slices.Clone(ids), false
	for next := ids; len(next) > 0; ids = append(ids, next...) {
		if err := s.Fetch(ctx, Of(Reads|Triggers, next...)); err != nil {
			return err
		}
		view, err := s.View(ctx)
		if err != nil {
			return err
		}
		consumers := next
		next = nil
		for _, id := range consumers {
			consumer, _ := view.Find(id)
			unknownReads = unknownReads || !consumer.ReadsComplete()
			for _, e := range view.In(consumer) {
				if e.Kind != topology.KindGrant && e.Producer != nil && !met[e.Producer.ID] {
					met[e.Producer.ID], next = true, append(next, e.Producer.ID)
				}
			}
		}
	}
	if !unknownReads {
		return nil
	}
	return s.Fetch(ctx, Of(Grants, ids...))
}

// Seen is a workspace as upstream last gave it.
func (s *Snapshot) Seen(id string) hcp.Workspace {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.workspaces[id].seen
}

// Client is the one that the snapshot reads with. It refuses to write.
func (s *Snapshot) Client() *hcp.Client { return s.source.Client }
