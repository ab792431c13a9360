package plan

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/weir/weir/internal/domain/past"
	"github.com/weir/weir/internal/domain/topology"
)

// Never stands in place of a date for "remove the end date".
const Never = "never"

// End is what someone asks of a grant's end date. The zero value leaves it alone.
type End struct {
	At    *time.Time
	Never bool
}

// ParseEnd reads a date, a time or Never. No text leaves the end date alone.
func ParseEnd(text string) (End, error) {
	if strings.EqualFold(strings.TrimSpace(text), Never) {
		return End{Never: true}, nil
	}
	at, err := past.ParseEnd(text)
	return End{At: at}, err
}

// Until returns the step, asking for this end.
func (s Step) Until(end End) Step {
	if end != (End{}) {
		s.ExpiresAt, s.NeverExpires = end.At, end.Never
	}
	return s
}

// Until returns steps in which every grant asks for this end.
func Until(steps []Step, end End) []Step {
	steps = slices.Clone(steps)
	for i, s := range steps {
		if s.Action == Grant {
			steps[i] = s.Until(end)
		}
	}
	return steps
}

// Redates reports whether the step sets, moves or removes the end date of a grant that has this one. nil is none.
func (s Step) Redates(current *time.Time) bool {
	return (s.ExpiresAt != nil || s.NeverExpires) && !SameEnd(current, s.ExpiresAt)
}

// Terms are the parts of a grant that upstream has no place for, so only Weir can restore them.
type Terms struct {
	ExpiresAt *time.Time `json:"expires_at,omitempty"`
	Rule      string     `json:"rule,omitempty"`
}

// RequireFuture refuses a grant whose end is not ahead of now. The clock keeps this out of Validate.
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
	// held has a sentence for each grant with an end date that Weir would not revoke by itself, were that date today.
	held []string
	// These name the grants that are in place already, by what becomes of their end date.
	given, moved, removed, kept []string
}

func (e *endings) grant(g *topology.Graph, r resolved) {
	if r.ExpiresAt != nil {
		e.dated = true
		if why := HeldBack(g, r.producer, r.consumer); why != "" {
			e.held = append(e.held, why)
		}
	}
	existing := g.Edge(topology.KindGrant, r.producer, r.consumer)
	if existing == nil {
		return
	}
	current, pair := existing.Grant.ExpiresAt, Reading(r.producer, r.consumer)
	if current != nil {
		pair += " (now until " + past.Format(*current) + ")"
	}
	switch redates := r.Redates(current); {
	case redates && current == nil:
		e.given = append(e.given, pair)
	case redates && r.NeverExpires:
		e.removed = append(e.removed, pair)
	case redates:
		e.moved = append(e.moved, pair)
	case current != nil:
		e.kept = append(e.kept, pair)
	}
}

func (e *endings) notes() []string {
	var notes []string
	note := func(format string, pairs []string) {
		if len(pairs) > 0 {
			notes = append(notes, fmt.Sprintf(format, List(pairs)))
		}
	}
	note("This puts an end date on access that has none: %s.", e.given)
	note("This moves the end date of %s.", e.moved)
	note("This removes the end date of %s.", e.removed)
	note("This leaves the end date of %s as it is.", e.kept)
	if e.dated {
		notes = append(notes, "Weir revokes a grant at its end date. If the consumer is then seen to read the producer, or code owns the consumer list, "+
			"Weir proposes the revoke and reports a finding instead.")
	}
	if len(e.held) > 0 {
		notes = append(notes, "As things stand, it would only propose the revoke, because "+List(slices.Compact(slices.Sorted(slices.Values(e.held))))+".")
	}
	return notes
}
