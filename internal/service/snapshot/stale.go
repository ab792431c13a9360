package snapshot

import (
	"context"
	"errors"
	"net/http"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/weir/weir/internal/domain/problem"
	"github.com/weir/weir/internal/domain/topology"
	"github.com/weir/weir/internal/hcp"
	"github.com/weir/weir/internal/platform/jobs"
	"github.com/weir/weir/internal/service/fetch"
)

// Upstream lists a state's outputs some moments after it was written. Until the state is this old, a command waits for them.
const processingWait, processingPause = 10 * time.Second, 500 * time.Millisecond

// FetchStale gets what it takes to tell which reads are stale, among those that are known by now and that wanted accepts.
// A nil wanted accepts all. What cannot be had leaves a read that may be stale, with the reason. It fails as Fetch does.
func (s *Snapshot) FetchStale(ctx context.Context, wanted func(read *topology.Edge) bool) error {
	return s.fetchStaleBut(ctx, wanted, func(fetch.StaleFetch) bool { return false })
}

// FetchStaleAgain is FetchStale for a caller that has watched the runs since, and so needs no list of them.
func (s *Snapshot) FetchStaleAgain(ctx context.Context, wanted func(read *topology.Edge) bool) error {
	return s.fetchStaleBut(ctx, wanted, fetch.StaleFetch.ListsRuns)
}

func (s *Snapshot) fetchStaleBut(ctx context.Context, wanted func(read *topology.Edge) bool, skip func(fetch.StaleFetch) bool) error {
	s.fetching.Lock()
	defer s.fetching.Unlock()
	defer s.endProgress()
	for {
		view, err := s.View(ctx)
		if err != nil {
			return err
		}
		edges := view.Edges()
		if wanted != nil {
			edges = slices.DeleteFunc(slices.Clone(edges), func(e *topology.Edge) bool { return !wanted(e) })
		}
		due := s.claimStale(slices.DeleteFunc(fetch.StaleFetches(view.Graph, edges), skip))
		if len(due) == 0 {
			return ctx.Err()
		}
		group, groupCtx := errgroup.WithContext(ctx)
		group.SetLimit(fetch.InFlight)
		for _, one := range due {
			group.Go(func() error { return s.fetchStale(groupCtx, one) })
		}
		if err := group.Wait(); err != nil {
			return err
		}
	}
}

// claimStale leaves out the fetches that have failed.
func (s *Snapshot) claimStale(due []fetch.StaleFetch) []fetch.StaleFetch {
	s.mu.Lock()
	defer s.mu.Unlock()
	due = slices.DeleteFunc(due, func(one fetch.StaleFetch) bool {
		return slices.Contains(s.workspaces[one.Workspace.ID].failed, one.Key)
	})
	if len(due) > 0 {
		s.progress = Progress{Doing: "Comparing outputs", Total: len(due)}
		s.showProgress()
	}
	return due
}

func (s *Snapshot) fetchStale(ctx context.Context, one fetch.StaleFetch) error {
	facts, err := s.source.Stale(ctx, one)
	// The wait has its own start too, in case this machine's clock is behind upstream's.
	for start := time.Now(); errors.Is(err, fetch.ErrProcessing) && max(time.Since(one.Workspace.State.CreatedAt), time.Since(start)) < processingWait; {
		if !jobs.Pause(ctx, processingPause) {
			break
		}
		facts, err = s.source.Stale(ctx, one)
	}
	if ctx.Err() != nil {
		return ctx.Err()
	}
	if hcp.Status(err) == http.StatusUnauthorized {
		return problem.New(problem.Upstream, "upstream", "%v", err)
	}
	s.update(one.Workspace.ID, func(e *entry) {
		facts.Into(&e.known.Workspace)
		if err != nil {
			e.failed = append(e.failed, one.Key)
		}
	})
	return nil
}

// Refetch reads workspaces again by id, at one request each, so that the next view has their current run and state.
// Their reads stay as they were. The next FetchStale tries again what had failed for them.
func (s *Snapshot) Refetch(ctx context.Context, ids ...string) error {
	for _, id := range ids {
		w, err := s.source.Workspace(ctx, id)
		if err != nil {
			return err
		}
		s.mu.Lock()
		s.meet(w)
		s.workspaces[id].failed = nil
		s.mu.Unlock()
	}
	return nil
}
