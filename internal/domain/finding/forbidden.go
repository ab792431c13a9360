package finding

import (
	"fmt"

	"github.com/weir/weir/internal/domain/plan"
	"github.com/weir/weir/internal/domain/topology"
)

// maxNamed is how many forbidden consumers of a broadly shared producer are looked for.
const maxNamed = 5

// forbids reports whether a grant would be refused, as it also is on the strength of unknown tags.
func (s *survey) forbids(producer, consumer *topology.Workspace) (rule string, forbidden bool) {
	if s.guard == nil {
		return "", false
	}
	return s.guard.Forbids(producer, consumer)
}

func (s *survey) forbidden() {
	if s.guard == nil {
		return
	}
	for _, producer := range s.g.Workspaces() {
		if !s.guard.Guards(producer) {
			continue
		}
		s.forbiddenSharing(producer)
		var last *topology.Workspace
		for _, e := range s.g.Out(producer) {
			if e.Consumer != last {
				last = e.Consumer
				s.forbiddenPair(producer, last)
			}
		}
	}
}

// forbiddenPair makes one finding of a pair's grant and read.
func (s *survey) forbiddenPair(producer, consumer *topology.Workspace) {
	rule, broken := s.guard.Breaks(producer, consumer)
	if !broken {
		return
	}
	f := &Finding{Kind: Forbidden, Rule: rule, Producer: new(producer.Ref()), Consumer: new(consumer.Ref())}
	var verb string
	if grant := s.g.Edge(topology.KindGrant, producer, consumer); grant != nil && producer.GrantsKnown {
		verb, f.Severity, f.Advice = " may read ", Medium, "Revoke the grant, or change the rule if this access is intended."
		f.Evidence, f.Fix = evidenceOf(grant), revoke(grant)
	}
	if read := s.g.Edge(topology.KindRead, producer, consumer); read != nil {
		verb, f.Severity = reads(consumer), High
		f.Advice = "Remove the data source and then any access, or change the rule if this read is intended."
		f.Evidence = append(f.Evidence, evidenceOf(read)...)
	}
	if verb != "" {
		f.Message = fmt.Sprintf("%s%s%s, which the rule %q forbids.", consumer.Name, verb, producer.Name, rule)
		s.add(f, producer.ID, consumer.ID, rule)
	}
}

// forbiddenSharing makes one finding for a broadly shared producer, however many consumers it wrongly lets in.
func (s *survey) forbiddenSharing(producer *topology.Workspace) {
	f := Finding{Kind: Forbidden, Severity: Medium}
	var names []string
	for _, consumer := range s.g.Audience(producer, producer.Sharing) {
		rule, broken := s.guard.Breaks(producer, consumer)
		if !broken || names != nil && rule != f.Rule {
			continue
		}
		if len(names) == maxNamed {
			names = append(names, "others")
			break
		}
		f.Rule, names = rule, append(names, consumer.Name)
		f.Evidence = append(f.Evidence, Evidence{Text: fmt.Sprintf("%s may read it under %s sharing.", consumer.Name, producer.Sharing)})
	}
	if names == nil {
		return
	}
	f.Producer, f.Fix = new(producer.Ref()), s.narrow(producer)
	f.Message = fmt.Sprintf("%s is shared with %s, which lets in what the rule %q forbids: %s.",
		producer.Name, sharedWith(producer), f.Rule, plan.List(names))
	f.Advice = "Narrow it to explicit sharing, or change the rule if this access is intended."
	s.add(new(f), producer.ID, string(producer.Sharing))
}
