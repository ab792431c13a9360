package store

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5"
)

// NoticeKind says what people are to be told of.
type NoticeKind string

// The kinds of notice.
const (
	NoticeProposed       NoticeKind = "proposed"
	NoticeReverted       NoticeKind = "reverted"
	NoticeRollbackFailed NoticeKind = "rollback_failed"
)

// Notice is news about a change that has yet to be delivered.
type Notice struct {
	ID           int64
	Org          string
	Kind         NoticeKind
	ChangeID     string
	ProducerName string
	Attempts     int
}

func (tx *orgTx) addNotices(ctx context.Context, notices ...Notice) error {
	if len(notices) == 0 {
		return nil
	}
	var batch pgx.Batch
	for _, n := range notices {
		batch.Queue(`INSERT INTO notices (org, kind, change_id, producer_name) VALUES ($1, $2, $3, $4)`,
			tx.org, n.Kind, n.ChangeID, n.ProducerName)
	}
	if err := tx.send(ctx, &batch); err != nil {
		return err
	}
	return tx.store.wake(ctx, tx, QueueNotices)
}

// DueNotices lists the notices to deliver now, oldest first.
func (l *Lease) DueNotices(ctx context.Context) ([]Notice, error) {
	return collect(ctx, l.pool, pgx.RowToStructByPos[Notice], `
		SELECT id, org, kind, change_id, producer_name, attempts FROM notices WHERE due_at <= now() ORDER BY id LIMIT $1`, dueWindow)
}

// DropNotice forgets a notice that was delivered or given up on.
func (l *Lease) DropNotice(ctx context.Context, id int64) error {
	_, err := l.pool.Exec(ctx, `DELETE FROM notices WHERE id = $1`, id)
	return err
}

// PostponeNotice counts a failed delivery and sets the next.
func (l *Lease) PostponeNotice(ctx context.Context, id int64, delay time.Duration) error {
	_, err := l.pool.Exec(ctx, `UPDATE notices SET attempts = attempts + 1, due_at = now() + $2 WHERE id = $1`, id, delay)
	return err
}
