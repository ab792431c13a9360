package hcpsim

import "fmt"

// demoTeams gives each project a team. The surprise is the contractors: they may only plan in airflow-dev,
// which kept its grant on payments-db-prod after a backfill.
func demoTeams() []Team {
	numbered := func(role string, first, last int) []string {
		var usernames []string
		for n := first; n <= last; n++ {
			usernames = append(usernames, fmt.Sprintf("%s-%02d", role, n))
		}
		return usernames
	}
	as := func(role string, names ...string) map[string]Access {
		access := map[string]Access{}
		for _, name := range names {
			access[name] = Access{Role: role}
		}
		return access
	}
	var databases []string
	for _, env := range environments() {
		for _, name := range []string{"identity-db", "payments-db", "ledger-db", "catalog-db", "orders-db"} {
			databases = append(databases, name+"-"+env)
		}
	}
	return []Team{
		{Name: ownersTeam, Members: []string{"owner", "platform-01", "security-01"}},
		{Name: "platform-team", Members: numbered("platform", 1, 6), Projects: as("maintain", "foundation", "platform"), Tokens: []string{"Deploy pipeline"}},
		{Name: "security-team", Members: numbered("security", 1, 3), Permissions: []string{"read-workspaces"}, Projects: as("write", "security")},
		{Name: "sre-team", Members: append(numbered("sre", 1, 4), "platform-06"), Projects: as("write", "observability")},
		{Name: "identity-team", Members: numbered("dev", 1, 5), Projects: as("write", "identity")},
		{Name: "payments-team", Members: numbered("dev", 6, 12), Projects: as("write", "payments")},
		{Name: "shop-team", Members: numbered("dev", 12, 30), Projects: as("write", "storefront"), Tokens: []string{"Preview environments"}},
		{Name: "data-team", Members: numbered("analyst", 1, 8), Projects: as("write", "analytics")},
		{Name: "dba", Members: numbered("dba", 1, 2), Workspaces: as("write", databases...)},
		{Name: "support", Members: numbered("support", 1, 4), Projects: map[string]Access{"storefront": {Role: "custom", StateVersions: "read-outputs"}}},
		{Name: "contractors", Secret: true, Members: numbered("contractor", 1, 5), Workspaces: as("plan", "airflow-dev")},
	}
}
