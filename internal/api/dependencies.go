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
	Stale     bool          `json:"stale" doc:"A direct reader whose state is older than the producer's, unless a triggered run is under way or found nothing to change."`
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
}

func (s *server) dependencyRoutes() {
	tags := []string{tagAccess}
	register(s, huma.Operation{
		OperationID: "list-impact", Method: http.MethodGet, Path: workspacePath + "/impact", Tags: tags,
		Summary:     "List all that depends on a workspace",
		Description: "Follows reads and triggers, and grants to workspaces whose reads are unknown. Sorted by depth, then name.",
	}, s.listImpact)
	register(s, huma.Operation{
		OperationID: "get-order", Method: http.MethodGet, Path: orgPath + "/order", Tags: tags,
		Summary:     "Sort a selection into waves to apply or destroy",
		Description: "Follows the same edges as impact, also through workspaces that are not selected. kind bears only on the selector.",
	}, s.getOrder)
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
	order := sel.Order(sel.picked, in.Direction == "destroy")
	return &reply[orderJSON]{orderJSON{convert(order.Waves, refsOf), convert(order.Cycles, refsOf), newBasis(order.Basis)}}, nil
}

func refsOf(workspaces []*topology.Workspace) []refJSON { return convert(workspaces, refOf) }

func newBasis(b topology.Basis) Basis {
	return Basis{newCoverage(b.Coverage, b.Notes), b.FollowsGrants}
}
