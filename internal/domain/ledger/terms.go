package ledger

import (
	"github.com/weir/weir/internal/domain/plan"
	"github.com/weir/weir/internal/domain/topology"
)

// NoteTerms records the end dates and rules that the step may change or remove, which is what an undo restores.
func (s *Step) NoteTerms(g *topology.Graph) {
	s.Had = map[string]plan.Terms{}
	producer, ok := g.Find(s.Producer)
	if !ok {
		return
	}
	if consumer, ok := g.Find(s.Consumer); ok {
		if edge := g.Edge(topology.KindGrant, producer, consumer); edge != nil {
			s.Had[consumer.ID] = termsOf(*edge.Grant)
		}
	}
	if s.Action != plan.SetSharing {
		return
	}
	for _, grant := range producer.Grants {
		if terms := termsOf(grant); terms != (plan.Terms{}) {
			s.Had[grant.ConsumerID] = terms
		}
	}
}

func termsOf(grant topology.Grant) plan.Terms {
	return plan.Terms{ExpiresAt: grant.ExpiresAt, Rule: grant.Rule}
}

// OnlyRedates reports whether the step found its grant in place, and sets, moves or removes the end date.
func (s *Step) OnlyRedates() bool {
	had, inPlace := s.Had[s.Consumer]
	return s.Action == plan.Grant && inPlace && !s.Sent && s.Redates(had.ExpiresAt)
}
