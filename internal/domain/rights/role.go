// Package rights says what a caller may do. It is pure: package auth finds out who the caller is.
package rights

import (
	"regexp"
	"strings"

	"github.com/weir/weir/internal/domain/problem"
	"github.com/weir/weir/internal/domain/selector"
)

// RoleName is one of the roles.
type RoleName string

// The roles. Each may do all that the one before it may.
const (
	Viewer RoleName = "viewer"
	// Reporter is a viewer who may also record scans.
	Reporter RoleName = "reporter"
	Editor   RoleName = "editor"
	Admin    RoleName = "admin"
)

// AllOrgs stands for every organization in a role, and asks for such a role in a check.
const AllOrgs = "*"

// Role is a role in one organization or in all.
type Role struct {
	Name RoleName `json:"role"`
	Org  string   `json:"org"`
	// Scope selects the producers that an editor may change, or the workspaces that a reporter may scan. Empty is the whole organization.
	Scope string `json:"scope,omitempty"`
}

var orgName = regexp.MustCompile(`^[A-Za-z0-9_.-]{1,255}$`)

// Validate reports what is wrong with a role that someone asks to store.
func (r Role) Validate() error {
	switch {
	case r.Name != Viewer && r.Name != Reporter && r.Name != Editor && r.Name != Admin:
		return problem.New(problem.Invalid, "invalid_role", "Unknown role %q. Use viewer, reporter, editor or admin.", r.Name)
	case r.Org == "":
		return problem.New(problem.Invalid, "invalid_role", `A role needs an organization. Give its name, or "*" for all organizations.`)
	case r.Org != AllOrgs && !orgName.MatchString(r.Org):
		return problem.New(problem.Invalid, "invalid_role", `%q is not a valid organization name. Give one name, or "*" for all organizations.`, r.Org)
	case r.Scope == "":
		return nil
	case r.Name != Editor && r.Name != Reporter:
		return problem.New(problem.Invalid, "invalid_role",
			"Only an editor or a reporter can have a scope. The %s role covers the whole organization, so leave the scope out.", r.Name)
	}
	_, err := selector.ParseScope(r.Scope)
	return err
}

// String describes the role, as in "editor of acme (project:payments)".
func (r Role) String() string {
	s := string(r.Name) + " of " + r.Org
	if r.Scope != "" {
		s += " (" + r.Scope + ")"
	}
	return s
}

// Describe lists roles for people, as String does one.
func Describe(roles []Role) string {
	parts := make([]string, len(roles))
	for i, r := range roles {
		parts[i] = r.String()
	}
	return strings.Join(parts, ", ")
}

func (r Role) covers(org string) bool { return r.Org == AllOrgs || strings.EqualFold(r.Org, org) }
