package plan

import (
	"slices"

	"github.com/weir/weir/internal/domain/topology"
)

// audience is who may read one producer, at some point in a list of steps.
type audience struct {
	producer *topology.Workspace
	sharing  topology.Sharing
	// granted holds what is known of the consumer list: true for on it, false for off it.
	granted map[*topology.Workspace]bool
	// whole says that the whole list is known, so a workspace that granted lacks is not on it.
	whole bool
}

func currentAudience(g *topology.Graph, producer *topology.Workspace) *audience {
	a := &audience{producer, producer.Sharing, map[*topology.Workspace]bool{}, producer.GrantsKnown}
	if !producer.Sharing.Broad() {
		for _, peer := range g.Consumers(producer) {
			a.granted[peer.Workspace] = true
		}
	}
	return a
}

// admits reports whether consumer is known to have access.
func (a *audience) admits(consumer *topology.Workspace) bool {
	switch {
	case consumer == a.producer || a.sharing == topology.SharingGlobal:
		return true
	case a.sharing == topology.SharingProject:
		return consumer.Project.ID == a.producer.Project.ID
	}
	return a.granted[consumer]
}

// denies reports whether consumer is known to have none. While the list is unknown, neither this nor admits holds.
func (a *audience) denies(consumer *topology.Workspace) bool {
	if a.admits(consumer) {
		return false
	}
	_, mentioned := a.granted[consumer]
	return a.sharing.Broad() || a.whole || mentioned
}

// members returns those known to have access, in a list that the caller may change.
func (a *audience) members(g *topology.Graph) []*topology.Workspace {
	if a.sharing.Broad() {
		return slices.Clone(g.Audience(a.producer, a.sharing))
	}
	return a.listed(g)
}

// after returns the audience once set_sharing has run: a itself, if the step asks for nothing new.
func (a *audience) after(sharing topology.Sharing, consumers []*topology.Workspace) *audience {
	if sharing == "" {
		sharing = a.sharing
	}
	if sharing == a.sharing && consumers == nil {
		return a
	}
	// A switch to explicit sharing with no list brings back the list that upstream kept from earlier, which Weir cannot see.
	next := &audience{a.producer, sharing, make(map[*topology.Workspace]bool, len(consumers)), consumers != nil}
	for _, c := range consumers {
		next.granted[c] = true
	}
	return next
}

// audiences follows each producer through a list of steps.
type audiences struct {
	g  *topology.Graph
	of map[*topology.Workspace]*audience
}

func newAudiences(g *topology.Graph) audiences {
	return audiences{g, map[*topology.Workspace]*audience{}}
}

func (as audiences) get(producer *topology.Workspace) *audience {
	if as.of[producer] == nil {
		as.of[producer] = currentAudience(as.g, producer)
	}
	return as.of[producer]
}
