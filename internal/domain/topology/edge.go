package topology

import (
	"slices"
	"strings"
	"time"

	"github.com/weir/weir/internal/domain/problem"
)

// Kind is the kind of an edge.
type Kind string

// The edge kinds.
const (
	KindGrant   Kind = "grant"
	KindRead    Kind = "read"
	KindTrigger Kind = "trigger"
)

// Kinds is a set of edge kinds. The nil set holds all three.
type Kinds []Kind

// Has reports whether k is in the set.
func (ks Kinds) Has(k Kind) bool { return ks == nil || slices.Contains(ks, k) }

// ParseKinds reads a comma list of kinds. An empty list means all three.
func ParseKinds(list string) (Kinds, error) {
	var kinds Kinds
	for name := range strings.SplitSeq(list, ",") {
		switch k := Kind(strings.TrimSpace(name)); k {
		case "":
		case KindGrant, KindRead, KindTrigger:
			kinds = append(kinds, k)
		default:
			return nil, problem.New(problem.Invalid, "invalid_kind", "Unknown edge kind %q. Use grant, read or trigger.", k)
		}
	}
	return kinds, nil
}

// Edge runs from a producer to a consumer. A graph has one per kind and pair.
type Edge struct {
	Kind Kind
	// Producer is nil for a read that resolves to no known workspace.
	Producer  *Workspace
	Consumer  *Workspace
	FirstSeen time.Time
	// Grant is set on a grant.
	Grant *Grant
	// Reads is the evidence of a read, sorted by address, the scan's before the state's. The state's serial is Consumer.Inspected.Serial.
	Reads []Read
	// Outside marks a read of another host or organization, as opposed to one of a name that matches nothing.
	Outside bool
	// Matched marks the grant and the read of a pair that has both.
	Matched bool

	// from is the producer's index.
	from int
}

// ProducerRef names the producer, also when it is no known workspace.
func (e *Edge) ProducerRef() Ref {
	if e.Producer != nil {
		return e.Producer.Ref()
	}
	r := e.Reads[0]
	return Ref{Name: r.Workspace, Host: r.Host, Organization: r.Organization}
}

// Allowed reports whether a read of a known workspace is known to be allowed.
func (e *Edge) Allowed() bool { return e.Matched || e.Producer.sharesBroadlyWith(e.Consumer) }

// Addresses lists the data sources behind a read.
func (e *Edge) Addresses() []string {
	addresses := make([]string, len(e.Reads))
	for i, r := range e.Reads {
		addresses[i] = r.Address
	}
	return slices.Compact(addresses)
}
