package store

import (
	"slices"

	"github.com/weir/weir/internal/domain/plan"
	"github.com/weir/weir/internal/domain/topology"
)

// attribute credits a difference to the step that was sent to make it, and returns that step's rule.
// Any other difference, and every one if w is nil, was made outside.
func (w *Write) attribute(e topology.Event) (event topology.Event, rule string) {
	e.Source = topology.SourceOutside
	if w == nil {
		return e, ""
	}
	i := slices.IndexFunc(w.Steps, func(s *Step) bool { return s.Sent && s.explains(e) })
	if i < 0 {
		return e, ""
	}
	c := w.Change
	e.Source, e.Actor, e.ChangeID, e.Reason = topology.SourceWeir, c.Author.Name, c.ID, c.Reason
	if c.Approver != nil {
		e.Approver = c.Approver.Name
	}
	return e, w.Steps[i].Rule
}

func (s *Step) explains(e topology.Event) bool {
	switch {
	case s.Action == plan.Grant:
		return e.Action == topology.GrantAdded && e.Consumer.ID == s.Consumer
	case s.Action == plan.Revoke:
		return e.Action == topology.GrantRemoved && e.Consumer.ID == s.Consumer
	case e.Action == topology.SharingChanged:
		// The old mode is that of a rollback.
		return s.Sharing != "" && (e.After == string(s.Sharing) || e.After == string(s.Before.Sharing))
	case e.Action == topology.GrantAdded:
		// A flip to explicit also brings the dormant list into force.
		return s.Before.Sharing.Broad() || slices.Contains(s.Consumers, e.Consumer.ID)
	default:
		return s.Consumers != nil && !slices.Contains(s.Consumers, e.Consumer.ID)
	}
}
