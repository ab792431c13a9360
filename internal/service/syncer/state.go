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

func (f *fetch) state(ctx context.Context) error {
	version, err := f.upstream.For(f.Org).CurrentState(ctx, f.WorkspaceID)
	if hcp.IsNotFound(err) {
		err = f.confirmNoState(ctx)
	}
	if err != nil {
		return failure{err}
	}
	inspected, err := f.lease.InspectedVersion(ctx, f.Org, f.WorkspaceID)
	if err != nil {
		return err
	}
	found := store.Inspection{Version: version.StateVersion}
	if version.ID != "" && version.ID != inspected && !version.NoReads {
		state, err := f.upstream.For(f.Org).InspectState(ctx, version)
		if err != nil {
			return failure{err}
		}
		found.Reads, found.Owns = state.Reads, state.Owns
	}
	return f.lease.SaveState(ctx, f.Due, f.ticket, found)
}

// confirmNoState tells a workspace with no state from one whose state the token cannot see. Both answer 404.
func (f *fetch) confirmNoState(ctx context.Context) error {
	switch w, err := f.workspace(ctx); {
	case err != nil:
		return err
	case w.StateDenied:
		return errStateDenied
	case w.State.ID != "":
		return errStateMissing
	}
	return nil
}
