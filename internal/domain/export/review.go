package export

import (
	"io"
	"strconv"
	"strings"
	"time"

	"github.com/weir/weir/internal/domain/people"
	"github.com/weir/weir/internal/domain/review"
	"github.com/weir/weir/internal/domain/topology"
	"github.com/weir/weir/internal/prose/link"
)

// ReviewCSV writes a row for each item. The consumer of broad sharing is "*".
func ReviewCSV(w io.Writer, g *topology.Graph, teams *people.Directory, items []review.Item, pages link.Pages, now time.Time) error {
	s := newSheet(w, "producer", "consumer", "via", "since", "age_days", "expires_at", "source", "author", "approver", "reason", "change_id", "rule",
		"read_seen", "evidence", "reviewed_at", "reviewed_by", "review_reason", "producer_id", "consumer_id", "teams_and_tokens_can_also_read",
		"likely_secrets", "only_way_for_teams", "only_way_for_people", "teams_complete")
	losers, complete := teams.Losers(items), strconv.FormatBool(len(teams.Gaps()) == 0)
	for i, item := range items {
		loserTeams, loserPeople := "unknown", "unknown"
		if losers != nil {
			loserTeams = strings.Join(losers[i].Names(), ", ")
		}
		if losers != nil && !losers[i].MembersUnknown {
			loserPeople = strconv.Itoa(losers[i].People)
		}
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
			read, evidence, timestamp(kept.At), kept.Actor, kept.Reason, item.Producer.ID, consumer.ID, pages.TeamAccess(g.Org.Name, item.Producer.Name),
			g.Secrets(item.Producer).Reasons(), loserTeams, loserPeople, complete)
	}
	return s.close()
}

func orZero[T any](p *T) T {
	if p == nil {
		return *new(T)
	}
	return *p
}
