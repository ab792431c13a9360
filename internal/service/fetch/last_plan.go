package fetch

import (
	"context"

	"github.com/weir/weir/internal/domain/topology"
	"github.com/weir/weir/internal/hcp"
)

// lastPlan makes the lookup that Graph.PlanDue asked for. If it fails, it returns what was known, with the Fault.
func (s Source) lastPlan(ctx context.Context, consumer *topology.Workspace, lookup topology.PlanLookup) (topology.LastPlan, error) {
	var run topology.Run
	var err error
	found := consumer.Planned
	if lookup == topology.LookUpRunList {
		run, err = s.Client.LastCountingRun(ctx, consumer.ID)
		found.ListedAt = consumer.Run.ID
	} else if run, err = s.Client.PastRun(ctx, consumer.State.RunID); hcp.IsNotFound(err) {
		// A run that is gone proves nothing, and the list may know a later one.
		err = nil
	}
	if err != nil {
		known := consumer.Planned
		known.Fault = err.Error() + "."
		return known, err
	}
	found.StateID, found.Fault = consumer.State.ID, ""
	return found.With(run), nil
}
