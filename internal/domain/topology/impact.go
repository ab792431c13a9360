package topology

import (
	"fmt"
	"slices"
)

// MaxPath is the most steps that a path shows. Whole paths would grow with the square of a chain's length.
const MaxPath = 100

// Impact is all that depends on a workspace. Unless it is Complete, an empty one proves nothing.
type Impact struct {
	// Items is sorted by depth, then name, and never holds the workspace asked about.
	Items []Impacted
	Basis
}

// Impacted is one workspace downstream of another.
type Impacted struct {
	Workspace *Workspace
	// Depth is the length of the shortest path, and Parent the workspace before this one on it.
	Depth  int
	Parent *Workspace
	// Via is the kind of that path's last edge: a read if there is one, else a trigger, else a grant.
	Via Kind
	// Assumed says that the path holds a grant that stands in for unknown reads.
	Assumed bool
	// Stale marks a direct reader that is stale, or may be.
	Stale bool

	walk  *walk
	index int
}

// PathCut reports whether Path leaves out the start of the path.
func (i Impacted) PathCut() bool { return i.Depth > MaxPath }

// Path lists a shortest path from the workspace asked about to this one, both included, or else its last MaxPath steps.
func (i Impacted) Path() []*Workspace {
	path := make([]*Workspace, min(i.Depth, MaxPath)+1)
	for at, n := i.index, len(path)-1; n >= 0; at, n = i.walk.visits[at].parent, n-1 {
		path[n] = i.walk.workspaces[at]
	}
	return path
}

// walk is a tree of shortest paths, by workspace index.
type walk struct {
	workspaces []*Workspace
	visits     []visit
	// reached is sorted by depth, then index, and starts with the root.
	reached []int
}

type visit struct {
	parent, depth int
	by            arc
	seen, assumed bool
}

// better reports whether v is a better way to a workspace than other, which is no deeper.
func (v visit) better(other visit) bool {
	if v.depth != other.depth {
		return false
	}
	if v.by.strength != other.by.strength {
		return v.by.strength < other.by.strength
	}
	return other.assumed && !v.assumed
}

// Impact follows reads and triggers from producer, and grants to consumers whose reads are unknown.
func (g *Graph) Impact(producer *Workspace) Impact { return g.ImpactOf(producer, "") }

// ImpactOf is Impact for one output: it starts from the workspaces that use it or may. The empty output means any.
func (g *Graph) ImpactOf(producer *Workspace, output string) Impact {
	root := g.Index(producer)
	w := g.walkDependents(root, g.arcsOfOutput(root, output))
	stale := map[*Workspace]bool{}
	for _, read := range g.Readers(producer) {
		_, stale[read.Consumer] = g.StaleRead(read)
	}

	items := make([]Impacted, 0, len(w.reached)-1)
	followsGrants := false
	for _, i := range w.reached[1:] {
		v, consumer := w.visits[i], g.workspaces[i]
		followsGrants = followsGrants || v.assumed
		items = append(items, Impacted{
			Workspace: consumer, Depth: v.depth, Parent: g.workspaces[v.parent], Via: v.by.kind(), Assumed: v.assumed,
			Stale: stale[consumer], walk: w, index: i,
		})
	}
	impact := Impact{Items: items, Basis: g.basis(followsGrants)}
	impact.Notes = append(impact.Notes, producer.OutputNotes(output)...)
	impact.Notes = append(impact.Notes, g.formerNameNotes(producer)...)
	if len(items) > 0 && items[len(items)-1].PathCut() {
		impact.Notes = append(impact.Notes, fmt.Sprintf("A path of more than %d steps is cut to its last %[1]d.", MaxPath))
	}
	return impact
}

// arcsOfOutput leaves out triggers, which take no output, and the reads that are known not to take this one.
func (g *Graph) arcsOfOutput(producer int, output string) []arc {
	if output == "" {
		return g.dependencies()[Downstream][producer]
	}
	var arcs []arc
	for i, e := range g.out[producer] {
		if e.Kind == KindGrant || e.Kind == KindRead && e.Usage(output) != "" {
			arcs = append(arcs, g.arcs[Downstream][producer][i])
		}
	}
	for _, read := range g.FormerNameReads(g.workspaces[producer]) {
		if read.Usage(output) != "" {
			arcs = append(arcs, arc{int32(g.Index(read.Consumer)), seenRead})
		}
	}
	return arcs
}

// walkDependents leaves the root by the arcs first.
func (g *Graph) walkDependents(root int, first []arc) *walk {
	w := &walk{workspaces: g.workspaces, visits: make([]visit, len(g.workspaces)), reached: []int{root}}
	w.visits[root].seen = true
	w.follow(root, first)
	slices.Sort(w.reached[1:])
	for start := 1; start < len(w.reached); {
		end := len(w.reached)
		for _, from := range w.reached[start:end] {
			w.follow(from, g.dependencies()[Downstream][from])
		}
		slices.Sort(w.reached[end:])
		start = end
	}
	return w
}

func (w *walk) follow(from int, arcs []arc) {
	parent := w.visits[from]
	for _, a := range arcs {
		if !a.depends() {
			continue
		}
		v := visit{parent: from, depth: parent.depth + 1, by: a, seen: true, assumed: parent.assumed || a.strength == assumedRead}
		if known := &w.visits[a.to]; !known.seen {
			*known = v
			w.reached = append(w.reached, int(a.to))
		} else if v.better(*known) {
			*known = v
		}
	}
}
