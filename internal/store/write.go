package store

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/weir/weir/internal/domain/ledger"
	"github.com/weir/weir/internal/domain/mirror"
)

// DueWrite is a producer whose next steps can run now.
type DueWrite struct {
	Org, ProducerID, ChangeID string
	// Narrows says that the next step may take the producer from broad to explicit sharing.
	Narrows bool
}

// Write is the steps of one change that go to one producer together: a set_sharing, or grants and
// revokes of different consumers. Its holder settles the steps in memory and commits them with Record.
type Write struct {
	// Change has no steps of its own.
	Change     ledger.Change
	ProducerID string
	Steps      []*ledger.Step
	// RetryIn is how long the steps that stay pending rest after a release.
	RetryIn time.Duration
	// RollbackFailed says that the producer is left half narrowed.
	RollbackFailed bool
	// Contested says that a call of an earlier step on this producer may still take effect.
	Contested bool
	// Mode is what upstream last said of the producer without its consumer list, until that is committed.
	Mode *mirror.Sighting
}

// DueWrites lists the producers that have steps to run, each with the earliest accepted change that touches it.
// Steps already sent go first, then small changes, so that one person's grant does not wait for another's bulk change.
// Producers narrow one at a time, so only the first is listed: the rest would crowd out steps that can run.
func (l *Lease) DueWrites(ctx context.Context) ([]DueWrite, error) {
	return collect(ctx, l.pool, pgx.RowToStructByName[DueWrite], `
		WITH heads AS (
			SELECT DISTINCT ON (c.org, s.producer_id) c.org, s.producer_id, s.change_id, s.sharing = 'explicit' AS narrows,
				c.size, c.accepted, s.position, s.sent, s.due_at
			FROM changes c JOIN steps s ON s.change_id = c.id AND s.status = 'pending'
			WHERE c.status IN ('queued', 'applying') AND c.org IN (SELECT name FROM organizations WHERE active)
			ORDER BY c.org, s.producer_id, c.accepted, s.position
		), due AS (
			SELECT *, row_number() OVER (ORDER BY NOT sent, size, accepted, position) AS place FROM heads WHERE due_at <= now()
		)
		SELECT org, producer_id, change_id, narrows FROM due
		WHERE NOT narrows OR place = (SELECT min(place) FROM due WHERE narrows) ORDER BY place LIMIT $1`, dueWindow)
}

// MarkStalled marks the running changes that no server has worked on for this long, either themselves or those ahead of them.
func (l *Lease) MarkStalled(ctx context.Context, idle time.Duration) error {
	_, err := l.pool.Exec(ctx, `
		WITH running AS (
			SELECT c.id, max(max(s.due_at)) OVER (ORDER BY c.accepted) AS worked_at
			FROM changes c JOIN steps s ON s.change_id = c.id WHERE c.status IN ('queued', 'applying') GROUP BY c.id)
		UPDATE changes SET stalled = true WHERE id IN (SELECT id FROM running WHERE worked_at < now() - $1::interval)`, idle)
	return err
}

// Hold loads a producer's next steps, and keeps every other read of it from being stored until they are released.
func (l *Lease) Hold(ctx context.Context, due DueWrite) (*Write, error) {
	w := &Write{ProducerID: due.ProducerID}
	err := l.commit(ctx, due.Org, repeatable, func(tx *orgTx) error {
		pending, err := collect(ctx, tx, func(row pgx.CollectableRow) (*ledger.Step, error) {
			s, err := pgx.RowToStructByName[stepRow](row)
			return &s.Step, err
		}, `SELECT `+stepColumns+` FROM steps s WHERE change_id = $1 AND producer_id = $2 AND status = 'pending' ORDER BY position`,
			due.ChangeID, due.ProducerID)
		if err != nil {
			return err
		}
		if len(pending) == 0 {
			return ErrOvertaken
		}
		w.Steps = ledger.NextBatch(pending)
		changes, err := collect(ctx, tx, scanChange,
			`UPDATE changes SET status = 'applying' WHERE id = $1 RETURNING accepted_risks, `+changeColumns, due.ChangeID)
		if err != nil {
			return err
		}
		w.Change = changes[0]
		err = tx.QueryRow(ctx, `SELECT EXISTS (SELECT FROM steps WHERE producer_id = $1 AND recheck_at IS NOT NULL)`, due.ProducerID).Scan(&w.Contested)
		if err != nil {
			return err
		}
		tx.signal(TopicChange)
		var batch pgx.Batch
		tx.setWriting(&batch, due.ProducerID, true)
		return tx.send(ctx, &batch)
	})
	return w, err
}

func (tx *orgTx) setWriting(batch *pgx.Batch, producerID string, writing bool) {
	batch.Queue(`UPDATE workspaces SET writing = $3 WHERE org = $1 AND id = $2`, tx.org, producerID, writing)
	tx.outdate(batch, FactSettings, producerID)
	tx.outdate(batch, FactGrants, producerID)
}
