package people

import (
	"github.com/bits-and-blooms/bitset"

	"github.com/weir/weir/internal/domain/topology"
	"github.com/weir/weir/internal/prose"
)

// Crowd counts some teams, and the people in them, each once.
type Crowd struct {
	Teams, People int
	// MembersUnknown says that one of the teams has members that People leaves out.
	MembersUnknown bool

	index *index
	teams *bitset.BitSet
}

// Names lists the teams in order.
func (c Crowd) Names() []string {
	names := make([]string, 0, c.Teams)
	if c.Teams > 0 {
		for team := range c.teams.EachSet() {
			names = append(names, c.index.teams[team].Name)
		}
	}
	return names
}

// Headcount is "41 people" or "at least 3 people", and empty if no member is known.
func (c Crowd) Headcount() string {
	switch {
	case !c.MembersUnknown:
		return headcount(c.People)
	case c.People > 0:
		return "at least " + headcount(c.People)
	}
	return ""
}

func headcount(people int) string {
	if people == 1 {
		return "1 person"
	}
	return prose.Number(people) + " people"
}

// String is "3 teams, with 41 people".
func (c Crowd) String() string {
	if c.Teams == 0 {
		return "no team"
	}
	if c.Headcount() == "" {
		return prose.Count(c.Teams, "team")
	}
	return prose.Count(c.Teams, "team") + ", with " + c.Headcount()
}

// Does makes the crowd the subject of a sentence: "3 teams, with 41 people, can read it".
func (c Crowd) Does(what string) string {
	if c.Teams == 0 || c.Headcount() == "" {
		return c.String() + " " + what
	}
	return c.String() + ", " + what
}

func (x *index) peopleIn(teams *bitset.BitSet) *bitset.BitSet {
	people := &bitset.BitSet{}
	for team := range teams.EachSet() {
		people.InPlaceUnion(x.members[team])
	}
	return people
}

func (x *index) crowd(teams, people *bitset.BitSet) Crowd {
	c := Crowd{Teams: int(teams.Count()), People: int(people.Count()), index: x, teams: teams}
	for team := range teams.EachSet() {
		c.MembersUnknown = c.MembersUnknown || !x.teams[team].MembersKnown
	}
	return c
}

// leftOut returns the teams of before that after lacks, and those of their people who are in none of after's teams.
func (x *index) leftOut(before, after *bitset.BitSet) (teams, people *bitset.BitSet) {
	teams = before.Difference(after)
	people = x.peopleIn(teams)
	if people.Any() {
		people.InPlaceDifference(x.peopleIn(after))
	}
	return teams, people
}

// insiders returns the teams that can read the whole of a state however it is shared.
func (x *index) insiders(w *topology.Workspace) *bitset.BitSet {
	unshared := target{w, x.accessTo(w.ID), x.accessTo(w.Project.ID), x.newAudience(nil)}
	teams := x.readEverything.Clone()
	for _, list := range [][]Access{unshared.own, unshared.project} {
		for _, access := range list {
			team := x.number[access.TeamID]
			teams.SetTo(team, x.way(team, unshared).Level == State)
		}
	}
	return teams
}
