package drawing

import (
	"cmp"
	"maps"
	"slices"

	"github.com/weir/weir/internal/domain/topology"
	"github.com/weir/weir/internal/prose"
)

// The limits of what one screen shows with labels that can be read.
const (
	alwaysReadable = 24
	readableNodes  = 64
	readablePairs  = 130
	maxGroups      = 30
	// maxRanges is the number of groups that more than maxGroups classes are gathered in.
	maxRanges = 20
	// minNameRange keeps ranges of names worth a click.
	minNameRange = 30
	// maxUnfolded leaves room for outside and dangling producers. A view of that size has no neighbours.
	maxUnfolded = MaxNodes - 2*maxUnresolved
)

// fold gives each workspace in view a node, its own or a group's.
func (b *builder) fold(edges []*topology.Edge) {
	rest := b.Workspaces
	if focus := b.options.Focus; slices.Contains(rest, focus) {
		b.add(workspaceNode(focus)).Focus = true
		rest = slices.DeleteFunc(slices.Clone(rest), func(w *topology.Workspace) bool { return w == focus })
	}
	by, classes := b.split(rest, edges)
	if classes == nil {
		for _, w := range rest {
			b.add(workspaceNode(w))
		}
		return
	}
	if by != byName {
		b.options.Color = cmp.Or(b.options.Color, by)
	}
	for chunk := range slices.Chunk(classes, classesPerGroup(by, len(classes))) {
		b.add(groupNode(by, chunk))
	}
	if b.options.Fold == Unfolded {
		b.hint("Too many to draw one by one, so folded by %s.", by)
	} else {
		b.hint("Folded by %s: click a group to open it.", by)
	}
}

// split picks the dimension to fold by. It returns no classes if the workspaces are best shown as they are.
func (b *builder) split(workspaces []*topology.Workspace, edges []*topology.Edge) (Dimension, []class) {
	asked := b.options.Fold
	if asked.Valid() && len(b.options.Open) == 0 && len(workspaces) > 1 {
		return asked, asked.classify(workspaces)
	}
	if asked == Unfolded && len(workspaces) < maxUnfolded || b.readable(edges) {
		return "", nil
	}
	if asked.Valid() {
		if classes := asked.classify(workspaces); len(classes) > 1 {
			return asked, classes
		}
	}
	// Where the projects are too many for one screen, a tag such as the team says more than ranges of their names.
	projects := ByProject.classify(workspaces)
	if len(projects) == 1 || len(projects) > maxGroups {
		if tag := evenestTag(workspaces); tag.Valid() {
			return tag, tag.classify(workspaces)
		}
	}
	if len(projects) > 1 {
		return ByProject, projects
	}
	if len(workspaces) <= readableNodes {
		return "", nil
	}
	return byName, byName.classify(workspaces)
}

func (b *builder) readable(edges []*topology.Edge) bool {
	n := len(b.Workspaces)
	if n <= alwaysReadable || n > readableNodes {
		return n <= alwaysReadable
	}
	pairs := map[[2]*topology.Workspace]bool{}
	for _, e := range edges {
		if slices.Contains(b.Workspaces, e.Producer) && slices.Contains(b.Workspaces, e.Consumer) {
			pairs[[2]*topology.Workspace{e.Producer, e.Consumer}] = true
		}
	}
	return len(pairs) <= min(readablePairs, 3*n)
}

// evenestTag finds the tag key whose largest class is smallest, among those with few enough values to show.
func evenestTag(workspaces []*topology.Workspace) Dimension {
	counts := map[string]map[string]int{}
	for _, w := range workspaces {
		for _, t := range w.Tags {
			if counts[t.Key] == nil {
				counts[t.Key] = map[string]int{}
			}
			counts[t.Key][t.Value]++
		}
	}
	var best Dimension
	// A key that leaves nearly all in one class would cost a click and gain nothing.
	smallest := len(workspaces) * 3 / 4
	for _, key := range slices.Sorted(maps.Keys(counts)) {
		largest, untagged := 0, len(workspaces)
		for _, n := range counts[key] {
			largest, untagged = max(largest, n), untagged-n
		}
		largest = max(largest, untagged)
		if largest < smallest && len(counts[key]) < min(maxGroups, len(workspaces)/3) {
			best, smallest = ByTag(key), largest
		}
	}
	return best
}

func classesPerGroup(by Dimension, classes int) int {
	spread := (classes + maxRanges - 1) / maxRanges
	switch {
	case by == byName:
		return max(spread, minNameRange)
	case classes > maxGroups:
		return spread
	}
	return 1
}

func (b *builder) add(n *Node) *Node {
	for _, w := range n.Members {
		b.nodeOf[w] = n
	}
	b.Nodes = append(b.Nodes, n)
	return n
}

func workspaceNode(w *topology.Workspace) *Node {
	return &Node{ID: w.ID, Shape: Workspace, Label: w.Name, Members: []*topology.Workspace{w}}
}

// groupNode folds some classes that follow each other. A group of one is drawn as that workspace.
func groupNode(by Dimension, classes []class) *Node {
	var members []*topology.Workspace
	for _, c := range classes {
		members = append(members, c.members...)
	}
	if len(members) == 1 {
		return workspaceNode(members[0])
	}
	r := Range{By: by, From: classes[0].name, To: classes[len(classes)-1].name}
	n := &Node{ID: "group:" + r.String(), Shape: Group, Label: r.Label(), Open: r.String(), Members: members}
	n.Detail = prose.Count(len(members), "workspace")
	if by == ByProject && len(classes) > 1 {
		n.Detail += " in " + prose.Count(len(classes), "project")
	}
	return n
}
