package fetch

import (
	"context"

	"github.com/weir/weir/internal/domain/mirror"
	"github.com/weir/weir/internal/hcp"
)

// KnownGrants is what a new look at a consumer list is compared with.
type KnownGrants struct {
	// Fetched says that the list has been fetched before, and Consumers holds the ids that it had.
	Fetched   bool
	Consumers []string
	// ProjectExceeds reports whether a project is known to have more than n workspaces.
	ProjectExceeds func(projectID string, n int) bool
}

// Grants fetches a producer's consumer list. Under broad sharing an older server lists everyone, so where a list
// could be that answer the mode is fetched too. withMode says so; without it, only the List of seen is set.
func (s Source) Grants(ctx context.Context, producerID string, known KnownGrants) (seen mirror.AccessSighting, withMode bool, err error) {
	walk := s.Client.WalkConsumers(ctx, producerID)
	if walk.Err == nil && known.believes(walk.ConsumerList) {
		return mirror.AccessSighting{List: walk.ConsumerList}, false, nil
	}
	if walk.Err != nil && !hcp.IsNotFound(walk.Err) {
		return seen, false, walk.Err
	}
	seen, err = s.Client.Confirm(ctx, s.Org, producerID, walk, hcp.Expectation{Known: known.Consumers})
	return seen, true, err
}

// believes reports whether a list is as known, or is a first one that is too short to come from broad sharing.
func (known KnownGrants) believes(list mirror.ConsumerList) bool {
	switch {
	case len(list.Lacks(known.Consumers)) > 0:
		return false
	case len(list.Consumers) == len(known.Consumers):
		return true
	case known.Fetched:
		return false
	}
	// Under either broad mode, the list would hold all of each project that it touches.
	project, members := list.Consumers[0].Project.ID, 0
	for _, consumer := range list.Consumers {
		if consumer.Project.ID == project {
			members++
		}
	}
	return known.ProjectExceeds(project, 2*members+1)
}
