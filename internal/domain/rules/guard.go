package rules

import (
	"sync"

	"github.com/weir/weir/internal/domain/plan"
	"github.com/weir/weir/internal/domain/selector"
	"github.com/weir/weir/internal/domain/topology"
)

// Guard returns the file's forbid rules as they hold in g, or nil if it has none. It is safe for concurrent use.
// It fails closed: a workspace whose tags are unknown counts as matching.
func (f *File) Guard(g *topology.Graph) plan.Guard {
	if f == nil || len(f.forbids) == 0 {
		return nil
	}
	return f.guard(g)
}

func (f *File) guard(g *topology.Graph) *guard { return &guard{g: g, unbound: f.forbids} }

// guard does its work at the first question, as most graphs are replaced before anyone asks one.
type guard struct {
	g       *topology.Graph
	unbound []*rule

	once    sync.Once
	forbids []rule
	roles   map[*topology.Workspace]roles
}

// roles says for each forbid rule, by its index, whether one workspace is among its producers or its consumers.
type roles struct {
	producerIn []int
	consumerIn []bool
}

func (gd *guard) prepare() {
	for _, r := range gd.unbound {
		bound := *r
		// A side that cannot be bound answers "unknown", which fails closed. A plan's notes report it.
		bound.producers, _ = r.producers.bind(gd.g)
		bound.consumers, _ = r.consumers.bind(gd.g)
		gd.forbids = append(gd.forbids, bound)
	}
	gd.roles = make(map[*topology.Workspace]roles, len(gd.g.Workspaces()))
	for _, w := range gd.g.Workspaces() {
		gd.roles[w] = gd.workOut(w)
	}
}

func (gd *guard) workOut(w *topology.Workspace) roles {
	found := roles{consumerIn: make([]bool, len(gd.forbids))}
	for i := range gd.forbids {
		if gd.forbids[i].producers.test(w) != selector.No {
			found.producerIn = append(found.producerIn, i)
		}
		found.consumerIn[i] = gd.forbids[i].consumers.test(w) != selector.No
	}
	return found
}

// rolesOf also answers for a workspace that was read more recently than the graph.
func (gd *guard) rolesOf(w *topology.Workspace) roles {
	gd.once.Do(gd.prepare)
	if found, ok := gd.roles[w]; ok {
		return found
	}
	return gd.workOut(w)
}

func (gd *guard) Guards(producer *topology.Workspace) bool {
	return len(gd.rolesOf(producer).producerIn) > 0
}

func (gd *guard) Forbids(producer, consumer *topology.Workspace) (string, bool) {
	if candidates := gd.rolesOf(producer).producerIn; len(candidates) > 0 && producer.ID != consumer.ID {
		consumerIn := gd.rolesOf(consumer).consumerIn
		for _, i := range candidates {
			if consumerIn[i] {
				return gd.forbids[i].name, true
			}
		}
	}
	return "", false
}

func (gd *guard) Breaks(producer, consumer *topology.Workspace) (string, bool) {
	if _, forbidden := gd.Forbids(producer, consumer); !forbidden {
		return "", false
	}
	for _, i := range gd.rolesOf(producer).producerIn {
		if r := &gd.forbids[i]; min(r.producers.test(producer), r.consumers.test(consumer)) == selector.Yes {
			return r.name, true
		}
	}
	return "", false
}
