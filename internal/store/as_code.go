package store

import (
	"context"
	"slices"

	"github.com/jackc/pgx/v5"

	"github.com/weir/weir/internal/domain/ledger"
	"github.com/weir/weir/internal/domain/topology"
)

// ApproveAsCode leaves an open proposal to the code that owns its producer.
func (s *Store) ApproveAsCode(ctx context.Context, org, id string, v Decision) (ledger.Change, error) {
	return s.decide(ctx, org, id, ledger.ChangeAwaitingCode, v)
}

// followOpenChanges looks at the transaction's events before they are stored. It credits those that a change
// awaiting code asked for, and closes every open change whose result is now there.
func (tx *orgTx) followOpenChanges(ctx context.Context) error {
	producers, events := slices.Clone(tx.relisted), map[string][]*topology.Event{}
	for i := range tx.events {
		if e := &tx.events[i]; ledger.AboutAccess(*e) {
			events[e.Producer.ID] = append(events[e.Producer.ID], e)
			producers = append(producers, e.Producer.ID)
		}
	}
	if len(producers) == 0 {
		return nil
	}
	open, err := loadChanges(ctx, tx, `org = $1 AND status IN ('proposed', 'awaiting_code')
		AND EXISTS (SELECT FROM steps WHERE change_id = c.id AND position = 0 AND producer_id = ANY($2)) ORDER BY seq`, tx.org, producers)
	if err != nil {
		return err
	}
	for i := range open {
		c := &open[i]
		reached := ledger.StepUnchanged
		if c.Status == ledger.ChangeAwaitingCode {
			reached = ledger.StepApplied
		}
		if err := tx.creditCode(ctx, c, events[c.Steps[0].Producer]); err != nil {
			return err
		}
		if err := tx.observe(ctx, c, reached); err != nil {
			return err
		}
	}
	return nil
}

// creditCode keeps an event's source: the write was made outside, although it was asked for and approved here.
func (tx *orgTx) creditCode(ctx context.Context, c *ledger.Change, events []*topology.Event) error {
	var batch pgx.Batch
	for _, e := range events {
		step := c.Awaits(*e)
		if step == nil || e.ChangeID != "" {
			continue
		}
		*e = c.Credit(*e)
		e.Source = topology.SourceOutside
		if e.Action == topology.GrantAdded {
			batch.Queue(`UPDATE grants SET change_id = $4, rule = $5 WHERE org = $1 AND producer_id = $2 AND consumer_id = $3`,
				tx.org, e.Producer.ID, e.Consumer.ID, c.ID, step.Rule)
		}
	}
	return tx.send(ctx, &batch)
}

// observe stores how much of an open change's result its producer has.
func (tx *orgTx) observe(ctx context.Context, c *ledger.Change, reached ledger.StepStatus) error {
	found, err := collect(ctx, tx, pgx.RowToStructByName[ledger.Found], `
		WITH listed AS (
			SELECT c.id COLLATE "C" AS id, c.gone FROM grants g JOIN workspaces c ON c.id = g.consumer_id AND c.org = g.org
			WHERE g.org = $1 AND g.producer_id = $2)
		SELECT sharing, array(SELECT id FROM listed WHERE NOT gone ORDER BY id) AS consumers, array(SELECT id FROM listed WHERE gone) AS gone
		FROM workspaces WHERE org = $1 AND id = $2 AND grants_known AND NOT gone`, tx.org, c.Steps[0].Producer)
	if err != nil || len(found) == 0 {
		return err
	}
	// A proposal to give a grant another end date has not come true merely because the grant is there.
	if c.Status == ledger.ChangeProposed {
		if redates, err := tx.redates(ctx, c); redates || err != nil {
			return err
		}
	}
	if !c.Observe(found[0], reached) {
		return nil
	}
	var batch pgx.Batch
	steps := make([]*ledger.Step, len(c.Steps))
	for i := range c.Steps {
		saveStep(&batch, c.ID, &c.Steps[i], 0)
		steps[i] = &c.Steps[i]
	}
	if c.Status == ledger.ChangeApplied {
		if err := tx.dateGrants(ctx, *c, steps...); err != nil {
			return err
		}
		tx.requireCatchUp()
		batch.Queue(`UPDATE changes SET status = 'applied', finished_at = now() WHERE id = $1`, c.ID)
	}
	tx.signal(TopicChange)
	return tx.send(ctx, &batch)
}
