package store

import (
	"context"
	"errors"
	"strings"

	"github.com/jackc/pgx/v5"
)

// Reach says which optional facts Weir reads.
type Reach struct {
	State, Triggers, Code, Teams bool
}

// SaveOrganizations starts syncing the named organizations. With only set, any others are hidden; their data stays.
func (l *Lease) SaveOrganizations(ctx context.Context, names []string, only bool, reach Reach) error {
	lower := make([]string, len(names))
	for i, name := range names {
		lower[i] = strings.ToLower(name)
	}
	err := l.fenced(ctx, durable, func(tx pgx.Tx) error {
		var batch pgx.Batch
		batch.Queue(`
			INSERT INTO organizations (name, read_state, read_triggers, read_code) SELECT unnest($1::text[]), $2, $3, $4 ON CONFLICT DO NOTHING`,
			names, reach.State, reach.Triggers, reach.Code)
		batch.Queue(`
			UPDATE organizations SET active = NOT active
			WHERE CASE WHEN lower(name) = ANY($1) THEN NOT active ELSE active AND $2 END`, lower, only)
		// A restart often comes with a corrected token or address, so what was failing is due at once.
		batch.Queue(`UPDATE organizations SET list_due_at = now() WHERE list_failures > 0`)
		batch.Queue(`UPDATE team_readings SET due_at = now() WHERE due_at > now() AND (failures > 0 OR subject = '')`)
		batch.Queue(`UPDATE readings SET due_at = now() WHERE error <> '' AND due_at > now()`)
		if err := tx.SendBatch(ctx, &batch).Close(); err != nil {
			return err
		}
		return l.wake(ctx, tx, QueueListings)
	})
	if err == nil {
		err = l.setReadTeams(ctx, reach.Teams)
	}
	if err != nil {
		return err
	}
	differing, err := collect(ctx, l.pool, pgx.RowTo[string], `
		SELECT name FROM organizations WHERE active AND (read_state, read_triggers, read_code) <> ($1, $2, $3)`,
		reach.State, reach.Triggers, reach.Code)
	for _, org := range differing {
		err = errors.Join(err, l.commit(ctx, org, durable, func(tx *orgTx) error { return tx.setReach(ctx, reach) }))
	}
	return err
}

// setReach forgets the facts that are no longer read, since they would only grow false, and asks for the new ones.
func (tx *orgTx) setReach(ctx context.Context, reach Reach) error {
	var batch pgx.Batch
	if tx.readCode && !reach.Code {
		tx.forgetCode(&batch)
	}
	tx.readState, tx.readTriggers, tx.readCode = reach.State, reach.Triggers, reach.Code
	tx.publish()
	batch.Queue(`UPDATE organizations SET read_state = $2, read_triggers = $3, read_code = $4 WHERE name = $1`,
		tx.org, reach.State, reach.Triggers, reach.Code)
	batch.Queue(`
		UPDATE workspaces SET revision = $2, triggers_known = triggers_known AND $4,
			reads_known = reads_known AND $3, inspected_id = CASE WHEN $3 THEN inspected_id ELSE '' END
		WHERE org = $1`, tx.org, tx.revision, reach.State, reach.Triggers)
	if !reach.State {
		batch.Queue(`DELETE FROM reads WHERE org = $1`, tx.org)
		batch.Queue(`DELETE FROM ownerships WHERE org = $1`, tx.org)
		batch.Queue(`DELETE FROM readings WHERE org = $1 AND fact = $2`, tx.org, FactState)
	}
	if !reach.Triggers {
		batch.Queue(`DELETE FROM triggers WHERE org = $1`, tx.org)
		batch.Queue(`DELETE FROM readings WHERE org = $1 AND fact = $2`, tx.org, FactTriggers)
	}
	tx.addReadings(&batch, nil, true)
	tx.wantEverything(&batch, false)
	return tx.send(ctx, &batch)
}

// RequestSync asks for everything to be read again. With confirmMissing, the next listing is believed however much it lacks.
func (s *Store) RequestSync(ctx context.Context, org string, confirmMissing bool) error {
	return s.inOrg(ctx, org, func(tx *orgTx) error {
		var batch pgx.Batch
		tx.wantEverything(&batch, confirmMissing)
		if err := tx.send(ctx, &batch); err != nil {
			return err
		}
		return s.wake(ctx, tx, QueueListings)
	})
}

func (tx *orgTx) wantEverything(batch *pgx.Batch, confirmMissing bool) {
	tx.signal(TopicSync)
	tx.wantTeams(batch, `due_at IS NOT NULL`)
	batch.Queue(`
		UPDATE organizations SET list_wanted = nextval('tickets'), list_due_at = now(), syncing = true, confirm_missing = $2
		WHERE name = $1`, tx.org, confirmMissing)
	batch.Queue(`
		UPDATE readings r SET wanted = nextval('tickets'), due_at = now() FROM workspaces w
		WHERE r.org = $1 AND w.id = r.workspace_id AND w.org = r.org AND `+needsRequest, tx.org)
}

// settle ends the sync once everything that it asked for has been fetched or has failed.
// A sync that could not list the workspaces does not count as completed.
// A producer that is being written is left out: its read-back is its fetch.
func (tx *orgTx) settle(ctx context.Context) error {
	if !tx.syncing {
		return nil
	}
	tx.signal(TopicSync)
	tag, err := tx.Exec(ctx, `
		UPDATE organizations SET syncing = false, baselined = listed_at IS NOT NULL,
			completed_at = CASE WHEN error = '' THEN now() ELSE completed_at END
		WHERE name = $1 AND list_wanted = 0 AND (halted OR (
			SELECT true FROM readings r WHERE r.org = $1 AND r.wanted > 0
			AND NOT (SELECT writing FROM workspaces w WHERE w.id = r.workspace_id AND w.org = r.org)
			ORDER BY r.urgent DESC, r.fact DESC, r.due_at DESC LIMIT 1) IS NULL
			AND NOT EXISTS (SELECT FROM team_readings WHERE org = $1 AND wanted > 0))`, tx.org)
	if tag.RowsAffected() > 0 {
		tx.requireCatchUp()
	}
	return err
}
