package rules

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/weir/weir/internal/domain/plan"
	"github.com/weir/weir/internal/domain/selector"
	"github.com/weir/weir/internal/domain/topology"
)

// Plan returns the checked steps that would bring g in line with the file, grants first. Each names its rule.
// The file's own forbid rules take the place of those in policy.
func (f *File) Plan(g *topology.Graph, policy plan.Policy) (plan.Plan, error) {
	if f == nil {
		f = &File{}
	}
	e := expansion{g: g, forbids: f.guard(g), steps: map[pair]plan.Step{}}
	if len(f.shares)+len(f.forbids) == 0 {
		e.notes = append(e.notes, "The file has no rules.")
	}
	policy.Guard, policy.NoNewAccess = nil, nil
	if len(f.forbids) > 0 {
		policy.Guard = e.forbids
	}
	for _, r := range f.shares {
		if err := e.share(r, policy.Guard); err != nil {
			return plan.Plan{}, err
		}
	}
	for _, r := range f.forbids {
		e.notes = slices.Concat(e.notes, r.match(g, r.producers, "producers").notes, r.match(g, r.consumers, "consumers").notes)
	}
	e.removals()
	steps := e.sorted()
	return plan.Complete(g, steps, e.notes, policy)
}

type pair struct{ producer, consumer *topology.Workspace }

type expansion struct {
	g       *topology.Graph
	forbids *guard
	shares  []share
	// exclusive maps a producer to the first exclusive rule that pairs it.
	exclusive map[*topology.Workspace]string
	steps     map[pair]plan.Step
	notes     []string
}

// share is a rule with its sides bound to the graph.
type share struct {
	producers, consumers side
	sameTags             []plan.SameTag
}

// mightPair reports whether the rule pairs the two, or would if unknown tags turned out to fit.
func (s share) mightPair(p, c *topology.Workspace) bool {
	if s.producers.test(p) == selector.No || s.consumers.test(c) == selector.No {
		return false
	}
	return !slices.ContainsFunc(s.sameTags, func(entry plan.SameTag) bool {
		a, hasA := entry.Of(p)
		b, hasB := entry.Of(c)
		return p.BindingsKnown && !hasA || c.BindingsKnown && !hasB || hasA && hasB && a != b
	})
}

func (e *expansion) share(r *rule, guard plan.Guard) error {
	producers, consumers := r.match(e.g, r.producers, "producers"), r.match(e.g, r.consumers, "consumers")
	e.shares = append(e.shares, share{producers.side, consumers.side, r.sameTags})
	e.notes = slices.Concat(e.notes, producers.notes, consumers.notes)

	var known, unread []*topology.Workspace
	for _, p := range producers.picked {
		if p.GrantsKnown || p.Sharing.Broad() {
			known = append(known, p)
		} else {
			unread = append(unread, p)
		}
	}
	if len(unread) > 0 {
		e.notes = append(e.notes, r.note("Left out, as their consumer lists have not been read: "+plan.Names(unread)+"."))
	}
	pairs := plan.Pair(e.g, known, consumers.picked, r.sameTags)
	if r.exclusive {
		e.claim(r, pairs.Producers())
	}
	if r.onRequest {
		e.notes = append(e.notes, r.note("It makes no grants now. Each of its consumers gets one when its own run asks."))
		return nil
	}
	steps, notes, err := pairs.Grants(guard)
	if err != nil {
		return plan.About(r.String(), err)
	}
	for _, text := range notes {
		e.notes = append(e.notes, r.note(text))
	}
	for _, s := range steps {
		p, _ := e.g.Find(s.Producer)
		c, _ := e.g.Find(s.Consumer)
		if _, asked := e.steps[pair{p, c}]; !asked {
			s.Rule = r.name
			e.steps[pair{p, c}] = s
		}
	}
	if len(e.steps) > plan.MaxSteps {
		return plan.TooManySteps(len(e.steps))
	}
	return nil
}

func (e *expansion) claim(r *rule, producers []*topology.Workspace) {
	if e.exclusive == nil {
		e.exclusive = map[*topology.Workspace]string{}
	}
	for _, p := range producers {
		e.exclusive[p] = cmp.Or(e.exclusive[p], r.name)
	}
}

// removals revokes a grant that no rule asks for any more, if a rule made it or an exclusive rule governs its producer.
// A grant that a person made ahead of a workspace's first run stays.
func (e *expansion) removals() {
	var neverRun []string
	for _, edge := range e.g.Edges() {
		if edge.Kind != topology.KindGrant || !edge.Producer.GrantsKnown {
			continue
		}
		p, c := edge.Producer, edge.Consumer
		owner := cmp.Or(edge.Grant.Rule, e.exclusive[p])
		if owner == "" {
			continue
		}
		if e.wants(p, c) {
			continue
		}
		if _, forbidden := e.forbids.Breaks(p, c); !forbidden && edge.Grant.Rule == "" && c.AwaitsFirstRun() {
			neverRun = append(neverRun, plan.Reading(p, c))
		} else {
			e.steps[pair{p, c}] = plan.Step{Action: plan.Revoke, Producer: p.ID, Consumer: c.ID, Rule: owner}
		}
	}
	if len(neverRun) > 0 {
		e.notes = append(e.notes, fmt.Sprintf(plan.KeptForFirstRun, plan.List(neverRun)))
	}
}

// sorted lists the steps, less those that were made once and reverted from outside: Weir never fights back.
func (e *expansion) sorted() []plan.Step {
	pairs := make([]pair, 0, len(e.steps))
	for at := range e.steps {
		pairs = append(pairs, at)
	}
	slices.SortFunc(pairs, func(a, b pair) int {
		return cmp.Or(e.g.Index(a.producer)-e.g.Index(b.producer), e.g.Index(a.consumer)-e.g.Index(b.consumer))
	})
	var (
		grants, revokes []plan.Step
		reverted        []string
	)
	for _, at := range pairs {
		switch s := e.steps[at]; {
		case wasReverted(at.producer, s):
			reverted = append(reverted, plan.Reading(at.producer, at.consumer))
		case s.Action == plan.Grant:
			grants = append(grants, s)
		default:
			revokes = append(revokes, s)
		}
	}
	if len(reverted) > 0 {
		e.notes = append(e.notes, "Left out, because something outside Weir reverted the last such change: "+plan.List(reverted)+
			". Find what owns that consumer list, then make the change by hand.")
	}
	return append(grants, revokes...)
}

func wasReverted(producer *topology.Workspace, s plan.Step) bool {
	return slices.ContainsFunc(producer.Incidents, func(in topology.Incident) bool {
		return in.Kind == topology.Reverted && in.ConsumerID == s.Consumer && in.Granted == (s.Action == plan.Grant)
	})
}
