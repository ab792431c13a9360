package topology

import (
	"cmp"
	"slices"
	"strings"

	"github.com/weir/weir/internal/problem"
)

// Organization is what a graph knows beyond its workspaces.
type Organization struct {
	Name string
	// Host is the canonical host of the upstream API.
	Host     string
	Projects []Project
	Revision int64
	// Listed is false until a walk of the workspace list has finished: before that, workspaces are missing.
	Listed bool
	// FullyVisible says that the token is known to see every workspace.
	FullyVisible bool
	ReadState    bool
	ReadTriggers bool
}

// Owner is a workspace whose code owns a producer's sharing, and the resource that does.
type Owner struct {
	Workspace *Workspace
	Address   string
}

// Graph is one organization at one revision. It never changes, and neither may the slices that it returns.
type Graph struct {
	Org Organization

	workspaces  []*Workspace
	nodes       map[string]*node
	byName      map[string]*Workspace
	members     map[string][]*Workspace
	edges       []*Edge
	uninspected []*Workspace

	// arcs is indexed by Direction, then by workspace, and keeps the order of edges.
	arcs            [2][][]arc
	triggersUnknown []int
}

type node struct {
	workspace *Workspace
	index     int
	out, in   []*Edge
	owners    []Owner
}

// NewGraph indexes the workspaces that are not gone, and resolves the names in their reads.
func NewGraph(org Organization, workspaces []*Workspace) *Graph {
	g := &Graph{
		Org:        org,
		workspaces: sortedByName(workspaces),
		nodes:      make(map[string]*node, len(workspaces)),
		byName:     make(map[string]*Workspace, len(workspaces)),
		members:    map[string][]*Workspace{},
	}
	for i, w := range g.workspaces {
		g.nodes[w.ID] = &node{workspace: w, index: i}
		g.members[w.Project.ID] = append(g.members[w.Project.ID], w)
		// Two rows share a name between a rename or re-creation and the read that confirms it.
		name := strings.ToLower(w.Name)
		if other := g.byName[name]; other == nil || other.Revision < w.Revision {
			g.byName[name] = w
		}
		if !w.ReadsComplete() {
			g.uninspected = append(g.uninspected, w)
		}
		if !w.TriggersKnown {
			g.triggersUnknown = append(g.triggersUnknown, i)
		}
	}
	g.link()
	g.linkArcs()
	return g
}

func sortedByName(workspaces []*Workspace) []*Workspace {
	type keyed struct {
		name      string
		workspace *Workspace
	}
	keys := make([]keyed, 0, len(workspaces))
	for _, w := range workspaces {
		if !w.Gone {
			keys = append(keys, keyed{strings.ToLower(w.Name), w})
		}
	}
	slices.SortFunc(keys, func(a, b keyed) int {
		if c := cmp.Compare(a.name, b.name); c != 0 {
			return c
		}
		return cmp.Compare(a.workspace.ID, b.workspace.ID)
	})
	sorted := make([]*Workspace, len(keys))
	for i, k := range keys {
		sorted[i] = k.workspace
	}
	return sorted
}

// Workspaces lists the organization by name.
func (g *Graph) Workspaces() []*Workspace { return g.workspaces }

// Index is w's position in Workspaces, for algorithms that keep a slice per workspace.
func (g *Graph) Index(w *Workspace) int { return g.nodes[w.ID].index }

// Find looks a workspace up by id, or by name without regard to case.
func (g *Graph) Find(nameOrID string) (*Workspace, bool) {
	if n, ok := g.nodes[nameOrID]; ok {
		return n.workspace, true
	}
	w, ok := g.byName[strings.ToLower(nameOrID)]
	return w, ok
}

// Workspace is Find with the problem to report when there is no such workspace.
func (g *Graph) Workspace(nameOrID string) (*Workspace, error) {
	if w, ok := g.Find(nameOrID); ok {
		return w, nil
	}
	return nil, problem.New(problem.NotFound, "workspace_not_found",
		"There is no workspace %q in %s. Check the spelling, and that Weir's token can read it.", nameOrID, g.Org.Name)
}

// Members lists a project's workspaces by name.
func (g *Graph) Members(projectID string) []*Workspace { return g.members[projectID] }

// Edges lists every edge by consumer name; then grants, reads, triggers; then by producer name.
func (g *Graph) Edges() []*Edge { return g.edges }

// Out lists the edges of which w is the producer, in the order of Edges.
func (g *Graph) Out(w *Workspace) []*Edge { return g.nodes[w.ID].out }

// In lists the edges of which w is the consumer, in the order of Edges. Unresolved reads are among them.
func (g *Graph) In(w *Workspace) []*Edge { return g.nodes[w.ID].in }

// Edge returns the edge of this kind between a pair, or nil.
func (g *Graph) Edge(kind Kind, producer, consumer *Workspace) *Edge {
	edges := g.In(consumer)
	if out := g.Out(producer); len(out) < len(edges) {
		edges = out
	}
	for _, e := range edges {
		if e.Kind == kind && e.Producer == producer && e.Consumer == consumer {
			return e
		}
	}
	return nil
}

// Owners lists the code that owns producer's sharing, as far as state shows it.
func (g *Graph) Owners(producer *Workspace) []Owner { return g.nodes[producer.ID].owners }

// Uninspected lists the workspaces that may hold a read which the graph lacks.
func (g *Graph) Uninspected() []*Workspace { return g.uninspected }
