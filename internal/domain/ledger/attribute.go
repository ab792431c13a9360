package ledger

import (
	"slices"

	"github.com/weir/weir/internal/domain/plan"
	"github.com/weir/weir/internal/domain/topology"
)

// Attribute credits a difference seen upstream to the step of c that was sent to make it, and returns that step's rule.
// Any other difference was made outside.
func Attribute(e topology.Event, c Change, steps []*Step) (event topology.Event, rule string) {
	i := slices.IndexFunc(steps, func(s *Step) bool { return s.Sent && s.Explains(e) })
	if i < 0 {
		e.Source = topology.SourceOutside
		return e, ""
	}
	return c.Credit(e), steps[i].Rule
}

// Credit returns the event as this change's doing.
func (c Change) Credit(e topology.Event) topology.Event {
	e.Source, e.Actor, e.ChangeID, e.Reason = topology.SourceWeir, c.Author.Name, c.ID, c.Reason
	if c.Approver != nil {
		e.Approver = c.Approver.Name
	}
	return e
}

// AboutAccess reports whether an event is of a kind that a step can cause.
func AboutAccess(e topology.Event) bool {
	return e.Action == topology.GrantAdded || e.Action == topology.GrantRemoved || e.Action == topology.SharingChanged
}

// HalfSwitched reports whether mode is what a server leaves that honours only half of the step's call:
// going from one broad mode to the other, it turns the old flag off and does not turn the new one on.
func (s *Step) HalfSwitched(mode topology.Sharing) bool {
	return s.Sent && !mode.Broad() && s.Sharing.Broad() && s.Before.Sharing.Broad()
}

// Explains reports whether sending the step accounts for a difference seen upstream.
func (s *Step) Explains(e topology.Event) bool {
	switch {
	case s.Action == plan.Grant:
		return e.Action == topology.GrantAdded && e.Consumer.ID == s.Consumer
	case s.Action == plan.Revoke:
		return e.Action == topology.GrantRemoved && e.Consumer.ID == s.Consumer
	case e.Action == topology.SharingChanged:
		// The old mode is that of a rollback.
		mode := topology.Sharing(e.After)
		return s.Sharing != "" && (mode == s.Sharing || mode == s.Before.Sharing || s.HalfSwitched(mode))
	case e.Action == topology.GrantAdded:
		// A flip to explicit also brings the dormant list into force.
		return s.Before.Sharing.Broad() || slices.Contains(s.Consumers, e.Consumer.ID)
	default:
		return s.Consumers != nil && !slices.Contains(s.Consumers, e.Consumer.ID)
	}
}
