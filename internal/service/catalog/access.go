package catalog

import (
	"context"
	"time"

	"github.com/weir/weir/internal/domain/organization"
	"github.com/weir/weir/internal/domain/past"
	"github.com/weir/weir/internal/domain/topology"
)

// Answer says whether a consumer may read a producer, and how old that knowledge is.
type Answer struct {
	topology.Answer
	// CheckedAt is when the oldest of the producer's facts behind the answer was fetched.
	CheckedAt *time.Time
}

// CanRead answers "may consumer read producer, and does it?". For a past view it answers only the first half.
func (c *Catalog) CanRead(ctx context.Context, v *organization.View, producer, consumer *topology.Workspace) (Answer, error) {
	if v.Past != nil {
		return Answer{Answer: past.Access(v.Graph, v.Past.At, producer, consumer)}, nil
	}
	ages, err := c.Freshness(ctx, v, producer.ID)
	at, grants := ages[producer.ID].Settings.At, ages[producer.ID].Grants.At
	// The mode always counts, and the consumer list only while it is in force.
	if !producer.Sharing.Broad() && grants != nil && (at == nil || grants.Before(*at)) {
		at = grants
	}
	return Answer{Answer: v.Access(producer, consumer), CheckedAt: at}, err
}
