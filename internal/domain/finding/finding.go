// Package finding compares grants, reads and triggers, and reports what deserves a look.
// A finding never rests on a fact that is unknown.
package finding

import (
	"crypto/sha256"
	"encoding/hex"
	"slices"
	"strings"
	"time"

	"github.com/weir/weir/internal/domain/plan"
	"github.com/weir/weir/internal/domain/problem"
	"github.com/weir/weir/internal/domain/topology"
)

// Kind says what was found.
type Kind string

// The kinds of finding.
const (
	RollbackFailed   Kind = "rollback_failed"
	ReadWithoutGrant Kind = "read_without_grant"
	Forbidden        Kind = "forbidden"
	DanglingRead     Kind = "dangling_read"
	Reverted         Kind = "reverted"
	GrantExpired     Kind = "grant_expired"
	StaleConsumer    Kind = "stale_consumer"
	Cycle            Kind = "cycle"
	BroadSharing     Kind = "broad_sharing"
	GrantWithoutRead Kind = "grant_without_read"
	ReadWithoutUse   Kind = "read_without_use"
)

// Kinds lists the kinds in the order in which findings of one severity come.
func Kinds() []Kind {
	return []Kind{RollbackFailed, ReadWithoutGrant, Forbidden, DanglingRead, Reverted, GrantExpired, StaleConsumer, Cycle, BroadSharing, GrantWithoutRead, ReadWithoutUse}
}

// ParseKinds reads a comma list of kinds. An empty list means all.
func ParseKinds(list string) ([]Kind, error) {
	var kinds []Kind
	for name := range strings.SplitSeq(list, ",") {
		switch kind := Kind(strings.ToLower(strings.TrimSpace(name))); {
		case slices.Contains(Kinds(), kind):
			kinds = append(kinds, kind)
		case kind != "":
			_, unknown := problem.OneOf("kind of finding", name, Kinds())
			return nil, problem.New(problem.Invalid, "invalid_kind", "%v", unknown)
		}
	}
	if kinds == nil {
		return Kinds(), nil
	}
	return kinds, nil
}

// Severity says how soon a finding should be looked at.
type Severity string

// The severities.
const (
	High   Severity = "high"
	Medium Severity = "medium"
	Low    Severity = "low"
)

// Severities lists them, the worst first.
func Severities() []Severity { return []Severity{High, Medium, Low} }

// Finding is something in the graph that deserves a look.
type Finding struct {
	// ID outlasts syncs and renames. It changes with the severity, so that dismissing a mild finding hides no worse one.
	ID       string
	Kind     Kind
	Severity Severity
	// Producer is nil for a cycle, and has no ID for a dangling read. Consumer is nil unless the finding is about a pair.
	Producer, Consumer *topology.Ref
	// Members is a cycle's workspaces by name.
	Members []topology.Ref
	// Renamed is the workspace that used to have the name which a dangling read gives.
	Renamed         *topology.Ref
	Message, Advice string
	Evidence        []Evidence
	// Rule is the forbid rule that is broken, and ChangeID the change that did not hold.
	Rule, ChangeID string
	// Fix is nil where the remedy lies outside Weir.
	Fix *Fix
}

// Evidence is one fact behind a finding.
type Evidence struct {
	// Text states the fact as a sentence, address and serial included.
	Text string
	// Address is the data source of a read. Serial is that of the state, and nil if the fact is from none.
	Address string
	Serial  *int64
	// SourceURL is the line of code in its repository, if a scan shows the read and the address is known.
	SourceURL string
	// At is when the state was written or the scan recorded, or when Weir first saw any other fact. It is zero if unknown.
	At time.Time
}

// Fix is a plan that would settle a finding. It has either Steps or an Intent.
type Fix struct {
	Label  string
	Steps  []plan.Step
	Intent *plan.Intent
}

// Involves reports whether the finding is about a workspace that picked accepts.
func (f Finding) Involves(picked func(workspaceID string) bool) bool {
	is := func(r *topology.Ref) bool { return r != nil && r.ID != "" && picked(r.ID) }
	return is(f.Producer) || is(f.Consumer) || is(f.Renamed) || slices.ContainsFunc(f.Members, func(r topology.Ref) bool { return is(&r) })
}

// All lists a graph's findings by severity, then in the order of Kinds, then by name. The guard may be nil.
func All(g *topology.Graph, guard plan.Guard, now time.Time) []Finding {
	s := &survey{g: g, guard: guard, now: now, found: map[Severity][]*Finding{}}
	s.failedRollbacks()
	s.readsWithoutGrant()
	s.forbidden()
	s.danglingReads()
	s.reverts()
	s.expiredGrants()
	s.staleConsumers()
	s.cycles()
	s.broadSharing()
	s.grantsWithoutRead()
	s.readsWithoutUse()

	found := slices.Concat(s.found[High], s.found[Medium], s.found[Low])
	findings := make([]Finding, len(found))
	for i, f := range found {
		findings[i] = *f
	}
	return findings
}

type survey struct {
	g     *topology.Graph
	guard plan.Guard
	now   time.Time
	found map[Severity][]*Finding
}

// add records f under an id made from identity, which must tell it from all others of its kind.
func (s *survey) add(f *Finding, identity ...string) {
	key := append(make([]byte, 0, 128), strings.ToLower(s.g.Org.Name)...)
	for _, parts := range [][]string{{string(f.Kind), string(f.Severity)}, identity} {
		for _, part := range parts {
			key = append(append(key, 0), part...)
		}
	}
	sum := sha256.Sum256(key)
	f.ID = "fnd-" + hex.EncodeToString(sum[:10])
	s.found[f.Severity] = append(s.found[f.Severity], f)
}

// about starts a finding on the two ends of an edge.
func about(e *topology.Edge, kind Kind, severity Severity) *Finding {
	return &Finding{Kind: kind, Severity: severity, Producer: new(e.ProducerRef()), Consumer: new(e.Consumer.Ref())}
}
