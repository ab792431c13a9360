package hcp

import (
	"context"
	"slices"
)

type triggerObject struct {
	identifier
	Relationships struct{ Sourceable toOne }
}

func (t triggerObject) valid() bool {
	return t.is("run-triggers") && t.Relationships.Sourceable.Data.reported
}

// Triggers lists the workspaces whose applies queue a run in the consumer.
func (c *Client) Triggers(ctx context.Context, consumerID string) (producerIDs []string, err error) {
	req := newCall("list the run triggers of "+consumerID, "workspaces", consumerID, "run-triggers")
	objects, _, err := getAll[triggerObject](ctx, c, req.with("filter[run-trigger][type]", "inbound"))
	for _, t := range objects {
		// Some servers ignore the filter, and add the triggers of which this workspace is the source.
		source := t.Relationships.Sourceable.Data
		if source.is(typeWorkspaces) && source.ID != consumerID && !slices.Contains(producerIDs, source.ID) {
			producerIDs = append(producerIDs, source.ID)
		}
	}
	return producerIDs, err
}
