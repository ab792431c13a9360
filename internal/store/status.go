package store

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/weir/weir/internal/domain/mirror"
	"github.com/weir/weir/internal/prose"
)

// Organizations lists the synced organizations by name.
func (s *Store) Organizations(ctx context.Context) ([]mirror.Organization, error) {
	return s.organizations(ctx, "")
}

// Organization returns one synced organization, whose name may be in any case.
func (s *Store) Organization(ctx context.Context, name string) (mirror.Organization, error) {
	orgs, err := s.organizations(ctx, name)
	if err != nil {
		return mirror.Organization{}, err
	}
	if name == "" || len(orgs) == 0 {
		return mirror.Organization{}, orgNotFound(name)
	}
	return orgs[0], nil
}

// Settled reports whether an organization's list is whole and nothing asked for remains unread.
// Rules are planned only then. Single facts may still be unknown.
func (s *Store) Settled(ctx context.Context, org string) (bool, error) {
	var settled bool
	err := s.pool.QueryRow(ctx, `
		SELECT EXISTS (
			SELECT FROM organizations o WHERE lower(name) = lower($1) AND listed_at IS NOT NULL AND error = '' AND NOT syncing
			AND NOT EXISTS (SELECT FROM readings WHERE org = o.name AND wanted > 0 AND fact <= $2)
		)`, org, FactGrants).Scan(&settled)
	return settled, err
}

// failedFetches is how many workspaces lack one kind of fact, with one of them and its cause.
type failedFetches struct {
	Fact  Fact
	Count int
	// Workspace is a name.
	Workspace, Error string
}

// statusRow is how an organization's sync stands in the database.
type statusRow struct {
	Name, Error           string
	SeesAll, Syncing      bool
	NeedsConfirmation     bool
	ListedAt, CompletedAt *time.Time
	Notes                 []string
	// Each of the Workspaces has FactsEach facts besides its settings. Unread is how many facts a sync still waits for.
	ListTotal, Workspaces, FactsEach, Unread int
	Failures                                 []failedFetches
}

func (s *Store) organizations(ctx context.Context, name string) ([]mirror.Organization, error) {
	return collect(ctx, s.pool, scanOrganization, `
		SELECT name, sees_all, listed_at, completed_at, error, notes, syncing, list_total, needs_confirmation,
			1 + read_state::int + read_triggers::int + read_code::int + read_teams::int AS facts_each,
			(SELECT count(*) FROM workspaces WHERE org = o.name AND NOT gone) AS workspaces,
			CASE WHEN syncing THEN (SELECT count(*) FROM readings WHERE org = o.name AND wanted > 0)
				+ (SELECT count(*) FROM team_readings WHERE org = o.name AND wanted > 0) ELSE 0 END AS unread,
			(SELECT json_agg(failed ORDER BY fact) FROM (
				SELECT DISTINCT ON (r.fact) r.fact, count(*) OVER (PARTITION BY r.fact), w.name AS workspace, r.error
				FROM readings r JOIN workspaces w ON w.id = r.workspace_id AND w.org = r.org
				WHERE r.org = o.name AND r.error <> '' ORDER BY r.fact, w.name) failed) AS failures
		FROM organizations o WHERE active AND $1 IN ('', lower(name)) ORDER BY lower(name)`, strings.ToLower(name))
}

func scanOrganization(row pgx.CollectableRow) (mirror.Organization, error) {
	r, err := pgx.RowToStructByName[statusRow](row)
	if err != nil {
		return mirror.Organization{}, err
	}
	o := mirror.Organization{
		Name: r.Name, Workspaces: r.Workspaces, FullyVisible: r.SeesAll, ListedAt: r.ListedAt,
		Sync: mirror.SyncStatus{CompletedAt: r.CompletedAt, Error: r.Error, Notes: r.Notes, NeedsConfirmation: r.NeedsConfirmation},
	}
	o.Sync.State, o.Sync.Done, o.Sync.Total = mirror.SyncIdle, o.Workspaces, o.Workspaces
	if r.Syncing {
		o.Sync.State, o.Sync.Total = mirror.SyncRunning, max(o.Workspaces, r.ListTotal)
		o.Sync.Done = max(0, o.Workspaces-(r.Unread+r.FactsEach-1)/r.FactsEach)
	}
	if o.Sync.Error != "" {
		o.Sync.State = mirror.SyncFailing
	}
	for _, f := range r.Failures {
		o.Sync.Notes = append(o.Sync.Notes, f.note())
	}
	return o, nil
}

func (f failedFetches) note() string {
	what := [...]string{FactSettings: "settings", FactGrants: "consumer list", FactState: "state", FactTriggers: "run triggers", FactCode: "code"}[f.Fact]
	whose := prose.Count(f.Count, "workspace")
	return fmt.Sprintf("The %s of %s could not be read. Weir keeps what it knew and will try again. The cause for %s: %s",
		what, whose, f.Workspace, f.Error)
}
