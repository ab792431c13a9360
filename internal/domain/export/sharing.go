package export

import (
	"fmt"
	"maps"
	"slices"

	"github.com/weir/weir/internal/domain/plan"
	"github.com/weir/weir/internal/domain/problem"
	"github.com/weir/weir/internal/domain/topology"
)

// sharing is a producer's access as code states it: whole, so that whoever is left out loses theirs.
type sharing struct {
	producer *topology.Workspace
	mode     topology.Sharing
	// consumers holds ids, also of workspaces that the graph lacks. It is nil if the list is unknown.
	consumers map[string]bool
}

// currentSharing keeps a consumer that is gone only while it may be hidden from the token rather than deleted.
func currentSharing(g *topology.Graph, producer *topology.Workspace) *sharing {
	s := &sharing{producer: producer, mode: producer.Sharing}
	if producer.GrantsKnown && !s.mode.Broad() {
		s.consumers = map[string]bool{}
		for _, grant := range producer.Grants {
			if _, exists := g.Find(grant.ConsumerID); exists || !g.Org.FullyVisible || !g.Org.Listed {
				s.consumers[grant.ConsumerID] = true
			}
		}
		delete(s.consumers, producer.ID)
	}
	return s
}

// inOrder lists by producer name the sharings, which are keyed by producer id.
func inOrder(g *topology.Graph, sharings map[string]*sharing) []*sharing {
	return slices.SortedFunc(maps.Values(sharings), func(a, b *sharing) int { return g.Index(a.producer) - g.Index(b.producer) })
}

// requireWhole refuses lists that are unknown, and wants acknowledgement of lists that may be partial.
func requireWhole(g *topology.Graph, sharings []*sharing, acknowledge []string) error {
	var producers, unknown []*topology.Workspace
	for _, s := range sharings {
		producers = append(producers, s.producer)
		if s.consumers == nil && !s.mode.Broad() {
			unknown = append(unknown, s.producer)
		}
	}
	if unknown != nil {
		return problem.New(problem.Conflict, "grants_unknown",
			"The consumer list of %s is unknown, and code that states a list removes everyone else. "+
				"Wait until the sync has fetched it, check that Weir's token is allowed to read it, or pick other workspaces.", plan.Names(unknown))
	}
	return plan.Acknowledged(MayBePartial(g, producers), acknowledge)
}

// MayBePartial warns, where it is so, that consumer lists which code takes over from Weir may lack consumers.
func MayBePartial(g *topology.Graph, producers []*topology.Workspace) []plan.Warning {
	if len(producers) == 0 || g.Org.FullyVisible && g.Org.Listed {
		return nil
	}
	why := "Weir's token is not known to see every workspace"
	if !g.Org.Listed {
		why = "Weir has not finished listing the workspaces"
	}
	message := fmt.Sprintf("%s in %s, so the code for %s may lack consumers, and applying it would take their access away.",
		why, g.Org.Name, plan.Names(producers))
	return []plan.Warning{plan.NewWarning(plan.VisibilityUnknown, message, producers)}
}
