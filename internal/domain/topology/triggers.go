package topology

import (
	"cmp"
	"slices"
)

// Match says how the read and the run trigger between two workspaces agree.
type Match string

// The matches, in the order in which they deserve a look.
const (
	ReadWithoutTrigger Match = "read_without_trigger"
	TriggerWithoutRead Match = "trigger_without_read"
	// TriggerUnknown is a read by a consumer whose triggers are unknown, and ReadUnknown a trigger on one whose reads are.
	TriggerUnknown Match = "trigger_unknown"
	ReadUnknown    Match = "read_unknown"
	ReadAndTrigger Match = "read_and_trigger"
)

var matchOrder = []Match{ReadWithoutTrigger, TriggerWithoutRead, TriggerUnknown, ReadUnknown, ReadAndTrigger}

// Pairing is a producer and a consumer with a read between them, a run trigger, or both.
type Pairing struct {
	Producer, Consumer *Workspace
	Match              Match
}

// Pairings puts triggers beside reads, for each pair with either end selected. They are sorted by match, consumer and producer.
func (g *Graph) Pairings(selected []*Workspace) ([]Pairing, Basis) {
	chosen := g.mark(selected)
	var pairings []Pairing
	for i, consumer := range g.workspaces {
		reads, triggers := map[int32]bool{}, map[int32]bool{}
		var producers []int32
		for _, a := range g.dependencies()[Upstream][i] {
			if a.kind() != KindGrant && (chosen[i] || chosen[a.to]) {
				producers = append(producers, a.to)
				reads[a.to], triggers[a.to] = reads[a.to] || a.kind() == KindRead, triggers[a.to] || a.kind() == KindTrigger
			}
		}
		slices.Sort(producers)
		for _, producer := range slices.Compact(producers) {
			pairings = append(pairings, Pairing{g.workspaces[producer], consumer, g.match(i, reads[producer], triggers[producer])})
		}
	}
	slices.SortStableFunc(pairings, func(a, b Pairing) int {
		return cmp.Compare(slices.Index(matchOrder, a.Match), slices.Index(matchOrder, b.Match))
	})
	return pairings, g.basis(false)
}

func (g *Graph) match(consumer int, read, trigger bool) Match {
	switch {
	case read && trigger:
		return ReadAndTrigger
	case read && g.Org.ReadTriggers && g.workspaces[consumer].TriggersKnown:
		return ReadWithoutTrigger
	case read:
		return TriggerUnknown
	case g.inspected[consumer]:
		return TriggerWithoutRead
	}
	return ReadUnknown
}
