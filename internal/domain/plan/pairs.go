package plan

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/weir/weir/internal/domain/past"
	"github.com/weir/weir/internal/domain/topology"
)

// maxExamined is the most pairs that are checked against forbid rules. It is above MaxSteps, because the rules may leave most of them out.
const maxExamined = 10 * MaxSteps

// Pairs is producers × consumers, without self pairs, held in space proportional to their sum.
type Pairs struct {
	g         *topology.Graph
	producers []*topology.Workspace
	// A workspace's class is its values for the tags in same_tags. A producer is paired only with consumers of the same class.
	producerClass, consumerClass map[*topology.Workspace]string
	consumers                    map[string][]*topology.Workspace
	sameTags                     []SameTag
	untagged                     []*topology.Workspace
}

// Pair pairs workspaces that agree on each of sameTags.
func Pair(g *topology.Graph, producers, consumers []*topology.Workspace, sameTags []SameTag) *Pairs {
	ps := &Pairs{
		g: g, sameTags: sameTags,
		producerClass: map[*topology.Workspace]string{}, consumerClass: map[*topology.Workspace]string{},
		consumers: map[string][]*topology.Workspace{},
	}
	for _, p := range producers {
		if class, ok := ps.classify(p); ok {
			ps.producers, ps.producerClass[p] = append(ps.producers, p), class
		}
	}
	for _, c := range consumers {
		if class, ok := ps.classify(c); ok {
			ps.consumers[class], ps.consumerClass[c] = append(ps.consumers[class], c), class
		}
	}
	ps.untagged = g.Sorted(ps.untagged)
	return ps
}

func (ps *Pairs) classify(w *topology.Workspace) (string, bool) {
	var class strings.Builder
	for _, entry := range ps.sameTags {
		value, ok := entry.Of(w)
		if !ok {
			ps.untagged = append(ps.untagged, w)
			return "", false
		}
		class.WriteString(value + "\x00")
	}
	return class.String(), true
}

// Producers lists the producers that have a value for every entry of same_tags.
func (ps *Pairs) Producers() []*topology.Workspace { return ps.producers }

func (ps *Pairs) has(producer, consumer *topology.Workspace) bool {
	p, isProducer := ps.producerClass[producer]
	c, isConsumer := ps.consumerClass[consumer]
	return isProducer && isConsumer && p == c && producer != consumer
}

// size counts producer's pairs, and lists those of them that are granted.
func (ps *Pairs) size(producer *topology.Workspace) (n int, granted []*topology.Workspace) {
	class := ps.producerClass[producer]
	n = len(ps.consumers[class])
	if own, ok := ps.consumerClass[producer]; ok && own == class {
		n--
	}
	for _, peer := range ps.g.Consumers(producer) {
		if ps.has(producer, peer.Workspace) {
			granted = append(granted, peer.Workspace)
		}
	}
	return n, granted
}

// writable lists the producers whose consumer list is in force, with notes on what is left out.
func (ps *Pairs) writable() (explicit []*topology.Workspace, notes []string) {
	var broad []*topology.Workspace
	for _, p := range ps.producers {
		if p.Sharing.Broad() {
			broad = append(broad, p)
		} else {
			explicit = append(explicit, p)
		}
	}
	if len(broad) > 0 {
		notes = append(notes, fmt.Sprintf("Left out, as a consumer list has no effect under global or project sharing: %s. "+
			"Narrow to explicit sharing first.", Names(broad)))
	}
	if len(ps.untagged) > 0 {
		notes = append(notes, fmt.Sprintf("Left out, as pairing by the same tags needs %s: %s.", List(Needs(ps.sameTags)), Names(ps.untagged)))
	}
	return explicit, notes
}

