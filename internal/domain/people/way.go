package people

import (
	"cmp"
	"slices"
	"strings"

	"github.com/weir/weir/internal/domain/problem"
	"github.com/weir/weir/internal/domain/topology"
	"github.com/weir/weir/internal/prose"
)

// Via says what lets a team get at a state.
type Via string

// The ways to a state, the most direct first.
const (
	ViaWorkspace    Via = "workspace"
	ViaProject      Via = "project"
	ViaOrganization Via = "organization"
	// ViaConsumer is a plan in a workspace that may read the state. A plan runs any code, with that workspace's access.
	ViaConsumer Via = "consumer"
)

// MaxThrough is how many consumers a Route names. Under global sharing there may be thousands for each team.
const MaxThrough = 50

// Way is how one team gets at one state: its strongest way, and of those the most direct.
type Way struct {
	Team      *Team
	Workspace *topology.Workspace
	Level     Level
	Via       Via

	// access is set for ViaWorkspace and ViaProject, and the rest for ViaConsumer.
	access   Access
	audience *audience
	index    *index
}

// Route is the workspaces in which a plan can read a state: the first MaxThrough by name, and the number of all.
type Route struct {
	First []*topology.Workspace
	Total int
}

func (r *Route) add(w *topology.Workspace) {
	r.Total++
	if r.Total <= MaxThrough {
		r.First = append(r.First, w)
	}
}

// target is a state with all that decides who can get at it.
type target struct {
	*topology.Workspace
	own, project []Access
	audience     *audience
}

func (x *index) target(w *topology.Workspace) target {
	return target{w, x.accessTo(w.ID), x.accessTo(w.Project.ID), x.audienceNow(w)}
}

func (x *index) allTargets() []target {
	targets := make([]target, len(x.graph.Workspaces()))
	for i, w := range x.graph.Workspaces() {
		targets[i] = x.target(w)
	}
	return targets
}

// way is the one rule by which a team gets at a state. The Level is Nothing if it cannot.
func (x *index) way(team uint, state target) Way {
	best := Way{Team: x.teams[team], Workspace: state.Workspace}
	offer := func(via Via, r right, access Access) {
		level := r.reads
		if r.runsCodeIn(state.ExecutionMode) {
			level = State
		}
		if level > best.Level {
			best.Level, best.Via, best.access = level, via, access
		}
	}
	for _, access := range state.own {
		if access.TeamID == best.Team.ID {
			offer(ViaWorkspace, access.right(), access)
		}
	}
	for _, access := range state.project {
		if access.TeamID == best.Team.ID {
			offer(ViaProject, access.right(), access)
		}
	}
	if x.readEverything.Test(team) {
		offer(ViaOrganization, right{reads: State}, Access{})
	}
	if best.Level < State && state.audience.teams.Test(team) {
		best.Level, best.Via, best.audience, best.index = State, ViaConsumer, state.audience, x
	}
	return best
}

// Through is empty unless the way is ViaConsumer. It is also empty if the team has yet to create that consumer.
func (w Way) Through() Route {
	if w.Via != ViaConsumer {
		return Route{}
	}
	team := w.index.number[w.Team.ID]
	if known, ok := w.audience.routes.Load(team); ok {
		return known.(Route)
	}
	var route Route
	for _, i := range w.audience.workspaces {
		if w.index.planners[i].Test(team) {
			route.add(w.index.graph.Workspaces()[i])
		}
	}
	w.audience.routes.Store(team, route)
	return route
}

// How says in a few words what gives the team its way.
func (w Way) How() string {
	role := w.access.String()
	if w.Level == Outputs {
		role = "outputs only"
	}
	switch w.Via {
	case ViaWorkspace:
		return "workspace: " + role
	case ViaProject:
		return "project " + cmp.Or(w.Workspace.Project.Name, w.Workspace.Project.ID) + ": " + role
	case ViaOrganization:
		return string(ViaOrganization)
	}
	route := w.Through()
	may := "may create a workspace in the project " + w.audience.createsIn[w.index.number[w.Team.ID]]
	if route.Total > 0 {
		may = "may plan in " + route.First[0].Name
	}
	if route.Total > 1 {
		may += " and " + prose.Number(route.Total-1) + " more"
	}
	switch w.Workspace.Sharing {
	case topology.SharingGlobal:
		return may + ", as this state is shared globally"
	case topology.SharingProject:
		return may + ", as this state is shared with its project"
	}
	return may + ", which may read this state"
}

