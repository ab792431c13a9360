package store

import (
	"context"
	"encoding/json"
	"errors"
	"maps"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/weir/weir/internal/domain/people"
	"github.com/weir/weir/internal/domain/topology"
)

// TeamsFault is why a fetch of teams failed.
type TeamsFault struct {
	Cause     string
	Transient bool
}

// currentDocument loads what is known of a subject, which is the zero value if nothing is.
func currentDocument[T any](ctx context.Context, db querier, org, subject string) (*T, error) {
	rows, _ := db.Query(ctx, `SELECT document FROM team_spans WHERE org = $1 AND subject = $2 AND until = 'infinity'`, org, subject)
	document, err := pgx.CollectOneRow(rows, pgx.RowTo[T])
	if errors.Is(err, pgx.ErrNoRows) {
		err = nil
	}
	return &document, err
}

// TeamList returns the list that is stored for a workspace or a project. Its Sight is Unread if there is none.
func (l *Lease) TeamList(ctx context.Context, due DueTeams) (*people.List, error) {
	return currentDocument[people.List](ctx, l.pool, due.Org, due.Subject)
}

// beginSpan ends a subject's span, and begins the next.
func (tx *orgTx) beginSpan(batch *pgx.Batch, subject string, document any) {
	batch.Queue(`
		WITH ended AS (
			UPDATE team_spans SET until = greatest(since, span_moment()) WHERE org = $1 AND subject = $2 AND until = 'infinity' RETURNING until
		)
		INSERT INTO team_spans VALUES ($1, $2, $3, $4, coalesce((SELECT until FROM ended), span_moment()))`, tx.org, subject, document, tx.bumpRevision())
}

func sameDocument(a, b any) bool {
	// Neither a roster nor a list can fail to marshal.
	first, _ := json.Marshal(a)
	second, _ := json.Marshal(b)
	return string(first) == string(second)
}

// SaveRoster stores an organization's teams, with an event for each difference.
func (l *Lease) SaveRoster(ctx context.Context, due DueTeams, ticket Ticket, roster *people.Roster) error {
	return l.commit(ctx, due.Org, repeatable, func(tx *orgTx) error {
		earlier, err := currentDocument[people.Roster](ctx, tx, tx.org, rosterSubject)
		if err != nil {
			return err
		}
		var batch pgx.Batch
		switch {
		case !sameDocument(earlier.WithoutTokenUse(), roster.WithoutTokenUse()):
			tx.beginSpan(&batch, rosterSubject, roster)
			tx.events = roster.EventsSince(earlier)
		case !sameDocument(earlier, roster):
			// A token in use would otherwise begin a span at every fetch.
			batch.Queue(`UPDATE team_spans SET document = $2, revision = $3 WHERE org = $1 AND subject = '' AND until = 'infinity'`, tx.org, roster, tx.bumpRevision())
		}
		sight := roster.Sight
		if roster.OwnersOnly() {
			sight = people.Unread
		}
		if sight != due.Sight {
			batch.Queue(`UPDATE organizations SET team_sight = $2 WHERE name = $1`, tx.org, sight)
			tx.wantTeams(&batch, `subject <> ''`)
		}
		// A list is out of date if it names a team that is gone, or was fetched while the token had lost its rights.
		tx.wantTeams(&batch, `subject IN (
			SELECT subject FROM team_spans WHERE org = $1 AND until = 'infinity' AND subject <> '' AND (
				document->>'sight' NOT IN ('', $3) OR jsonb_path_query_array(document, '$.access[*].team_id') ?| $2))`,
			orEmpty(topology.Without(earlier.IDs(), roster.IDs())), roster.Sight)
		tx.markTeams(&batch, due, ticket, nil)
		return tx.send(ctx, &batch)
	})
}

// SaveTeamList stores the teams' access to a workspace or a project, with an event for each difference.
func (l *Lease) SaveTeamList(ctx context.Context, due DueTeams, ticket Ticket, list *people.List) error {
	return l.commit(ctx, due.Org, repeatable, func(tx *orgTx) error {
		earlier, err := currentDocument[people.List](ctx, tx, tx.org, due.Subject)
		if err != nil {
			return err
		}
		var batch pgx.Batch
		if !sameDocument(earlier, list) {
			if err := tx.recordTeamAccess(ctx, due, earlier, list); err != nil {
				return err
			}
			tx.beginSpan(&batch, due.Subject, list)
		}
		if list.Sight != due.Sight {
			tx.wantTeams(&batch, `subject = ''`)
		}
		tx.markTeams(&batch, due, ticket, nil)
		return tx.send(ctx, &batch)
	})
}

