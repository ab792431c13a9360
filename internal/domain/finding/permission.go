package finding

import (
	"fmt"
	"time"

	"github.com/weir/weir/internal/domain/topology"
	"github.com/weir/weir/internal/prose"
)

// grace is how long a new grant, made here or outside, has to come into use.
const grace = 7 * 24 * time.Hour

func (s *survey) grantsWithoutRead() {
	if !s.g.SeesReads() {
		return
	}
	for _, producer := range s.g.Workspaces() {
		for _, e := range s.g.Out(producer) {
			if e.Kind == topology.KindGrant && producer.GrantsKnown && s.noReadSeen(e) {
				s.grantWithoutRead(e)
			}
		}
	}
}

func (s *survey) noReadSeen(grant *topology.Edge) bool {
	consumer := grant.Consumer
	if grant.Matched || !stateShowsAll(consumer) && !consumer.Proven() ||
		(grant.Grant.ChangeID != "" || grant.Grant.Witnessed) && s.now.Sub(grant.FirstSeen) < grace {
		return false
	}
	return s.g.PossibleRead(grant.Producer, consumer) == nil
}

func (s *survey) grantWithoutRead(grant *topology.Edge) {
	producer, consumer := grant.Producer, grant.Consumer
	f := about(grant, GrantWithoutRead, Low)
	f.Message = consumer.Name + " may read " + producer.Name + ": no read seen."
	f.Advice = "Ask its owners before you revoke it. Code that is not applied yet, speculative plans and ephemeral reads do not show in state."
	if standing := consumer.Standing(); standing.Proof && standing.Source() == topology.FromCode {
		f.Advice = "Ask its owners before you revoke it. Code on another branch, or merged since the scan, may need it."
	}
	if rule := grant.Grant.Rule; rule != "" {
		f.Advice = fmt.Sprintf("The rule %q asks for this grant, so change the rule if its owners agree that it can go.", rule)
	} else {
		f.Fix = revoke(grant)
	}
	f.Evidence = append(evidenceOf(grant), noReadIn(consumer, producer.Name)...)
	s.add(f, producer.ID, consumer.ID)
}

func (s *survey) broadSharing() {
	uninspectedIn := map[string]int{}
	for _, w := range s.g.Uninspected() {
		uninspectedIn[w.Project.ID]++
	}
	for _, producer := range s.g.Workspaces() {
		if !producer.Sharing.Broad() {
			continue
		}
		severity, uninspected := Medium, len(s.g.Uninspected())
		if producer.Sharing == topology.SharingProject {
			severity, uninspected = Low, uninspectedIn[producer.Project.ID]
		}
		if !producer.ReadsComplete() {
			uninspected--
		}
		secrets := s.g.Secrets(producer)
		if secrets.Likely() {
			severity = High
		}
		f := &Finding{Kind: BroadSharing, Severity: severity, Producer: new(producer.Ref()), Fix: s.narrow(producer)}
		f.Message = producer.Name + " is shared with " + sharedWith(producer) + ": " + s.exposure(producer, uninspected)
		if secrets.Likely() {
			f.Message += " " + secrets.String()
		}
		f.Advice = "Any workspace that can read it gets its whole state, secrets included. Narrow it: turn off broad sharing, and grant access only to the workspaces that need it."
		if !s.g.SeesReads() {
			f.Advice = "Find out who reads it, then narrow it to those. " + topology.HowToSeeReads
		}
		for _, read := range s.g.Readers(producer) {
			if len(f.Evidence) < maxEvidence && read.Allowed() {
				f.Evidence = append(f.Evidence, evidenceOf(read)[0])
			}
		}
		s.add(f, producer.ID)
	}
}

// exposure is "116 can read it · 11 known readers", with what limits those numbers.
func (s *survey) exposure(producer *topology.Workspace, uninspected int) string {
	var text string
	if !s.g.Org.Listed || !s.g.Org.FullyVisible {
		text = "at least "
	}
	readers := s.g.Readership(producer)
	if !s.g.SeesReads() {
		return text + prose.Number(readers.Allowed) + " can read it. Who does is unknown, as no code was scanned and state reading is off."
	}
	text += readers.String() + "."
	if uninspected > 0 {
		text += " The reads of " + prose.Count(uninspected, "workspace") + " are unknown."
	}
	return text
}
