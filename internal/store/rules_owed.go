package store

import (
	"context"

	"github.com/jackc/pgx/v5"

	"github.com/weir/weir/internal/domain/ledger"
)

// OpenGrant is a change that is yet to make a grant: one that was accepted, or a rule's proposal.
type OpenGrant struct {
	ChangeID string
	Status   ledger.ChangeStatus
}

// OpenGrants finds the open changes that would let a consumer read, by the id of the producer.
func (s *Store) OpenGrants(ctx context.Context, org, consumerID string) (map[string]OpenGrant, error) {
	return openGrants(ctx, s.pool, org, consumerID)
}

func openGrants(ctx context.Context, q querier, org, consumerID string) (map[string]OpenGrant, error) {
	rows, err := q.Query(ctx, `
		SELECT s.producer_id, c.id, c.status FROM changes c JOIN steps s ON s.change_id = c.id
		WHERE c.org = $1 AND s.consumer_id = $2 AND s.action = 'grant' AND s.status = 'pending'
		AND (c.status IN ('queued', 'applying', 'awaiting_code') OR c.status = 'proposed' AND c.author->>'kind' = $3)
		ORDER BY c.status IN ('queued', 'applying')`, org, consumerID, KindRule)
	if err != nil {
		return nil, err
	}
	var (
		producer string
		grant    OpenGrant
	)
	open := map[string]OpenGrant{}
	_, err = pgx.ForEachRow(rows, []any{&producer, &grant.ChangeID, &grant.Status}, func() error {
		open[producer] = grant
		return nil
	})
	return open, err
}

// SubmitOwed stores the rules' changes of one grant each to a consumer. It leaves out those that a pass has asked for meanwhile.
func (s *Store) SubmitOwed(ctx context.Context, org, consumerID string, changes []ledger.Change) error {
	return s.inOrg(ctx, org, func(tx *orgTx) error {
		open, err := openGrants(ctx, tx, tx.org, consumerID)
		if err != nil {
			return err
		}
		for _, c := range changes {
			producer, granted := c.Steps[0].Producer, false
			err := tx.QueryRow(ctx, `SELECT EXISTS (SELECT FROM grants WHERE producer_id = $2 AND org = $1 AND consumer_id = $3)`, tx.org, producer, consumerID).Scan(&granted)
			if _, asked := open[producer]; err == nil && !granted && !asked {
				// A pass that is under way is then overtaken, and does not ask again.
				tx.bumpRevision()
				_, err = tx.submit(ctx, c)
			}
			if err != nil {
				return err
			}
		}
		return nil
	})
}
