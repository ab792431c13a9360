package selector

import (
	"slices"
	"strings"

	"github.com/weir/weir/internal/domain/topology"
)

// key is what stands before a term's colon.
type key string

const (
	keyWord       key = ""
	keyName       key = "name"
	keyProject    key = "project"
	keyTag        key = "tag"
	keySharing    key = "sharing"
	keyReaders    key = "readers"
	keyManaged    key = "managed"
	keySecrets    key = "secrets"
	keyUpstream   key = "upstream"
	keyDownstream key = "downstream"
	keyAround     key = "around"
	keyImpact     key = "impact"
)

// Keys lists the kinds of term, without their colons.
func Keys() []string {
	return []string{"name", "project", "tag", "sharing", "readers", "managed", "secrets", "upstream", "downstream", "around", "impact"}
}

// reach lists the workspaces that a term of this key picks, starting from one. A depth of 0 is no limit.
func (k key) reach(g *topology.Graph, from *topology.Workspace, kinds topology.Kinds, depth int) []*topology.Workspace {
	switch k {
	case keyUpstream:
		return g.Reach(from, topology.Upstream, kinds, depth)
	case keyDownstream:
		return g.Reach(from, topology.Downstream, kinds, depth)
	case keyAround:
		return slices.Concat(keyUpstream.reach(g, from, kinds, depth), keyDownstream.reach(g, from, kinds, depth))
	}
	reached := []*topology.Workspace{from}
	for _, item := range g.Impact(from).Items {
		if depth == 0 || item.Depth <= depth {
			reached = append(reached, item.Workspace)
		}
	}
	return reached
}

// term holds when any of its values does. Only the fields for its key are set.
type term struct {
	key     key
	negated bool
	offset  int

	exact    map[string]bool
	patterns []pattern
	tags     []tagValue
	modes    []topology.Sharing
	anchors  []anchor
	counts   []count
	flags    []bool
	// graph and reached are nil until the selector is bound to a graph.
	graph   *topology.Graph
	reached map[*topology.Workspace]bool
}

type tagValue struct {
	key pattern
	// value is nil when any will do.
	value *pattern
}

type anchor struct {
	name   string
	depth  int
	offset int
}

// cost counts the comparisons that the term makes for each workspace.
func (t *term) cost() int {
	return max(1, len(t.patterns)+len(t.tags)+len(t.modes)+len(t.anchors)+len(t.counts))
}

func (t *term) test(w *topology.Workspace, lowerName string) Truth {
	switch t.key {
	case keyWord, keyName:
		return t.testName(lowerName)
	case keyProject:
		if w.Project.Name == "" && w.Project.ID != "" {
			return Unknown
		}
		return min(truth(w.Project.Name != ""), t.testName(strings.ToLower(w.Project.Name)))
	case keyTag:
		return t.testTags(w)
	case keySharing:
		return truth(slices.Contains(t.modes, w.Sharing))
	case keyReaders, keyManaged, keySecrets:
		return t.testInGraph(w)
	}
	if t.reached == nil {
		return Unknown
	}
	return truth(t.reached[w])
}

func (t *term) testName(name string) Truth {
	if t.exact[name] {
		return Yes
	}
	for i := range t.patterns {
		if t.patterns[i].match(name) {
			return Yes
		}
	}
	return No
}

func (t *term) testTags(w *topology.Workspace) Truth {
	for i := range t.tags {
		want := &t.tags[i]
		for _, tag := range w.Tags {
			if want.key.match(tag.Key) &&
				(want.value == nil || tag.Source != topology.TagFlat && want.value.match(tag.Value)) {
				return Yes
			}
		}
	}
	if !w.BindingsKnown {
		return Unknown
	}
	return No
}
