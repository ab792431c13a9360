package plan

import (
	"fmt"
	"slices"

	"github.com/weir/weir/internal/domain/topology"
)

// Idle says of each step whether it is known to change nothing, given the steps before it.
func Idle(g *topology.Graph, steps []Step) []bool {
	as, idle := newAudiences(g), make([]bool, len(steps))
	for i, s := range steps {
		r, err := resolve(g, s)
		if err != nil {
			continue
		}
		switch a := as.get(r.producer); {
		case r.Action == SetSharing:
			after := a.after(r.Sharing, r.consumers)
			idle[i] = after == a || after.sharing == a.sharing && a.whole && a.couldBe(r.consumers)
			as.of[r.producer] = after
		case a.sharing.Broad():
		case r.Action == Revoke:
			idle[i], a.granted[r.consumer] = a.denies(r.consumer), false
		default:
			grant := g.Edge(topology.KindGrant, r.producer, r.consumer)
			idle[i] = a.admits(r.consumer) && grant != nil && !r.Redates(grant.Grant.ExpiresAt)
			a.granted[r.consumer] = true
		}
	}
	return idle
}

// Outstanding returns the steps that still have something to do. Workspaces that have gone have no access to change.
func Outstanding(g *topology.Graph, steps []Step) []Step {
	gone := func(id string) bool {
		_, ok := g.Find(id)
		return id != "" && !ok
	}
	steps = slices.DeleteFunc(slices.Clone(steps), func(s Step) bool { return gone(s.Producer) || gone(s.Consumer) })
	for i := range steps {
		steps[i].Consumers = slices.DeleteFunc(slices.Clone(steps[i].Consumers), gone)
	}
	var left []Step
	for i, idle := range Idle(g, steps) {
		if !idle {
			left = append(left, steps[i])
		}
	}
	return left
}

// noGrantNote explains the revokes of grants that do not exist.
func noGrantNote(pairs []string) string {
	return fmt.Sprintf("Weir knows of no grant for %s, so there is nothing to revoke. That step changes nothing, unless the grant was made since the last sync.", List(pairs))
}
