// Package people says which teams, and so which people, can get at a state. That is a relation of its own, beside the graph's edges.
// Upstream's lists of teams are silently partial, so each answer says whether it is complete, and why not.
package people

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"github.com/weir/weir/internal/domain/topology"
)

// Sight says how much of a list the token that fetched it could see.
type Sight string

// The kinds of sight. Only an owner's token, the owners team's and the organization's are sure to see all.
const (
	Unread   Sight = ""
	SeesSome Sight = "some"
	SeesAll  Sight = "all"
)

// Owners is the name of the team that every organization has, and that may do everything.
const Owners = "owners"

// Roster is an organization's teams. It is stored as JSON.
type Roster struct {
	Sight Sight `json:"sight"`
	// Fault says why the latest fetch failed. The rest is then from an earlier one, if there was any.
	Fault string `json:"fault,omitempty"`
	// Teams is sorted by id.
	Teams []Team `json:"teams"`
	// Groups says that the teams are the groups of HCP Europe, whose members upstream does not list.
	Groups bool `json:"groups,omitempty"`
	// TokensKnown says that the tokens of the teams and of the organization could be listed.
	TokensKnown       bool   `json:"tokens_known"`
	OrganizationToken *Token `json:"organization_token,omitempty"`
}

// OwnersOnly reports whether the owners are known to be the only team, as on the Free edition. No list can then add anyone.
func (r *Roster) OwnersOnly() bool {
	return r.Sight == SeesAll && len(r.Teams) == 1 && r.Teams[0].Name == Owners && !r.Groups
}

// IDs lists the teams.
func (r *Roster) IDs() []string {
	ids := make([]string, len(r.Teams))
	for i, team := range r.Teams {
		ids[i] = team.ID
	}
	return ids
}

// WithoutTokenUse returns a copy that does not say when tokens were last used, which changes all the time.
func (r Roster) WithoutTokenUse() *Roster {
	r.Teams = slices.Clone(r.Teams)
	for i := range r.Teams {
		r.Teams[i].Tokens = slices.Clone(r.Teams[i].Tokens)
		for j := range r.Teams[i].Tokens {
			r.Teams[i].Tokens[j].LastUsedAt = nil
		}
	}
	if token := r.OrganizationToken; token != nil {
		r.OrganizationToken = &Token{Description: token.Description, ExpiresAt: token.ExpiresAt}
	}
	return &r
}

// Team is a team with what it may do in the whole organization.
type Team struct {
	ID   string `json:"id"`
	Name string `json:"name"`
	// Secret says that only its members and the owners see it.
	Secret bool `json:"secret,omitempty"`
	// Permissions holds those for which Matters is true, sorted.
	Permissions []string `json:"permissions,omitempty"`
	// Members holds the usernames of people, sorted. The service accounts behind tokens are not among them.
	Members      []string `json:"members,omitempty"`
	MembersKnown bool     `json:"members_known"`
	Tokens       []Token  `json:"tokens,omitempty"`
}

func (t *Team) holds(permissions ...string) bool {
	return slices.ContainsFunc(t.Permissions, func(held string) bool { return slices.Contains(permissions, held) })
}

// Token is an API token of a team or of the organization, without its secret. A nil time means never.
type Token struct {
	Description string     `json:"description"`
	ExpiresAt   *time.Time `json:"expires_at"`
	LastUsedAt  *time.Time `json:"last_used_at"`
}

// List is the access that teams have been given to one workspace or one project. It is stored as JSON.
type List struct {
	Sight Sight `json:"sight"`
	// Fault is as for a Roster.
	Fault string `json:"fault,omitempty"`
	// Project is the name of the project, and empty for a workspace's list.
	Project string `json:"project,omitempty"`
	// Access is sorted by team.
	Access []Access `json:"access"`
}

// IDs lists the teams on the list.
func (l *List) IDs() []string {
	ids := make([]string, len(l.Access))
	for i, access := range l.Access {
		ids[i] = access.TeamID
	}
	return ids
}

// Access is one team's access to a workspace or a project, in upstream's words.
type Access struct {
	TeamID string `json:"team_id"`
	// Role is read, plan, write, maintain, admin or custom.
	Role          string `json:"role"`
	StateVersions string `json:"state_versions,omitempty"`
	Runs          string `json:"runs,omitempty"`
	// Creates says that the team may create workspaces in the project.
	Creates bool `json:"creates,omitempty"`
}

// String is the role, and for a custom one the parts of it that bear on state.
func (a Access) String() string {
	if a.Role != "custom" {
		return a.Role
	}
	text := "custom (state " + cmp.Or(a.StateVersions, "none") + ", runs " + cmp.Or(a.Runs, "read")
	if a.Creates {
		text += ", creates workspaces"
	}
	return text + ")"
}

// Facts is what has been fetched of an organization's teams.
type Facts struct {
	// On says that Weir reads teams.
	On bool
	// Roster is nil until a fetch of it has ended.
	Roster *Roster
	// Lists is by the id of the workspace or the project.
	Lists map[string]*List
}

// Projects lists by name the projects that have a list.
func (f Facts) Projects() []topology.Project {
	var projects []topology.Project
	for id, list := range f.Lists {
		if list.Project != "" {
			projects = append(projects, topology.Project{ID: id, Name: list.Project})
		}
	}
	slices.SortFunc(projects, func(a, b topology.Project) int { return cmp.Compare(a.Name, b.Name) })
	return projects
}

// With returns the facts after an update, which holds only the roster and the lists that have changed.
func (f Facts) With(update Facts) Facts {
	if !update.On {
		return Facts{}
	}
	next := Facts{On: true, Roster: cmp.Or(update.Roster, f.Roster), Lists: f.Lists}
	if len(update.Lists) > 0 {
		next.Lists = make(map[string]*List, max(len(f.Lists), len(update.Lists)))
		maps.Copy(next.Lists, f.Lists)
		maps.Copy(next.Lists, update.Lists)
	}
	return next
}
