package people

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/weir/weir/internal/domain/past"
	"github.com/weir/weir/internal/domain/plan"
	"github.com/weir/weir/internal/domain/topology"
	"github.com/weir/weir/internal/prose"
)

const whoSeesAll = "An owner's token, the owners team's or the organization's own sees them all."

// Gaps says why an answer about the whole organization may lack a team or a person. It is empty if it cannot.
func (d *Directory) Gaps() []string {
	gaps := d.rosterGaps()
	if !d.Known() {
		return gaps
	}
	gaps = append(gaps, d.globalGaps()...)
	unknown := 0
	for _, w := range d.graph.Workspaces() {
		if !w.GrantsKnown {
			unknown++
		}
	}
	if unknown > 0 {
		gaps = append(gaps, "Weir has not fetched "+prose.Count(unknown, "consumer list")+", so a team may be able to plan its way to more.")
	}
	return append(gaps, d.memberGaps(d.index().teams)...)
}

// gapsOf is Gaps for the ways to one state.
func (d *Directory) gapsOf(state target, ways []Way) []string {
	gaps := d.rosterGaps()
	if !d.Known() {
		return gaps
	}
	gaps = append(gaps, d.stateGaps(state.Workspace, state.audience)...)
	teams := make([]*Team, len(ways))
	for i, way := range ways {
		teams[i] = way.Team
	}
	gaps = append(gaps, d.memberGaps(teams)...)
	if d.Roster.Sight == SeesAll && !d.Roster.TokensKnown {
		gaps = append(gaps, "The tokens of teams could not be listed.")
	}
	return gaps
}

// stateGaps says which of the lists behind one state and its audience are unknown.
func (d *Directory) stateGaps(w *topology.Workspace, readers *audience) []string {
	var gaps []string
	switch x := d.index(); readers {
	case x.global:
		gaps = d.globalGaps()
	case x.inProject[w.Project.ID]:
		gaps = d.listGaps(readers.workspaces, nil)
	default:
		gaps = d.listGaps(append(slices.Clone(readers.workspaces), d.graph.Index(w)), nil)
	}
	if !w.GrantsKnown {
		return append(gaps, "Weir has not fetched the consumer list of "+w.Name+", so who can plan in its consumers is unknown.")
	}
	return gaps
}

func (d *Directory) rosterGaps() []string {
	switch {
	case !d.On:
		return []string{"Weir does not read teams, so who can get at a state is unknown. Set WEIR_READ_TEAMS=true."}
	case d.Roster == nil:
		return []string{"Weir had not read the teams by this time, so who can get at a state is unknown."}
	case d.Roster.Sight == Unread:
		return []string{"The teams could not be read, so who can get at a state is unknown. The cause: " + d.Roster.Fault + ". " + whoSeesAll}
	}
	var gaps []string
	if d.Roster.Fault != "" {
		gaps = append(gaps, "The teams may be out of date, as they could not be read again. The cause: "+d.Roster.Fault+".")
	}
	if d.Roster.Sight == SeesSome {
		gaps = append(gaps, "The upstream token sees only some teams and their access. "+whoSeesAll)
	}
	if d.Roster.Groups {
		gaps = append(gaps, "HCP Europe does not list the members of a group. Roles that are given to one person, or on an HCP project, are not listed either.")
	}
	if !d.graph.Org.Listed {
		gaps = append(gaps, "Weir has not finished listing the workspaces.")
	}
	return gaps
}

// listGaps counts the lists that are not known whole, of these workspaces, of their projects and of some more projects.
func (d *Directory) listGaps(workspaces []int, moreProjects []topology.Project) []string {
	if d.Roster.OwnersOnly() {
		return nil
	}
	var fault string
	unknown := func(id string) bool {
		list := d.Lists[id]
		if list != nil {
			fault = cmp.Or(fault, list.Fault)
		}
		// With a token that sees only some, no list is whole, and rosterGaps says so.
		return list == nil || list.Fault != "" || list.Sight != SeesAll && d.Roster.Sight == SeesAll
	}
	var unknownWorkspaces, unknownProjects int
	projects := map[string]bool{"": true}
	countProject := func(id string) {
		if !projects[id] && unknown(id) {
			unknownProjects++
		}
		projects[id] = true
	}
	for _, i := range workspaces {
		w := d.graph.Workspaces()[i]
		if unknown(w.ID) {
			unknownWorkspaces++
		}
		countProject(w.Project.ID)
	}
	for _, project := range moreProjects {
		countProject(project.ID)
	}
	var parts []string
	if unknownWorkspaces > 0 {
		parts = append(parts, prose.Count(unknownWorkspaces, "workspace"))
	}
	if unknownProjects > 0 {
		parts = append(parts, prose.Count(unknownProjects, "project"))
	}
	if len(parts) == 0 {
		return nil
	}
	gap := "Which teams have access to " + plan.List(parts) + " is unknown."
	if fault != "" {
		gap += " One cause: " + fault + "."
	}
	return []string{gap}
}

// memberGaps is empty where rosterGaps has given the reason already.
func (d *Directory) memberGaps(teams []*Team) []string {
	names := teamNames(teams, func(t *Team) bool { return !t.MembersKnown })
	if len(names) == 0 || d.Roster.Groups {
		return nil
	}
	return []string{"The members of " + plan.List(names) + " are unknown."}
}

func teamNames(teams []*Team, wanted func(*Team) bool) []string {
	var names []string
	for _, team := range teams {
		if wanted(team) {
			names = append(names, team.Name)
		}
	}
	return names
}

// otherWaysIn names those who can get at a state, or may, and are not among its ways.
func (d *Directory) otherWaysIn(state target, ways []Way) []string {
	if !d.Known() {
		return nil
	}
	inside := map[*Team]bool{}
	var joinable, joinableSecret bool
	for _, way := range ways {
		inside[way.Team] = way.Level == State
		// Nobody but an owner can add to the owners.
		if way.Team.Name != Owners {
			joinable, joinableSecret = joinable || !way.Team.Secret, joinableSecret || way.Team.Secret
		}
	}
	teams := d.index().teams
	var notes []string
	joiners := teamNames(teams, func(t *Team) bool {
		return !inside[t] && t.holds(joinsTeams...) && (joinable || joinableSecret && t.holds(seesSecretTeams))
	})
	if len(joiners) > 0 {
		notes = append(notes, "The members of "+plan.List(joiners)+" manage membership, so they can add themselves to a team that is listed.")
	}
	doubtful := teamNames(teams, func(t *Team) bool {
		creates := slices.ContainsFunc(state.project, func(a Access) bool { return a.TeamID == t.ID && a.Creates })
		return !inside[t] && (creates || t.holds(mayReadAll...))
	})
	if len(doubtful) > 0 {
		notes = append(notes, "The members of "+plan.List(doubtful)+" may be able to read it too: upstream does not say whether their permissions include state.")
	}
	return append(notes, d.organizationTokenNote())
}

func (d *Directory) organizationTokenNote() string {
	const power = "can manage every workspace and team"
	token := d.Roster.OrganizationToken
	switch {
	case !d.Roster.TokensKnown:
		return "The organization's own token, if it has one, " + power + "."
	case token == nil:
		return "The organization has no token of its own."
	case token.LastUsedAt == nil:
		return "The organization's own token " + power + "."
	}
	return fmt.Sprintf("The organization's own token %s. It was last used on %s.", power, past.Day(*token.LastUsedAt))
}
