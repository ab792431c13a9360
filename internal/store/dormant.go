package store

import "github.com/jackc/pgx/v5"

// shelveGrants removes the grants of producers whose sharing has turned broad, and keeps their end dates and rules.
func (tx *orgTx) shelveGrants(batch *pgx.Batch, producerIDs []string) {
	batch.Queue(`
		WITH removed AS (DELETE FROM grants WHERE org = $1 AND producer_id = ANY($2) RETURNING *)
		INSERT INTO dormant_grants (org, producer_id, consumer_id, rule, expires_at, remind_at, dated_by)
		SELECT org, producer_id, consumer_id, rule, expires_at, remind_at, dated_by FROM removed WHERE expires_at IS NOT NULL OR rule <> ''
		ON CONFLICT (producer_id, org, consumer_id) DO UPDATE
		SET (rule, expires_at, remind_at, dated_by) = (excluded.rule, excluded.expires_at, excluded.remind_at, excluded.dated_by)`,
		tx.org, producerIDs)
}

// restoreGrants gives the first list that is read after broad sharing the end dates and rules that were shelved.
// A consumer that the write names after its end has passed is granted anew: nobody means a grant to be revoked at once.
func (tx *orgTx) restoreGrants(batch *pgx.Batch, producerID string, by *Write) {
	named := []string{}
	if by != nil {
		for _, step := range by.Steps {
			named = append(named, step.Consumers...)
		}
	}
	batch.Queue(`
		WITH shelved AS (DELETE FROM dormant_grants WHERE org = $1 AND producer_id = $2 RETURNING *)
		UPDATE grants g SET (rule, expires_at, remind_at, dated_by) = (s.rule, s.expires_at, s.remind_at, s.dated_by)
		FROM shelved s WHERE (g.org, g.producer_id, g.consumer_id) = (s.org, s.producer_id, s.consumer_id)
		AND (s.expires_at <= now() AND s.consumer_id = ANY($3)) IS NOT true`, tx.org, producerID, named)
}
