package ui

import "github.com/weir/weir/internal/domain/topology"

// CountKnown counts the workspaces whose edges of each kind have all been read.
func CountKnown(g *topology.Graph) map[topology.Kind]int {
	var grants, triggers int
	for _, w := range g.Workspaces() {
		if w.GrantsKnown {
			grants++
		}
		if w.TriggersKnown {
			triggers++
		}
	}
	return map[topology.Kind]int{
		topology.KindGrant: grants, topology.KindTrigger: triggers, topology.KindRead: len(g.Workspaces()) - len(g.Uninspected()),
	}
}