// Answer is some ways to states, with its limits.
type Answer struct {
	Ways []Way
	// Gaps says why a team, a member or a token may be missing. The answer is complete if it is empty.
	Gaps []string
	// Notes names those who can get in by means that are not a team's access.
	Notes        []string
	PullRequests []Repository
}

// WhoCanRead lists each team that can get at a state once: the strongest first, and then from the widest right to the least expected.
func (d *Directory) WhoCanRead(w *topology.Workspace) Answer {
	x := d.index()
	state := x.target(w)
	var ways []Way
	for team := range uint(len(x.teams)) {
		if way := x.way(team, state); way.Level > Nothing {
			ways = append(ways, way)
		}
	}
	order := []Via{ViaOrganization, ViaProject, ViaWorkspace, ViaConsumer}
	slices.SortStableFunc(ways, func(a, b Way) int {
		return cmp.Or(cmp.Compare(b.Level, a.Level), slices.Index(order, a.Via)-slices.Index(order, b.Via))
	})
	repositories := d.pullRequests(w)
	notes := append(pullRequestNotes(repositories), d.otherWaysIn(state, ways)...)
	return Answer{Ways: ways, Gaps: d.gapsOf(state, ways), Notes: notes, PullRequests: repositories}
}

// ReachOfTeam lists by name the states that a team can get at. The team is given by its name, in any case, or by its id.
func (d *Directory) ReachOfTeam(nameOrID string) (Answer, error) {
	x := d.index()
	var names []string
	for i, team := range x.teams {
		if team.ID == nameOrID || strings.EqualFold(team.Name, strings.TrimSpace(nameOrID)) {
			return d.reach([]uint{uint(i)}), nil
		}
		names = append(names, team.Name)
	}
	return Answer{}, d.notFound("team_not_found", "Weir knows no team %q in %s.", nameOrID, names)
}

// ReachOfUser is ReachOfTeam for all the teams of a person. Each state comes once, by the best way of any of them.
func (d *Directory) ReachOfUser(username string) (Answer, error) {
	var teams []uint
	var everyone []string
	for i, team := range d.index().teams {
		if slices.ContainsFunc(team.Members, func(member string) bool { return strings.EqualFold(member, strings.TrimSpace(username)) }) {
			teams = append(teams, uint(i))
		}
	}
	if len(teams) > 0 {
		return d.reach(teams), nil
	}
	if strings.Contains(username, "@") {
		return Answer{}, problem.New(problem.NotFound, "user_not_found", "Give the person's username. Weir keeps no email addresses.")
	}
	for _, team := range d.index().teams {
		everyone = append(everyone, team.Members...)
	}
	return Answer{}, d.notFound("user_not_found", "Weir knows no member %q of a team in %s.", username, everyone)
}

// notFound adds the gaps, as the name may be right and hidden from the token.
func (d *Directory) notFound(code, format, name string, known []string) error {
	hints := append([]string{prose.Question(name, known...)}, d.rosterGaps()...)
	return problem.New(problem.NotFound, code, format+"%s", name, d.graph.Org.Name, strings.Join(hints, " "))
}

func (d *Directory) reach(teams []uint) Answer {
	x := d.index()
	directness := []Via{ViaWorkspace, ViaProject, ViaOrganization, ViaConsumer}
	var ways []Way
	for _, state := range x.targets() {
		var best Way
		for _, team := range teams {
			way := x.way(team, state)
			if way.Level > best.Level || way.Level == best.Level && way.Via != best.Via && slices.Index(directness, way.Via) < slices.Index(directness, best.Via) {
				best = way
			}
		}
		if best.Level > Nothing {
			ways = append(ways, best)
		}
	}
	return Answer{Ways: ways, Gaps: d.Gaps()}
}
