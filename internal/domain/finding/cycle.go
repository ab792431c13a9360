package finding

import (
	"slices"

	"github.com/weir/weir/internal/domain/plan"
	"github.com/weir/weir/internal/domain/topology"
)

func (s *survey) cycles() {
	endless := map[*topology.Workspace]bool{}
	for _, members := range s.g.Cycles(topology.Kinds{topology.KindTrigger}) {
		endless[members[0]] = true
	}
	for _, members := range s.g.Cycles(topology.Kinds{topology.KindRead, topology.KindTrigger}) {
		f, edges := &Finding{Kind: Cycle}, s.dependenciesAmong(members)
		switch names := plan.Names(members); {
		case slices.ContainsFunc(members, func(w *topology.Workspace) bool { return endless[w] }):
			f.Severity, f.Message = High, names+" form a loop in which run triggers alone lead back to their start."
			f.Advice = "Remove one of the triggers, or applies can queue each other without end."
		case slices.ContainsFunc(edges, func(e *topology.Edge) bool { return e.Kind == topology.KindTrigger }):
			f.Severity, f.Message = Medium, names+" form a loop of reads and run triggers."
			f.Advice = "No order of applies suits all of them. Check that each trigger runs from the workspace that is read to the one that reads it."
		default:
			f.Severity, f.Message = Low, names+" read each other's state in a loop."
			f.Advice = "This may be intended, but they could not be rebuilt from scratch in any order. Move what they share to a workspace of its own."
		}
		ids := make([]string, len(members))
		for i, w := range members {
			ids[i], f.Members = w.ID, append(f.Members, w.Ref())
		}
		for _, e := range edges[:min(len(edges), maxEvidence)] {
			f.Evidence = append(f.Evidence, evidenceOf(e)[0])
		}
		slices.Sort(ids)
		s.add(f, ids...)
	}
}

func (s *survey) dependenciesAmong(members []*topology.Workspace) []*topology.Edge {
	isMember := make(map[*topology.Workspace]bool, len(members))
	for _, w := range members {
		isMember[w] = true
	}
	var edges []*topology.Edge
	for _, w := range members {
		for _, e := range s.g.In(w) {
			if e.Kind != topology.KindGrant && isMember[e.Producer] {
				edges = append(edges, e)
			}
		}
	}
	return edges
}
