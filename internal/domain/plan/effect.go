package plan

import "github.com/weir/weir/internal/domain/topology"

// Effect is what steps on one producer ask for, when taken in order.
type Effect struct {
	// Sharing is empty if they leave the mode alone.
	Sharing topology.Sharing
	// Granted says, by id, who is to be on the list and who off it. If Whole, everyone else is to be off it.
	Granted map[string]bool
	Whole   bool
}

// EffectOf sums up checked steps on one producer.
func EffectOf(steps []Step) Effect {
	e := Effect{Granted: map[string]bool{}}
	for _, s := range steps {
		if s.Action != SetSharing {
			e.Granted[s.Consumer] = s.Action == Grant
			continue
		}
		if s.Sharing != "" {
			e.Sharing = s.Sharing
		}
		if s.Consumers != nil || e.Sharing.Broad() {
			e.Granted, e.Whole = map[string]bool{}, !e.Sharing.Broad()
		}
		for _, id := range s.Consumers {
			e.Granted[id] = true
		}
	}
	return e
}
