package topology

// Direction is the way in which edges are followed.
type Direction int

// Downstream follows edges from producer to consumer, and Upstream against them.
const (
	Downstream Direction = iota
	Upstream
)

// Reach lists by name from and the workspaces within depth edges of it. A depth of 0 is no limit.
func (g *Graph) Reach(from *Workspace, dir Direction, kinds Kinds, depth int) []*Workspace {
	return g.marked(g.reach([]int{g.Index(from)}, dir, ofKinds(kinds), depth))
}

// reach marks, by index, the starts and what they lead to.
func (g *Graph) reach(starts []int, dir Direction, follow func(arc) bool, depth int) []bool {
	arcs := g.dependencies()[dir]
	seen := make([]bool, len(g.workspaces))
	for _, i := range starts {
		seen[i] = true
	}
	for level, frontier := 0, starts; len(frontier) > 0 && (depth <= 0 || level < depth); level++ {
		var next []int
		for _, i := range frontier {
			for _, a := range arcs[i] {
				if !seen[a.to] && follow(a) {
					seen[a.to] = true
					next = append(next, int(a.to))
				}
			}
		}
		frontier = next
	}
	return seen
}

func (g *Graph) mark(workspaces []*Workspace) []bool {
	marks := make([]bool, len(g.workspaces))
	for _, w := range workspaces {
		marks[g.Index(w)] = true
	}
	return marks
}

func (g *Graph) marked(marks []bool) []*Workspace {
	var workspaces []*Workspace
	for i, marked := range marks {
		if marked {
			workspaces = append(workspaces, g.workspaces[i])
		}
	}
	return workspaces
}
