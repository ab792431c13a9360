package plan

import (
	"fmt"
	"slices"

	"github.com/weir/weir/internal/domain/topology"
)

// Wishes is what an organization's rules want of its consumer lists.
type Wishes struct {
	// Grants holds the steps that the rules ask for, and that are not made yet.
	Grants []Step
	// Wants reports whether a rule asks for this grant, or might if unknown tags were known.
	Wants func(producer, consumer *topology.Workspace) bool
	// Exclusive maps a producer to the rule that alone decides its list.
	Exclusive map[*topology.Workspace]string
}

// Align plans an align intent: each explicit producer's grants become its seen readers, what the rules ask for and
// what the intent keeps. A consumer whose reads are unknown, that has never run, or that may be a reader, stays on the list.
func Align(g *topology.Graph, in Intent, policy Policy, wishes Wishes) (Plan, error) {
	if err := in.validate(); err != nil {
		return Plan{}, err
	}
	a := aligner{builder: builder{g: g, guard: policy.Guard}, wishes: wishes, asked: map[string][]Step{}, barred: barred{}}
	picked, err := a.pick("producers", in.Producers)
	if err != nil {
		return Plan{}, err
	}
	keep, err := a.keeping(in, picked)
	if err == nil {
		err = canNarrow(g)
	}
	if err != nil {
		return Plan{}, err
	}
	producers := a.alignable(picked)
	if err := keep.fits(producers); err != nil {
		return Plan{}, err
	}
	for _, step := range wishes.Grants {
		a.asked[step.Producer] = append(a.asked[step.Producer], step)
	}
	for _, p := range producers {
		a.grant(p, keep.of(g, p))
		a.revoke(p, keep.setOf(p))
	}
	a.explain()
	// Grants go first, so that nobody who is meant to read waits on the revokes.
	return Complete(g, slices.Concat(a.grants, a.revokes), a.notes, policy)
}

// KeptForFirstRun is the note on the grants of workspaces that have never run. It takes a list of pairs.
const KeptForFirstRun = "Kept, as the consumer has never run and may need the grant for its first run: %s."

type aligner struct {
	builder
	wishes          Wishes
	asked           map[string][]Step
	barred          barred
	grants, revokes []Step
	// The plan has one note for each of these lists, which names the pairs in it.
	newReaders, unconfirmed, excluded, unsure, neverRun []string
}

func (a *aligner) alignable(picked []*topology.Workspace) (producers []*topology.Workspace) {
	var broad, unread []*topology.Workspace
	for _, p := range picked {
		switch {
		case p.Sharing.Broad():
			broad = append(broad, p)
		case !p.GrantsKnown:
			unread = append(unread, p)
		default:
			producers = append(producers, p)
		}
	}
	if len(broad) > 0 {
		a.note("Left out, as they have global or project sharing and so no list to align: %s. Narrow them first.", Names(broad))
	}
	if len(unread) > 0 {
		a.note("Left out, as their consumer lists have not been read: %s.", Names(unread))
	}
	return producers
}

func (a *aligner) grant(p *topology.Workspace, kept []*topology.Workspace) {
	settled := map[string]bool{}
	for _, step := range a.asked[p.ID] {
		settled[step.Consumer], a.grants = true, append(a.grants, step)
	}
	add := func(c *topology.Workspace) bool {
		if settled[c.ID] || a.g.Via(p, c) != "" {
			return false
		}
		settled[c.ID] = true
		if rule := a.wishes.Exclusive[p]; rule != "" && !a.wishes.Wants(p, c) {
			a.excluded = append(a.excluded, fmt.Sprintf("%s (rule %q)", Reading(p, c), rule))
			return false
		}
		if a.barred.excludes(a.g, a.guard, p, c) {
			return false
		}
		a.grants = append(a.grants, Step{Action: Grant, Producer: p.ID, Consumer: c.ID})
		return true
	}
	for _, c := range kept {
		add(c)
	}
	for _, read := range a.g.Readers(p) {
		if !read.Confirmed() && !read.Allowed() && !settled[read.Consumer.ID] {
			a.unconfirmed = append(a.unconfirmed, Reading(p, read.Consumer))
		} else if add(read.Consumer) {
			a.newReaders = append(a.newReaders, Reading(p, read.Consumer))
		}
	}
}

func (a *aligner) revoke(p *topology.Workspace, kept map[*topology.Workspace]bool) {
	for _, e := range a.g.Out(p) {
		c := e.Consumer
		if e.Kind != topology.KindGrant || e.Matched || c == p || kept[c] || a.wishes.Wants(p, c) {
			continue
		}
		switch {
		case c.AwaitsFirstRun():
			a.neverRun = append(a.neverRun, Reading(p, c))
		case !c.ReadsComplete() || a.g.PossibleRead(p, c) != nil:
			a.unsure = append(a.unsure, Reading(p, c))
		default:
			a.revokes = append(a.revokes, Step{Action: Revoke, Producer: p.ID, Consumer: c.ID})
		}
	}
}

func (a *aligner) explain() {
	say := func(format string, pairs []string) {
		if len(pairs) > 0 {
			a.note(format, List(pairs))
		}
	}
	say("These reads were seen but are not allowed today, so check that each is meant: %s.", a.newReaders)
	say("Given no grant, as the read was seen only in code that the consumer is not known to run: %s.", a.unconfirmed)
	say("Given no grant, as an exclusive rule decides the list and would take it away again: %s.", a.excluded)
	say("Kept, as Weir cannot rule out these reads: %s.", a.unsure)
	say(KeptForFirstRun, a.neverRun)
	a.notes = append(a.notes, a.barred.notes()...)
}
