package store

import (
	"context"

	"github.com/jackc/pgx/v5"

	"github.com/weir/weir/internal/domain/topology"
)

// SaveTriggers stores the producers whose applies queue a run in a consumer.
func (l *Lease) SaveTriggers(ctx context.Context, due Due, ticket Ticket, producerIDs []string) error {
	return l.commit(ctx, due.Org, repeatable, func(tx *orgTx) error {
		tx.served(due)
		consumer, err := tx.row(ctx, due.WorkspaceID)
		if err != nil {
			return err
		}
		if !consumer.accepts(FactTriggers, ticket) {
			return ErrOvertaken
		}
		differences, err := collect(ctx, tx, pgx.RowToStructByName[struct {
			Action   topology.EventAction
			ID, Name string
		}], `
			WITH removed AS (
				DELETE FROM triggers WHERE org = $1 AND consumer_id = $2 AND producer_id <> ALL($3) RETURNING producer_id
			), added AS (
				INSERT INTO triggers (org, consumer_id, producer_id) SELECT DISTINCT $1, $2, unnest($3::text[])
				ON CONFLICT DO NOTHING RETURNING producer_id
			)
			SELECT action, producer_id AS id, coalesce((SELECT name FROM workspaces WHERE id = producer_id AND org = $1), producer_id) AS name
			FROM (SELECT $4::text action, producer_id FROM removed UNION ALL SELECT $5, producer_id FROM added) differences`,
			tx.org, consumer.ID, orEmpty(producerIDs), topology.TriggerRemoved, topology.TriggerAdded)
		if err != nil {
			return err
		}
		if !consumer.baseline[FactTriggers] {
			for _, d := range differences {
				tx.record(edgeEvent(d.Action, topology.Ref{ID: d.ID, Name: d.Name}, consumer.Ref()))
			}
		}
		var batch pgx.Batch
		if len(differences) > 0 || !consumer.TriggersKnown {
			consumer.TriggersKnown = true
			tx.put(&batch, consumer)
		}
		tx.markRead(&batch, FactTriggers, ticket, triggersInterval, consumer.ID)
		return tx.send(ctx, &batch)
	})
}
