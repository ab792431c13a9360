package store

import (
	"context"
	"errors"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/weir/weir/internal/domain/people"
	"github.com/weir/weir/internal/platform/jobs"
)

// QueueTeams fetches teams and their access.
const QueueTeams jobs.Queue = "teams"

const (
	// teamsInterval is for the roster and the projects, which are few. A workspace's own list is read as often as its triggers.
	teamsInterval = 15 * time.Minute
	// rosterSubject stands for the roster among the ids of workspaces and projects.
	rosterSubject = ""
)

// DueTeams is the roster, or a list of teams' access, that is to be fetched.
type DueTeams struct {
	Org string
	// Subject is the id of a workspace or a project, and Project the name of the latter.
	Subject, Project string
	Wanted           bool
	// Sight is the token's, as the roster showed it. It is Unread if no list needs fetching.
	Sight people.Sight
}

// IsRoster reports whether it is the roster that is due.
func (d DueTeams) IsRoster() bool { return d.Subject == rosterSubject }

// DueTeams lists the next few. A sync fetches the workspace list and the grants first, as they matter more, and then the roster, which names the teams.
func (l *Lease) DueTeams(ctx context.Context) ([]DueTeams, error) {
	return collect(ctx, l.pool, pgx.RowToStructByName[DueTeams], `
		WITH ready AS MATERIALIZED (
			SELECT name, team_sight, EXISTS (SELECT FROM team_readings WHERE org = o.name AND subject = '' AND wanted > 0) AS awaits_roster
			FROM organizations o WHERE read_teams AND active AND NOT halted AND list_wanted = 0
			AND NOT EXISTS (SELECT FROM readings r WHERE r.org = o.name AND r.wanted > 0 AND r.fact = $2 AND r.due_at <= now())
		)
		SELECT org, subject, project, wanted > 0 AS wanted, team_sight AS sight FROM ready, LATERAL (
			(SELECT * FROM team_readings WHERE org = ready.name AND subject = '' AND due_at <= now())
			UNION ALL
			(SELECT * FROM team_readings WHERE org = ready.name AND subject <> '' AND due_at <= now() AND NOT awaits_roster ORDER BY due_at LIMIT $1)
		) due`, dueWindow, FactGrants)
}

// followTeamSubjects gives each workspace and project a reading, and takes it from those that are gone.
func (tx *orgTx) followTeamSubjects(batch *pgx.Batch) {
	batch.Queue(`
		WITH subjects AS (
			SELECT DISTINCT ON (subject) subject, project FROM organizations o, LATERAL (
				SELECT '' AS subject, '' AS project, true AS listed
				UNION ALL SELECT id, '', true FROM workspaces WHERE org = $1 AND NOT gone
				UNION ALL SELECT p->>'id', coalesce(nullif(p->>'name', ''), p->>'id'), true FROM jsonb_array_elements(o.projects) p
				UNION ALL SELECT project_id, coalesce(nullif(project_name, ''), project_id), false FROM workspaces
					WHERE org = $1 AND NOT gone AND project_id <> ''
			) found WHERE o.name = $1 AND o.read_teams ORDER BY subject, listed DESC
		), gone AS (
			DELETE FROM team_readings r WHERE org = $1 AND NOT EXISTS (SELECT FROM subjects WHERE subject = r.subject) RETURNING subject
		), ended AS (
			UPDATE team_spans SET until = greatest(since, span_moment())
			WHERE org = $1 AND until = 'infinity' AND subject IN (SELECT subject FROM gone)
		)
		INSERT INTO team_readings (org, subject, project)
		SELECT $1, subject, project FROM subjects s WHERE NOT EXISTS (SELECT FROM team_readings WHERE (org, subject, project) = ($1, s.subject, s.project))
		ON CONFLICT (org, subject) DO UPDATE SET project = excluded.project, due_at = now()`, tx.org)
}

// wantTeams asks for the readings that meet a condition, whose arguments start at $2.
func (tx *orgTx) wantTeams(batch *pgx.Batch, condition string, args ...any) {
	batch.Queue(`UPDATE team_readings SET wanted = nextval('tickets'), due_at = now() WHERE org = $1 AND (`+condition+`)`, append([]any{tx.org}, args...)...)
}

// markTeams sets the next reading after one that began at ticket. After a failure the wait doubles each time.
func (tx *orgTx) markTeams(batch *pgx.Batch, due DueTeams, ticket Ticket, fault *TeamsFault) {
	first, last := triggersInterval, triggersInterval
	switch {
	case fault != nil && fault.Transient:
		first, last = firstRetry, lastRetry
	case fault != nil:
		first, last = firstRefusalRetry, lastRefusalRetry
	case due.IsRoster() || due.Project != "":
		first, last = teamsInterval, teamsInterval
	}
	batch.Queue(`
		UPDATE team_readings SET wanted = CASE WHEN wanted > $3 THEN wanted ELSE 0 END,
			failures = CASE WHEN $4 THEN failures + 1 ELSE 0 END, read_at = CASE WHEN $4 THEN read_at ELSE now() END,
			due_at = now() + CASE WHEN wanted > $3 THEN '0' ELSE least($5::interval * 2 ^ least(failures, 12), $6::interval) END
		WHERE org = $1 AND subject = $2`, tx.org, due.Subject, ticket, fault != nil, first, last)
}

// RestTeamLists stops fetching an organization's lists of access, until a roster shows that they could add something.
func (l *Lease) RestTeamLists(ctx context.Context, org string) error {
	return l.commit(ctx, org, repeatable, func(tx *orgTx) error {
		_, err := tx.Exec(ctx, `
			UPDATE team_readings SET wanted = 0, due_at = NULL, read_at = NULL
			WHERE org = $1 AND subject <> '' AND due_at IS NOT NULL AND (SELECT team_sight = '' FROM organizations WHERE name = $1)`, tx.org)
		return err
	})
}

// TeamsReadAt is when the oldest of an organization's lists of teams was read. It is nil if none was.
func (s *Store) TeamsReadAt(ctx context.Context, org string) (at *time.Time, err error) {
	err = s.pool.QueryRow(ctx, `SELECT min(read_at) FROM team_readings WHERE org = $1`, org).Scan(&at)
	return at, err
}

// setReadTeams switches the reading of teams in each organization. Switching it off ends what is known, and keeps the past.
func (l *Lease) setReadTeams(ctx context.Context, on bool) error {
	differing, err := collect(ctx, l.pool, pgx.RowTo[string], `SELECT name FROM organizations WHERE active AND read_teams <> $1`, on)
	for _, org := range differing {
		err = errors.Join(err, l.commit(ctx, org, durable, func(tx *orgTx) error {
			var batch pgx.Batch
			batch.Queue(`UPDATE organizations SET read_teams = $2, team_sight = '', syncing = syncing OR $2 WHERE name = $1`, tx.org, on)
			tx.followTeamSubjects(&batch)
			tx.publish()
			return tx.send(ctx, &batch)
		}))
	}
	return err
}