// Grants returns a grant for each pair that is not known to have one, and notes on those left out.
func (ps *Pairs) Grants(guard Guard) ([]Step, []string, error) {
	producers, notes := ps.writable()
	missing := 0
	for _, p := range producers {
		n, granted := ps.size(p)
		missing += n - len(granted)
	}
	if missing > maxExamined || missing > MaxSteps && guard == nil {
		return nil, nil, TooManySteps(missing)
	}
	var steps []Step
	barred := barred{}
	for _, p := range producers {
		a := currentAudience(ps.g, p)
		for _, c := range ps.consumers[ps.producerClass[p]] {
			if !a.admits(c) && !barred.excludes(ps.g, guard, p, c) && len(steps) <= MaxSteps {
				steps = append(steps, Step{Action: Grant, Producer: p.ID, Consumer: c.ID})
			}
		}
	}
	if len(steps) > MaxSteps {
		return nil, nil, TooManySteps(missing - barred.count())
	}
	return steps, append(notes, barred.notes()...), nil
}

// grantsUntil is Grants with an end date, which the grants that are in place get too.
func (ps *Pairs) grantsUntil(guard Guard, expiresAt string) ([]Step, []string, error) {
	end, err := ParseEnd(expiresAt)
	if err != nil {
		return nil, nil, err
	}
	steps, notes, err := ps.Grants(guard)
	if err != nil {
		return nil, nil, err
	}
	steps = Until(steps, end)
	var inPlace []string
	producers, _ := ps.writable()
	for _, producer := range producers {
		_, granted := ps.size(producer)
		for _, consumer := range granted {
			step := Step{Action: Grant, Producer: producer.ID, Consumer: consumer.ID}.Until(end)
			switch current := ps.g.Edge(topology.KindGrant, producer, consumer).Grant.ExpiresAt; {
			case step.Redates(current):
				steps = append(steps, step)
			case current != nil:
				inPlace = append(inPlace, Reading(producer, consumer)+" (until "+past.Format(*current)+")")
			default:
				inPlace = append(inPlace, Reading(producer, consumer))
			}
		}
	}
	if len(inPlace) > 0 {
		notes = append(notes, "Left out, as the grant is in place already: "+List(inPlace)+".")
	}
	return steps, notes, nil
}

// revokes returns a revoke for each pair that is not known to lack a grant, and notes on those left out.
func (ps *Pairs) revokes() ([]Step, []string, error) {
	producers, notes := ps.writable()
	consumers, total := make([][]*topology.Workspace, len(producers)), 0
	for i, p := range producers {
		n, granted := ps.size(p)
		if p.GrantsKnown {
			consumers[i], total = granted, total+len(granted)
		} else {
			consumers[i], total = ps.consumers[ps.producerClass[p]], total+n
		}
	}
	if total > MaxSteps {
		return nil, nil, TooManySteps(total)
	}
	var steps []Step
	for i, p := range producers {
		for _, c := range consumers[i] {
			if c != p {
				steps = append(steps, Step{Action: Revoke, Producer: p.ID, Consumer: c.ID})
			}
		}
	}
	return steps, notes, nil
}

// barred collects, for each rule, the pairs that it keeps out of a plan.
type barred map[string][]string

// excludes reports whether a rule bars the pair, and notes it if so.
func (b barred) excludes(g *topology.Graph, guard Guard, producer, consumer *topology.Workspace) bool {
	rule, forbidden := forbidsNew(g, guard, producer, consumer)
	if !forbidden {
		return false
	}
	// Only the first few are ever spelt out.
	var pair string
	if len(b[rule]) < listed {
		pair = Reading(producer, consumer)
	}
	b[rule] = append(b[rule], pair)
	return true
}

func (b barred) count() (n int) {
	for _, pairs := range b {
		n += len(pairs)
	}
	return n
}

func (b barred) notes() []string {
	var notes []string
	for _, rule := range slices.Sorted(maps.Keys(b)) {
		notes = append(notes, fmt.Sprintf("Left out, as the rule %q forbids it: %s.", rule, List(b[rule])))
	}
	return notes
}
