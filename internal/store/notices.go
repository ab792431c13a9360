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
	NoticeAwaitingCode   NoticeKind = "awaiting_code"
	NoticeReverted       NoticeKind = "reverted"
	NoticeRollbackFailed NoticeKind = "rollback_failed"
	NoticeGrantsEnding   NoticeKind = "grants_ending"
	NoticeRoleEnding     NoticeKind = "role_ending"
	NoticeStale          NoticeKind = "stale"
)

// Notice is news that has yet to be delivered.
type Notice struct {
	ID           int64
	Org          string
	Kind         NoticeKind
	ChangeID     string
	ProducerName string
	// About is set on a notice of an approaching end, or of stale consumers.
	About    *Reminder
	Attempts int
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

// DueNotices lists up to limit notices to deliver now: alarms before proposals, then oldest first.
// They all go to one receiver, so none is due while any is postponed.
func (l *Lease) DueNotices(ctx context.Context, limit int) ([]Notice, error) {
	return collect(ctx, l.pool, pgx.RowToStructByName[Notice], `
		SELECT id, org, kind, coalesce(change_id, '') AS change_id, producer_name, about, attempts FROM notices
		WHERE NOT EXISTS (SELECT FROM notices WHERE due_at > now()) ORDER BY kind IN ($2, $3), id LIMIT $1`,
		limit, NoticeProposed, NoticeAwaitingCode)
}

// DropNotices forgets notices that were delivered or given up on.
func (l *Lease) DropNotices(ctx context.Context, notices []Notice) error {
	_, err := l.pool.Exec(ctx, `DELETE FROM notices WHERE id = ANY($1)`, noticeIDs(notices))
	return err
}

// PostponeNotices counts a failed delivery of these notices, and holds back every notice for delay.
func (l *Lease) PostponeNotices(ctx context.Context, notices []Notice, delay time.Duration) error {
	_, err := l.pool.Exec(ctx, `UPDATE notices SET attempts = attempts + 1, due_at = now() + $2 WHERE id = ANY($1)`, noticeIDs(notices), delay)
	return err
}

func noticeIDs(notices []Notice) []int64 {
	ids := make([]int64, len(notices))
	for i, n := range notices {
		ids[i] = n.ID
	}
	return ids
}
