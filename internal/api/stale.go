package api

import (
	"context"
	"net/http"
	"time"

	"github.com/danielgtaylor/huma/v2"

	"github.com/weir/weir/internal/domain/topology"
	"github.com/weir/weir/internal/service/snapshot"
)

type staleReadJSON struct {
	Consumer  refJSON    `json:"consumer"`
	Producer  refJSON    `json:"producer"`
	Outputs   []string   `json:"outputs" doc:"The outputs that it uses and that changed. Unless certain, those that may matter; empty if Weir cannot tell."`
	Certain   bool       `json:"certain" doc:"False if it only may be stale."`
	ChangedAt *time.Time `json:"changed_at" doc:"When the first of them changed, or else when the producer's state was written. Null if that is unknown too."`
	Reason    *string    `json:"reason" doc:"Why it only may be stale. Null if certain."`
}

type staleReadsJSON struct {
	List[staleReadJSON]
	Coverage
}

type staleInput struct {
	OrgParams
	SelectParams
	PageParams
}

func (s *server) staleRoute() {
	register(s, huma.Operation{
		OperationID: "list-stale", Method: http.MethodGet, Path: orgPath + "/stale", Tags: []string{tagAccess},
		Summary: "List the consumers that have not run since an output that they use changed",
		Description: "select picks consumers. There is an item for each consumer and producer, sorted by their names. " +
			"None is certain unless the server has WEIR_READ_OUTPUTS=true.",
	}, s.listStale)
}

func (s *server) listStale(ctx context.Context, in *staleInput) (*reply[staleReadsJSON], error) {
	sel, err := s.openSelection(ctx, in.Org, in.Select, nil)
	if err != nil {
		return nil, err
	}
	key := func(stale topology.Stale) string { return stale.Consumer.ID + " " + stale.Producer.ID }
	list, err := listOf(sel.Stale(sel.picked), in.PageParams, key, func(stale topology.Stale) staleReadJSON {
		return staleReadJSON{
			Consumer: refOf(stale.Consumer), Producer: refOf(stale.Producer), Outputs: orEmpty(stale.Outputs),
			Certain: stale.Certain, ChangedAt: optionalTime(&stale.ChangedAt), Reason: orNull(stale.Why),
		}
	})
	return &reply[staleReadsJSON]{staleReadsJSON{list, newCoverage(sel.CoverageOf(sel.picked))}}, err
}

// fetchForStale downloads the code of the selected consumers alone.
func fetchForStale(ctx context.Context, snap *snapshot.Snapshot, in *staleInput) error {
	if err := snap.Fetch(ctx, snapshot.ToSelect(in.Select)); err != nil {
		return err
	}
	view, err := snap.View(ctx)
	if err != nil {
		return err
	}
	consumers, err := view.Select(in.Select, nil)
	if err != nil {
		return err
	}
	if err := snap.Fetch(ctx, snapshot.Of(snapshot.Reads, convert(consumers, workspaceID)...)); err != nil {
		return err
	}
	picked := map[string]bool{}
	for _, consumer := range consumers {
		picked[consumer.ID] = true
	}
	return snap.FetchStale(ctx, func(read *topology.Edge) bool { return picked[read.Consumer.ID] })
}

// fetchForFindings gets all that any finding rests on.
func fetchForFindings(ctx context.Context, snap *snapshot.Snapshot, _ any) error {
	if err := snap.Fetch(ctx, snapshot.All(snapshot.Edges)); err != nil {
		return err
	}
	return snap.FetchStale(ctx, nil)
}
