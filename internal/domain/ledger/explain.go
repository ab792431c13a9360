package ledger

import (
	"slices"

	"github.com/weir/weir/internal/domain/plan"
	"github.com/weir/weir/internal/domain/topology"
)

// Explains reports whether sending the step accounts for a difference seen upstream.
func (s *Step) Explains(e topology.Event) bool {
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
