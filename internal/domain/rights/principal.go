package rights

import (
	"slices"

	"github.com/weir/weir/internal/domain/problem"
	"github.com/weir/weir/internal/domain/selector"
	"github.com/weir/weir/internal/domain/topology"
)

// The kinds of identity.
const (
	// KindToken is an API token; ID is the token's.
	KindToken = "token"
	// KindPerson signed in with OpenID Connect; ID is the provider's subject.
	KindPerson = "person"
	// KindAdminToken holds WEIR_ADMIN_TOKEN; ID is a fingerprint that changes with it.
	KindAdminToken = "admin_token"
	// KindLink came in by the one-time sign-in link.
	KindLink = "link"
)

// Identity says who someone is and holds no secret. A change stores it, so that its rights can be looked up again.
type Identity struct {
	Kind string `json:"kind"`
	ID   string `json:"id"`
	// Name is shown as the author of changes and events.
	Name string `json:"name"`
	// Email is set only if the provider verified it.
	Email  string   `json:"email,omitempty"`
	Groups []string `json:"groups,omitempty"`
	// Issuer is the provider that vouched for a person.
	Issuer string `json:"issuer,omitempty"`
}

// Is reports whether both are the same person or token. Names may repeat, so they do not count.
func (i Identity) Is(other Identity) bool { return i.Kind == other.Kind && i.ID == other.ID }

// Principal is an identity with the roles that it has now. The zero Principal is nobody and may do nothing.
type Principal struct {
	Identity
	Roles []Role
	// GroupsExpired says that Roles lacks those of a person's groups, as they last signed in too long ago.
	GroupsExpired bool
	// Phase is that of a workload's run.
	Phase string
	// AsksUpstream says that there is no server, so the caller's own upstream token has decided what they see.
	AsksUpstream bool
}

// SignedIn reports whether the caller is known. They may still have no role.
func (p Principal) SignedIn() bool { return p.Kind != "" }

// CanView reports whether p may see the organization, make plans and propose changes.
func (p Principal) CanView(org string) bool { return p.has(org, Viewer, Reporter, Editor, Admin) }

// CanEditAny reports whether p is an editor of some part of the organization, or its admin.
func (p Principal) CanEditAny(org string) bool { return p.has(org, Editor, Admin) }

// CanAdmin reports whether p is the organization's admin.
func (p Principal) CanAdmin(org string) bool { return p.has(org, Admin) }

// CanEdit reports whether p may change the sharing and grants of producer.
func (p Principal) CanEdit(org string, producer *topology.Workspace) bool {
	return p.CanAdmin(org) || slices.ContainsFunc(p.Roles, func(r Role) bool {
		return r.Name == Editor && r.covers(org) && inScope(r.Scope, producer)
	})
}

// CanReport reports whether p may record and delete the scan of w.
func (p Principal) CanReport(org string, w *topology.Workspace) bool {
	return p.CanEdit(org, w) || w != nil && p.IsWorkspace(w.ID) && p.CanView(org) || slices.ContainsFunc(p.Roles, func(r Role) bool {
		return r.Name == Reporter && r.covers(org) && inScope(r.Scope, w)
	})
}

// RequireReport is CanReport with the problem to report.
func (p Principal) RequireReport(org string, w *topology.Workspace) error {
	if p.CanReport(org, w) {
		return nil
	}
	return problem.New(problem.Forbidden, "forbidden",
		"You cannot record or delete the scan of %s, because you are not a reporter or an editor of that workspace. Ask a Weir admin for the reporter role.", w.Name)
}

func (p Principal) has(org string, names ...RoleName) bool {
	return slices.ContainsFunc(p.Roles, func(r Role) bool { return r.covers(org) && slices.Contains(names, r.Name) })
}

// inScope selects nothing with a scope that does not parse, and no unknown workspace with any scope.
func inScope(scope string, producer *topology.Workspace) bool {
	if scope == "" {
		return true
	}
	sel, err := selector.ParseScope(scope)
	return err == nil && producer != nil && sel.Match(producer)
}

// RequireView is CanView with the problem to report.
func (p Principal) RequireView(org string) error { return p.require(p.CanView(org), Viewer, org) }

// RequireEditAny is CanEditAny with the problem to report.
func (p Principal) RequireEditAny(org string) error { return p.require(p.CanEditAny(org), Editor, org) }

// RequireAdmin is CanAdmin with the problem to report.
func (p Principal) RequireAdmin(org string) error { return p.require(p.CanAdmin(org), Admin, org) }

// RequireEdit is CanEdit with the problem to report, which names producer only to those who may see it.
func (p Principal) RequireEdit(org string, producer *topology.Workspace) error {
	switch {
	case p.CanEdit(org, producer):
		return nil
	case !p.CanView(org) || producer == nil:
		return p.require(false, Editor, org)
	}
	return problem.New(problem.Forbidden, "forbidden",
		"You cannot change who reads %s, because you are not an editor of that workspace. "+
			"You can propose the change instead, with a reason, and one of its editors can approve it.", producer.Name)
}

func (p Principal) require(ok bool, role RoleName, org string) error {
	switch {
	case ok:
		return nil
	case org == AllOrgs:
		return problem.New(problem.Forbidden, "forbidden",
			"You need the %s role for all organizations (*) to do this. Ask a Weir admin for it.", role)
	}
	return problem.New(problem.Forbidden, "forbidden",
		"You need the %s role in the organization %q to do this. Ask a Weir admin for it.", role, org)
}
