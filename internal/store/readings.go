package store

import (
	"context"
	"fmt"
	"math"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/weir/weir/internal/domain/mirror"
	"github.com/weir/weir/internal/platform/jobs"
)

// Fact is a kind of thing known of a workspace. The values are stored, and are the order of a sync.
type Fact int16

// The kinds of fact.
const (
	FactSettings Fact = iota
	FactGrants
	FactState
	FactTriggers
	FactCode
)

// How long a reading stays fresh. Routine fetches are paced, which stretches these in a large organization.
const (
	listInterval     = 5 * time.Minute
	grantsInterval   = 15 * time.Minute
	triggersInterval = time.Hour
	// askStateInterval applies only where the workspace list does not show the current state version.
	askStateInterval = 15 * time.Minute
	// After a failure the wait doubles each time. A refusal may pass too, as when a permission is given, but takes longer to.
	firstRetry, lastRetry               = time.Second, listInterval
	firstRefusalRetry, lastRefusalRetry = 30 * time.Second, 30 * time.Minute
	// never is the interval of a fact that is fetched only when asked for.
	never = time.Duration(0)
)

// ErrOvertaken says that a fetch was not stored because something newer was, or a write is in flight. It stays due.
var ErrOvertaken = fmt.Errorf("the fetch was overtaken: %w", jobs.ErrStillDue)

// Ticket marks the moment before a fetch began.
type Ticket int64

// latest is the ticket of a fetch that nothing can have overtaken.
const latest Ticket = math.MaxInt64

// Due is a fact to be fetched.
type Due struct {
	Org         string
	WorkspaceID string
	Fact        Fact
	// Wanted says that a sync or refresh waits for it, and Urgent that it is a refresh.
	Wanted, Urgent bool
	// Awaited says that a person is waiting for that refresh, as opposed to a webhook.
	Awaited bool
}

// Ticket is drawn before each fetch from the upstream API, and handed in with its result.
func (l *Lease) Ticket(ctx context.Context) (Ticket, error) {
	var t Ticket
	err := l.pool.QueryRow(ctx, `SELECT nextval('tickets')`).Scan(&t)
	return t, err
}

// selectDue leaves out the facts that a write in flight holds, and code, which is fetched an archive at a time.
var selectDue = fmt.Sprintf(`
	SELECT r.org, r.workspace_id, r.fact, r.wanted > 0 AS wanted, r.urgent, r.awaited_until > now() AS awaited FROM readings r
	WHERE r.due_at <= now() AND r.fact <> %d
	AND (r.fact NOT IN (%d, %d) OR NOT (SELECT writing FROM workspaces w WHERE w.id = r.workspace_id AND w.org = r.org))`, FactCode, FactSettings, FactGrants)

// UrgentFetches lists the facts that a refresh waits for, a person's first.
func (l *Lease) UrgentFetches(ctx context.Context) ([]Due, error) {
	return collect(ctx, l.pool, pgx.RowToStructByName[Due], selectDue+`
		AND r.wanted > 0 AND r.urgent AND r.org IN (SELECT name FROM organizations WHERE active)
		ORDER BY awaited DESC, r.fact, r.due_at LIMIT $1`, dueWindow)
}

// BackgroundFetches lists the next few facts of a sync in order of value, then the most overdue routine ones.
func (l *Lease) BackgroundFetches(ctx context.Context) ([]Due, error) {
	// The list goes first: it may show that a producer's grants need no request.
	orgs, err := collect(ctx, l.pool, pgx.RowTo[string], `SELECT name FROM organizations WHERE active AND NOT halted AND list_wanted = 0`)
	if err != nil || len(orgs) == 0 {
		return nil, err
	}
	return collect(ctx, l.pool, pgx.RowToStructByName[Due], `
		(`+selectDue+` AND r.org = ANY($2) AND r.wanted > 0 AND NOT r.urgent ORDER BY r.urgent, r.fact, r.due_at LIMIT $1)
		UNION ALL
		(`+selectDue+` AND r.org = ANY($2) AND r.wanted = 0 ORDER BY r.due_at LIMIT $1)
		LIMIT $1`, dueWindow, orgs)
}

// SaveFailure keeps what was known of a fact, notes why it could not be read and sets the next attempt.
// The cause is shown to people, so the workspace's name takes the place of its id.
func (l *Lease) SaveFailure(ctx context.Context, due Due, ticket Ticket, cause string, transient bool) error {
	return l.commit(ctx, due.Org, repeatable, func(tx *orgTx) error {
		tx.served(due)
		var batch pgx.Batch
		tx.markFailed(&batch, due, ticket, cause, transient)
		return tx.send(ctx, &batch)
	})
}

