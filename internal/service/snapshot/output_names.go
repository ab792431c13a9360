package snapshot

import (
	"context"

	"github.com/weir/weir/internal/domain/scan"
	"github.com/weir/weir/internal/domain/topology"
)

// StateOutputs gives the name of each output in a workspace's current state, and whether it is sensitive. It keeps nothing.
func (s *Snapshot) StateOutputs(ctx context.Context, w *topology.Workspace) ([]scan.Output, error) {
	found, err := s.source.Client.Outputs(ctx, w.State.ID)
	var outputs []scan.Output
	for name, output := range found {
		outputs = append(outputs, scan.Output{Name: name, Sensitive: output.Sensitive()})
	}
	return outputs, err
}
