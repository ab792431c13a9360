package pagetest

import (
	"testing"

	"github.com/weir/weir/internal/hcpsim"
	"github.com/weir/weir/internal/testkit/hcpsimtest"
)

// Developers is the team of TeamsEstate that reaches both of its secrets only by planning in other workspaces.
func Developers() hcpsim.Team {
	return hcpsim.Team{
		Name: "developers", Members: []string{"dev-01", "dev-02", "dev-03"}, Tokens: []string{"CI"},
		Workspaces: map[string]hcpsim.Access{"chat": {Role: "plan"}, "web": {Role: "write"}},
	}
}

// TeamsEstate has two states with secrets: rds, which is shared globally and read by api, and keys, which chat may read.
func TeamsEstate(t *testing.T, options hcpsim.Options) *hcpsimtest.Sim {
	t.Helper()
	sim := hcpsimtest.Start(t, options)
	sim.Load(hcpsim.Org{
		Name: "acme",
		Workspaces: []hcpsim.Workspace{
			{Name: "rds", Project: "databases", Sharing: hcpsim.Global, State: &hcpsim.State{Types: []string{"random_password"}}},
			{Name: "keys", Project: "databases", Consumers: []string{"chat"}, State: &hcpsim.State{Types: []string{"tls_private_key"}}},
			{Name: "api", Project: "apps", State: hcpsim.Reading("rds"), Repository: "acme/api", NoSpeculativePlans: true},
			{Name: "chat", Project: "apps", State: hcpsim.Reading(), Repository: "acme/chat"},
			{Name: "web", Project: "apps", State: hcpsim.Reading()},
		},
		Teams: []hcpsim.Team{
			Developers(),
			{Name: "dba", Members: []string{"dba-01", "dba-02"}, Projects: map[string]hcpsim.Access{"databases": {Role: "write"}}},
			{Name: "api-devs", Secret: true, Members: []string{"dev-04"}, Workspaces: map[string]hcpsim.Access{"api": {Role: "custom", Runs: "plan"}}},
		},
	})
	return sim
}
