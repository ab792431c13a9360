package people

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/weir/weir/internal/domain/topology"
)

// The values of an event about a team are its name, then this, then the access or the member.
const afterTeam = ": "

const partialReason = "Weir's token sees only some teams, so this may be a change in what it sees."

// recorder makes the events between two fetches. It makes none if the token's sight changed, as the difference then says nothing of the teams.
type recorder struct {
	before, after Sight
	events        []topology.Event
}

func (r *recorder) record(action topology.EventAction, workspace *topology.Ref, before, after string) {
	if r.before == Unread || r.before != r.after || before == after {
		return
	}
	event := topology.Event{Action: action, Source: topology.SourceOutside, Producer: workspace, Before: before, After: after}
	if r.after == SeesSome {
		event.Reason = partialReason
	}
	r.events = append(r.events, event)
}

// EventsSince lists what has happened to the teams since an earlier roster.
func (r *Roster) EventsSince(earlier *Roster) []topology.Event {
	history := recorder{before: earlier.Sight, after: r.Sight}
	before, after := earlier.byID(), r.byID()
	for _, id := range keysOfBoth(before, after) {
		was, is := before[id], after[id]
		name := cmp.Or(is.Name, was.Name)
		switch {
		case was.ID == "":
			history.record(topology.TeamAdded, nil, "", name)
		case is.ID == "":
			history.record(topology.TeamRemoved, nil, name, "")
		default:
			history.record(topology.TeamRenamed, nil, was.Name, is.Name)
		}
		history.record(topology.TeamAccessChanged, nil, permissionsValue(name, was.Permissions), permissionsValue(name, is.Permissions))
		// Members that could not be listed have not left.
		if was.ID != "" && !was.MembersKnown || is.ID != "" && !is.MembersKnown {
			continue
		}
		for _, member := range topology.Without(is.Members, was.Members) {
			history.record(topology.TeamMemberAdded, nil, "", name+afterTeam+member)
		}
		for _, member := range topology.Without(was.Members, is.Members) {
			history.record(topology.TeamMemberRemoved, nil, name+afterTeam+member, "")
		}
	}
	return history.events
}

func permissionsValue(team string, permissions []string) string {
	if len(permissions) == 0 {
		return ""
	}
	return team + afterTeam + strings.Join(permissions, ", ") + " in the organization"
}

func (r *Roster) byID() map[string]Team {
	teams := make(map[string]Team, len(r.Teams))
	for _, team := range r.Teams {
		teams[team.ID] = team
	}
	return teams
}

// EventsSince lists the changes of access since an earlier list. workspace is nil for a project's, and the roster names the teams.
func (l *List) EventsSince(earlier *List, workspace *topology.Ref, roster *Roster) []topology.Event {
	teams := roster.byID()
	values := func(list *List) map[string]string {
		byTeam := map[string]string{}
		for _, access := range list.Access {
			byTeam[access.TeamID] = cmp.Or(teams[access.TeamID].Name, access.TeamID) + afterTeam + access.String()
			if l.Project != "" {
				byTeam[access.TeamID] += " in the project " + l.Project
			}
		}
		return byTeam
	}
	history := recorder{before: earlier.Sight, after: l.Sight}
	before, after := values(earlier), values(l)
	for _, id := range keysOfBoth(before, after) {
		history.record(topology.TeamAccessChanged, workspace, before[id], after[id])
	}
	return history.events
}

func keysOfBoth[V any](a, b map[string]V) []string {
	keys := slices.AppendSeq(slices.Collect(maps.Keys(a)), maps.Keys(b))
	slices.Sort(keys)
	return slices.Compact(keys)
}

// WithoutMember returns an event as it is shown to someone who may not see the names of members.
func WithoutMember(e topology.Event) topology.Event {
	if e.Action == topology.TeamMemberAdded || e.Action == topology.TeamMemberRemoved {
		e.Before, _, _ = strings.Cut(e.Before, afterTeam)
		e.After, _, _ = strings.Cut(e.After, afterTeam)
	}
	return e
}
