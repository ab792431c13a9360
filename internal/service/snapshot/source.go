package snapshot

import (
	"context"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/weir/weir/internal/domain/mirror"
	"github.com/weir/weir/internal/domain/organization"
	"github.com/weir/weir/internal/domain/people"
	"github.com/weir/weir/internal/domain/problem"
)

// Notes says what could not be fetched, and why.
func (s *Snapshot) Notes() []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.notes)
}

// Discover makes a snapshot a refetch.Fetcher. The list is as new as the command, so it sends no request.
func (s *Snapshot) Discover(ctx context.Context, _, nameOrID string) (string, error) {
	view, err := s.View(ctx)
	if err != nil {
		return "", err
	}
	if w, ok := view.Find(nameOrID); ok {
		return w.ID, nil
	}
	return "", nil
}

// Access is the other half of a refetch.Fetcher. It leaves no doubt: a list is either as new as the command, or unknown.
func (s *Snapshot) Access(ctx context.Context, _ string, ids []string, _ time.Time) (doubt string, err error) {
	return "", s.Fetch(ctx, Of(Grants, ids...))
}

// source is a snapshot as its catalog reads it.
type source struct{ *Snapshot }

func (s source) Organizations(ctx context.Context) ([]mirror.Organization, error) {
	org, err := s.Organization(ctx, s.Org())
	return []mirror.Organization{org}, err
}

func (s source) Organization(_ context.Context, name string) (mirror.Organization, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	n := len(s.workspaces)
	return mirror.Organization{
		Name: s.org.Name, Workspaces: n, FullyVisible: s.org.FullyVisible, ListedAt: new(s.listedAt),
		Sync: mirror.SyncStatus{State: mirror.SyncIdle, Done: n, Total: n, CompletedAt: new(s.listedAt), Notes: slices.Clone(s.notes)},
	}, s.require(name)
}

func (s source) Revisions(_ context.Context, name string) (mirror.Revisions, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return mirror.Revisions{Org: s.org.Name, Latest: s.org.Revision, Published: s.org.Revision}, s.require(name)
}

func (s source) Update(_ context.Context, _ string, since int64) (organization.Update, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	update := organization.Update{Org: s.org, Rules: s.options.Rules}
	update.People = people.Facts{On: s.options.ReadTeams, Roster: s.teams.roster, Lists: maps.Clone(s.teams.lists)}
	for _, e := range s.workspaces {
		if e.known.Revision > since {
			// A graph keeps its workspaces, so it gets copies.
			update.Workspaces = append(update.Workspaces, new(e.known.Workspace))
		}
	}
	return update, nil
}

func (s source) Freshness(_ context.Context, _ string, ids []string) (map[string]mirror.Freshness, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	all := make(map[string]mirror.Freshness, len(ids))
	for _, id := range ids {
		if e := s.workspaces[id]; e != nil {
			all[id] = e.freshness
		}
	}
	return all, nil
}

func (s source) require(name string) error {
	if strings.EqualFold(name, s.Org()) {
		return nil
	}
	return problem.New(problem.NotFound, "organization_not_found", "This snapshot is of %s, and not of %q.", s.Org(), name)
}
