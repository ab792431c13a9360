package finding

import (
	"fmt"
	"slices"
	"strings"

	"github.com/weir/weir/internal/domain/topology"
)

func (s *survey) readsWithoutGrant() {
	for _, producer := range s.g.Workspaces() {
		if !producer.GrantsKnown {
			continue
		}
		for _, e := range s.g.Out(producer) {
			if e.Kind == topology.KindRead && !e.Allowed() {
				s.readWithoutGrant(e)
			}
		}
	}
}

func (s *survey) readWithoutGrant(read *topology.Edge) {
	producer, consumer := read.Producer, read.Consumer
	lacks := " but is not on its consumer list. "
	if producer.Sharing.Broad() {
		lacks = ", which is shared only with " + sharedWith(producer) + ". "
	}
	severity, outlook := outlookOf(read)
	f := about(read, ReadWithoutGrant, severity)
	f.Message = consumer.Name + reads(consumer) + producer.Name + lacks + outlook
	f.Evidence = evidenceOf(read)
	if rule, forbidden := s.forbids(producer, consumer); forbidden {
		f.Advice = fmt.Sprintf("Remove the data source, because the rule %q forbids a grant.", rule)
	} else {
		f.Advice, f.Fix = "Give it access if the read is intended, or remove the data source.", s.admit(producer, consumer)
	}
	s.add(f, producer.ID, consumer.ID)
}

// outlookOf says what becomes of a read that sharing does not allow. Sharing binds only the token of a managed run.
func outlookOf(read *topology.Edge) (Severity, string) {
	switch {
	case read.Consumer.ExecutionMode == "local":
		return Low, "It runs locally, where the caller's token decides and sharing does not."
	case read.OwnToken():
		return Low, "Its code gives the read a token of its own, which decides in place of sharing."
	case slices.ContainsFunc(read.Reads, func(r topology.Read) bool { return r.DataSource == topology.RemoteState }):
		return High, "Its next run will fail unless the read has been removed or has a token of its own."
	case slices.ContainsFunc(read.DataSources(), usesRunToken):
		return High, "It uses tfe_outputs with the run's own token, so it gets no outputs and its next run will fail."
	}
	return Medium, "It uses tfe_outputs, and Weir cannot tell whether that has a token of its own. Without one it gets no outputs, and its next run will fail."
}

// usesRunToken reports whether code shows that a read has no token of its own. A state never shows which token was used.
func usesRunToken(read topology.Read) bool {
	return read.Scanned != nil && !read.Scanned.FromState && !read.Scanned.OwnToken && !read.Scanned.TokenUnknown
}

func (s *survey) danglingReads() {
	if !s.g.Org.Listed {
		return
	}
	for _, e := range s.g.Edges() {
		if dangles(e) {
			renamed, _ := s.g.Renamed(e.ProducerRef().Name)
			s.danglingRead(e, renamed)
		}
	}
}

func dangles(e *topology.Edge) bool { return e.Producer == nil && !e.Outside }

func (s *survey) danglingRead(read *topology.Edge, renamed *topology.Workspace) {
	f := about(read, DanglingRead, High)
	name := f.Producer.Name
	f.Message = read.Consumer.Name + reads(read.Consumer) + name
	switch {
	case renamed != nil:
		f.Renamed = new(renamed.Ref())
		f.Message += ", which has been renamed to " + renamed.Name + "."
		f.Advice = "Change the name in the data source to " + renamed.Name + "."
	case s.g.Org.FullyVisible:
		f.Message += ", but " + s.g.Org.Name + " has no workspace of that name."
		f.Advice = "Correct the name in the data source, or remove it."
	default:
		f.Severity = Medium
		f.Message += ", which matches no workspace that Weir can see. It may exist, hidden from Weir's token."
		f.Advice = "If it exists, let Weir's token read it; if not, correct the name in the data source."
	}
	f.Evidence = evidenceOf(read)
	s.add(f, strings.ToLower(name), read.Consumer.ID)
}
