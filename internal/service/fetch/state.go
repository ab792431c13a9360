package fetch

import (
	"context"
	"errors"

	"github.com/weir/weir/internal/domain/mirror"
	"github.com/weir/weir/internal/hcp"
)

// ErrStateMissing may pass, as a state can be listed a moment before it can be fetched.
var ErrStateMissing = errors.New("the workspace names a state version that the server does not give; check that the token's team may read state versions")

var errStateDenied = errors.New("the token may not read this workspace's state; give its team permission to read state versions")

// State inspects a workspace's current state. If that is the version with the id inspected, it is not downloaded again, and only Version is set.
func (s Source) State(ctx context.Context, workspaceID, inspected string) (mirror.Inspection, error) {
	version, err := s.Client.CurrentState(ctx, workspaceID)
	if hcp.IsNotFound(err) {
		err = s.confirmNoState(ctx, workspaceID)
	}
	found := mirror.Inspection{Version: version.StateVersion}
	if err != nil || version.ID == "" || version.ID == inspected || version.NoReads {
		return found, err
	}
	state, err := s.Client.InspectState(ctx, version)
	found.Reads, found.Owns = state.Reads, state.Owns
	return found, err
}

// confirmNoState tells a workspace with no state from one whose state the token cannot see. Both answer 404.
func (s Source) confirmNoState(ctx context.Context, workspaceID string) error {
	w, err := s.Workspace(ctx, workspaceID)
	switch {
	case err != nil:
		return err
	case w.StateDenied:
		return errStateDenied
	case w.State.ID != "":
		return ErrStateMissing
	}
	return nil
}
