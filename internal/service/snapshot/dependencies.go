package snapshot

import "context"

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
