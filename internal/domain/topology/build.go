package topology

import (
	"cmp"
	"slices"
	"strings"
	"sync"
)

// NewGraph indexes the workspaces that are not gone, and resolves the names in their reads.
func NewGraph(org Organization, workspaces []*Workspace) *Graph {
	workspaces, lowerNames := sortedByName(workspaces)
	n := len(workspaces)
	g := &Graph{
		Org: org, workspaces: workspaces, lowerNames: packed(lowerNames), byID: make(map[string]int, n), byName: make(map[string]int, n),
		in: make([][]*Edge, n), out: make([][]*Edge, n), arcs: [2][][]arc{make([][]arc, n), make([][]arc, n)}, inspected: make([]bool, n),
	}
	for i, w := range workspaces {
		g.byID[w.ID] = i
		// Two rows share a name between a rename or re-creation and the read that confirms it.
		name := g.lowerNames[i]
		if other, taken := g.byName[name]; !taken || workspaces[other].Revision < w.Revision {
			g.byName[name] = i
		}
	}
	g.link(slices.Repeat([]bool{true}, n))
	g.tally()
	return g
}

// With returns the graph in which some workspaces are new, changed or gone.
// Unless names change, it shares with g every edge that they do not bear on.
func (g *Graph) With(org Organization, workspaces []*Workspace) *Graph {
	next := &Graph{Org: org, workspaces: slices.Clone(g.workspaces), lowerNames: g.lowerNames, byID: g.byID, byName: g.byName}
	sameNames := org.Name == g.Org.Name && org.Host == g.Org.Host && slices.Equal(org.HostAliases, g.Org.HostAliases) &&
		len(g.byName) == len(g.byID)
	changed := make([]bool, len(g.workspaces))
	for _, w := range workspaces {
		if i, known := g.byID[w.ID]; known {
			sameNames = sameNames && !w.Gone && w.Name == g.workspaces[i].Name
			next.workspaces[i], changed[i] = w, true
		} else if !w.Gone {
			sameNames, next.workspaces = false, append(next.workspaces, w)
		}
	}
	if !sameNames {
		return NewGraph(org, next.workspaces)
	}
	next.in, next.out, next.inspected = slices.Clone(g.in), slices.Clone(g.out), slices.Clone(g.inspected)
	next.arcs = [2][][]arc{slices.Clone(g.arcs[0]), slices.Clone(g.arcs[1])}
	next.link(changed)
	next.tally()
	return next
}

// tally makes the lists that span the organization.
func (g *Graph) tally() {
	g.edges, g.members, g.owners = slices.Concat(g.in...), map[string][]*Workspace{}, map[string][]Owner{}
	g.tags, g.unresolved = sync.OnceValue(g.countTags), sync.OnceValue(g.indexUnresolved)
	g.untaken = sync.OnceValue(g.indexUntaken)
	g.renamed, g.dependencies = sync.OnceValue(g.indexFormerNames), sync.OnceValue(g.withFormerNameArcs)
	for i, w := range g.workspaces {
		g.members[w.Project.ID] = append(g.members[w.Project.ID], w)
		for _, o := range w.Owns {
			g.owners[o.ProducerID] = append(g.owners[o.ProducerID], Owner{Workspace: w, Address: o.Address, GlobalOnly: o.GlobalOnly})
		}
		if w.Scan != nil {
			g.scanned++
			g.addScannedOwners(w)
		}
		if !g.inspected[i] {
			g.uninspected = append(g.uninspected, w)
		}
		if !w.TriggersKnown {
			g.triggersUnknown = append(g.triggersUnknown, i)
		}
	}
}

// packed lays names side by side in memory, which makes searching them quicker.
func packed(names []string) []string {
	joined := strings.Join(names, "")
	for i, name := range names {
		names[i], joined = joined[:len(name)], joined[len(name):]
	}
	return names
}

func sortedByName(workspaces []*Workspace) (sorted []*Workspace, lowerNames []string) {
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
	sorted, lowerNames = make([]*Workspace, len(keys)), make([]string, len(keys))
	for i, k := range keys {
		sorted[i], lowerNames[i] = k.workspace, k.name
	}
	return sorted, lowerNames
}
