package ledger

import (
	"cmp"

	"github.com/weir/weir/internal/domain/plan"
	"github.com/weir/weir/internal/domain/topology"
)

// NextBatch returns the first of a producer's pending steps, as many as can be sent in any order.
func NextBatch(steps []*Step) []*Step {
	if steps[0].Action == plan.SetSharing {
		return steps[:1]
	}
	touched := map[string]bool{}
	for i, s := range steps {
		if s.Action == plan.SetSharing || touched[s.Consumer] || s.Sent != steps[0].Sent {
			return steps[:i]
		}
		touched[s.Consumer] = true
	}
	return steps
}

// NotePlannedModes gives each step the mode that its producer is expected to have when it runs.
func NotePlannedModes(g *topology.Graph, steps []Step) {
	modes := map[string]topology.Sharing{}
	for i := range steps {
		step := &steps[i]
		producer, _ := g.Find(step.Producer)
		step.PlannedFrom = cmp.Or(modes[producer.ID], producer.Sharing)
		modes[producer.ID] = cmp.Or(step.Sharing, step.PlannedFrom)
	}
}
