package export

import (
	"github.com/weir/weir/internal/domain/plan"
	"github.com/weir/weir/internal/domain/topology"
)

// Outcome is the sharing that a producer ends with.
type Outcome struct {
	Producer *topology.Workspace
	Sharing  topology.Sharing
	// Consumers holds ids, also of workspaces that the graph lacks. It is nil under broad sharing, and if the list is unknown.
	Consumers map[string]bool
}

// Outcomes follows checked steps, whose producers are in the graph. It lists the producers by name.
func Outcomes(g *topology.Graph, steps []plan.Step) []Outcome {
	var outcomes []Outcome
	for _, s := range after(g, steps) {
		outcomes = append(outcomes, Outcome{s.producer, s.mode, s.consumers})
	}
	return outcomes
}
