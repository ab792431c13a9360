package store

import (
	"context"
	"maps"
	"slices"

	"github.com/jackc/pgx/v5"

	"github.com/weir/weir/internal/domain/finding"
	"github.com/weir/weir/internal/domain/ledger"
	"github.com/weir/weir/internal/domain/mirror"
	"github.com/weir/weir/internal/domain/topology"
	"github.com/weir/weir/internal/platform/jobs"
)

// QueueDismissals is the queue that ends the dismissals of findings which are fixed or have got worse.
const QueueDismissals jobs.Queue = "dismissals"

// Dismissals returns an organization's dismissals by finding id.
func (s *Store) Dismissals(ctx context.Context, org string) (map[string]*finding.Dismissal, error) {
	list, err := collect(ctx, s.pool, pgx.RowToAddrOfStructByName[finding.Dismissal],
		`SELECT finding_id, actor AS by, reason, at, kind, producer_id, consumer_id, extent, revision FROM dismissals WHERE org = $1`, org)
	byFinding := make(map[string]*finding.Dismissal, len(list))
	for _, d := range list {
		byFinding[d.FindingID] = d
	}
	return byFinding, err
}

// Dismiss stores a dismissal together with its event. Of two, the first stands, and the second is only in history.
func (s *Store) Dismiss(ctx context.Context, org string, d finding.Dismissal, event topology.Event) error {
	return s.inOrg(ctx, org, func(tx *orgTx) error {
		tx.record(event)
		tx.signal(TopicGraph)
		_, err := tx.Exec(ctx, `
			INSERT INTO dismissals (org, finding_id, actor, reason, kind, producer_id, consumer_id, extent, revision)
			VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9) ON CONFLICT DO NOTHING`,
			tx.org, d.FindingID, d.By, d.Reason, d.Kind, d.ProducerID, d.ConsumerID, d.Extent, d.Revision)
		return err
	})
}

// Reopen takes a dismissal back. The event is stored only if there was one.
func (s *Store) Reopen(ctx context.Context, org, findingID string, event topology.Event) error {
	return s.inOrg(ctx, org, func(tx *orgTx) error {
		tag, err := tx.Exec(ctx, `DELETE FROM dismissals WHERE org = $1 AND finding_id = $2`, tx.org, findingID)
		if tag.RowsAffected() > 0 {
			tx.record(event)
			tx.signal(TopicGraph)
		}
		return err
	})
}

// EndDismissal removes d unless a newer one has taken its place, and then stores the events.
func (s *Store) EndDismissal(ctx context.Context, org string, d finding.Dismissal, events ...topology.Event) error {
	return s.inOrg(ctx, org, func(tx *orgTx) error {
		tag, err := tx.Exec(ctx, `DELETE FROM dismissals WHERE org = $1 AND finding_id = $2 AND at = $3`, tx.org, d.FindingID, d.At)
		if tag.RowsAffected() > 0 {
			tx.events = append(tx.events, events...)
		}
		return err
	})
}

// DescribeDismissal gives a subject to a dismissal that has none.
func (s *Store) DescribeDismissal(ctx context.Context, org, findingID string, d finding.Subject) error {
	_, err := s.pool.Exec(ctx, `
		UPDATE dismissals SET kind = $3, producer_id = $4, consumer_id = $5, extent = $6, revision = $7
		WHERE org = $1 AND finding_id = $2 AND kind = ''`, org, findingID, d.Kind, d.ProducerID, d.ConsumerID, d.Extent, d.Revision)
	return err
}

// endDismissals removes the dismissals of findings that the transaction's events fix.
func (tx *orgTx) endDismissals(ctx context.Context) error {
	byProducer := map[string][]topology.Event{}
	for _, e := range tx.events {
		if ledger.AboutAccess(e) {
			byProducer[e.Producer.ID] = append(byProducer[e.Producer.ID], e)
		}
	}
	if len(byProducer) == 0 {
		return nil
	}
	held, err := collect(ctx, tx, pgx.RowToStructByNameLax[finding.Dismissal],
		`SELECT finding_id, kind, producer_id, consumer_id FROM dismissals WHERE org = $1 AND producer_id = ANY($2)`, tx.org, slices.Collect(maps.Keys(byProducer)))
	if err != nil {
		return err
	}
	var batch pgx.Batch
	for _, d := range held {
		if slices.ContainsFunc(byProducer[d.ProducerID], d.EndedBy) {
			batch.Queue(`DELETE FROM dismissals WHERE org = $1 AND finding_id = $2`, tx.org, d.FindingID)
		}
	}
	return tx.send(ctx, &batch)
}

// OrgsWithDismissals gives the revision of each organization that has any.
func (l *Lease) OrgsWithDismissals(ctx context.Context) ([]mirror.Revisions, error) {
	return collect(ctx, l.pool, pgx.RowToStructByNameLax[mirror.Revisions],
		`SELECT name AS org, revision AS latest FROM organizations o WHERE active AND EXISTS (SELECT FROM dismissals WHERE org = o.name)`)
}
