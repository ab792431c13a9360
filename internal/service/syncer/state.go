package syncer

import (
	"context"
	"errors"

	"github.com/weir/weir/internal/hcp"
	"github.com/weir/weir/internal/store"
)

var (
	errStateDenied  = errors.New("the token may not read this workspace's state; give its team permission to read state versions")
	errStateMissing = errors.New("the workspace names a state version that the server does not give; check that the token's team may read state versions")
)

func (r *reading) state(ctx context.Context) error {
	version, err := r.upstream.CurrentState(ctx, r.WorkspaceID)
	if hcp.IsNotFound(err) {
		err = r.confirmNoState(ctx)
	}
	if err != nil {
		return failure{err}
	}
	inspected, err := r.lease.InspectedVersion(ctx, r.Org, r.WorkspaceID)
	if err != nil {
		return err
	}
	found := store.Inspection{Version: version.StateVersion}
	if version.ID != "" && version.ID != inspected && !version.NoReads {
		state, err := r.upstream.InspectState(ctx, version)
		if err != nil {
			return failure{err}
		}
		found.Reads, found.Owns = state.Reads, state.Owns
	}
	return r.lease.SaveState(ctx, r.Due, r.ticket, found)
}

// confirmNoState tells a workspace with no state from one whose state the token cannot see. Both answer 404.
func (r *reading) confirmNoState(ctx context.Context) error {
	switch w, err := r.workspace(ctx); {
	case err != nil:
		return err
	case w.StateDenied:
		return errStateDenied
	case w.State.ID != "":
		return errStateMissing
	}
	return nil
}
