package store

import (
	"context"
	"slices"
	"time"

	"github.com/weir/weir/internal/domain/topology"
)

// AccessHistory returns for each pair the latest event that gave it access, and the latest that kept it.
// A pair without a consumer stands for its producer's sharing.
func (s *Store) AccessHistory(ctx context.Context, org string, pairs []Pair) (origins, keeps map[Pair]*topology.Event, err error) {
	producers, consumers := make([]string, len(pairs)), make([]string, len(pairs))
	for i, pair := range pairs {
		producers[i], consumers[i] = pair.Producer, pair.Consumer
	}
	const latest = `SELECT ` + eventColumns + ` FROM events WHERE producer_id = p AND consumer_id = c AND org = $1 AND `
	events, err := collect(ctx, s.pool, scanEvent, `
		SELECT e.* FROM unnest($2::text[], $3::text[]) pairs(p, c), LATERAL (
			(`+latest+`action IN ('grant_added', 'sharing_changed', 'workspace_added') ORDER BY producer_id, consumer_id, id DESC LIMIT 1)
			UNION ALL (`+latest+`action = 'access_kept' ORDER BY id DESC LIMIT 1)
		) e`, org, producers, consumers)
	origins, keeps = map[Pair]*topology.Event{}, map[Pair]*topology.Event{}
	for i, e := range events {
		into := origins
		if e.Action == topology.AccessKept {
			into = keeps
		}
		into[Pair{e.Producer.ID, refOrZero(e.Consumer).ID}] = &events[i]
	}
	return origins, keeps, err
}

// KeepAccess records decisions of a review.
func (s *Store) KeepAccess(ctx context.Context, org string, events []topology.Event) error {
	return s.inOrg(ctx, org, func(tx *orgTx) error {
		// One time for all tells LastKeeps which were saved together.
		var now time.Time
		if err := tx.QueryRow(ctx, `SELECT clock_timestamp()`).Scan(&now); err != nil {
			return err
		}
		tx.events = slices.Clone(events)
		for i := range tx.events {
			tx.events[i].At = now
		}
		tx.signal(TopicChange)
		return nil
	})
}

// LastKeeps counts the decisions that an actor saved last, if that was within the past minute.
func (s *Store) LastKeeps(ctx context.Context, org, actor string) (n int, err error) {
	err = s.pool.QueryRow(ctx, `
		SELECT coalesce((
			SELECT count(*) FROM events WHERE org = $1 AND action = 'access_kept' AND actor = $2 AND at > now() - interval '1 minute'
			GROUP BY at ORDER BY at DESC LIMIT 1), 0)`, org, actor).Scan(&n)
	return n, err
}
