package people

import "slices"

// Level is how much of a state a team can get at. Reading a state includes its outputs.
type Level int

// The levels, weakest first.
const (
	Nothing Level = iota
	Outputs
	State
)

// String is the level's name in the API.
func (l Level) String() string { return [...]string{"nothing", "outputs", "state"}[l] }

// right is what an access lets a team do in a workspace.
type right struct {
	reads        Level
	plans, admin bool
}

// runsCodeIn reports whether the team can have upstream run code of its own choice as the workspace, with all that the workspace may read.
// Under local execution upstream runs nothing, but an admin can switch that off.
func (r right) runsCodeIn(executionMode string) bool {
	return r.admin || r.plans && executionMode != "local"
}

// right goes by the role, and then by the values that upstream reports. They make up a custom role, and explain one that is new to Weir.
func (a Access) right() right {
	switch a.Role {
	case "read":
		return right{reads: State}
	case "plan", "write":
		return right{reads: State, plans: true}
	case "maintain", "admin":
		return right{reads: State, plans: true, admin: true}
	}
	custom := right{plans: a.Runs == "plan" || a.Runs == "apply"}
	switch a.StateVersions {
	case "read", "write":
		custom.reads = State
	case "read-outputs":
		custom.reads = Outputs
	}
	return custom
}

// The organization's permissions that bear on state. Those that start with roles/ are the roles of a group in HCP Europe.
var (
	readsAll = []string{
		"read-workspaces", "read-projects", "manage-workspaces", "manage-projects", "roles/viewer", "roles/contributor", "roles/admin", "roles/owner",
	}
	// joinsTeams lets a member put themselves in any visible team, and with seesSecretTeams in a secret one too.
	joinsTeams = []string{"manage-membership", "manage-teams", "manage-organization-access"}
	// mayReadAll lets a team see every workspace. Upstream does not say whether that includes state.
	mayReadAll = []string{"manage-agent-pools", "roles/terraform.legacy-organization-access-custom"}
)

const seesSecretTeams = "access-secret-teams"

// Matters reports whether an organization's permission bears on who can get at a state. Weir keeps no other.
func Matters(permission string) bool {
	return slices.Contains(slices.Concat(readsAll, joinsTeams, mayReadAll, []string{seesSecretTeams}), permission)
}

// readsEverything reports whether the team may read every state. A group in HCP Europe gets nothing from its name.
func (t *Team) readsEverything(isGroup bool) bool {
	return t.Name == Owners && !isGroup || t.holds(readsAll...)
}
