package store

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/weir/weir/internal/domain/ledger"
	"github.com/weir/weir/internal/domain/topology"
)

// EventFilter narrows the history. Zero fields add no condition.
type EventFilter struct {
	// Workspaces keeps the events that have one of these ids at either end. Empty but not nil keeps none.
	Workspaces   []string
	Action       topology.EventAction
	Source       topology.Source
	Since, Until time.Time
}

// addEvents stores events of an organization or, if org is empty, of Weir as a whole.
func addEvents(ctx context.Context, tx pgx.Tx, org string, events ...topology.Event) error {
	if len(events) == 0 {
		return nil
	}
	var batch pgx.Batch
	for _, e := range events {
		producer, consumer := refOrZero(e.Producer), refOrZero(e.Consumer)
		batch.Queue(`
			INSERT INTO events (org, action, source, actor, producer_id, producer_name, consumer_id, consumer_name,
				before, after, change_id, reason, approver, likely_source, at)
			VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13, $14, coalesce($15, clock_timestamp()))`,
			org, e.Action, e.Source, e.Actor, producer.ID, producer.Name, consumer.ID, consumer.Name,
			e.Before, e.After, e.ChangeID, e.Reason, e.Approver, e.LikelySource, timeOrNil(e.At))
	}
	return tx.SendBatch(ctx, &batch).Close()
}

// Events lists history newest first: an organization's or, if org is empty, that of tokens and bindings.
func (s *Store) Events(ctx context.Context, org string, f EventFilter, page ledger.Page) (ledger.List[topology.Event], error) {
	below, limit, err := bounds(page)
	if err != nil {
		return ledger.List[topology.Event]{}, err
	}
	const matching = `
		FROM events WHERE org = $1
		AND ($2::text[] IS NULL OR producer_id = ANY($2) OR consumer_id = ANY($2))
		AND ($3 = '' OR action = $3) AND ($4 = '' OR source = $4)
		AND ($5::timestamptz IS NULL OR at >= $5) AND ($6::timestamptz IS NULL OR at <= $6)`
	// Planned anew each time: the best index depends on which filters are set.
	args := []any{pgx.QueryExecModeDescribeExec, org, f.Workspaces, f.Action, f.Source, timeOrNil(f.Since), timeOrNil(f.Until)}

	var total int
	if !page.NoTotal {
		if err := s.pool.QueryRow(ctx, `SELECT count(*)`+matching, args...).Scan(&total); err != nil {
			return ledger.List[topology.Event]{}, err
		}
	}
	events, err := collect(ctx, s.pool, scanEvent, `SELECT `+eventColumns+matching+` AND id < $7 ORDER BY id DESC LIMIT $8`,
		append(args, below, limit+1)...)
	return cut(events, limit, total, func(e topology.Event) int64 { return e.ID }), err
}

const eventColumns = `id, at, action, source, actor, producer_id, producer_name, consumer_id, consumer_name,
	before, after, change_id, reason, approver, likely_source`

func scanEvent(row pgx.CollectableRow) (topology.Event, error) {
	var e topology.Event
	var producer, consumer topology.Ref
	err := row.Scan(&e.ID, &e.At, &e.Action, &e.Source, &e.Actor, &producer.ID, &producer.Name, &consumer.ID, &consumer.Name,
		&e.Before, &e.After, &e.ChangeID, &e.Reason, &e.Approver, &e.LikelySource)
	e.Producer, e.Consumer = refOrNil(producer), refOrNil(consumer)
	return e, err
}

func refOrZero(ref *topology.Ref) topology.Ref {
	if ref == nil {
		return topology.Ref{}
	}
	return *ref
}

func refOrNil(ref topology.Ref) *topology.Ref {
	if ref == (topology.Ref{}) {
		return nil
	}
	return &ref
}

func timeOrNil(t time.Time) *time.Time {
	if t.IsZero() {
		return nil
	}
	return &t
}
