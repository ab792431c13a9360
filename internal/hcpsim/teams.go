package hcpsim

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"
)

const ownersTeam = "owners"

// Team describes a team. Every organization starts with "owners", whose one member is "owner".
// It decides what the team endpoints show. What a token may do in a workspace is for its Token to say.
type Team struct {
	Name string
	// Secret hides it from all but its members and the owners.
	Secret bool `json:",omitempty"`
	// Permissions are those of organization-access, such as read-workspaces. With Options.Europe they are roles, such as roles/viewer.
	Permissions []string `json:",omitempty"`
	// Members are usernames.
	Members []string `json:",omitempty"`
	// Tokens are the descriptions of its API tokens. Each comes with a service account, which is listed as a member.
	Tokens []string `json:",omitempty"`
	// Workspaces and Projects give its access by their names.
	Workspaces, Projects map[string]Access `json:",omitempty"`
}

// Access is a team's access to a workspace or a project.
type Access struct {
	// Role is read, plan, write, maintain, admin or custom. The other fields are for custom.
	Role                string
	StateVersions, Runs string `json:",omitempty"`
	Create              bool   `json:",omitempty"`
}

type team struct {
	Team
	id        string
	createdAt time.Time
	// access is by the id of the workspace or the project.
	access map[string]Access
}

// SetTeam adds a team, or replaces the one of that name. Its name may start with the organization's and a slash.
func (s *Server) SetTeam(spec Team) {
	defer s.write()()
	org, name := split(spec.Name)
	spec.Name = name
	s.setTeam(s.ensureOrg(org), spec)
}

func (s *Server) setTeam(o *organization, spec Team) {
	next := &team{Team: spec, id: "team-" + digest(o.name, spec.Name), createdAt: time.Now(), access: map[string]Access{}}
	for name, access := range spec.Workspaces {
		next.access[s.must(o.name+"/"+name).id] = access
	}
	for name, access := range spec.Projects {
		next.access[s.ensureProject(o, name).id] = access
	}
	if o.teams == nil {
		o.teams = map[string]*team{}
	}
	o.teams[spec.Name] = next
}

// RemoveTeam deletes a team, with all its access.
func (s *Server) RemoveTeam(ref string) {
	defer s.write()()
	org, name := split(ref)
	o := s.mustOrg(org)
	if o.teams[name] == nil {
		panic(fmt.Sprintf("hcpsim: no team %q", ref))
	}
	delete(o.teams, name)
}

// teamsOf lists the teams that the edition allows, by name.
func (c *call) teamsOf(o *organization) []*team {
	teams := slices.SortedFunc(maps.Values(o.teams), func(a, b *team) int { return strings.Compare(a.Name, b.Name) })
	return keep(teams, func(t *team) bool {
		return t.Name == ownersTeam && !c.opts.Europe || t.Name != ownersTeam && !c.opts.FreeEdition
	})
}

// belongsToTeam goes by the token's User, which for a team token is the team's name.
func (t *token) belongsToTeam(group *team) bool {
	if t.kind == TeamToken {
		return t.user == group.Name
	}
	return slices.Contains(group.Members, t.user)
}

// owns reports whether the token is sure to see every team: it is an owner's, the owners team's or the organization's.
func (t *token) owns(o *organization) bool {
	return t.readsAll(o) && (t.kind == OrganizationToken || t.user == "owner" || t.belongsToTeam(o.teams[ownersTeam]))
}
