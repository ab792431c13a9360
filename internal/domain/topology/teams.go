package topology

import "net/url"

// TeamsAlsoRead goes with every answer to "who can read this?" while Weir reads no teams, since sharing is not the only way to a state.
const TeamsAlsoRead = "Teams and tokens with permission to read a workspace's state can also read it. With WEIR_READ_TEAMS=true, Weir lists them."

// TeamPermissionsURL is HashiCorp's account of those permissions.
const TeamPermissionsURL = "https://developer.hashicorp.com/terraform/cloud-docs/users-teams-organizations/permissions/workspace"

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
// Without pages, or without a name for an answer about many workspaces, it is TeamPermissionsURL.
func (p Pages) TeamAccess(org, name string) string {
	if p == "" || name == "" {
		return TeamPermissionsURL
	}
	return p.Workspace(org, name) + "/settings/access"
}
