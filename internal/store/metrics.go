package store

import (
	"context"

	"github.com/weir/weir/internal/domain/ledger"
	"github.com/weir/weir/internal/platform/jobs"
)

// Tally is how much work and trouble the database holds. It is the same from every replica.
type Tally struct {
	// LockHeld says that some server holds the upstream lock.
	LockHeld bool
	// Depths is the number of rows that wait in each queue.
	Depths map[jobs.Queue]int
	// Changes counts by organization, then status.
	Changes map[string]map[ledger.ChangeStatus]int
	// FailedReads counts, by organization, the facts whose latest read failed.
	FailedReads map[string]int
}

// Tally counts for the metrics.
func (s *Store) Tally(ctx context.Context) (Tally, error) {
	var t Tally
	err := s.pool.QueryRow(ctx, `
		WITH synced AS (SELECT * FROM organizations WHERE active),
		due AS (SELECT fact FROM readings WHERE due_at <= now() AND org IN (SELECT name FROM synced))
		SELECT
			EXISTS (
				SELECT FROM pg_locks WHERE locktype = 'advisory' AND granted AND (classid::bigint << 32 | objid::bigint) = $1
				AND database = (SELECT oid FROM pg_database WHERE datname = current_database())),
			json_build_object(
				$3::text, (SELECT count(*) FROM changes WHERE status IN ('queued', 'applying') AND org IN (SELECT name FROM synced)),
				$4::text, (SELECT count(*) FROM refreshes WHERE wanted > served AND org IN (SELECT name FROM synced)),
				$5::text, (SELECT count(*) FROM synced WHERE list_due_at <= now()),
				$6::text, (SELECT count(*) FROM due WHERE fact <> $2),
				$7::text, (SELECT count(*) FROM due WHERE fact = $2),
				$8::text, (SELECT count(*) FROM notices),
				$9::text, (SELECT count(*) FROM installations WHERE callback = 'webhook' AND pending AND org IN (SELECT name FROM synced)),
				$10::text, (SELECT count(*) FROM checks WHERE finished_at IS NULL),
				$11::text, (SELECT count(*) FROM installations WHERE callback = 'run_task' AND pending AND org IN (SELECT name FROM synced))),
			(SELECT json_object_agg(name, (
				SELECT json_object_agg(status, count) FROM (SELECT status, count(*) FROM changes WHERE org = o.name GROUP BY status) c
			)) FROM synced o),
			(SELECT json_object_agg(name, (SELECT count(*) FROM readings WHERE org = o.name AND error <> '')) FROM synced o)`,
		int64(upstreamLock), FactState,
		QueueChanges, QueueRefreshes, QueueListings, QueueReads, QueueStates, QueueNotices, Webhook.Queue(), QueueChecks, RunTask.Queue(),
	).Scan(&t.LockHeld, &t.Depths, &t.Changes, &t.FailedReads)
	return t, err
}
