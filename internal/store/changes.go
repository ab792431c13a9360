package store

import (
	"context"
	"errors"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/weir/weir/internal/domain/ledger"
	"github.com/weir/weir/internal/domain/paging"
	"github.com/weir/weir/internal/domain/problem"
)

const (
	changeColumns = `id, org, status, author, approver, verdict, reason, acknowledged, undo_of, created_at, finished_at, seq`
	stepColumns   = `action, producer_id, consumer_id, sharing, consumers, rule, producer_name, consumer_name, planned_from,
		status, error, sent, rolling_back, before, after, attempts, position`
)

// ChangeFilter narrows a list of changes. Zero fields add no condition.
type ChangeFilter struct {
	Status []ledger.ChangeStatus
	// Producer is the id of a workspace that a step changes.
	Producer string
}

func scanChange(row pgx.CollectableRow) (ledger.Change, error) {
	var c ledger.Change
	err := row.Scan(&c.ID, &c.Org, &c.Status, &c.Author, &c.Approver, &c.Verdict, &c.Reason, &c.Acknowledged, &c.UndoOf,
		&c.CreatedAt, &c.FinishedAt, &c.Seq)
	return c, err
}

// stepFields lines up with stepColumns.
func stepFields(s *ledger.Step) []any {
	return []any{
		&s.Action, &s.Producer, &s.Consumer, &s.Sharing, &s.Consumers, &s.Rule, &s.ProducerName, &s.ConsumerName, &s.PlannedFrom,
		&s.Status, &s.Error, &s.Sent, &s.RollingBack, &s.Before, &s.After, &s.Attempts, &s.Position,
	}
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
	rows, err := tx.Query(ctx, `SELECT change_id, `+stepColumns+` FROM steps WHERE change_id = ANY($1) ORDER BY change_id, position`, ids)
	if err != nil {
		return nil, err
	}
	var id string
	var step ledger.Step
	_, err = pgx.ForEachRow(rows, append([]any{&id}, stepFields(&step)...), func() error {
		byID[id].Steps, step = append(byID[id].Steps, step), ledger.Step{}
		return nil
	})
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
func (s *Store) Changes(ctx context.Context, org string, f ChangeFilter, page paging.Page) (paging.List[ledger.Change], error) {
	below, limit, err := bounds(page)
	if err != nil {
		return paging.List[ledger.Change]{}, err
	}
	const matching = `org = $1 AND (cardinality($2::text[]) = 0 OR status = ANY($2))
		AND ($3 = '' OR id IN (SELECT change_id FROM steps WHERE producer_id = $3))`
	args := []any{pgx.QueryExecModeDescribeExec, org, orEmpty(f.Status), f.Producer}
	var changes []ledger.Change
	var total int
	err = s.snapshot(ctx, func(tx pgx.Tx) (err error) {
		if err := tx.QueryRow(ctx, `SELECT count(*) FROM changes WHERE `+matching, args...).Scan(&total); err != nil {
			return err
		}
		changes, err = loadChanges(ctx, tx, matching+` AND seq < $4 ORDER BY seq DESC LIMIT $5`, append(args, below, limit+1)...)
		return err
	})
	return cut(changes, limit, total, func(c ledger.Change) int64 { return c.Seq }), err
}

// Proposals lists all of an organization's open proposals, newest first.
func (s *Store) Proposals(ctx context.Context, org string) ([]ledger.Change, error) {
	var changes []ledger.Change
	err := s.snapshot(ctx, func(tx pgx.Tx) (err error) {
		changes, err = loadChanges(ctx, tx, `org = $1 AND status = 'proposed' ORDER BY seq DESC`, org)
		return err
	})
	return changes, err
}

// AwaitChange returns a change once it is no longer running, or as it stands when patience runs out.
func (s *Store) AwaitChange(ctx context.Context, org, id string, patience time.Duration) (ledger.Change, error) {
	_, err := s.await(ctx, org, TopicChange, patience, func() (bool, error) {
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
