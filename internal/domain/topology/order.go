package topology

import (
	"slices"

	"github.com/weir/weir/internal/domain/problem"
)

// Order is the sequence in which to apply or destroy a selection.
type Order struct {
	// Waves holds each selected workspace once, by name within a wave. A wave can run at once
	// when those before it are done, except that the members of a cycle share a wave.
	Waves [][]*Workspace
	// Cycles lists the loops that hold a selected workspace, with their unselected members too.
	Cycles [][]*Workspace
	Basis
}

// Order sorts a selection into waves, producers first unless destroy. It follows the edges that
// Impact does, also through workspaces that are not selected.
func (g *Graph) Order(selected []*Workspace, destroy bool) Order {
	chosen := g.mark(selected)
	isChosen := func(i int) bool { return chosen[i] }
	var order Order
	// wave is, for each workspace, the number of waves that must come before it.
	wave := make([]int, len(g.workspaces))
	var cycles [][]int
	arcs := g.dependencies()
	for _, members := range g.components(arcs, arc.depends) {
		own := 0
		for _, i := range members {
			own = max(own, wave[i])
		}
		next := own
		if slices.ContainsFunc(members, isChosen) {
			next++
			if len(members) > 1 {
				cycles = append(cycles, members)
			}
		}
		for _, i := range members {
			for _, a := range arcs[Downstream][i] {
				if a.depends() {
					wave[a.to] = max(wave[a.to], next)
				}
			}
		}
		for _, i := range members {
			wave[i] = own
		}
	}
	order.Waves, order.Cycles = g.waves(chosen, wave), g.groups(cycles)
	if destroy {
		slices.Reverse(order.Waves)
	}
	order.Basis = g.basis(g.grantsBetween(chosen))
	order.Notes = append(order.Notes, g.formerNameNotes(selected...)...)
	return order
}

// OrderFrom is Order for those of a selection that a change in the workspace named from reaches, that one included.
// The empty output means any. With no from it is Order.
func (g *Graph) OrderFrom(from, output string, selected []*Workspace, destroy bool) (Order, error) {
	if from == "" && output != "" {
		return Order{}, problem.New(problem.Invalid, "invalid_request", "Say whose output %q is: name the workspace with from (--from in a command).", output)
	}
	if from == "" {
		return g.Order(selected, destroy), nil
	}
	producer, err := g.Workspace(from)
	if err != nil {
		return Order{}, err
	}
	root := g.Index(producer)
	visits := g.walkDependents(root, g.arcsOfOutput(root, output)).visits
	order := g.Order(slices.DeleteFunc(slices.Clone(selected), func(w *Workspace) bool { return !visits[g.Index(w)].seen }), destroy)
	order.Notes = append(order.Notes, producer.OutputNotes(output)...)
	return order, nil
}

func (g *Graph) waves(chosen []bool, wave []int) [][]*Workspace {
	var waves [][]*Workspace
	for i, w := range g.workspaces {
		if !chosen[i] {
			continue
		}
		for len(waves) <= wave[i] {
			waves = append(waves, nil)
		}
		waves[wave[i]] = append(waves[wave[i]], w)
	}
	return waves
}

// grantsBetween reports whether a path between chosen workspaces has a step that only a grant makes.
func (g *Graph) grantsBetween(chosen []bool) bool {
	var starts []int
	for i, isChosen := range chosen {
		if isChosen {
			starts = append(starts, i)
		}
	}
	below, above := g.reach(starts, Downstream, arc.depends, 0), g.reach(starts, Upstream, arc.depends, 0)
	// proven[i] is one more than the last consumer that was seen to depend on i.
	proven := make([]int, len(g.workspaces))
	for consumer, arcs := range g.dependencies()[Upstream] {
		if !above[consumer] {
			continue
		}
		// Grants come first among a consumer's edges, so going backwards meets them last.
		for _, a := range slices.Backward(arcs) {
			if a.strength < assumedRead {
				proven[a.to] = consumer + 1
			} else if a.depends() && below[a.to] && proven[a.to] != consumer+1 {
				return true
			}
		}
	}
	return false
}
