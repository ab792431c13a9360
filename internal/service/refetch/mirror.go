package refetch

import (
	"context"
	"fmt"
	"time"

	"github.com/weir/weir/internal/domain/problem"
	"github.com/weir/weir/internal/domain/topology"
	"github.com/weir/weir/internal/prose"
	"github.com/weir/weir/internal/store"
)

// Max is the most workspaces that one answer has the mirror fetch again: two requests each, under two seconds of the budget.
const Max = 20

const (
	// refreshPatience is how long a caller waits for a workspace, and again for its edges.
	refreshPatience = 10 * time.Second
	// accessPatience is how long a plan, an export or a check waits for its producers.
	accessPatience = 5 * time.Second
	// oldAfter is the age at which opening a workspace fetches it again.
	oldAfter = time.Minute
)

// Mirror is the Fetcher of a server. Only one replica talks upstream, so it leaves a request in the store and waits for the syncer.
type Mirror struct{ store *store.Store }

// NewMirror returns the fetcher of a store.
func NewMirror(st *store.Store) Mirror { return Mirror{store: st} }

// Discover does not wait for the workspace's edges.
func (m Mirror) Discover(ctx context.Context, org, nameOrID string) (string, error) {
	if !topology.PossibleName(nameOrID) {
		return "", nil
	}
	ticket, err := m.store.RequestRefresh(ctx, org, nameOrID, 2*refreshPatience)
	if err != nil {
		return "", err
	}
	var outcome store.RefreshOutcome
	served, err := m.store.Await(ctx, org, store.TopicRefresh, refreshPatience, func() (_ bool, err error) {
		outcome, err = m.store.RefreshOutcome(ctx, org, nameOrID, ticket)
		return outcome.Served, err
	})
	switch {
	case err != nil:
		return "", err
	case !served:
		return "", problem.New(problem.Unavailable, "refresh_pending",
			"Weir is still waiting for HCP Terraform or Terraform Enterprise to answer about %q. Try again shortly.", nameOrID)
	case outcome.Failure != "":
		return "", problem.New(problem.Upstream, "upstream", "%q could not be fetched: %s", nameOrID, outcome.Failure)
	}
	return outcome.WorkspaceID, nil
}

// Refresh is Discover that also waits for the workspace's other facts. If they take too long, they stay as old as they were.
func (m Mirror) Refresh(ctx context.Context, org, nameOrID string) (string, error) {
	id, err := m.Discover(ctx, org, nameOrID)
	if err != nil || id == "" {
		return "", err
	}
	_, err = m.store.Await(ctx, org, store.TopicRefresh, refreshPatience, func() (bool, error) { return m.store.FactsFetched(ctx, org, id) })
	return id, err
}

// RequestIfOld asks for a workspace to be fetched if one of its facts is over a minute old. It does not wait.
func (m Mirror) RequestIfOld(ctx context.Context, org, id string) error {
	old, err := m.store.HasFactOlder(ctx, org, id, oldAfter)
	if old {
		_, err = m.store.RequestRefresh(ctx, org, id, 0)
	}
	return err
}

// Access fetches nothing if there are more than Max workspaces.
func (m Mirror) Access(ctx context.Context, org string, ids []string, freshSince time.Time) (doubt string, err error) {
	if len(ids) == 0 {
		return "", nil
	}
	if !freshSince.IsZero() {
		oldest, _, err := m.store.AccessAge(ctx, org, ids)
		if err != nil || oldest != nil && oldest.After(freshSince) {
			return "", err
		}
	}
	doubt = fmt.Sprintf("Weir fetches at most %d producers again, and %s are selected.", Max, prose.Number(len(ids)))
	ended := false
	if len(ids) <= Max {
		doubt = "Weir could not fetch every producer again just now."
		if ended, err = m.fetchAccess(ctx, org, ids); err != nil {
			return "", err
		}
	}
	oldest, failed, err := m.store.AccessAge(ctx, org, ids)
	if err != nil || ended && !failed {
		return "", err
	}
	if oldest != nil {
		doubt += fmt.Sprintf(" The oldest sharing or consumer list used here was fetched %s. Changes made outside Weir since then are not shown.",
			prose.Ago(*oldest, time.Now()))
	}
	return doubt, nil
}

// relist has the workspaces listed again, and reports whether that ended in time. It costs a request for each hundred.
func (m Mirror) relist(ctx context.Context, org string) (bool, error) {
	asked, err := m.store.RequestRelisting(ctx, org)
	if err != nil || !asked {
		return false, err
	}
	return m.store.Await(ctx, org, store.TopicSync, refreshPatience, func() (bool, error) { return m.store.Relisted(ctx, org) })
}

// fetchAccess reports whether the fetches ended in time.
func (m Mirror) fetchAccess(ctx context.Context, org string, ids []string) (bool, error) {
	giveUp := time.Now().Add(accessPatience)
	// The mode goes first, as it says whether there is a list to fetch.
	for _, fact := range []store.Fact{store.FactSettings, store.FactGrants} {
		asked, err := m.store.RequestFact(ctx, org, ids, fact, accessPatience)
		if err != nil || !asked {
			return false, err
		}
		ended, err := m.store.Await(ctx, org, store.TopicRefresh, time.Until(giveUp), func() (bool, error) {
			return m.store.FactFetched(ctx, org, ids, fact)
		})
		if err != nil || !ended {
			return false, err
		}
	}
	return true, nil
}
