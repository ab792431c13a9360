package finding

import (
	"github.com/weir/weir/internal/domain/past"
	"github.com/weir/weir/internal/domain/plan"
	"github.com/weir/weir/internal/domain/topology"
)

func (s *survey) expiredGrants() {
	for _, e := range s.g.Edges() {
		if e.Kind != topology.KindGrant || !e.Grant.Overdue {
			continue
		}
		f := about(e, GrantExpired, Medium)
		f.ChangeID, f.Fix, f.Evidence = e.Grant.EndedBy, revoke(e), evidenceOf(e)
		f.Message = "The access of " + e.Consumer.Name + " to " + e.Producer.Name + " was to end on " + past.Format(*e.Grant.ExpiresAt) + ", and is still in place"
		if why := plan.HeldBack(s.g, e.Producer, e.Consumer); why != "" {
			f.Message += ": " + why
		}
		f.Message += "."
		f.Advice = "Weir proposed the revoke and did not apply it. Approve that once nothing needs the grant, or grant it again with a later date or none."
		s.add(f, e.Producer.ID, e.Consumer.ID, e.Grant.EndedBy)
	}
}