func (tx *orgTx) recordTeamAccess(ctx context.Context, due DueTeams, earlier, list *people.List) error {
	if earlier.Sight == people.Unread {
		return nil
	}
	roster, err := currentDocument[people.Roster](ctx, tx, tx.org, rosterSubject)
	if err != nil {
		return err
	}
	var workspace *topology.Ref
	if due.Project == "" {
		row, err := tx.row(ctx, due.Subject)
		if err != nil {
			return err
		}
		workspace = new(row.Ref())
	}
	tx.events = list.EventsSince(earlier, workspace, roster)
	return nil
}

// RosterFirst asks for the roster if it lacks one of these teams and is not new itself, and then reports true. An event needs the team's name.
func (l *Lease) RosterFirst(ctx context.Context, org string, teamIDs []string) (asked bool, err error) {
	if len(teamIDs) == 0 {
		return false, nil
	}
	err = l.commit(ctx, org, repeatable, func(tx *orgTx) error {
		tag, err := tx.Exec(ctx, `
			UPDATE team_readings SET wanted = nextval('tickets'), due_at = now()
			WHERE org = $1 AND subject = '' AND failures = 0 AND read_at < now() - interval '1 minute' AND NOT (
				SELECT jsonb_path_query_array(document, '$.teams[*].id') ?& $2 FROM team_spans WHERE org = $1 AND subject = '' AND until = 'infinity')`,
			tx.org, teamIDs)
		asked = tag.RowsAffected() > 0
		return err
	})
	return asked, err
}

// SaveTeamsFault keeps what was known of the roster or a list, and marks it as in doubt.
func (l *Lease) SaveTeamsFault(ctx context.Context, due DueTeams, ticket Ticket, fault TeamsFault) error {
	return l.commit(ctx, due.Org, repeatable, func(tx *orgTx) error {
		known, err := currentDocument[map[string]any](ctx, tx, tx.org, due.Subject)
		if err != nil {
			return err
		}
		var batch pgx.Batch
		// Only the first failure in a row begins a span.
		if (*known)["fault"] == nil {
			cause, err := tx.withName(ctx, due, fault.Cause)
			if err != nil {
				return err
			}
			document := map[string]any{"sight": people.Unread, "fault": cause}
			maps.Copy(document, *known)
			tx.beginSpan(&batch, due.Subject, document)
		}
		tx.markTeams(&batch, due, ticket, &fault)
		return tx.send(ctx, &batch)
	})
}

// withName puts the subject's name in the place of its id, as the cause is shown to people.
func (tx *orgTx) withName(ctx context.Context, due DueTeams, cause string) (string, error) {
	switch {
	case due.IsRoster():
		return cause, nil
	case due.Project != "":
		return strings.ReplaceAll(cause, due.Subject, due.Project), nil
	}
	row, err := tx.row(ctx, due.Subject)
	if err != nil {
		return "", err
	}
	return strings.ReplaceAll(cause, due.Subject, row.Name), nil
}

// loadTeams takes a condition on spans, whose first argument is the organization.
func loadTeams(ctx context.Context, db querier, condition string, args ...any) (people.Facts, error) {
	facts := people.Facts{On: true, Lists: map[string]*people.List{}}
	var subject string
	var document []byte
	rows, _ := db.Query(ctx, `SELECT subject, document FROM team_spans WHERE org = $1 AND `+condition, append([]any{pgx.QueryExecModeDescribeExec}, args...)...)
	_, err := pgx.ForEachRow(rows, []any{&subject, &document}, func() error {
		if subject == rosterSubject {
			return json.Unmarshal(document, &facts.Roster)
		}
		facts.Lists[subject] = &people.List{}
		return json.Unmarshal(document, facts.Lists[subject])
	})
	return facts, err
}

// TeamsAt loads the roster of a moment, the lists of its projects, and those of the workspaces with these ids. Nil means all.
func (s *Store) TeamsAt(ctx context.Context, org string, at time.Time, ids []string) (people.Facts, error) {
	facts, err := loadTeams(ctx, s.pool, `since <= $2 AND until > $2 AND ($3::text[] IS NULL OR subject = ANY($3) OR subject = '' OR document ? 'project')`, org, at, ids)
	if facts.Roster != nil {
		facts.Roster = facts.Roster.WithoutTokenUse()
	}
	return facts, err
}
