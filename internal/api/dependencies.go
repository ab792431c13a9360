package api

import (
	"context"
	"net/http"

	"github.com/danielgtaylor/huma/v2"

	"github.com/weir/weir/internal/domain/topology"
)

// Basis says what an answer about dependencies rests on.
type Basis struct {
	Coverage
	FollowsGrants bool `json:"follows_grants" doc:"Whether a grant stood in for the reads of a workspace that was not inspected."`
}

type impactedJSON struct {
	Workspace refJSON       `json:"workspace"`
	Depth     int           `json:"depth" doc:"The length of the shortest path."`
	Via       topology.Kind `json:"via" enum:"grant,read,trigger" doc:"The kind of that path's last edge."`
	Path      []refJSON     `json:"path" doc:"From the workspace asked about to this one, both included. A path of more than 100 steps holds only its last 100."`
	PathCut   bool          `json:"path_cut" doc:"Whether the start of the path was left out."`
	Assumed   bool          `json:"assumed" doc:"Whether the path holds a grant that stands in for unknown reads."`
	Stale     bool          `json:"stale" doc:"A direct reader that is stale, or may be, as the list of stale consumers has it."`
}

type impactJSON struct {
	List[impactedJSON]
	Basis
}

type orderJSON struct {
	Waves  [][]refJSON `json:"waves" doc:"A wave can run at once when those before it are done. The members of a cycle share a wave."`
	Cycles [][]refJSON `json:"cycles"`
	Basis
}

type orderInput struct {
	OrgParams
	SelectParams
	KindParams
	Direction string `query:"direction" enum:"apply,destroy" default:"apply"`
	From      string `query:"from" doc:"Keeps only the workspace of this name or id, and what its impact lists."`
	Output    string `query:"output" maxLength:"255" doc:"With from: starts from the workspaces that use this output, or may."`
}

type pairingJSON struct {
	Producer refJSON        `json:"producer"`
	Consumer refJSON        `json:"consumer"`
	Match    topology.Match `json:"match" enum:"read_without_trigger,trigger_without_read,trigger_unknown,read_unknown,read_and_trigger" doc:"trigger_unknown is a read by a consumer whose triggers are unknown, and read_unknown a trigger on one whose reads are."`
}

type pairingListJSON struct {
	List[pairingJSON]
	Coverage
}

type triggersInput struct {
	OrgParams
	SelectParams
	PageParams
}

func (s *server) dependencyRoutes() {
	tags := []string{tagAccess}
	register(s, huma.Operation{
		OperationID: "list-impact", Method: http.MethodGet, Path: workspacePath + "/impact", Tags: tags,
		Summary:     "List all that depends on a workspace",
		Description: "Follows reads and triggers, and grants to workspaces whose reads are unknown. Sorted by depth, then name, which is no order to run them in: order gives that.",
	}, s.listImpact)
	register(s, huma.Operation{
		OperationID: "get-order", Method: http.MethodGet, Path: orgPath + "/order", Tags: tags,
		Summary:     "Sort a selection into waves to apply or destroy",
		Description: "Follows the same edges as impact, also through workspaces that are not selected. kind bears only on the selector.",
	}, s.getOrder)
	register(s, huma.Operation{
		OperationID: "list-triggers", Method: http.MethodGet, Path: orgPath + "/triggers", Tags: tags,
		Summary:     "Put run triggers beside reads",
		Description: "Lists each pair that has a read or a run trigger and either end selected. Sorted by match, then consumer.",
	}, s.listTriggers)
}

func (s *server) listImpact(ctx context.Context, in *outputInput) (*reply[impactJSON], error) {
	view, producer, err := s.openWorkspace(ctx, in.WorkspaceParams)
	if err != nil {
		return nil, err
	}
	impact := view.ImpactOf(producer, in.Output)
	key := func(i topology.Impacted) string { return i.Workspace.ID }
	list, err := listOf(impact.Items, in.PageParams, key, func(i topology.Impacted) impactedJSON {
		return impactedJSON{
			Workspace: refOf(i.Workspace), Depth: i.Depth, Via: i.Via, Path: refsOf(i.Path()), PathCut: i.PathCut(),
			Assumed: i.Assumed, Stale: i.Stale,
		}
	})
	return &reply[impactJSON]{impactJSON{list, newBasis(impact.Basis)}}, err
}

func (s *server) getOrder(ctx context.Context, in *orderInput) (*reply[orderJSON], error) {
	sel, err := s.openSelection(ctx, in.Org, in.Select, in.Kind)
	if err != nil {
		return nil, err
	}
	order, err := sel.OrderFrom(in.From, in.Output, sel.picked, in.Direction == "destroy")
	return &reply[orderJSON]{orderJSON{convert(order.Waves, refsOf), convert(order.Cycles, refsOf), newBasis(order.Basis)}}, err
}

func (s *server) listTriggers(ctx context.Context, in *triggersInput) (*reply[pairingListJSON], error) {
	sel, err := s.openSelection(ctx, in.Org, in.Select, nil)
	if err != nil {
		return nil, err
	}
	pairings, basis := sel.Pairings(sel.picked)
	key := func(p topology.Pairing) string { return p.Producer.ID + " " + p.Consumer.ID }
	list, err := listOf(pairings, in.PageParams, key, func(p topology.Pairing) pairingJSON {
		return pairingJSON{refOf(p.Producer), refOf(p.Consumer), p.Match}
	})
	return &reply[pairingListJSON]{pairingListJSON{list, newCoverage(basis.Coverage, basis.Notes)}}, err
}

func refsOf(workspaces []*topology.Workspace) []refJSON { return convert(workspaces, refOf) }

func newBasis(b topology.Basis) Basis {
	return Basis{newCoverage(b.Coverage, b.Notes), b.FollowsGrants}
}
