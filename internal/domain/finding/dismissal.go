package finding

import (
	"slices"
	"time"

	"github.com/weir/weir/internal/domain/plan"
	"github.com/weir/weir/internal/domain/topology"
)

// Dismissal is someone's word that a finding needs no attention. It ends when the finding is fixed, or gets worse.
type Dismissal struct {
	FindingID string
	By        string
	Reason    string
	At        time.Time
	Subject
}

// Subject is what a finding was when it was dismissed.
type Subject struct {
	Kind                   Kind
	ProducerID, ConsumerID string
	// Extent counts the workspaces that a finding on broad sharing lets in, and is zero for any other.
	Extent int
	// Revision is that of the graph. An older one knows nothing of the finding.
	Revision int64
}

// SubjectOf describes f as it stands in g.
func SubjectOf(g *topology.Graph, guard plan.Guard, f Finding) Subject {
	s := Subject{Kind: f.Kind, Revision: g.Org.Revision}
	if f.Producer != nil {
		s.ProducerID = f.Producer.ID
	}
	if f.Consumer != nil {
		s.ConsumerID = f.Consumer.ID
	}
	switch producer, _ := g.Find(s.ProducerID); {
	case f.Kind == BroadSharing:
		s.Extent = g.Readership(producer).Allowed
	case f.Kind == Forbidden && f.Consumer == nil:
		for _, consumer := range g.Audience(producer, producer.Sharing) {
			if _, broken := guard.Breaks(producer, consumer); broken {
				s.Extent++
			}
		}
	}
	return s
}

// OutgrownBy reports whether the finding has got worse. Organizations grow, so one more workspace among many does not count.
func (s Subject) OutgrownBy(now Subject) bool { return 4*now.Extent > 5*s.Extent }

// FixedIn reports whether a finding that g lacks is known to be fixed.
// One that rests on a fact which is unknown for now, such as a state that is yet to be inspected, may be back in a moment.
func (s Subject) FixedIn(g *topology.Graph) bool {
	if !g.Org.Listed || g.Org.Revision < s.Revision {
		return false
	}
	producer, hasProducer := g.Find(s.ProducerID)
	consumer, hasConsumer := g.Find(s.ConsumerID)
	switch {
	case s.Kind == BroadSharing:
		return true
	case s.Kind == StaleConsumer && hasConsumer:
		// While a run is being looked up, it only may be stale.
		return !slices.ContainsFunc(g.StaleIn(consumer), func(stale topology.Stale) bool { return stale.Producer == producer })
	case hasProducer && !producer.GrantsKnown:
		return false
	case s.Kind == GrantWithoutRead && hasProducer && hasConsumer:
		return g.Edge(topology.KindGrant, producer, consumer) == nil || consumer.ReadsComplete()
	}
	return true
}

// EndedBy reports whether an event shows that the finding was fixed. A later graph may not, as the same problem can be back by then.
func (s Subject) EndedBy(e topology.Event) bool {
	if e.Producer == nil || e.Producer.ID != s.ProducerID {
		return false
	}
	if e.Action == topology.SharingChanged {
		return s.Kind == BroadSharing || s.Kind == GrantWithoutRead || s.Kind == Forbidden && s.ConsumerID == "" ||
			s.Kind == ReadWithoutGrant && topology.Sharing(e.After) == topology.SharingGlobal
	}
	if e.Consumer == nil || e.Consumer.ID != s.ConsumerID {
		return false
	}
	// A forbidden read outlasts its grant, so there it is the next grant that counts.
	return e.Action == topology.GrantAdded && (s.Kind == ReadWithoutGrant || s.Kind == Forbidden) ||
		e.Action == topology.GrantRemoved && s.Kind == GrantWithoutRead
}

// ReadIsNew reports whether the read that the finding is about was removed and added again after the dismissal. Reads have no events.
func (d Dismissal) ReadIsNew(g *topology.Graph) bool {
	producer, hasProducer := g.Find(d.ProducerID)
	consumer, hasConsumer := g.Find(d.ConsumerID)
	if !hasProducer || !hasConsumer || d.Kind != ReadWithoutGrant && d.Kind != Forbidden {
		return false
	}
	read := g.Edge(topology.KindRead, producer, consumer)
	return read != nil && read.FirstSeen.After(d.At)
}
