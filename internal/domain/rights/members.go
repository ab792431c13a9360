package rights

import "github.com/weir/weir/internal/domain/problem"

// CanSeeMembers reports whether p may see who is in a team.
func (p Principal) CanSeeMembers(org string) bool { return p.AsksUpstream || p.CanEditAny(org) }

// RequireSeeMembers is CanSeeMembers with the problem to report.
func (p Principal) RequireSeeMembers(org string) error {
	if p.CanSeeMembers(org) {
		return nil
	}
	return problem.New(problem.Forbidden, "forbidden", "Only editors and admins of %q can see who is in a team. Ask about a team instead, or ask a Weir admin for the editor role.", org)
}