func (tx *orgTx) markFailed(batch *pgx.Batch, due Due, ticket Ticket, cause string, transient bool) {
	first, last := firstRefusalRetry, lastRefusalRetry
	if transient {
		first, last = firstRetry, lastRetry
	}
	batch.Queue(`
		UPDATE readings SET failures = failures + 1, error = replace($5, $2, (SELECT name FROM workspaces WHERE org = $1 AND id = $2)),
			wanted = CASE WHEN wanted > $4 THEN wanted ELSE 0 END, urgent = urgent AND wanted > $4,
			due_at = now() + CASE WHEN wanted > $4 THEN '0' ELSE least($6::interval * 2 ^ least(failures, 12), $7::interval) END
		WHERE org = $1 AND workspace_id = $2 AND fact = $3 AND version < $4`,
		tx.org, due.WorkspaceID, due.Fact, ticket, cause, first, last)
}

// served lets whoever waits for a refresh see its result.
func (tx *orgTx) served(due Due) {
	if due.Urgent {
		tx.requireCatchUp()
		tx.signal(TopicRefresh)
	}
}

// markRead moves the version of a fact that was just stored, and sets its next reading.
func (tx *orgTx) markRead(batch *pgx.Batch, fact Fact, ticket Ticket, interval time.Duration, ids ...string) {
	if len(ids) > 0 {
		batch.Queue(`
			UPDATE readings SET version = nextval('tickets'), read_at = now(), baseline = false, failures = 0, error = '',
				wanted = CASE WHEN wanted > $4 THEN wanted ELSE 0 END, urgent = urgent AND wanted > $4,
				due_at = CASE WHEN wanted > $4 THEN now() ELSE now() + nullif($5::interval, '0') END
			WHERE org = $1 AND workspace_id = ANY($2) AND fact = $3`, tx.org, ids, fact, ticket, interval)
	}
}

// want asks for a fact to be fetched, starting after now.
func (tx *orgTx) want(batch *pgx.Batch, fact Fact, ids ...string) {
	if len(ids) > 0 {
		batch.Queue(`
			UPDATE readings SET wanted = nextval('tickets'), due_at = now()
			WHERE org = $1 AND workspace_id = ANY($2) AND fact = $3`, tx.org, ids, fact)
	}
}

// outdate keeps fetches that are under way from storing a fact.
func (tx *orgTx) outdate(batch *pgx.Batch, fact Fact, ids ...string) {
	if len(ids) > 0 {
		batch.Queue(`UPDATE readings SET version = nextval('tickets') WHERE org = $1 AND workspace_id = ANY($2) AND fact = $3`,
			tx.org, ids, fact)
	}
}

// needsRequest holds for the readings r of a workspace w that its settings alone cannot bring up to date.
var needsRequest = fmt.Sprintf(`NOT w.gone AND CASE r.fact
	WHEN %d THEN w.sharing = 'explicit' WHEN %d THEN w.ask_state OR NOT w.reads_known ELSE r.fact IN (%d, %d) END`, FactGrants, FactState, FactTriggers, FactCode)

// hasOwnFetch is needsRequest, and holds for the settings too.
var hasOwnFetch = fmt.Sprintf(`(r.fact = %d OR %s)`, FactSettings, needsRequest)

// Freshness returns the age of the facts of each of these workspaces.
func (s *Store) Freshness(ctx context.Context, org string, ids []string) (map[string]mirror.Freshness, error) {
	// The workspace object vouches for grants under broad sharing, and for reads while the state version stands.
	rows, err := s.pool.Query(ctx, `
		SELECT r.workspace_id, r.fact, CASE WHEN `+needsRequest+` THEN r.read_at ELSE greatest(r.read_at, settings.read_at) END, r.error
		FROM workspaces w
		JOIN readings r ON r.workspace_id = w.id AND r.org = w.org
		JOIN readings settings ON settings.workspace_id = w.id AND settings.org = w.org AND settings.fact = $3
		WHERE w.org = $1 AND w.id = ANY($2)`, org, ids, FactSettings)
	if err != nil {
		return nil, err
	}
	all := make(map[string]mirror.Freshness, len(ids))
	var id string
	var fact Fact
	var reading mirror.Reading
	_, err = pgx.ForEachRow(rows, []any{&id, &fact, &reading.At, &reading.Error}, func() error {
		f := all[id]
		*[]*mirror.Reading{FactSettings: &f.Settings, FactGrants: &f.Grants, FactState: &f.State, FactTriggers: &f.Triggers, FactCode: &f.Code}[fact] = reading
		all[id], reading = f, mirror.Reading{}
		return nil
	})
	return all, err
}
