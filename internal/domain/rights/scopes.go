package rights

import "slices"

// Scopes lists the selectors of what an editor may change in an organization. It is nil if nothing limits them.
func (p Principal) Scopes(org string) []string {
	if p.CanEdit(org, nil) {
		return nil
	}
	var scopes []string
	for _, r := range p.Roles {
		if r.Name == Editor && r.covers(org) && !slices.Contains(scopes, r.Scope) {
			scopes = append(scopes, r.Scope)
		}
	}
	return scopes
}
