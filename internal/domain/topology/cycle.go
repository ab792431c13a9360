package topology

import "slices"

// Cycles lists the largest groups of workspaces that all lead to each other along edges of these kinds.
// Members are sorted by name, and groups by their first member.
func (g *Graph) Cycles(kinds Kinds) [][]*Workspace {
	return g.groups(slices.DeleteFunc(g.components(g.arcs, ofKinds(kinds)), func(members []int) bool { return len(members) < 2 }))
}

// groups turns disjoint sets of indexes into sorted lists of workspaces.
func (g *Graph) groups(sets [][]int) [][]*Workspace {
	for _, set := range sets {
		slices.Sort(set)
	}
	slices.SortFunc(sets, slices.Compare)
	var groups [][]*Workspace
	for _, set := range sets {
		group := make([]*Workspace, len(set))
		for n, i := range set {
			group[n] = g.workspaces[i]
		}
		groups = append(groups, group)
	}
	return groups
}

// components lists the strongly connected components, producers before their consumers (Kosaraju's algorithm).
func (g *Graph) components(arcs [2][][]arc, follow func(arc) bool) [][]int {
	var components [][]int
	placed := make([]bool, len(g.workspaces))
	members := make([]int, 0, len(g.workspaces))
	for _, root := range slices.Backward(g.postorder(arcs[Downstream], follow)) {
		if placed[root] {
			continue
		}
		start := len(members)
		placed[root], members = true, append(members, root)
		for next := start; next < len(members); next++ {
			for _, a := range arcs[Upstream][members[next]] {
				if !placed[a.to] && follow(a) {
					placed[a.to], members = true, append(members, int(a.to))
				}
			}
		}
		components = append(components, slices.Clip(members[start:]))
	}
	return components
}

// postorder lists the workspaces as a depth-first walk leaves them. It keeps its own stack, as a chain can be long.
func (g *Graph) postorder(arcs [][]arc, follow func(arc) bool) []int {
	type frame struct {
		index int
		rest  []arc
	}
	order := make([]int, 0, len(g.workspaces))
	seen := make([]bool, len(g.workspaces))
	var stack []frame
	enter := func(i int) {
		if !seen[i] {
			seen[i], stack = true, append(stack, frame{i, arcs[i]})
		}
	}
	for root := range g.workspaces {
		for enter(root); len(stack) > 0; {
			top := &stack[len(stack)-1]
			if len(top.rest) == 0 {
				order, stack = append(order, top.index), stack[:len(stack)-1]
				continue
			}
			a := top.rest[0]
			top.rest = top.rest[1:]
			if follow(a) {
				enter(int(a.to))
			}
		}
	}
	return order
}
