package rights

import (
	"github.com/weir/weir/internal/domain/problem"
	"github.com/weir/weir/internal/domain/topology"
)

// RequireReview refuses anyone but an editor of producer the decision to keep access to it.
func (p Principal) RequireReview(org string, producer *topology.Workspace) error {
	if p.CanEdit(org, producer) {
		return nil
	}
	return problem.New(problem.Forbidden, "forbidden", "Only an editor of %s can mark access to it as kept. Nothing was recorded.", producer.Name)
}
