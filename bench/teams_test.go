package bench

import (
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/weir/weir/internal/hcpsim"
)

// withTeams adds 300 teams and 5,000 people, each in two teams. A team may write in two projects, and has access to 100 single workspaces.
// A third of the states hold secrets.
func withTeams(org hcpsim.Org) hcpsim.Org {
	random := rand.New(rand.NewPCG(1, 2))
	org.Teams = make([]hcpsim.Team, 300)
	for i := range org.Teams {
		team := hcpsim.Team{Name: fmt.Sprint("team-", i), Workspaces: map[string]hcpsim.Access{}, Projects: map[string]hcpsim.Access{}}
		for range 2 {
			team.Projects[org.Projects[random.IntN(len(org.Projects))].Name] = hcpsim.Access{Role: "write"}
		}
		for n := range 100 {
			team.Workspaces[org.Workspaces[random.IntN(len(org.Workspaces))].Name] = hcpsim.Access{Role: []string{"read", "plan", "write"}[n%3]}
		}
		org.Teams[i] = team
	}
	for person := range 5000 {
		for _, i := range random.Perm(len(org.Teams))[:2] {
			org.Teams[i].Members = append(org.Teams[i].Members, fmt.Sprint("dev-", person))
		}
	}
	return org
}

func withSecrets(org hcpsim.Org) hcpsim.Org {
	for i := 0; i < len(org.Workspaces); i += 3 {
		org.Workspaces[i].State.Types = []string{"random_password"}
	}
	return org
}

func BenchmarkTeams(b *testing.B) {
	org := withTeams(withSecrets(sized(10_000)))
	ask := func(r *rig) int {
		sample(500, func(i int) { r.Get("~/workspaces/" + r.name(i) + "/consumers").Want(200) })
		r.Get("/orgs/acme/overview").Want(200)
		return r.peakMemory(b)
	}
	without := start(b, hcpsim.Options{}, org, grantsOnly...)
	without.awaitSync()
	before := ask(without)
	without.Stop()

	r := start(b, hcpsim.Options{}, org, append([]string{"WEIR_READ_TEAMS=true"}, grantsOnly...)...)
	r.awaitSync()
	lists, subjects := r.Sim.Count("GET /team-*"), len(org.Workspaces)+len(org.Projects)
	report("Reading teams", "one request for each workspace and project", lists <= subjects,
		"%d for %d, and %d pages of teams", lists, subjects, r.Sim.Count("GET /organizations/*/teams"))

	var global []string
	for _, w := range org.Workspaces {
		if w.Sharing == hcpsim.Global {
			global = append(global, w.Name)
		}
	}
	if answer := r.Get("~/workspaces/" + global[0] + "/teams"); answer.JSON("total").Int() != 301 || !answer.JSON("complete").Bool() {
		b.Errorf("the answer on a global state is %.300s", answer.Body)
	}
	r.answerAlone("Answers about 300 teams and 5,000 people", []question{
		{"a state", func(i int) string { return "~/workspaces/" + r.name(i) + "/teams" }},
		{"a global state", func(i int) string { return "~/workspaces/" + global[i%len(global)] + "/teams" }},
		{"a team", func(i int) string { return fmt.Sprint("~/teams/team-", i%300, "/workspaces") }},
		{"a person", func(i int) string { return fmt.Sprint("~/users/dev-", i*7%5000, "/workspaces") }},
		{"the ranking", func(int) string { return "~/removals" }},
	})
	after := ask(r)
	report("More peak memory with teams", "≤ 50 MB", after-before <= 50, "%d MB: %d against %d", after-before, after, before)

	producers := r.explicit()
	r.Put("~/workspaces/"+producers[0]+"/consumers/"+producers[len(producers)-1], nil)
	report("The ranking right after a change", "", true, "%s", ms(timed(func() { r.Get("~/removals").Want(200) })))
}
