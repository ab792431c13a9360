package store

import (
	"context"
	"errors"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/weir/weir/internal/domain/ledger"
	"github.com/weir/weir/internal/domain/problem"
	"github.com/weir/weir/internal/domain/topology"
	"github.com/weir/weir/internal/domain/verdict"
	"github.com/weir/weir/internal/platform/jobs"
)

// QueueChecks judges runs and reports the verdicts.
const QueueChecks jobs.Queue = "checks"

const (
	// checksKept is how long a finished check stays.
	checksKept = 30 * 24 * time.Hour
	// checksWindow is more than the checks that run at once, which are listed too.
	checksWindow = 128
)

// RunAccess is what a check needs of its request until it is finished, and no longer.
type RunAccess struct {
	Token, CallbackURL, ConfigurationURL, PlanURL string
	WorkingDirectory                              string
	// Outcomes says that upstream takes a verdict's details.
	Outcomes bool
}

// OpenCheck is a check that is being worked on.
type OpenCheck struct {
	verdict.Check
	Access RunAccess
	// Attempts counts those at its present step, judging or reporting, this one included. Age is by the database's clock.
	Attempts int
	Age      time.Duration
}

func checkColumns(c *verdict.Check, verdictAs string) columns {
	return columns{
		{"id", &c.ID}, {"org", &c.Org}, {"run", &c.Run}, {"status", &c.Status}, {verdictAs, &c.Verdict}, {"failure", &c.Failure},
		{"undelivered", &c.Undelivered}, {"created_at", &c.CreatedAt}, {"finished_at", &c.FinishedAt},
	}
}

// AddCheck stores a request and its job in one transaction. A request that is stored already changes nothing.
func (s *Store) AddCheck(ctx context.Context, id, org string, run verdict.Run, access RunAccess) error {
	return pgx.BeginFunc(ctx, s.pool, func(tx pgx.Tx) error {
		tag, err := tx.Exec(ctx, `INSERT INTO checks (id, org, workspace_id, run, access) VALUES ($1, $2, $3, $4, $5) ON CONFLICT DO NOTHING`,
			id, org, run.Workspace.ID, run, access)
		if err != nil || tag.RowsAffected() == 0 {
			return err
		}
		return s.wake(ctx, tx, QueueChecks)
	})
}

// Check returns one check of an organization.
func (s *Store) Check(ctx context.Context, org, id string) (c verdict.Check, err error) {
	cs := checkColumns(&c, "verdict")
	err = pgx.ErrNoRows
	if topology.PossibleName(id) {
		err = s.pool.QueryRow(ctx, `SELECT `+cs.names()+` FROM checks WHERE id = $2 AND lower(org) = lower($1)`, org, id).Scan(cs.fields()...)
	}
	if errors.Is(err, pgx.ErrNoRows) {
		err = problem.New(problem.NotFound, "check_not_found", "There is no check %.100q in %s. Checks are kept for 30 days.", id, org)
	}
	return c, err
}

// Checks lists an organization's checks, newest first, each with its first problem only. Empty filters match all.
func (s *Store) Checks(ctx context.Context, org, workspaceID string, status verdict.Status, page ledger.Page) (ledger.List[verdict.Check], error) {
	below, limit, err := bounds(page)
	if err != nil {
		return ledger.List[verdict.Check]{}, err
	}
	const (
		matching = ` FROM checks WHERE lower(org) = lower($1) AND $2 IN ('', workspace_id) AND $3 IN ('', status)`
		brief    = `jsonb_set(verdict, '{problems}', jsonb_path_query_array(verdict, '$.problems[0]'))`
	)
	var total int
	if err := s.pool.QueryRow(ctx, `SELECT count(*)`+matching, org, workspaceID, status).Scan(&total); err != nil {
		return ledger.List[verdict.Check]{}, err
	}
	seqs := map[string]int64{}
	checks, err := collect(ctx, s.pool, func(row pgx.CollectableRow) (c verdict.Check, err error) {
		var seq int64
		err = row.Scan(append(checkColumns(&c, brief).fields(), &seq)...)
		seqs[c.ID] = seq
		return c, err
	}, `SELECT `+checkColumns(&verdict.Check{}, brief).names()+`, seq`+matching+` AND seq < $4 ORDER BY seq DESC LIMIT $5`,
		org, workspaceID, status, below, limit+1)
	return cut(checks, limit, total, func(c verdict.Check) int64 { return seqs[c.ID] }), err
}

// DueChecks lists the ids of the checks to work on, oldest first.
func (l *Lease) DueChecks(ctx context.Context) ([]string, error) {
	return collect(ctx, l.pool, pgx.RowTo[string], `SELECT id FROM checks WHERE finished_at IS NULL AND due_at <= now() ORDER BY seq LIMIT $1`, checksWindow)
}

// BeginCheck counts an attempt, so that one which kills the server counts too. It reports false if the check is not due.
func (l *Lease) BeginCheck(ctx context.Context, id string) (c OpenCheck, due bool, err error) {
	cs := append(checkColumns(&c.Check, "verdict"), columns{{"access", &c.Access}, {"attempts", &c.Attempts}, {"now() - created_at", &c.Age}}...)
	err = l.fenced(ctx, repeatable, func(tx pgx.Tx) error {
		return tx.QueryRow(ctx, `UPDATE checks SET attempts = attempts + 1 WHERE id = $1 AND finished_at IS NULL AND due_at <= now() RETURNING `+cs.names(), id).
			Scan(cs.fields()...)
	})
	if errors.Is(err, pgx.ErrNoRows) {
		return c, false, nil
	}
	return c, err == nil, err
}

// SaveVerdict stores a check's verdict before it is reported, so that no crash leads to a second one.
func (l *Lease) SaveVerdict(ctx context.Context, c verdict.Check) error {
	return l.onCheck(ctx, c, durable, `status = $2, verdict = $3, failure = $4, attempts = 1`, c.Status, c.Verdict, c.Failure)
}

// PostponeCheck has a check tried again later.
func (l *Lease) PostponeCheck(ctx context.Context, c verdict.Check, wait time.Duration) error {
	return l.onCheck(ctx, c, repeatable, `due_at = now() + $2, undelivered = $3`, wait, c.Undelivered)
}

// FinishCheck erases the run's token, and the checks that have grown old.
func (l *Lease) FinishCheck(ctx context.Context, c verdict.Check) error {
	if err := l.onCheck(ctx, c, repeatable, `access = NULL, finished_at = now(), undelivered = $2`, c.Undelivered); err != nil {
		return err
	}
	_, err := l.pool.Exec(ctx, `DELETE FROM checks WHERE id IN (SELECT id FROM checks WHERE finished_at < now() - $1::interval FOR UPDATE SKIP LOCKED)`, checksKept)
	return err
}

func (l *Lease) onCheck(ctx context.Context, c verdict.Check, d durability, set string, args ...any) error {
	return l.fenced(ctx, d, func(tx pgx.Tx) error {
		var batch pgx.Batch
		batch.Queue(`UPDATE checks SET `+set+` WHERE id = $1`, append([]any{c.ID}, args...)...)
		batch.Queue(`SELECT pg_notify($1, $2)`, signalChannel, signalName(c.Org, TopicSync))
		return tx.SendBatch(ctx, &batch).Close()
	})
}
