// Package link builds the addresses of pages on other sites: upstream's own, and those of repositories.
package link

import "net/url"

// TeamPermissions is HashiCorp's account of the permissions that let a team read a state.
const TeamPermissions = "https://developer.hashicorp.com/terraform/cloud-docs/users-teams-organizations/permissions/workspace"

// Pages is the address of the upstream server's own pages. It is empty where there are none, as in the demo.
type Pages string

// Workspace is the address of a workspace's page, or "".
func (p Pages) Workspace(org, name string) string {
	if p == "" {
		return ""
	}
	return string(p) + "/app/" + url.PathEscape(org) + "/workspaces/" + url.PathEscape(name)
}

// TeamAccess is the page that lists the teams with access to a workspace.
// Without pages, or without a name for an answer about many workspaces, it is TeamPermissions.
func (p Pages) TeamAccess(org, name string) string {
	if p == "" || name == "" {
		return TeamPermissions
	}
	return p.Workspace(org, name) + "/settings/access"
}

// Run is the address of a run's page, or "".
func (p Pages) Run(org, workspace, runID string) string {
	if p == "" {
		return ""
	}
	return p.Workspace(org, workspace) + "/runs/" + url.PathEscape(runID)
}
