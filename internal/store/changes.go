package store

import (
	"context"
	"errors"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/weir/weir/internal/domain/ledger"
	"github.com/weir/weir/internal/domain/problem"
	"github.com/weir/weir/internal/domain/rights"
)

// The columns are named as the fields that they are scanned into.
const (
	// changeColumns leaves out accepted_risks, which may be large and is needed only to run a change.
	changeColumns = `id, org, status, author, approver, verdict AS decision_reason, reason, acknowledged, also_proposed, undo_of, retry_of, stalled,
		cancelled_by, as_code, created_at, finished_at, seq`
	stepColumns = `s.change_id, s.position, s.action, s.producer_id AS producer, s.consumer_id AS consumer, s.sharing, s.consumers, s.rule,
		s.assumes, s.producer_name, s.consumer_name, s.planned_from, s.status, s.error, s.sent, s.cancelled, s.rolling_back, s.before, s.after,
		s.attempts, s.calls_in_doubt, s.rechecks, s.expires_at, s.never_expires, s.had, ` + overtakenBy + ` AS overtaken_by`
	// A change that is made in code has no place in the queue, so its end tells when it came.
	overtakenBy = `CASE WHEN s.status IN ('failed', 'rolled_back') THEN coalesce((
		SELECT later.id FROM steps same JOIN changes later ON later.id = same.change_id JOIN changes own ON own.id = s.change_id
		WHERE same.producer_id = s.producer_id AND same.consumer_id = s.consumer_id AND same.status IN ('applied', 'unchanged')
		AND later.org = own.org AND coalesce(later.accepted > own.accepted, later.finished_at > own.finished_at)
		ORDER BY later.seq LIMIT 1), '') ELSE '' END`
)

// ChangeFilter narrows a list of changes. Zero fields add no condition.
type ChangeFilter struct {
	Status []ledger.ChangeStatus
	// Producer is the id of a workspace that a step changes.
	Producer string
	// AnyProducer keeps the changes with a step on one of these. Empty but not nil keeps none.
	AnyProducer []string
	NotBy       rights.Identity
}

type stepRow struct {
	ChangeID string
	ledger.Step
}

func scanChange(row pgx.CollectableRow) (ledger.Change, error) {
	return pgx.RowToStructByNameLax[ledger.Change](row)
}

// loadChanges loads the changes that a condition picks, with their steps.
func loadChanges(ctx context.Context, tx pgx.Tx, where string, args ...any) ([]ledger.Change, error) {
	changes, err := collect(ctx, tx, scanChange, `SELECT `+changeColumns+` FROM changes c WHERE `+where, args...)
	if err != nil || len(changes) == 0 {
		return nil, err
	}
	byID := make(map[string]*ledger.Change, len(changes))
	ids := make([]string, len(changes))
	for i := range changes {
		ids[i] = changes[i].ID
		byID[ids[i]] = &changes[i]
	}
	steps, err := collect(ctx, tx, pgx.RowToStructByName[stepRow],
		`SELECT `+stepColumns+` FROM steps s WHERE change_id = ANY($1) ORDER BY change_id, position`, ids)
	for _, s := range steps {
		byID[s.ChangeID].Steps = append(byID[s.ChangeID].Steps, s.Step)
	}
	return changes, err
}

func loadChange(ctx context.Context, tx pgx.Tx, org, id string) (ledger.Change, error) {
	changes, err := loadChanges(ctx, tx, `lower(org) = lower($1) AND id = $2`, org, id)
	if err != nil {
		return ledger.Change{}, err
	}
	if len(changes) == 0 {
		return ledger.Change{}, changeNotFound(org, id)
	}
	return changes[0], nil
}

func changeNotFound(org, id string) error {
	return problem.New(problem.NotFound, "change_not_found", "There is no change %q in %s. Check the id against the list of changes.", id, org)
}

// Change returns one of an organization's changes.
func (s *Store) Change(ctx context.Context, org, id string) (ledger.Change, error) {
	var c ledger.Change
	err := s.snapshot(ctx, func(tx pgx.Tx) (err error) {
		c, err = loadChange(ctx, tx, org, id)
		return err
	})
	return c, err
}

// Changes lists an organization's changes, newest first.
func (s *Store) Changes(ctx context.Context, org string, f ChangeFilter, page ledger.Page) (ledger.List[ledger.Change], error) {
	below, limit, err := bounds(page)
	if err != nil {
		return ledger.List[ledger.Change]{}, err
	}
	const matching = `org = $1 AND (cardinality($2::text[]) = 0 OR status = ANY($2))
		AND ($3 = '' OR id IN (SELECT change_id FROM steps WHERE producer_id = $3))
		AND ($4::text[] IS NULL OR id IN (SELECT change_id FROM steps WHERE producer_id = ANY($4)))
		AND ($5 = '' OR (author->>'kind', author->>'id') <> ($5, $6))`
	args := []any{pgx.QueryExecModeDescribeExec, org, orEmpty(f.Status), f.Producer, f.AnyProducer, f.NotBy.Kind, f.NotBy.ID}
	var changes []ledger.Change
	var total int
	err = s.snapshot(ctx, func(tx pgx.Tx) (err error) {
		if err := tx.QueryRow(ctx, `SELECT count(*) FROM changes WHERE `+matching, args...).Scan(&total); err != nil {
			return err
		}
		changes, err = loadChanges(ctx, tx, matching+` AND seq < $7 ORDER BY seq DESC LIMIT $8`, append(args, below, limit+1)...)
		return err
	})
	return cut(changes, limit, total, func(c ledger.Change) int64 { return c.Seq }), err
}

// AwaitChange returns a change once it is no longer running, or as it stands when patience runs out.
func (s *Store) AwaitChange(ctx context.Context, org, id string, patience time.Duration) (ledger.Change, error) {
	_, err := s.Await(ctx, org, TopicChange, patience, func() (bool, error) {
		var status ledger.ChangeStatus
		err := s.pool.QueryRow(ctx, `SELECT status FROM changes WHERE org = $1 AND id = $2`, org, id).Scan(&status)
		if errors.Is(err, pgx.ErrNoRows) {
			err = changeNotFound(org, id)
		}
		return !status.Running(), err
	})
	if err != nil {
		return ledger.Change{}, err
	}
	return s.Change(ctx, org, id)
}
