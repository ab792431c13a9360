package store

import (
	"context"
	"slices"

	"github.com/jackc/pgx/v5"

	"github.com/weir/weir/internal/domain/ledger"
	"github.com/weir/weir/internal/domain/topology"
)

// creditLateCalls looks at the transaction's events before they are stored. One that seems to come from outside
// may be a call of Weir's own whose fate was unknown, whichever fetch comes across it.
func (tx *orgTx) creditLateCalls(ctx context.Context) error {
	var unexplained []*topology.Event
	var producers []string
	for i := range tx.events {
		if e := &tx.events[i]; e.Source == topology.SourceOutside && ledger.AboutAccess(*e) {
			unexplained, producers = append(unexplained, e), append(producers, e.Producer.ID)
		}
	}
	if len(unexplained) == 0 {
		return nil
	}
	watched, err := tx.entries(ctx, `s.recheck_at IS NOT NULL AND s.producer_id = ANY($2)`, producers)
	if err != nil {
		return err
	}
	for _, late := range slices.Backward(watched) {
		var caused []topology.Event
		for _, e := range unexplained {
			if e.Source == topology.SourceOutside && late.ExplainsLate(*e) {
				*e = late.Change.Credit(*e)
				caused = append(caused, *e)
			}
		}
		if len(caused) > 0 {
			if err := tx.saveLateCall(ctx, late, caused); err != nil {
				return err
			}
		}
	}
	return nil
}

func (tx *orgTx) saveLateCall(ctx context.Context, late ledger.Entry, caused []topology.Event) error {
	later, err := tx.entries(ctx, `s.producer_id = $2 AND (s.consumer_id IN ('', $5) OR $5 = '')
		AND (c.accepted, s.position) > ((SELECT accepted FROM changes WHERE id = $3), $4)`,
		late.Producer, late.Change.ID, late.Position, late.Consumer)
	if err != nil {
		return err
	}
	repairs := late.LandedLate(caused, later)

	var batch pgx.Batch
	saveStep(&batch, late.Change.ID, &late.Step, 0)
	for _, e := range caused {
		if e.Action == topology.GrantAdded {
			batch.Queue(`UPDATE grants SET change_id = $4, rule = $5 WHERE org = $1 AND producer_id = $2 AND consumer_id = $3`,
				tx.org, late.Producer, e.Consumer.ID, late.Change.ID, late.Rule)
		}
	}
	if late.Status == ledger.StepPending {
		batch.Queue(`UPDATE changes SET status = 'applying', finished_at = NULL WHERE id = $1`, late.Change.ID)
		tx.setWriting(&batch, late.Producer, true)
	}
	if err := tx.send(ctx, &batch); err != nil {
		return err
	}
	if err := tx.dateGrants(ctx, late.Change, &late.Step); err != nil {
		return err
	}
	for _, repair := range repairs {
		if _, err := tx.submit(ctx, repair); err != nil {
			return err
		}
	}
	tx.signal(TopicChange)
	return tx.concludeChange(ctx, late.Change.ID)
}

// entries loads the accepted steps s of changes c that a condition picks, in the order accepted. Its arguments start at $2.
func (tx *orgTx) entries(ctx context.Context, where string, args ...any) ([]ledger.Entry, error) {
	steps, err := collect(ctx, tx, pgx.RowToStructByName[stepRow], `
		SELECT `+stepColumns+` FROM steps s JOIN changes c ON c.id = s.change_id
		WHERE c.org = $1 AND c.accepted IS NOT NULL AND `+where+` ORDER BY c.accepted, s.position`, append([]any{tx.org}, args...)...)
	if err != nil || len(steps) == 0 {
		return nil, err
	}
	ids := make([]string, len(steps))
	for i, s := range steps {
		ids[i] = s.ChangeID
	}
	changes, err := collect(ctx, tx, scanChange, `SELECT `+changeColumns+`, accepted_risks FROM changes WHERE id = ANY($1)`, ids)
	byID := make(map[string]ledger.Change, len(changes))
	for _, c := range changes {
		byID[c.ID] = c
	}
	entries := make([]ledger.Entry, len(steps))
	for i, s := range steps {
		entries[i] = ledger.Entry{Step: s.Step, Change: byID[s.ChangeID]}
	}
	return entries, err
}

// DueRechecks lists the organizations in which a step with calls in doubt wants its producer fetched again.
func (l *Lease) DueRechecks(ctx context.Context) ([]string, error) {
	return collect(ctx, l.pool, pgx.RowTo[string], `
		SELECT DISTINCT c.org FROM steps s JOIN changes c ON c.id = s.change_id
		WHERE s.recheck_at <= now() AND c.org IN (SELECT name FROM organizations WHERE active)`)
}

// Recheck asks for those producers to be fetched, and sets the next time.
func (l *Lease) Recheck(ctx context.Context, org string) error {
	type dueStep struct {
		stepRow
		Fetched bool
		Mode    topology.Sharing
	}
	return l.commit(ctx, org, repeatable, func(tx *orgTx) error {
		due, err := collect(ctx, tx, pgx.RowToStructByName[dueStep], `
			SELECT `+stepColumns+`, NOT EXISTS (
				SELECT FROM readings r WHERE r.org = c.org AND r.workspace_id = s.producer_id AND r.fact IN ($2, $3) AND (r.error <> '' OR r.wanted > 0)
			) AS fetched, (SELECT w.sharing FROM workspaces w WHERE w.org = c.org AND w.id = s.producer_id) AS mode
			FROM steps s JOIN changes c ON c.id = s.change_id WHERE c.org = $1 AND s.recheck_at <= now()`, tx.org, FactSettings, FactGrants)
		if err != nil {
			return err
		}
		var batch pgx.Batch
		asked := map[string]bool{}
		for _, s := range due {
			if s.Fetched && s.SwitchConfirmedBy(s.Mode) {
				if err := tx.saveLateCall(ctx, ledger.Entry{Step: s.Step, Change: ledger.Change{ID: s.ChangeID}}, nil); err != nil {
					return err
				}
				continue
			}
			wait := s.Recheck(s.Fetched)
			batch.Queue(`
				UPDATE steps SET rechecks = $3, calls_in_doubt = $4, error = $5, recheck_at = now() + nullif($6::interval, '0')
				WHERE change_id = $1 AND position = $2`, s.ChangeID, s.Position, s.Rechecks, s.CallsInDoubt, s.Error, wait)
			if wait == 0 {
				tx.signal(TopicChange)
			} else if !asked[s.Producer] {
				asked[s.Producer] = true
				tx.wantAccess(&batch, s.Producer)
			}
		}
		return tx.send(ctx, &batch)
	})
}
