package fetch

import (
	"context"
	"slices"
	"strings"

	"github.com/weir/weir/internal/domain/people"
	"github.com/weir/weir/internal/domain/topology"
	"github.com/weir/weir/internal/hcp"
)

// Roster fetches an organization's teams with their members and tokens.
func (s Source) Roster(ctx context.Context) (*people.Roster, error) {
	org, err := s.Client.Organization(ctx, s.Org)
	if err != nil {
		return nil, err
	}
	roster := &people.Roster{Sight: sightIn(org)}
	roster.Teams, err = s.Client.Teams(ctx, s.Org)
	if hcp.IsNotFound(err) {
		err = s.rosterWithoutTeams(ctx, org, roster, err)
	}
	if err != nil {
		return nil, err
	}
	slices.SortFunc(roster.Teams, func(a, b people.Team) int { return strings.Compare(a.ID, b.ID) })
	// Every organization has owners, so a list without them is not whole, whatever the token may do.
	if !roster.Groups && !slices.ContainsFunc(roster.Teams, func(t people.Team) bool { return t.Name == people.Owners }) {
		roster.Sight = people.SeesSome
	}
	if roster.Sight == people.SeesSome {
		return roster, nil
	}
	return roster, s.addTokens(ctx, roster)
}

func sightIn(org hcp.Organization) people.Sight {
	if org.Owns {
		return people.SeesAll
	}
	return people.SeesSome
}

// rosterWithoutTeams covers the two kinds of organization that may have no list of teams. For any other it returns refusal.
func (s Source) rosterWithoutTeams(ctx context.Context, org hcp.Organization, roster *people.Roster, refusal error) error {
	free, err := s.Client.LacksTeams(ctx, s.Org)
	switch {
	case hcp.IsTransient(err):
		return err
	case free:
		roster.Sight, roster.Teams = people.SeesAll, []people.Team{{ID: people.Owners, Name: people.Owners}}
		return nil
	}
	roster.Groups = true
	roster.Teams, err = s.Client.Groups(ctx, org)
	if hcp.IsNotFound(err) {
		return refusal
	}
	return err
}

// addTokens leaves the tokens unknown if a list of them is refused, and fails only on a fault that may pass.
func (s Source) addTokens(ctx context.Context, roster *people.Roster) error {
	refused := func(err error) error {
		if hcp.IsTransient(err) || ctx.Err() != nil {
			return err
		}
		return nil
	}
	byTeam, err := s.Client.TeamTokens(ctx, s.Org)
	if err != nil {
		return refused(err)
	}
	switch token, err := s.Client.OrganizationToken(ctx, s.Org); {
	case err == nil:
		roster.OrganizationToken = &token
	case !hcp.IsNotFound(err):
		return refused(err)
	}
	for i := range roster.Teams {
		roster.Teams[i].Tokens = byTeam[roster.Teams[i].ID]
	}
	roster.TokensKnown = true
	return nil
}

// TeamSubject is a workspace or a project to which teams can have access.
type TeamSubject struct {
	ID string
	// Project is a project's name, and empty for a workspace.
	Project string
}

// TeamList fetches the teams' access to a workspace or a project, with a token of this sight.
// earlier may be nil. If the list has lost a team since, the token's rights are checked again, as it may be the token that has lost them.
func (s Source) TeamList(ctx context.Context, subject TeamSubject, sight people.Sight, earlier *people.List) (*people.List, error) {
	fetchAccess := s.Client.WorkspaceAccess
	if subject.Project != "" {
		fetchAccess = s.Client.ProjectAccess
	}
	access, err := fetchAccess(ctx, subject.ID)
	if err != nil {
		return nil, err
	}
	list := &people.List{Sight: sight, Project: subject.Project, Access: access}
	if sight == people.SeesAll && earlier != nil && len(topology.Without(earlier.IDs(), list.IDs())) > 0 {
		org, err := s.Client.Organization(ctx, s.Org)
		if err != nil {
			return nil, err
		}
		list.Sight = sightIn(org)
	}
	return list, nil
}
