package store

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/weir/weir/internal/domain/mirror"
	"github.com/weir/weir/internal/domain/past"
	"github.com/weir/weir/internal/domain/topology"
)

// RecordedSince returns the first moment that the records cover, or nil, and the time on the clock that dates them.
func (s *Store) RecordedSince(ctx context.Context, org string) (since *time.Time, now time.Time, err error) {
	err = s.pool.QueryRow(ctx, `SELECT recorded_since, now() FROM organizations WHERE name = $1`, org).Scan(&since, &now)
	return since, now, err
}

// WorkspacesAt loads the workspaces that existed at a moment, without their grants. Tags take most of the time, so they are optional.
func (s *Store) WorkspacesAt(ctx context.Context, org string, at time.Time, withTags bool) ([]*topology.Workspace, error) {
	return s.workspacesAt(ctx, withTags, `tstzrange(since, until) @> $2::timestamptz`, org, at)
}

// NamedAt is WorkspacesAt, without tags, for those that had one of these names or ids.
func (s *Store) NamedAt(ctx context.Context, org string, at time.Time, names []string) ([]*topology.Workspace, error) {
	return s.workspacesAt(ctx, false, `since <= $2 AND until > $2 AND (id = ANY($3) OR lower(name) = ANY(ARRAY(SELECT lower(unnest($3::text[])))))`, org, at, names)
}

// PeersAt is WorkspacesAt, without tags, for those with these ids and for all that anyone may have been able to read without a known grant.
func (s *Store) PeersAt(ctx context.Context, org string, at time.Time, ids []string) ([]*topology.Workspace, error) {
	return s.workspacesAt(ctx, false, `(since <= $2 AND until > $2 AND id = ANY($3)
		OR tstzrange(since, until) @> $2::timestamptz AND (sharing <> 'explicit' OR NOT grants_known))`, org, at, ids)
}

// workspacesAt takes a condition on spans, whose first two arguments are the organization and the moment.
func (s *Store) workspacesAt(ctx context.Context, withTags bool, condition string, args ...any) ([]*topology.Workspace, error) {
	var w topology.Workspace
	fields := columns{
		{"id", &w.ID}, {"name", &w.Name}, {"project_id", &w.Project.ID}, {"project_name", &w.Project.Name},
		{"sharing", (*string)(&w.Sharing)}, {"grants_known", &w.GrantsKnown}, {"execution_mode", &w.ExecutionMode},
	}
	if withTags {
		fields = append(fields, columns{{"tags", &w.Tags}, {"bindings_known", &w.BindingsKnown}}...)
	}
	var workspaces []*topology.Workspace
	rows, _ := s.pool.Query(ctx, `SELECT `+fields.names()+` FROM workspace_spans WHERE org = $1 AND `+condition, args...)
	_, err := pgx.ForEachRow(rows, fields.fields(), func() error {
		workspaces, w = append(workspaces, new(w)), topology.Workspace{}
		return nil
	})
	return workspaces, err
}

// GrantsAt loads by producer the grants that held at a moment, and have one of these ids at either end. Nil means all.
func (s *Store) GrantsAt(ctx context.Context, org string, at time.Time, ids []string) (map[string][]topology.Grant, error) {
	var producer string
	var g topology.Grant
	grants := map[string][]topology.Grant{}
	rows, _ := s.pool.Query(ctx, `
		SELECT producer_id, consumer_id, first_seen, change_id, rule FROM grant_spans
		WHERE org = $1 AND since <= $2 AND until > $2 AND ($3::text[] IS NULL OR producer_id = ANY($3) OR consumer_id = ANY($3))`,
		pgx.QueryExecModeDescribeExec, org, at, ids)
	_, err := pgx.ForEachRow(rows, []any{&producer, &g.ConsumerID, &g.FirstSeen, &g.ChangeID, &g.Rule}, func() error {
		grants[producer] = append(grants[producer], g)
		return nil
	})
	return grants, err
}

// Exposure lists, oldest first, the days on which an organization's exposure moved.
func (s *Store) Exposure(ctx context.Context, org string) ([]past.Exposure, error) {
	return collect(ctx, s.pool, pgx.RowToStructByName[past.Exposure], `SELECT day, allowed, seen FROM exposure WHERE org = $1 ORDER BY day`, org)
}

// SaveExposure stores a day's count, unless it repeats the latest.
func (s *Store) SaveExposure(ctx context.Context, org string, e past.Exposure) error {
	_, err := s.pool.Exec(ctx, `
		INSERT INTO exposure (org, day, allowed, seen) SELECT $1, $2, $3, $4
		WHERE NOT EXISTS (
			SELECT FROM (SELECT * FROM exposure WHERE org = $1 ORDER BY day DESC LIMIT 1) latest
			WHERE allowed = $3 AND seen IS NOT DISTINCT FROM $4)
		ON CONFLICT (org, day) DO UPDATE SET allowed = excluded.allowed, seen = excluded.seen`, org, e.Day, e.Allowed, e.Seen)
	return err
}

// ActiveRevisions returns the revision of each organization that is being synced.
func (s *Store) ActiveRevisions(ctx context.Context) ([]mirror.Revisions, error) {
	return collect(ctx, s.pool, pgx.RowToStructByNameLax[mirror.Revisions], `SELECT name AS org, revision AS latest FROM organizations WHERE active`)
}
