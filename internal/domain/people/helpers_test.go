package people_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/weir/weir/internal/domain/people"
	"github.com/weir/weir/internal/domain/scan"
	"github.com/weir/weir/internal/domain/topology"
	tt "github.com/weir/weir/internal/testkit/topologytest"
)

// estate is a graph with teams, as an owner's token sees them. A team's id is its name.
type estate struct {
	*tt.Builder
	roster people.Roster
	access map[string][]people.Access
}

func newEstate(graph *tt.Builder) *estate {
	e := &estate{Builder: graph, roster: people.Roster{Sight: people.SeesAll, TokensKnown: true}, access: map[string][]people.Access{}}
	return e.team(people.Owners, "root")
}

func (e *estate) team(name string, members ...string) *estate {
	e.roster.Teams = append(e.roster.Teams, people.Team{ID: name, Name: name, Members: members, MembersKnown: true})
	return e
}

func (e *estate) lastTeam() *people.Team { return &e.roster.Teams[len(e.roster.Teams)-1] }

// may gives the latest team a role in the workspaces and projects with these ids.
func (e *estate) may(role string, ids ...string) *estate {
	return e.give(people.Access{Role: role}, ids...)
}

func (e *estate) give(access people.Access, ids ...string) *estate {
	access.TeamID = e.lastTeam().ID
	for _, id := range ids {
		e.access[id] = append(e.access[id], access)
	}
	return e
}

func (e *estate) facts() people.Facts {
	g := e.Graph()
	facts := people.Facts{On: true, Roster: &e.roster, Lists: map[string]*people.List{}}
	for _, w := range g.Workspaces() {
		facts.Lists[w.ID] = &people.List{Sight: e.roster.Sight, Access: e.access[w.ID]}
	}
	for _, project := range g.Org.Projects {
		facts.Lists[project.ID] = &people.List{Sight: e.roster.Sight, Project: project.Name, Access: e.access[project.ID]}
	}
	return facts
}

func (e *estate) directory() (*people.Directory, *topology.Graph) {
	g := e.Graph()
	return people.New(g, e.facts()), g
}

func (e *estate) whoCanRead(name string) people.Answer {
	d, g := e.directory()
	return d.WhoCanRead(tt.Get(g, name))
}

// lines describes each way that is not the owners'.
func lines(answer people.Answer) []string {
	var described []string
	for _, way := range answer.Ways {
		if way.Team.Name != people.Owners {
			described = append(described, fmt.Sprintf("%s %s %s", way.Team.Name, way.Level, way.Via))
		}
	}
	return described
}

func holding(types ...string) tt.Option {
	return func(w *topology.Workspace) { w.State.Types = scan.TypesOf(types...) }
}

func equal(t *testing.T, what string, got []string, want ...string) {
	t.Helper()
	if diff := cmp.Diff(want, got, cmpopts.EquateEmpty()); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

func says(sentences []string, part string) bool {
	return slices.ContainsFunc(sentences, func(sentence string) bool { return strings.Contains(sentence, part) })
}
