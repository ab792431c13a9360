package people_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/weir/weir/internal/domain/people"
	"github.com/weir/weir/internal/domain/plan"
	"github.com/weir/weir/internal/domain/topology"
	tt "github.com/weir/weir/internal/testkit/topologytest"
)

func shop() *estate {
	graph := tt.New().Add("rds", tt.Global, holding("aws_db_instance", "random_password")).Add("keys", holding("tls_private_key")).Add("dns", tt.Global).
		Read("rds", "api").Grant("keys", "api", "web", "batch")
	return newEstate(graph).
		team("api-devs", "dev-1", "dev-2", "dev-3").may("write", "ws-api").
		team("web-devs", "dev-3", "dev-4", "dev-5", "root").may("plan", "ws-web").
		team("ops", "ops-1").may("write", "ws-batch", "ws-api")
}

func TestRemovalsAndStakesAreRanked(t *testing.T) {
	d, _ := shop().directory()
	var removals, stakes []string
	for _, r := range d.Removals() {
		consumer := "*"
		if r.Consumer != nil {
			consumer = r.Consumer.Name
		}
		removals = append(removals, fmt.Sprint(r.Producer.Name, " ", consumer, " ", r.Losers.Names(), " ", r.Losers.People))
	}
	equal(t, "removals", removals, "rds * [web-devs] 2", "keys api [api-devs] 2", "keys web [web-devs] 2")
	for _, s := range d.Stakes() {
		stakes = append(stakes, fmt.Sprint(s.Workspace.Name, ": ", s.All, "; ", s.Outsiders, "; ", s.Consumers))
	}
	equal(t, "stakes", stakes, "rds: 4 teams, with 7 people; 3 teams, with 6 people; 5", "keys: 4 teams, with 7 people; 3 teams, with 6 people; 3")
}

func TestEffectOfAPlan(t *testing.T) {
	narrow := func(producer string, keep ...string) plan.Step {
		return plan.Step{Action: plan.SetSharing, Producer: producer, Sharing: topology.SharingExplicit, Consumers: append([]string{}, keep...)}
	}
	revoke := func(consumer string) plan.Step {
		return plan.Step{Action: plan.Revoke, Producer: "ws-keys", Consumer: consumer}
	}
	grant := plan.Step{Action: plan.Grant, Producer: "ws-batch", Consumer: "ws-web"}
	d, _ := shop().directory()
	equal(t, "narrow", d.Effect([]plan.Step{narrow("ws-rds")}), "3 teams, with 6 people, can no longer reach this state.")
	equal(t, "another way is left", d.Effect([]plan.Step{revoke("ws-batch")}))
	equal(t, "both ways go", d.Effect([]plan.Step{revoke("ws-batch"), revoke("ws-api")}), "2 teams, with 3 people, can no longer reach this state.")
	equal(t, "several", d.Effect([]plan.Step{narrow("ws-rds", "ws-api"), narrow("ws-dns", "ws-web"), grant}),
		"3 teams, with 5 people, can no longer reach one or more of 2 states.", "1 team, with 3 people, can now reach the state of batch.")

	partial := shop()
	partial.roster.Sight, partial.roster.Teams[2].Members, partial.roster.Teams[2].MembersKnown = people.SeesSome, nil, false
	d, g := partial.directory()
	equal(t, "partial", d.Effect([]plan.Step{grant}), "As far as Weir can see, 1 team can now reach this state.")
	equal(t, "off", people.New(g, people.Facts{}).Effect([]plan.Step{grant}))
}

// The ranking counts with sets of bits. Taking each grant away and asking again must give the same.
func TestRemovalsAgreeWithAskingAgain(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	name := func() string { return fmt.Sprint("w", random.IntN(8)) }
	accesses := []people.Access{{Role: "read"}, {Role: "plan"}, {Role: "admin"}, {Role: "custom", StateVersions: "read-outputs"}, {Role: "custom", Runs: "plan"}}
	readers := func(e *estate) (teams, members []string) {
		for _, way := range e.whoCanRead("w0").Ways {
			if way.Level == people.State {
				teams, members = append(teams, way.Team.Name), append(members, way.Team.Members...)
			}
		}
		return slices.Sorted(slices.Values(teams)), slices.Compact(slices.Sorted(slices.Values(members)))
	}
	for range 200 {
		e := newEstate(tt.New().Add("w0").Add(name(), tt.Local).Add(name(), tt.InProject("other")).Grant("w0", "w1", "w2", "w3", "w4"))
		for i := range 6 {
			e.team(fmt.Sprint("team-", i), fmt.Sprint("a-", random.IntN(5)), fmt.Sprint("b-", random.IntN(5)))
			for range 2 {
				e.give(accesses[random.IntN(len(accesses))], []string{tt.ID(name()), tt.ID(name()), "prj-other"}[random.IntN(3)])
			}
		}
		d, g := e.directory()
		teams, members := readers(e)
		grants := e.Workspace("w0").Grants
		for i, removal := range d.RemovalsOf(tt.Get(g, "w0")) {
			e.Workspace("w0").Grants = slices.Delete(slices.Clone(grants), i, i+1)
			teamsLeft, membersLeft := readers(e)
			equal(t, "teams", removal.Losers.Names(), topology.Without(teams, teamsLeft)...)
			if want := len(members) - len(membersLeft); removal.Losers.People != want {
				t.Fatalf("%d people lose it, want %d", removal.Losers.People, want)
			}
		}
	}
}
