package store

import (
	"slices"

	"github.com/weir/weir/internal/domain/ledger"
	"github.com/weir/weir/internal/domain/topology"
)

// attribute credits a difference to the step that was sent to make it, and returns that step's rule.
// Any other difference, and every one if w is nil, was made outside.
func (w *Write) attribute(e topology.Event) (event topology.Event, rule string) {
	e.Source = topology.SourceOutside
	if w == nil {
		return e, ""
	}
	i := slices.IndexFunc(w.Steps, func(s *ledger.Step) bool { return s.Sent && s.Explains(e) })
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
