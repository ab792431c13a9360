package hcpsim

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

func teamRoutes() map[string]handler {
	withTeams := func(h handler) handler { return unless(func(o *Options) bool { return o.NoTeams }, h) }
	return map[string]handler{
		"GET /organizations/{org}/teams":                unless(func(o *Options) bool { return o.NoTeams || o.Europe }, inOrg((*call).listTeams)),
		"GET /member-roles/organizations/{id}":          unless(func(o *Options) bool { return !o.Europe }, (*call).listGroupRoles),
		"GET /team-workspaces":                          withTeams((*call).listWorkspaceAccess),
		"GET /team-projects":                            withTeams(withProjects((*call).listProjectAccess)),
		"GET /organizations/{org}/team-tokens":          withTeams(inOrg((*call).listTeamTokens)),
		"GET /organizations/{org}/authentication-token": inOrg((*call).showOrganizationToken),
	}
}

func (c *call) visibleTeams(o *organization) []*team {
	return keep(c.teamsOf(o), func(t *team) bool { return !t.Secret || c.token.owns(o) || c.token.belongsToTeam(t) })
}

func (c *call) listTeams(o *organization) reply {
	return paged(c, c.visibleTeams(o), func(page []*team) document {
		doc := document{Data: each(page, teamResource)}
		if !slices.Contains(commaList(c.query.Get("include")), "users") {
			return doc
		}
		included := map[string]bool{}
		for _, t := range page {
			for _, user := range t.users() {
				if !included[user.ID] {
					included[user.ID], doc.Included = true, append(doc.Included, user)
				}
			}
		}
		return doc
	})
}

func (t *team) users() []resource {
	user := func(name string, service bool) resource {
		return resource{
			ID: "user-" + digest(name), Type: "users",
			Attributes: object{"username": name, "email": name + "@example.test", "is-service-account": service},
		}
	}
	users := each(t.Members, func(name string) resource { return user(name, false) })
	for _, description := range t.Tokens {
		users = append(users, user("api-team_"+digest(t.id, description), true))
	}
	return users
}

func teamResource(t *team) resource {
	permissions := object{}
	for _, name := range []string{
		"read-workspaces", "read-projects", "manage-workspaces", "manage-projects", "manage-membership", "manage-teams",
		"manage-organization-access", "access-secret-teams", "manage-agent-pools", "manage-policies", "manage-policy-overrides", "manage-modules",
	} {
		permissions[name] = t.Name == ownersTeam || slices.Contains(t.Permissions, name)
	}
	visibility := "organization"
	if t.Secret {
		visibility = "secret"
	}
	users := each(t.users(), func(user resource) identifier { return identifier{ID: user.ID, Type: user.Type} })
	return resource{
		ID: t.id, Type: "teams", Links: self("/teams/" + t.id), Relationships: object{"users": toMany{users}},
		Attributes: object{"name": t.Name, "users-count": len(users), "visibility": visibility, "organization-access": permissions},
	}
}

func (c *call) listGroupRoles() reply {
	for _, o := range c.orgs {
		if o.externalID() != c.r.PathValue("id") || !c.token.belongsTo(o) {
			continue
		}
		return pagedEach(c, c.visibleTeams(o), func(t *team) resource {
			roles := each(t.Permissions, func(role string) object { return object{"resource-type": "organizations", "role-id": role} })
			return resource{
				ID: digest(t.id), Type: "member-roles",
				Attributes: object{"member-id": t.id, "member-name": t.Name, "member-type": "groups", "roles": roles},
			}
		})
	}
	return notFound()
}

// teamsWithAccess is silently partial: a token sees its own teams, and as an admin the visible ones too.
func (c *call) teamsWithAccess(o *organization, id string, admin bool) []*team {
	owner := c.token.owns(o)
	var teams []*team
	for _, t := range o.teams {
		if _, has := t.access[id]; has && !c.opts.FreeEdition && (owner || c.token.belongsToTeam(t) || admin && !t.Secret) {
			teams = append(teams, t)
		}
	}
	slices.SortFunc(teams, func(a, b *team) int { return strings.Compare(a.Name, b.Name) })
	return teams
}

func (c *call) listWorkspaceAccess() reply {
	w := c.workspaces[c.query.Get("filter[workspace][id]")]
	if w == nil || !c.token.reads(w) {
		return notFound()
	}
	teams := c.teamsWithAccess(w.org, w.id, c.token.administers(w))
	render := func(t *team) resource {
		attributes := t.access[w.id].implied()
		attributes["access"] = t.access[w.id].Role
		return resource{
			ID: "tws-" + digest(t.id, w.id), Type: "team-workspaces", Attributes: attributes,
			Relationships: object{"team": one("teams", t.id), "workspace": one("workspaces", w.id)},
		}
	}
	if !c.query.Has("page[number]") && !c.query.Has("page[size]") {
		return show(each(teams, render))
	}
	return pagedEach(c, teams, render)
}

func (c *call) listProjectAccess() reply {
	p := c.projects[c.query.Get("filter[project][id]")]
	if p == nil || !c.token.seesProject(p) {
		return notFound()
	}
	return pagedEach(c, c.teamsWithAccess(p.org, p.id, c.token.managesAll()), func(t *team) resource {
		access := t.access[p.id]
		inWorkspaces := access.implied()
		inWorkspaces["create"] = access.Create || access.Role == "maintain" || access.Role == "admin"
		return resource{
			ID: "tprj-" + digest(t.id, p.id), Type: "team-projects", Attributes: object{"access": access.Role, "workspace-access": inWorkspaces},
			Relationships: object{"team": one("teams", t.id), "project": one("projects", p.id)},
		}
	})
}

// implied gives the values that a fixed role stands for, and those of a custom one with their defaults.
func (a Access) implied() object {
	switch a.Role {
	case "read":
		return object{"state-versions": "read", "runs": "read"}
	case "plan":
		return object{"state-versions": "read", "runs": "plan"}
	case "custom":
		return object{"state-versions": cmp.Or(a.StateVersions, "none"), "runs": cmp.Or(a.Runs, "read")}
	}
	return object{"state-versions": "write", "runs": "apply"}
}

func (c *call) listTeamTokens(o *organization) reply {
	if !c.token.owns(o) {
		return notFound()
	}
	var tokens []resource
	for _, t := range c.teamsOf(o) {
		for i, description := range t.Tokens {
			tokens = append(tokens, resource{
				ID: "at-" + digest(t.id, fmt.Sprint(i)), Type: "authentication-tokens", Relationships: object{"team": one("teams", t.id)},
				Attributes: object{
					"description": description, "token": nil, "created-at": timestamp(o.createdAt),
					"last-used-at": timestamp(t.createdAt), "expired-at": timestamp(o.createdAt.AddDate(2, 0, 0)),
				},
			})
		}
	}
	return pagedEach(c, tokens, func(token resource) resource { return token })
}

func (c *call) showOrganizationToken(o *organization) reply {
	for _, t := range c.tokens {
		if t.kind == OrganizationToken && t.org == o && c.token.owns(o) {
			return show(resource{
				ID: t.id, Type: "authentication-tokens",
				Attributes: object{"description": nil, "token": nil, "created-at": timestamp(o.createdAt), "last-used-at": timestamp(o.createdAt), "expired-at": nil},
			})
		}
	}
	return notFound()
}
