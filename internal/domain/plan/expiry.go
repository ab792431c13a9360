package plan

import (
	"fmt"
	"slices"
	"time"

	"github.com/weir/weir/internal/domain/past"
	"github.com/weir/weir/internal/domain/topology"
)

// Until returns steps in which every grant ends at a time.
func Until(steps []Step, end time.Time) []Step {
	steps = slices.Clone(steps)
	for i := range steps {
		if steps[i].Action == Grant {
			steps[i].ExpiresAt = &end
		}
	}
	return steps
}

// RequireFuture refuses a grant whose end is not ahead of now. The clock keeps this out of Check.
func RequireFuture(steps []Step, now time.Time) error {
	for _, s := range steps {
		if s.ExpiresAt != nil {
			if err := past.RequireAhead(*s.ExpiresAt, now); err != nil {
				return err
			}
		}
	}
	return nil
}

// SameEnd reports whether two end dates, either of which may be none, are the same.
func SameEnd(a, b *time.Time) bool { return a == b || a != nil && b != nil && a.Equal(*b) }

// HeldBack says why Weir would only propose to revoke a grant at its end. It is empty if Weir would go ahead.
func HeldBack(g *topology.Graph, producer, consumer *topology.Workspace) string {
	switch {
	case g.Edge(topology.KindRead, producer, consumer) != nil:
		return consumer.Name + " reads " + producer.Name
	case g.PossibleRead(producer, consumer) != nil:
		return consumer.Name + " may be reading " + producer.Name
	case g.Managed(producer):
		return "code owns the consumer list of " + producer.Name
	case (consumer.HasEvidence() || g.Org.ReadState && !consumer.NeverRan()) && !consumer.ReadsComplete():
		return "what " + consumer.Name + " reads is unknown"
	}
	return ""
}

// endings collects what grant steps do to end dates.
type endings struct {
	dated bool
	// held says of some dated grants why they would not be revoked today.
	held []string
	// redated and madeLasting are consumers that have the grant already, with another end or with one that they lose.
	redated, madeLasting []*topology.Workspace
}

func (e *endings) grant(g *topology.Graph, r resolved) {
	if r.ExpiresAt != nil {
		e.dated = true
		if why := HeldBack(g, r.producer, r.consumer); why != "" {
			e.held = append(e.held, why)
		}
	}
	switch had := g.Edge(topology.KindGrant, r.producer, r.consumer); {
	case had == nil || SameEnd(had.Grant.ExpiresAt, r.ExpiresAt):
	case r.ExpiresAt == nil:
		e.madeLasting = append(e.madeLasting, r.consumer)
	default:
		e.redated = append(e.redated, r.consumer)
	}
}

func (e *endings) notes(g *topology.Graph) []string {
	var notes []string
	if len(e.redated) > 0 {
		notes = append(notes, fmt.Sprintf("The grant for %s is in place already, so only its end date changes.", Names(g.Sorted(e.redated))))
	}
	if len(e.madeLasting) > 0 {
		notes = append(notes, fmt.Sprintf("The grant for %s has an end date today. Granting it again without one removes that date.", Names(g.Sorted(e.madeLasting))))
	}
	if e.dated {
		notes = append(notes, "Weir revokes a grant at its end date. If the consumer is then seen to read the producer, or code owns the consumer list, "+
			"Weir proposes the revoke and reports a finding instead.")
	}
	if len(e.held) > 0 {
		notes = append(notes, "As things stand, it would only propose the revoke, because "+List(slices.Compact(slices.Sorted(slices.Values(e.held))))+".")
	}
	return notes
}
