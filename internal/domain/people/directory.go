package people

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/bits-and-blooms/bitset"

	"github.com/weir/weir/internal/domain/topology"
)

// Directory answers questions about people, from the facts on teams and the graph of the same moment. It never changes.
type Directory struct {
	Facts
	graph *topology.Graph
	// Most revisions of a graph are never asked about people, so these are worked out at the first question.
	index    func() *index
	removals func() []Removal
	stakes   func() []Stake
	// globalGaps is listGaps for all workspaces and projects.
	globalGaps func() []string
}

// New returns the directory of a graph.
func New(g *topology.Graph, facts Facts) *Directory {
	d := &Directory{Facts: facts, graph: g}
	d.index = sync.OnceValue(func() *index { return newIndex(g, facts) })
	d.removals, d.stakes = sync.OnceValue(d.rankRemovals), sync.OnceValue(d.rankStakes)
	d.globalGaps = sync.OnceValue(func() []string { return d.listGaps(d.index().global.workspaces, g.Org.Projects) })
	return d
}

// Known reports whether any teams have been read.
func (d *Directory) Known() bool { return d.Roster != nil && d.Roster.Sight != Unread }

// index numbers the teams and the people, so that a set of either is a set of bits.
type index struct {
	graph *topology.Graph
	lists map[string]*List
	// teams is sorted by name. A team's number is its place there, and in members.
	teams   []*Team
	number  map[string]uint
	members []*bitset.BitSet
	// readEverything holds the teams whose permissions cover every workspace. They need no other way, so planners leaves those permissions out.
	readEverything *bitset.BitSet
	// planners holds, for each workspace of the graph, the teams that can run code in it.
	planners []*bitset.BitSet
	// The audiences of broad sharing are worked out once, and serve every workspace that has them. inProject is by the project's id.
	global    *audience
	inProject map[string]*audience
	// targets has every state, for the questions that go through them all.
	targets func() []target
}

func newIndex(g *topology.Graph, facts Facts) *index {
	x := &index{graph: g, number: map[string]uint{}, inProject: map[string]*audience{}}
	roster := cmp.Or(facts.Roster, &Roster{})
	// In the other cases no list is kept up to date.
	if roster.Sight != Unread && !roster.OwnersOnly() {
		x.lists = facts.Lists
	}
	x.numberTeams(roster)
	x.planners = make([]*bitset.BitSet, len(g.Workspaces()))
	byProject := map[string][]int{}
	everyone := make([]int, len(g.Workspaces()))
	for i, w := range g.Workspaces() {
		x.planners[i] = x.noTeams()
		for _, access := range slices.Concat(x.accessTo(w.ID), x.accessTo(w.Project.ID)) {
			if access.right().runsCodeIn(w.ExecutionMode) {
				x.planners[i].Set(x.number[access.TeamID])
			}
		}
		everyone[i], byProject[w.Project.ID] = i, append(byProject[w.Project.ID], i)
	}
	x.global = x.newAudience(everyone)
	for id, members := range byProject {
		x.inProject[id] = x.newAudience(members)
	}
	x.admitCreators()
	x.targets = sync.OnceValue(x.allTargets)
	return x
}

// numberTeams takes the roster's teams, and adds those that must exist although the token did not see them.
func (x *index) numberTeams(roster *Roster) {
	byID := map[string]*Team{}
	for i := range roster.Teams {
		byID[roster.Teams[i].ID] = &roster.Teams[i]
	}
	addUnseen := func(id string) {
		for _, access := range x.accessTo(id) {
			if byID[access.TeamID] == nil {
				byID[access.TeamID] = &Team{ID: access.TeamID, Name: access.TeamID}
			}
		}
	}
	for _, w := range x.graph.Workspaces() {
		addUnseen(w.ID)
		addUnseen(w.Project.ID)
	}
	for _, project := range x.graph.Org.Projects {
		addUnseen(project.ID)
	}
	hasOwners := slices.ContainsFunc(roster.Teams, func(t Team) bool { return t.Name == Owners })
	if roster.Sight != Unread && !roster.Groups && !hasOwners {
		byID[Owners] = &Team{ID: Owners, Name: Owners}
	}
	x.teams = slices.SortedFunc(maps.Values(byID), func(a, b *Team) int {
		return cmp.Or(strings.Compare(strings.ToLower(a.Name), strings.ToLower(b.Name)), strings.Compare(a.ID, b.ID))
	})
	x.readEverything = x.noTeams()
	person := map[string]uint{}
	for i, team := range x.teams {
		members := &bitset.BitSet{}
		for _, username := range team.Members {
			if _, numbered := person[username]; !numbered {
				person[username] = uint(len(person))
			}
			members.Set(person[username])
		}
		x.number[team.ID], x.members = uint(i), append(x.members, members)
		x.readEverything.SetTo(uint(i), team.readsEverything(roster.Groups))
	}
}

func (x *index) noTeams() *bitset.BitSet { return bitset.New(uint(len(x.teams))) }

// accessTo takes the id of a workspace or a project. It is nil for a list that is unknown.
func (x *index) accessTo(id string) []Access {
	if list := x.lists[id]; list != nil {
		return list.Access
	}
	return nil
}

// audience is the workspaces that may read a state, and the teams that can run code in one of them.
type audience struct {
	// workspaces holds places in the graph, in order.
	workspaces []int
	teams      *bitset.BitSet
	// createsIn names, by team, a project in which it can add a workspace to the audience.
	createsIn map[uint]string
	// routes remembers each team's Route, as the same one serves every state that is shared this broadly.
	routes sync.Map
}

func (x *index) newAudience(workspaces []int) *audience {
	a := &audience{workspaces: workspaces, teams: x.noTeams()}
	for _, i := range workspaces {
		a.teams.InPlaceUnion(x.planners[i])
	}
	return a
}

// admitCreators covers the teams that can run code in no workspace yet, but may create one. A new workspace reads whatever is shared broadly.
func (x *index) admitCreators() {
	for _, project := range x.graph.Org.Projects {
		for _, access := range x.accessTo(project.ID) {
			if right := access.right(); right.admin || right.plans && access.Creates {
				x.global.admit(x.number[access.TeamID], project.Name)
				x.inProject[project.ID].admit(x.number[access.TeamID], project.Name)
			}
		}
	}
}

// admit does nothing on the nil audience, which is that of an empty project.
func (a *audience) admit(team uint, project string) {
	if a == nil || a.teams.Test(team) {
		return
	}
	if a.createsIn == nil {
		a.createsIn = map[uint]string{}
	}
	a.teams.Set(team)
	a.createsIn[team] = project
}

// audienceOf is the audience of a producer under a mode. granted is its consumer list, which only explicit sharing uses.
func (x *index) audienceOf(producer *topology.Workspace, sharing topology.Sharing, granted []int) *audience {
	switch sharing {
	case topology.SharingGlobal:
		return x.global
	case topology.SharingProject:
		return x.inProject[producer.Project.ID]
	}
	return x.newAudience(granted)
}

func (x *index) audienceNow(producer *topology.Workspace) *audience {
	return x.audienceOf(producer, producer.Sharing, x.consumers(producer, topology.KindGrant))
}

// consumers lists the places of the workspaces at the other end of a producer's edges of one kind.
func (x *index) consumers(producer *topology.Workspace, kind topology.Kind) []int {
	var places []int
	for _, e := range x.graph.Out(producer) {
		if e.Kind == kind {
			places = append(places, x.graph.Index(e.Consumer))
		}
	}
	return places
}
