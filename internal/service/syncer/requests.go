package syncer

import (
	"context"

	"github.com/weir/weir/internal/domain/problem"
	"github.com/weir/weir/internal/domain/rights"
	"github.com/weir/weir/internal/service/refetch"
	"github.com/weir/weir/internal/store"
)

// Requests lets people ask for reads, on any replica.
type Requests struct{ store *store.Store }

// NewRequests returns the service.
func NewRequests(st *store.Store) *Requests { return &Requests{store: st} }

// FullSync asks for everything to be read again. With confirmMissing, which takes an admin,
// Weir accepts that most of the organization is gone.
func (r *Requests) FullSync(ctx context.Context, who rights.Principal, org string, confirmMissing bool) error {
	require := who.RequireEditAny
	if confirmMissing {
		require = who.RequireAdmin
	}
	if err := require(org); err != nil {
		return err
	}
	return r.store.RequestSync(ctx, org, confirmMissing)
}

// Refresh reads one workspace again, or discovers it, and waits for its edges.
func (r *Requests) Refresh(ctx context.Context, who rights.Principal, org, nameOrID string) error {
	if err := who.RequireView(org); err != nil {
		return err
	}
	id, err := refetch.NewMirror(r.store).Refresh(ctx, org, nameOrID)
	if err == nil && id == "" {
		err = problem.New(problem.NotFound, "workspace_not_found",
			"There is no workspace %.100q in %s. Check the spelling, and that Weir's token can read it.", nameOrID, org)
	}
	return err
}

// RefreshIfStale asks for a workspace to be read if one of its facts is over a minute old. It does not wait.
func (r *Requests) RefreshIfStale(ctx context.Context, who rights.Principal, org, id string) error {
	if err := who.RequireView(org); err != nil {
		return err
	}
	return refetch.NewMirror(r.store).RequestIfOld(ctx, org, id)
}
