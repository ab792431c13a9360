package export

import (
	"io"
	"strconv"
	"time"

	"github.com/weir/weir/internal/domain/review"
	"github.com/weir/weir/internal/domain/topology"
)

// ReviewCSV writes a row for each item. The consumer of broad sharing is "*".
func ReviewCSV(w io.Writer, g *topology.Graph, items []review.Item, pages topology.Pages, now time.Time) error {
	s := newSheet(w, "producer", "consumer", "via", "since", "age_days", "expires_at", "source", "author", "approver", "reason", "change_id", "rule",
		"read_seen", "evidence", "reviewed_at", "reviewed_by", "review_reason", "producer_id", "consumer_id", "teams_and_tokens_can_also_read")
	for _, item := range items {
		consumer, origin, kept, grant := topology.Ref{Name: "*"}, orZero(item.Origin), orZero(item.Kept), orZero(item.Grant)
		if item.Consumer != nil {
			consumer = item.Consumer.Ref()
		}
		author := origin.Actor
		if author == "" && origin.LikelySource != nil {
			author = origin.LikelySource.String()
		}
		evidence, seen := item.Evidence(g)
		read := "unknown"
		if seen != nil {
			read = strconv.FormatBool(*seen)
		}
		s.row(item.Producer.Name, consumer.Name, string(item.Via()), timestamp(item.Since), strconv.Itoa(item.AgeDays(now)), timestamp(orZero(grant.ExpiresAt)),
			string(origin.Source), author, origin.Approver, origin.Reason, origin.ChangeID, grant.Rule,
			read, evidence, timestamp(kept.At), kept.Actor, kept.Reason, item.Producer.ID, consumer.ID, pages.TeamAccess(g.Org.Name, item.Producer.Name))
	}
	return s.close()
}

func orZero[T any](p *T) T {
	if p == nil {
		return *new(T)
	}
	return *p
}
