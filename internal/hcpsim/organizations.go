package hcpsim

import (
	"slices"
	"strings"
)

func (c *call) listOrganizations() reply {
	return pagedEach(c, keep(c.orgs, c.token.belongsTo), c.organizationResource)
}

func (c *call) showOrganization(o *organization) reply { return show(c.organizationResource(o)) }

func (c *call) organizationResource(o *organization) resource {
	manages := c.token.managesAll()
	permissions := object{"can-update": c.token.owns(o), "can-create-workspace": manages, "can-manage-tags": manages, "can-traverse": true}
	if !c.opts.NoExplorer {
		permissions["can-view-explorer"] = c.token.readsAll(o) && c.token.run == nil
	}
	return resource{
		ID: o.name, Type: "organizations", Links: self("/organizations/" + o.name),
		Attributes: object{
			"name": o.name, "external-id": o.externalID(), "created-at": timestamp(o.createdAt), "email": "platform@example.test",
			"collaborator-auth-policy": "password", "default-execution-mode": "remote", "permissions": permissions,
		},
		Relationships: object{"entitlement-set": one("entitlement-sets", o.externalID())},
	}
}

func (o *organization) externalID() string { return "org-" + digest(o.name) }

func (c *call) showEntitlements(o *organization) reply {
	return show(resource{
		ID: o.externalID(), Type: "entitlement-sets", Links: self("/entitlement-sets/" + o.externalID()),
		Attributes: object{"operations": true, "state-storage": true, "teams": !c.opts.FreeEdition, "agents": true, "audit-logging": false},
	})
}

func (c *call) listProjects(o *organization) reply {
	names, search := commaList(strings.ToLower(c.query.Get("filter[names]"))), strings.ToLower(c.query.Get("q"))
	return pagedEach(c, keep(o.projects, func(p *project) bool {
		name := strings.ToLower(p.name)
		return (len(names) == 0 || slices.Contains(names, name)) && strings.Contains(name, search) && c.token.seesProject(p)
	}), c.projectResource)
}

func (c *call) showProject(p *project) reply { return show(c.projectResource(p)) }

func (c *call) projectResource(p *project) resource {
	return resource{
		ID: p.id, Type: "projects", Links: self("/projects/" + p.id),
		Attributes: object{
			"name": p.name, "description": nil, "created-at": timestamp(p.createdAt), "default-execution-mode": "remote",
			"permissions": object{"can-read": true, "can-update": c.token.managesAll()},
		},
		Relationships: object{"organization": one("organizations", p.org.name)},
	}
}

func commaList(s string) []string {
	return strings.FieldsFunc(s, func(r rune) bool { return r == ',' })
}
