package hcp

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"github.com/weir/weir/internal/domain/people"
)

type teamObject struct {
	identifier
	Attributes struct {
		Name, Visibility string
		Permissions      map[string]any `json:"organization-access"`
	}
	Relationships struct{ Users struct{ Data []identifier } }
}

func (t teamObject) valid() bool { return t.is("teams") && t.Attributes.Name != "" }

// userAttributes leaves out the email address, so Weir never holds one.
type userAttributes struct {
	Username       string
	ServiceAccount bool `json:"is-service-account"`
}

// Teams lists the teams that the token sees, with their members and without their tokens. In HCP Europe the error IsNotFound.
func (c *Client) Teams(ctx context.Context, org string) ([]people.Team, error) {
	req := newCall("list the teams of "+org, "organizations", org, "teams").with("include", "users")
	objects, users, _, err := getAllWithIncluded[teamObject](ctx, c, req)
	included := index(users)
	teams := make([]people.Team, len(objects))
	for i, o := range objects {
		team := people.Team{ID: o.ID, Name: storable(o.Attributes.Name), Secret: o.Attributes.Visibility != "organization"}
		for name, held := range o.Attributes.Permissions {
			if held == true && people.Matters(name) {
				team.Permissions = append(team.Permissions, name)
			}
		}
		slices.Sort(team.Permissions)
		team.Members, team.MembersKnown = included.members(o.Relationships.Users.Data)
		teams[i] = team
	}
	return teams, err
}

// members counts a team's people as known only if every one of them came along.
func (in included) members(users []identifier) (usernames []string, known bool) {
	for _, id := range users {
		switch user := in.get(id).Attributes.userAttributes; {
		case user.Username == "":
			return nil, false
		case !user.ServiceAccount:
			usernames = append(usernames, storable(user.Username))
		}
	}
	slices.Sort(usernames)
	return slices.Compact(usernames), users != nil
}

type groupRolesObject struct {
	identifier
	Attributes struct {
		ID    string `json:"member-id"`
		Name  string `json:"member-name"`
		Roles []struct {
			ID string `json:"role-id"`
		}
	}
}

func (g groupRolesObject) valid() bool { return g.is("member-roles") && g.Attributes.ID != "" }

// Groups lists the groups of an organization in HCP Europe, with their roles in it. Upstream does not give their members.
func (c *Client) Groups(ctx context.Context, org Organization) ([]people.Team, error) {
	objects, _, err := getAll[groupRolesObject](ctx, c, newCall("list the groups of "+org.Name, "member-roles", "organizations", org.ExternalID))
	groups := make([]people.Team, len(objects))
	for i, o := range objects {
		group := people.Team{ID: storable(o.Attributes.ID), Name: storable(cmp.Or(o.Attributes.Name, o.Attributes.ID))}
		for _, role := range o.Attributes.Roles {
			if people.Matters(role.ID) {
				group.Permissions = append(group.Permissions, role.ID)
			}
		}
		slices.Sort(group.Permissions)
		groups[i] = group
	}
	return groups, err
}

type entitlementsObject struct {
	identifier
	Attributes struct{ Teams *bool }
}

func (e entitlementsObject) valid() bool { return e.is("entitlement-sets") }

// LacksTeams reports whether the organization's edition is known to allow no team but the owners, as Free does.
func (c *Client) LacksTeams(ctx context.Context, org string) (bool, error) {
	doc, err := getOne[entitlementsObject](ctx, c, newCall("read the entitlements of "+org, "organizations", org, "entitlement-set"))
	return doc.Data.Attributes.Teams != nil && !*doc.Data.Attributes.Teams, err
}

// accessValues stand among the attributes of a workspace's access, and under workspace-access in a project's.
type accessValues struct {
	StateVersions string `json:"state-versions"`
	Runs          string
	Create        bool
}

type teamAccessObject struct {
	identifier
	Attributes struct {
		Access string
		accessValues
		InProject *accessValues `json:"workspace-access"`
	}
	Relationships struct{ Team, Workspace, Project toOne }
}

func (a teamAccessObject) valid() bool {
	return (a.is("team-workspaces") || a.is("team-projects")) && a.Attributes.Access != "" && a.Relationships.Team.Data.ID != ""
}

// WorkspaceAccess lists the teams' access to a workspace itself, as far as the token sees it.
func (c *Client) WorkspaceAccess(ctx context.Context, id string) ([]people.Access, error) {
	return c.teamAccess(ctx, id, newCall("list the teams of "+id, "team-workspaces").with("filter[workspace][id]", id))
}

// ProjectAccess lists the teams' access to a project, as far as the token sees it.
func (c *Client) ProjectAccess(ctx context.Context, id string) ([]people.Access, error) {
	return c.teamAccess(ctx, id, newCall("list the teams of "+id, "team-projects").with("filter[project][id]", id))
}

func (c *Client) teamAccess(ctx context.Context, id string, req call) ([]people.Access, error) {
	objects, _, err := getAll[teamAccessObject](ctx, c, req)
	var list []people.Access
	for _, o := range objects {
		// Some servers ignore a filter.
		if about := cmp.Or(o.Relationships.Workspace.Data.ID, o.Relationships.Project.Data.ID, id); about != id {
			continue
		}
		values := cmp.Or(o.Attributes.InProject, &o.Attributes.accessValues)
		list = append(list, people.Access{
			TeamID: storable(o.Relationships.Team.Data.ID), Role: storable(o.Attributes.Access),
			StateVersions: storable(values.StateVersions), Runs: storable(values.Runs), Creates: values.Create,
		})
	}
	slices.SortFunc(list, func(a, b people.Access) int { return strings.Compare(a.TeamID, b.TeamID) })
	return list, err
}

type apiTokenObject struct {
	identifier
	Attributes struct {
		Description string
		ExpiresAt   *time.Time `json:"expired-at"`
		LastUsedAt  *time.Time `json:"last-used-at"`
	}
	Relationships struct{ Team toOne }
}

func (t apiTokenObject) valid() bool { return t.is("authentication-tokens") }

func (t apiTokenObject) token() people.Token {
	return people.Token{Description: storable(t.Attributes.Description), ExpiresAt: t.Attributes.ExpiresAt, LastUsedAt: t.Attributes.LastUsedAt}
}

// TeamTokens lists the tokens of an organization's teams, by the team's id.
func (c *Client) TeamTokens(ctx context.Context, org string) (map[string][]people.Token, error) {
	objects, _, err := getAll[apiTokenObject](ctx, c, newCall("list the team tokens of "+org, "organizations", org, "team-tokens"))
	slices.SortFunc(objects, func(a, b apiTokenObject) int { return strings.Compare(a.ID, b.ID) })
	byTeam := map[string][]people.Token{}
	for _, o := range objects {
		byTeam[o.Relationships.Team.Data.ID] = append(byTeam[o.Relationships.Team.Data.ID], o.token())
	}
	return byTeam, err
}

// OrganizationToken describes the organization's own token. If it has none, the error IsNotFound.
func (c *Client) OrganizationToken(ctx context.Context, org string) (people.Token, error) {
	doc, err := getOne[apiTokenObject](ctx, c, newCall("describe the token of "+org, "organizations", org, "authentication-token"))
	return doc.Data.token(), err
}
