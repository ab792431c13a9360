package api

import (
	"context"
	"net/http"
	"slices"
	"time"

	"github.com/danielgtaylor/huma/v2"

	"github.com/weir/weir/internal/domain/organization"
	"github.com/weir/weir/internal/domain/people"
	"github.com/weir/weir/internal/service/auth"
	"github.com/weir/weir/internal/service/history"
)

type teamsInput struct {
	WorkspaceParams
	PageParams
	AtParams
}

type teamReachInput struct {
	OrgParams
	Team string `path:"team" maxLength:"255" doc:"A team's name or id."`
	PageParams
	AtParams
}

type userReachInput struct {
	OrgParams
	User string `path:"user" maxLength:"255" doc:"A person's username."`
	PageParams
	AtParams
}

type removalsInput struct {
	OrgParams
	PageParams
}

func (s *server) teamRoutes() {
	tags := []string{tagAccess}
	register(s, huma.Operation{
		OperationID: "list-teams", Method: http.MethodGet, Path: workspacePath + "/teams", Tags: tags,
		Summary: "List the teams that can get at a workspace's state", Description: "Each comes once, by its strongest and then its most direct way.",
	}, s.listTeams)
	register(s, huma.Operation{
		OperationID: "list-team-reach", Method: http.MethodGet, Path: orgPath + "/teams/{team}/workspaces", Tags: tags,
		Summary: "List the states that a team can get at",
	}, func(ctx context.Context, in *teamReachInput) (*reply[reachListJSON], error) {
		return s.listReach(ctx, in.Org, in.AtParams, in.PageParams, func(d *people.Directory) (people.Answer, error) { return d.ReachOfTeam(in.Team) })
	})
	register(s, huma.Operation{
		OperationID: "list-user-reach", Method: http.MethodGet, Path: orgPath + "/users/{user}/workspaces", Tags: tags,
		Summary: "List the states that a person can get at", Description: "For editors and admins, as it shows the person's teams.",
	}, func(ctx context.Context, in *userReachInput) (*reply[reachListJSON], error) {
		if err := auth.From(ctx).RequireSeeMembers(in.Org); err != nil {
			return nil, err
		}
		return s.listReach(ctx, in.Org, in.AtParams, in.PageParams, func(d *people.Directory) (people.Answer, error) { return d.ReachOfUser(in.User) })
	})
	register(s, huma.Operation{
		OperationID: "list-removals", Method: http.MethodGet, Path: orgPath + "/removals", Tags: tags,
		Summary:     "Rank the grants and broad shares whose removal would take the most people away from the most secrets",
		Description: "The order is by the people who would lose the state, times its signs of secrets. Removing a broad share means narrowing it to its known readers.",
	}, s.listRemovals)
}

func (s *server) listTeams(ctx context.Context, in *teamsInput) (*reply[teamListJSON], error) {
	view, w, err := s.openWorkspaceAt(ctx, in.WorkspaceParams, in.AtParams, history.About{Audience: true, People: true})
	if err != nil {
		return nil, err
	}
	answer := view.People.WhoCanRead(w)
	withMembers := auth.From(ctx).CanSeeMembers(in.Org)
	list, err := listOf(answer.Ways, in.PageParams, func(way people.Way) string { return way.Team.ID }, func(way people.Way) teamJSON {
		return newTeam(way, withMembers, view.People.Roster.TokensKnown)
	})
	if err != nil {
		return nil, err
	}
	limits, err := s.newPeopleLimits(ctx, view, answer.Gaps, answer.Notes)
	return &reply[teamListJSON]{teamListJSON{
		List: list, PeopleLimits: limits, Secrets: newSecrets(view.Secrets(w)), PullRequests: convert(answer.PullRequests, newPullRequests),
	}}, err
}

func (s *server) listReach(ctx context.Context, org string, at AtParams, page PageParams, ask func(*people.Directory) (people.Answer, error)) (*reply[reachListJSON], error) {
	view, err := s.open(ctx, org)
	if err == nil {
		view, err = s.History.At(ctx, view, at.At, history.About{People: true})
	}
	if err != nil {
		return nil, err
	}
	answer, err := ask(view.People)
	if err != nil {
		return nil, err
	}
	list, err := listOf(answer.Ways, page, func(way people.Way) string { return way.Workspace.ID }, func(way people.Way) reachJSON {
		return reachJSON{newSubject(way.Workspace), newWay(way), newSecrets(view.Secrets(way.Workspace))}
	})
	if err != nil {
		return nil, err
	}
	limits, err := s.newPeopleLimits(ctx, view, answer.Gaps, nil)
	return &reply[reachListJSON]{reachListJSON{list, limits}}, err
}

func (s *server) listRemovals(ctx context.Context, in *removalsInput) (*reply[removalListJSON], error) {
	view, err := s.open(ctx, in.Org)
	if err != nil {
		return nil, err
	}
	key := func(r people.Removal) string { return r.Mark().String() }
	list, err := listOf(view.People.Removals(), in.PageParams, key, func(r people.Removal) removalJSON { return newRemoval(view.Graph, r) })
	if err != nil {
		return nil, err
	}
	limits, err := s.newPeopleLimits(ctx, view, slices.Concat(view.People.Gaps(), view.CoverageNotes()), nil)
	return &reply[removalListJSON]{removalListJSON{list, limits}}, err
}

// PeopleLimits goes with every answer about teams.
type PeopleLimits struct {
	Moment
	Complete  bool       `json:"complete" doc:"False if the answer may lack a team, a member or a token. The notes then say why, and which token would see all."`
	CheckedAt *time.Time `json:"checked_at" doc:"When the oldest of the lists of teams was read. Null if none was, and in an answer about the past."`
	Notes     []string   `json:"notes" doc:"The limits of the answer, and who else can get in, as sentences."`
}

func (s *server) newPeopleLimits(ctx context.Context, view *organization.View, gaps, notes []string) (PeopleLimits, error) {
	readAt, err := s.Catalog.TeamsReadAt(ctx, view)
	return PeopleLimits{newMoment(view), len(gaps) == 0, optionalTime(readAt), orEmpty(slices.Concat(gaps, notes, view.PastPeopleNotes()))}, err
}
