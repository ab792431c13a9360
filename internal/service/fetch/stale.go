package fetch

import (
	"context"
	"time"

	"github.com/weir/weir/internal/domain/topology"
)

// StaleFetch is one fetch that would tell more about who is stale: of a producer's outputs, or of a consumer's last plan.
type StaleFetch struct {
	Workspace *topology.Workspace
	// Key is the same for fetches that would ask the same.
	Key     string
	moments []time.Time
	lookup  topology.PlanLookup
}

// ListsRuns reports whether it spends one of the 30 run lists that upstream allows in a minute.
func (f StaleFetch) ListsRuns() bool { return f.lookup == topology.LookUpRunList }

// StaleFacts is what a StaleFetch learned. One of the two is set, and holds the Fault if the fetch failed.
type StaleFacts struct {
	Outputs *topology.OutputHistory
	Planned *topology.LastPlan
}

// Into writes the facts into their workspace.
func (f StaleFacts) Into(w *topology.Workspace) {
	if f.Outputs != nil {
		w.Outputs = *f.Outputs
	} else {
		w.Planned = *f.Planned
	}
}

// StaleFetches lists what is to be fetched before these edges can be judged. One fetch may lead to another, so ask again after it.
func StaleFetches(g *topology.Graph, edges []*topology.Edge) []StaleFetch {
	var due []StaleFetch
	consumers, producers := map[*topology.Workspace]topology.PlanLookup{}, map[*topology.Workspace]bool{}
	for _, read := range edges {
		if read.Kind != topology.KindRead || read.Producer == nil {
			continue
		}
		consumer, producer := read.Consumer, read.Producer
		lookup, asked := consumers[consumer]
		if !asked {
			lookup = g.PlanDue(consumer)
			consumers[consumer] = lookup
		}
		if !asked && lookup != topology.NoLookup {
			due = append(due, StaleFetch{Workspace: consumer, Key: consumer.ID + " " + string(lookup) + " " + consumer.Run.ID, lookup: lookup})
		}
		// The run that wrote the consumer's state decides which of the producer's states to compare, so it goes first.
		if lookup == topology.LookUpStateRun && consumer.Planned.Fault == "" || producers[producer] {
			continue
		}
		if _, stale := g.StaleRead(read); !stale {
			continue
		}
		producers[producer] = true
		if moments := g.OutputsDue(producer); len(moments) > 0 {
			due = append(due, StaleFetch{Workspace: producer, Key: producer.ID + " outputs " + producer.State.ID, moments: moments})
		}
	}
	return due
}

// Stale makes one fetch. Keep the facts even if it fails, as they say why.
func (s Source) Stale(ctx context.Context, f StaleFetch) (StaleFacts, error) {
	if f.lookup != topology.NoLookup {
		planned, err := s.lastPlan(ctx, f.Workspace, f.lookup)
		return StaleFacts{Planned: &planned}, err
	}
	outputs, err := s.outputs(ctx, f.Workspace, f.moments)
	return StaleFacts{Outputs: &outputs}, err
}
