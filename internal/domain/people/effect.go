package people

import (
	"cmp"
	"maps"
	"slices"

	"github.com/bits-and-blooms/bitset"

	"github.com/weir/weir/internal/domain/plan"
	"github.com/weir/weir/internal/domain/topology"
	"github.com/weir/weir/internal/prose"
)

// shift gathers those who lose, or those who gain, one or more states.
type shift struct {
	teams, people bitset.BitSet
	states        []*topology.Workspace
}

func (s *shift) add(w *topology.Workspace, teams, people *bitset.BitSet) {
	if teams.Any() {
		s.teams.InPlaceUnion(teams)
		s.people.InPlaceUnion(people)
		s.states = append(s.states, w)
	}
}

// Effect says in sentences who loses a state by these checked steps, and who gains one.
// It is empty if nobody is known to.
func (d *Directory) Effect(steps []plan.Step) []string {
	if !d.Known() {
		return nil
	}
	x := d.index()
	byProducer := map[string][]plan.Step{}
	for _, step := range steps {
		byProducer[step.Producer] = append(byProducer[step.Producer], step)
	}
	var lost, gained shift
	certain := len(d.rosterGaps()) == 0
	for _, id := range slices.Sorted(maps.Keys(byProducer)) {
		producer, ok := d.graph.Find(id)
		if !ok {
			continue
		}
		now := x.audienceNow(producer)
		next, whole := x.audienceAfter(producer, now, plan.EffectOf(byProducer[id]))
		certain = certain && whole && len(d.stateGaps(producer, now))+len(d.stateGaps(producer, next)) == 0
		insiders := x.insiders(producer)
		before, after := insiders.Union(now.teams), insiders.Union(next.teams)
		teams, people := x.leftOut(before, after)
		lost.add(producer, teams, people)
		teams, people = x.leftOut(after, before)
		gained.add(producer, teams, people)
	}
	var sentences []string
	say := func(s *shift, can string) {
		if len(s.states) == 0 {
			return
		}
		sentence := x.crowd(&s.teams, &s.people).Does(can+" reach "+nameStates(s.states, len(byProducer))) + "."
		if !certain {
			sentence = "As far as Weir can see, " + sentence
		}
		sentences = append(sentences, sentence)
	}
	say(&lost, "can no longer")
	say(&gained, "can now")
	return sentences
}

func nameStates(states []*topology.Workspace, producersInPlan int) string {
	switch {
	case producersInPlan == 1:
		return "this state"
	case len(states) == 1:
		return "the state of " + states[0].Name
	}
	return "one or more of " + prose.Count(len(states), "state")
}

// audienceAfter follows a plan's effect. whole is false if it brings back a consumer list that Weir cannot see.
func (x *index) audienceAfter(producer *topology.Workspace, now *audience, effect plan.Effect) (next *audience, whole bool) {
	sharing := cmp.Or(effect.Sharing, producer.Sharing)
	granted := map[int]bool{}
	if !effect.Whole && !producer.Sharing.Broad() {
		for _, i := range now.workspaces {
			granted[i] = true
		}
	}
	for id, on := range effect.Granted {
		if consumer, ok := x.graph.Find(id); ok {
			granted[x.graph.Index(consumer)] = on
		}
	}
	maps.DeleteFunc(granted, func(_ int, on bool) bool { return !on })
	return x.audienceOf(producer, sharing, slices.Sorted(maps.Keys(granted))), sharing.Broad() || effect.Whole || !producer.Sharing.Broad()
}
