package drawing

import (
	"cmp"
	"maps"
	"slices"

	"github.com/weir/weir/internal/domain/plan"
	"github.com/weir/weir/internal/domain/topology"
)

// effect is what some steps do to a graph.
type effect struct {
	graph   *topology.Graph
	touched map[*topology.Workspace]bool
	// grants says for each pair that a step names whether it ends up granted.
	grants  map[[2]*topology.Workspace]bool
	sharing map[*topology.Workspace]topology.Sharing
}

// DrawPlan draws the workspaces that steps touch, with the grants that they add and remove, and the reads among them.
// A change of mode is a remark on its producer.
func DrawPlan(g *topology.Graph, steps []plan.Step, open []Range) *Drawing {
	fx := effect{g, map[*topology.Workspace]bool{}, map[[2]*topology.Workspace]bool{}, map[*topology.Workspace]topology.Sharing{}}
	for _, step := range steps {
		fx.apply(step)
	}
	touched := g.Sorted(slices.Collect(maps.Keys(fx.touched)))
	b := newBuilder(g, touched, Options{Open: open})
	b.effect = &fx
	b.draw(fx.edges(touched, b.Workspaces))
	return b.finish()
}

func (fx effect) apply(step plan.Step) {
	producer, ok := fx.graph.Find(step.Producer)
	if !ok {
		return
	}
	fx.touched[producer] = true
	if step.Action != plan.SetSharing {
		fx.set(producer, step.Consumer, step.Action == plan.Grant)
		return
	}
	if step.Sharing != "" {
		fx.sharing[producer] = step.Sharing
	}
	for _, read := range fx.graph.Readers(producer) {
		fx.touched[read.Consumer] = true
	}
	if step.Consumers != nil {
		for _, grant := range producer.Grants {
			fx.set(producer, grant.ConsumerID, false)
		}
	}
	for _, consumer := range step.Consumers {
		fx.set(producer, consumer, true)
	}
}

func (fx effect) set(producer *topology.Workspace, name string, granted bool) {
	if consumer, ok := fx.graph.Find(name); ok && consumer != producer {
		fx.touched[consumer] = true
		fx.grants[[2]*topology.Workspace{producer, consumer}] = granted
	}
}

func (fx effect) modeOf(w *topology.Workspace) topology.Sharing {
	return cmp.Or(fx.sharing[w], w.Sharing)
}

// meaningOfRead says what a read of a known producer means once the steps have run.
func (fx effect) meaningOfRead(e *topology.Edge) Meaning {
	before, mode := meaningOfRead(e), fx.modeOf(e.Producer)
	granted, named := fx.grants[[2]*topology.Workspace{e.Producer, e.Consumer}]
	switch {
	case !named && mode == e.Producer.Sharing:
		return before
	case mode == topology.SharingGlobal, mode == topology.SharingProject && e.Producer.Project.ID == e.Consumer.Project.ID,
		mode == topology.SharingExplicit && granted:
		return Read
	case before == Denied:
		return Denied
	}
	return Cut
}

// edges lists the changed grants, then the other grants and reads among the touched, as far as they have an end in view.
func (fx effect) edges(touched, inView []*topology.Workspace) []*topology.Edge {
	g := fx.graph
	var edges []*topology.Edge
	for pair, granted := range fx.grants {
		if exists := g.Edge(topology.KindGrant, pair[0], pair[1]) != nil; !granted && (exists || !pair[0].GrantsKnown) {
			edges = append(edges, &topology.Edge{Kind: topology.Kind(Removed), Producer: pair[0], Consumer: pair[1]})
		} else if granted && !exists {
			edges = append(edges, &topology.Edge{Kind: topology.Kind(Added), Producer: pair[0], Consumer: pair[1]})
		}
	}
	slices.SortFunc(edges, func(a, b *topology.Edge) int {
		return cmp.Or(g.Index(a.Producer)-g.Index(b.Producer), g.Index(a.Consumer)-g.Index(b.Consumer))
	})
	for _, e := range g.EdgesAmong(touched, topology.Kinds{topology.KindGrant, topology.KindRead}) {
		if granted, named := fx.grants[[2]*topology.Workspace{e.Producer, e.Consumer}]; e.Kind == topology.KindRead || granted || !named {
			edges = append(edges, e)
		}
	}
	shown := make(map[*topology.Workspace]bool, len(inView))
	for _, w := range inView {
		shown[w] = true
	}
	return slices.DeleteFunc(edges, func(e *topology.Edge) bool { return !shown[e.Producer] && !shown[e.Consumer] })
}
