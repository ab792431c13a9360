package drawing

import (
	"slices"
	"strings"

	"github.com/weir/weir/internal/domain/topology"
	"github.com/weir/weir/internal/prose"
)

// The most nodes on each side of a view, and of each unresolved shape. More than that are folded.
const (
	maxNeighbours = 20
	maxUnresolved = 4
)

// neighbourNodes gives a node to each workspace beyond the view that is at one end of these edges.
// Folded producers and consumers get separate nodes, so that the picture still flows from left to right.
func (b *builder) neighbourNodes(edges []*topology.Edge, side string, end func(*topology.Edge) *topology.Workspace) map[*topology.Workspace]*Node {
	nodes := map[*topology.Workspace]*Node{}
	var neighbours []*topology.Workspace
	for _, e := range edges {
		if _, seen := nodes[end(e)]; !seen {
			nodes[end(e)] = nil
			neighbours = append(neighbours, end(e))
		}
	}
	for _, c := range neighbourClasses(neighbours) {
		n := workspaceNode(c.members[0])
		if len(c.members) > 1 {
			n = &Node{ID: side + ":" + c.name, Shape: Group, Label: c.name, Detail: prose.Count(len(c.members), side), Members: b.graph.Sorted(c.members)}
		}
		if known := b.Node(n.ID); known != nil {
			n = known
		} else {
			n.Neighbour = true
			b.Nodes = append(b.Nodes, n)
		}
		for _, w := range c.members {
			nodes[w] = n
		}
	}
	return nodes
}

// neighbourClasses keeps a few neighbours apart, and gathers more by project, and many projects in ranges of their names.
// One box for all of them would say nothing, so those of a single project are gathered in ranges of their own names.
func neighbourClasses(neighbours []*topology.Workspace) []class {
	classes := ByProject.classify(neighbours)
	if len(neighbours) <= maxNeighbours || len(classes) == 1 {
		classes = byName.classify(neighbours)
	}
	var gathered []class
	for chunk := range slices.Chunk(classes, max(1, (len(classes)+maxNeighbours-1)/maxNeighbours)) {
		next := class{name: Range{From: chunk[0].name, To: chunk[len(chunk)-1].name}.Label()}
		for _, c := range chunk {
			next.members = append(next.members, c.members...)
		}
		gathered = append(gathered, next)
	}
	return gathered
}

// unresolvedNodes gives a node to the producer of each read that resolves to no known workspace.
func (b *builder) unresolvedNodes(reads []*topology.Edge) map[*topology.Edge]*Node {
	nodes, byID := map[*topology.Edge]*Node{}, map[string]*Node{}
	byShape := map[Shape][]*Node{}
	for _, e := range reads {
		n := b.unresolvedNode(e)
		if byID[n.ID] == nil {
			byID[n.ID], byShape[n.Shape] = n, append(byShape[n.Shape], n)
		}
		nodes[e] = byID[n.ID]
	}
	for _, shape := range []Shape{Outside, Dangling} {
		if len(byShape[shape]) <= maxUnresolved {
			b.Nodes = append(b.Nodes, byShape[shape]...)
			continue
		}
		folded := &Node{ID: string(shape), Shape: shape, Label: prose.Count(len(byShape[shape]), string(shape)+" producer")}
		b.Nodes = append(b.Nodes, folded)
		for e, n := range nodes {
			if n.Shape == shape {
				nodes[e] = folded
			}
		}
	}
	return nodes
}

func (b *builder) unresolvedNode(e *topology.Edge) *Node {
	ref := e.ProducerRef()
	n := &Node{Shape: Dangling, Label: ref.Name, Detail: "no such workspace"}
	if e.Outside {
		n.Shape, n.Detail = Outside, "in "+strings.TrimPrefix(ref.Host+"/"+ref.Organization, b.graph.Org.Host+"/")
	}
	n.ID = strings.ToLower(string(n.Shape) + ":" + ref.Host + "/" + ref.Organization + "/" + ref.Name)
	return n
}
