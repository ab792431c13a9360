package people_test

import (
	"fmt"
	"testing"

	"github.com/weir/weir/internal/domain/people"
	"github.com/weir/weir/internal/domain/topology"
	tt "github.com/weir/weir/internal/testkit/topologytest"
)

func described(events []topology.Event) (got []string) {
	for _, e := range events {
		got = append(got, fmt.Sprintf("%s [%s] [%s]", e.Action, e.Before, e.After))
	}
	return got
}

func TestEventsOfARoster(t *testing.T) {
	before := newEstate(tt.New()).team("devs", "dev-1", "dev-2").team("gone", "dev-9").team("hazy", "dev-8").roster
	after := newEstate(tt.New()).team("devs", "dev-2", "dev-3").team("new").team("hazy").roster
	after.Teams[1].Name, after.Teams[2].Permissions, after.Teams[3].MembersKnown = "developers", []string{"read-workspaces"}, false
	events := after.EventsSince(&before)
	equal(t, "events", described(events),
		"team_renamed [devs] [developers]", "team_member_added [] [developers: dev-3]", "team_member_removed [developers: dev-1] []",
		"team_removed [gone] []", "team_member_removed [gone: dev-9] []",
		"team_added [] [new]", "team_access_changed [] [new: read-workspaces in the organization]")
	equal(t, "for a viewer", described([]topology.Event{people.WithoutMember(events[1]), people.WithoutMember(events[6])}),
		"team_member_added [] [developers]", "team_access_changed [] [new: read-workspaces in the organization]")
	equal(t, "the first fetch", described(after.EventsSince(&people.Roster{})))
	after.Sight = people.SeesSome
	equal(t, "the token lost its rights", described(after.EventsSince(&before)))
}

func TestEventsOfAList(t *testing.T) {
	before := &people.List{Sight: people.SeesAll, Project: "data", Access: []people.Access{{TeamID: "1", Role: "read"}, {TeamID: "2", Role: "write"}}}
	after := &people.List{Sight: people.SeesAll, Project: "renamed", Access: []people.Access{{TeamID: "1", Role: "read"}, {TeamID: "2", Role: "custom", Runs: "plan"}}}
	equal(t, "events", described(after.EventsSince(before, nil, &people.Roster{Teams: []people.Team{{ID: "2", Name: "dba"}}})),
		"team_access_changed [dba: write in the project renamed] [dba: custom (state none, runs plan) in the project renamed]")
}
