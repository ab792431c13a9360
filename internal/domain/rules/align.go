package rules

import (
	"cmp"
	"slices"

	"github.com/weir/weir/internal/domain/plan"
	"github.com/weir/weir/internal/domain/topology"
)

// Align plans an align intent, which leaves in place and adds what the file's share rules ask for.
func (f *File) Align(g *topology.Graph, in plan.Intent, policy plan.Policy) (plan.Plan, error) {
	// Rules that cannot be read might ask for any of the grants that would go.
	if policy.NoNewAccess != nil {
		return plan.Plan{}, policy.NoNewAccess
	}
	f = cmp.Or(f, &File{})
	e := expansion{g: g, forbids: f.guard(g), steps: map[pair]plan.Step{}}
	for _, r := range f.shares {
		if err := e.share(r, policy.Guard); err != nil {
			return plan.Plan{}, err
		}
	}
	return plan.Align(g, in, policy, plan.Wishes{Grants: e.sorted(), Exclusive: e.exclusive, Wants: e.wants})
}

// wants reports whether a rule may want the grant. Taking one away needs more than unknown tags.
func (e *expansion) wants(p, c *topology.Workspace) bool {
	_, broken := e.forbids.Breaks(p, c)
	return !broken && slices.ContainsFunc(e.shares, func(s share) bool { return s.mightPair(p, c) })
}
