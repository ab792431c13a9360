package store

import (
	"context"
	"fmt"
	"math"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/weir/weir/internal/domain/syncstate"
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
)

// How long a reading stays fresh. Routine reads are paced, which stretches these in a large organization.
const (
	listInterval     = 5 * time.Minute
	grantsInterval   = 15 * time.Minute
	triggersInterval = time.Hour
	// askStateInterval applies only where the workspace list does not show the current state version.
	askStateInterval = 15 * time.Minute
	// refusalInterval is the wait after an answer that trying again at once would not change.
	refusalInterval = 30 * time.Minute
	// never is the interval of a fact that is read only when asked for.
	never = time.Duration(0)
)

// ErrOvertaken says that a read was not stored because something newer was, or a write is in flight. It stays due.
var ErrOvertaken = fmt.Errorf("the read was overtaken: %w", jobs.ErrStillDue)

// Ticket marks the moment before a read began.
type Ticket int64

// latest is the ticket of a read that nothing can have overtaken.
const latest Ticket = math.MaxInt64

// Due is a fact to be read.
type Due struct {
	Org         string
	WorkspaceID string
	Fact        Fact
	// Wanted says that a sync or refresh waits for it, and Urgent that it is a refresh.
	Wanted, Urgent bool
}

// Ticket is drawn before each read of the upstream API, and handed in with its result.
func (l *Lease) Ticket(ctx context.Context) (Ticket, error) {
	var t Ticket
	err := l.pool.QueryRow(ctx, `SELECT nextval('tickets')`).Scan(&t)
	return t, err
}

const selectDue = `
	SELECT r.org, r.workspace_id, r.fact, r.wanted > 0, r.urgent FROM readings r
	WHERE r.due_at <= now()
	AND (r.fact > 1 OR NOT (SELECT writing FROM workspaces w WHERE w.id = r.workspace_id AND w.org = r.org))`

// UrgentReads lists the reads that a refresh waits for.
func (l *Lease) UrgentReads(ctx context.Context) ([]Due, error) {
	return collect(ctx, l.pool, pgx.RowToStructByPos[Due], selectDue+`
		AND r.wanted > 0 AND r.urgent AND r.org IN (SELECT name FROM organizations WHERE active)
		ORDER BY r.fact, r.due_at LIMIT $1`, dueWindow)
}

// BackgroundReads lists the next few reads of a sync in order of value, then the most overdue routine ones.
func (l *Lease) BackgroundReads(ctx context.Context) ([]Due, error) {
	// The list goes first: it may show that a producer's grants need no request.
	orgs, err := collect(ctx, l.pool, pgx.RowTo[string], `SELECT name FROM organizations WHERE active AND NOT halted AND list_wanted = 0`)
	if err != nil || len(orgs) == 0 {
		return nil, err
	}
	return collect(ctx, l.pool, pgx.RowToStructByPos[Due], `
		(`+selectDue+` AND r.org = ANY($2) AND r.wanted > 0 AND NOT r.urgent ORDER BY r.urgent, r.fact, r.due_at LIMIT $1)
		UNION ALL
		(`+selectDue+` AND r.org = ANY($2) AND r.wanted = 0 ORDER BY r.due_at LIMIT $1)
		LIMIT $1`, dueWindow, orgs)
}

// SaveFailure keeps what was known of a fact, notes why it could not be read and sets the next attempt.
func (l *Lease) SaveFailure(ctx context.Context, due Due, ticket Ticket, cause string, transient bool) error {
	return l.commit(ctx, due.Org, repeatable, func(tx *orgTx) error {
		tx.served(due)
		_, err := tx.Exec(ctx, `
			UPDATE readings SET error = $5, failures = failures + 1,
				wanted = CASE WHEN wanted > $4 THEN wanted ELSE 0 END, urgent = urgent AND wanted > $4,
				due_at = now() + CASE WHEN wanted > $4 THEN '0' WHEN $6 THEN least(interval '1s' * 2 ^ least(failures, 12), $7::interval) ELSE $8::interval END
			WHERE org = $1 AND workspace_id = $2 AND fact = $3 AND version < $4`,
			tx.org, due.WorkspaceID, due.Fact, ticket, cause, transient, listInterval, refusalInterval)
		return err
	})
}

// served lets whoever waits for a refresh see its result.
func (tx *orgTx) served(due Due) {
	if due.Urgent {
		tx.expose()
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

// want asks for a fact to be read by a read that starts after now.
func (tx *orgTx) want(batch *pgx.Batch, fact Fact, ids ...string) {
	if len(ids) > 0 {
		batch.Queue(`
			UPDATE readings SET wanted = nextval('tickets'), due_at = now()
			WHERE org = $1 AND workspace_id = ANY($2) AND fact = $3`, tx.org, ids, fact)
	}
}

// outdate keeps reads that are under way from storing a fact.
func (tx *orgTx) outdate(batch *pgx.Batch, fact Fact, ids ...string) {
	if len(ids) > 0 {
		batch.Queue(`UPDATE readings SET version = nextval('tickets') WHERE org = $1 AND workspace_id = ANY($2) AND fact = $3`,
			tx.org, ids, fact)
	}
}

// needsRequest holds for the readings r of a workspace w that its settings alone cannot bring up to date.
const needsRequest = `NOT w.gone AND CASE r.fact
	WHEN 1 THEN w.sharing = 'explicit' WHEN 2 THEN w.ask_state OR NOT w.reads_known ELSE r.fact = 3 END`

// Freshness returns the age of the facts of each of these workspaces.
func (s *Store) Freshness(ctx context.Context, org string, ids []string) (map[string]syncstate.Freshness, error) {
	// The workspace object vouches for grants under broad sharing, and for reads while the state version stands.
	rows, err := s.pool.Query(ctx, `
		SELECT r.workspace_id, r.fact, CASE WHEN `+needsRequest+` THEN r.read_at ELSE greatest(r.read_at, settings.read_at) END, r.error
		FROM workspaces w
		JOIN readings r ON r.workspace_id = w.id AND r.org = w.org
		JOIN readings settings ON settings.workspace_id = w.id AND settings.org = w.org AND settings.fact = 0
		WHERE w.org = $1 AND w.id = ANY($2)`, org, ids)
	if err != nil {
		return nil, err
	}
	all := make(map[string]syncstate.Freshness, len(ids))
	var id string
	var fact Fact
	var reading syncstate.Reading
	_, err = pgx.ForEachRow(rows, []any{&id, &fact, &reading.At, &reading.Error}, func() error {
		f := all[id]
		*[]*syncstate.Reading{FactSettings: &f.Settings, FactGrants: &f.Grants, FactState: &f.State, FactTriggers: &f.Triggers}[fact] = reading
		all[id], reading = f, syncstate.Reading{}
		return nil
	})
	return all, err
}
