package cli

import (
	"context"
	"maps"
	"slices"

	"github.com/weir/weir/client"
	"github.com/weir/weir/internal/domain/plan"
	"github.com/weir/weir/internal/domain/topology"
)

// graph fetches what a patch needs to know: the workspaces, their owners and the grants of today.
func (s *session) graph(ctx context.Context, steps []plan.Step) (*topology.Graph, error) {
	org, err := s.api.GetOrganization(ctx, s.org, nil)
	if err != nil {
		return nil, err
	}
	list, err := s.api.ListWorkspacesAll(ctx, s.org, nil)
	if err != nil {
		return nil, err
	}
	byID := map[string]*topology.Workspace{}
	for _, w := range list.Items {
		byID[w.ID] = &topology.Workspace{GrantsKnown: w.GrantsKnown, Settings: topology.Settings{
			ID: w.ID, Name: w.Name, Sharing: topology.Sharing(w.Sharing), ExecutionMode: text(w.ExecutionMode), OwnExecutionMode: w.OwnExecutionMode,
		}}
	}
	grant := func(producer, consumer string) {
		if w := byID[producer]; w != nil {
			w.Grants = append(w.Grants, topology.Grant{ConsumerID: consumer})
		}
	}
	for _, w := range list.Items {
		for _, hidden := range w.HiddenConsumers {
			grant(w.ID, hidden)
		}
		for _, o := range w.ManagedBy {
			if owner := byID[text(o.Workspace.ID)]; owner != nil {
				owner.Owns = append(owner.Owns, topology.Ownership{ProducerID: w.ID, Address: o.Address})
			}
		}
	}
	// A step that sets the whole list has no use for today's.
	if slices.ContainsFunc(steps, func(step plan.Step) bool { return step.Consumers == nil }) {
		edges, err := s.api.ListEdgesAll(ctx, s.org, &client.ListEdgesParams{Kind: []string{string(topology.KindGrant)}})
		if err != nil {
			return nil, err
		}
		for _, e := range edges.Items {
			grant(text(e.Producer.ID), text(e.Consumer.ID))
		}
	}
	known := topology.Organization{Name: org.Name, Listed: org.ListedAt != nil, FullyVisible: org.FullyVisible}
	return topology.NewGraph(known, slices.Collect(maps.Values(byID))), nil
}
