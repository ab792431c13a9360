package topology

import (
	"slices"
	"strings"

	"github.com/weir/weir/internal/domain/problem"
)

// Organization is what a graph knows beyond its workspaces.
type Organization struct {
	Name string
	// Host is the canonical host of the upstream API.
	Host string
	// HostAliases are other canonical names of that host.
	HostAliases []string
	Projects    []Project
	Revision    int64
	// Listed is false until a walk of the workspace list has finished: before that, workspaces are missing.
	Listed bool
	// FullyVisible says that the token is known to see every workspace.
	FullyVisible bool
	ReadState    bool
	ReadCode     bool
	ReadTriggers bool
	ReadOutputs  bool
	// SecretTypes, which is sorted, adds to the resource types that are known to store a secret.
	SecretTypes []string
	// DeclaredManaged holds the ids of the producers whose sharing the settings say that other code owns.
	DeclaredManaged map[string]bool
}

// Owner is a workspace whose code owns a producer's sharing, and the resource that does.
type Owner struct {
	Workspace *Workspace
	Address   string
	// GlobalOnly is that of the Ownership.
	GlobalOnly bool
	// File and Line are set where the owner's scan shows the block.
	File string
	Line int
}

// Graph is one organization at one revision. It never changes, and neither may the slices that it returns.
type Graph struct {
	Org Organization

	workspaces []*Workspace
	lowerNames []string
	// byID and byName, which is in lower case, give an index into workspaces.
	byID, byName map[string]int

	// in and out are indexed by workspace, and arcs by Direction, then by workspace. All keep the order of edges.
	in, out [][]*Edge
	arcs    [2][][]arc
	edges   []*Edge

	members         map[string][]*Workspace
	owners          map[string][]Owner
	inspected       []bool
	uninspected     []*Workspace
	scanned         int
	triggersUnknown []int
	tags            func() []TagCount
	unresolved      func() map[string][]*Edge
	renamed         func() map[string]*Workspace
	untaken         func() map[*Workspace][]UntakenBranch
	// dependencies is arcs, and after them an arc for each read by a former name.
	dependencies func() [2][][]arc
}

// Workspaces lists the organization by name.
func (g *Graph) Workspaces() []*Workspace { return g.workspaces }

// LowerNames lists the names of Workspaces in lower case. They lie together in memory, which makes a search quick.
func (g *Graph) LowerNames() []string { return g.lowerNames }

// Index is w's position in Workspaces, for algorithms that keep a slice per workspace.
func (g *Graph) Index(w *Workspace) int {
	i, ok := g.byID[w.ID]
	if !ok {
		panic("topology: " + w.ID + " is not in this graph")
	}
	return i
}

// Sorted sorts workspaces by name, in place, and drops repeats.
func (g *Graph) Sorted(workspaces []*Workspace) []*Workspace {
	indexes := make([]int, len(workspaces))
	for i, w := range workspaces {
		indexes[i] = g.Index(w)
	}
	slices.Sort(indexes)
	workspaces = workspaces[:0]
	for _, i := range slices.Compact(indexes) {
		workspaces = append(workspaces, g.workspaces[i])
	}
	return workspaces
}

// Find looks a workspace up by id, or by name without regard to case.
func (g *Graph) Find(nameOrID string) (*Workspace, bool) {
	i, ok := g.byID[nameOrID]
	if !ok {
		i, ok = g.byName[strings.ToLower(nameOrID)]
	}
	if !ok {
		return nil, false
	}
	return g.workspaces[i], true
}

// Workspace is Find with the problem to report when there is no such workspace.
func (g *Graph) Workspace(nameOrID string) (*Workspace, error) {
	if w, ok := g.Find(nameOrID); ok {
		return w, nil
	}
	if w, ok := g.Renamed(nameOrID); ok {
		return nil, problem.New(problem.NotFound, "workspace_not_found",
			"There is no workspace %q in %s any more. It was renamed to %s.", nameOrID, g.Org.Name, w.Name)
	}
	return nil, problem.New(problem.NotFound, "workspace_not_found",
		"There is no workspace %q in %s. Check the spelling, and that Weir's token can read it.", nameOrID, g.Org.Name)
}

// Members lists a project's workspaces by name.
func (g *Graph) Members(projectID string) []*Workspace { return g.members[projectID] }

// Edges lists every edge by consumer name; then grants, reads, triggers; then by producer name.
func (g *Graph) Edges() []*Edge { return g.edges }

// Out lists the edges of which w is the producer, in the order of Edges.
func (g *Graph) Out(w *Workspace) []*Edge { return g.out[g.Index(w)] }

// In lists the edges of which w is the consumer, in the order of Edges. Unresolved reads are among them.
func (g *Graph) In(w *Workspace) []*Edge { return g.in[g.Index(w)] }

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

// Owners lists the code that owns producer's sharing, as far as state and scans show it.
func (g *Graph) Owners(producer *Workspace) []Owner { return g.owners[producer.ID] }

// Uninspected lists the workspaces that may hold a read which the graph lacks.
func (g *Graph) Uninspected() []*Workspace { return g.uninspected }
