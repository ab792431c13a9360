package selector

import (
	"maps"
	"slices"
	"strings"

	"github.com/weir/weir/internal/domain/topology"
)

// MatchFormerly lists the workspaces that would be picked under a name that they used to have.
// A name that the selector excludes keeps a workspace out under its other names too.
func (s Selector) MatchFormerly(workspaces []*topology.Workspace) []*topology.Workspace {
	var picked []*topology.Workspace
	for _, w := range workspaces {
		matches := func(name string) bool { return s.test(w, strings.ToLower(name)) == Yes }
		excludes := func(t term) bool { return t.negated && t.test(w, strings.ToLower(w.Name)) == Yes }
		if slices.ContainsFunc(w.FormerNames, matches) && !slices.ContainsFunc(s.terms, excludes) {
			picked = append(picked, w)
		}
	}
	return picked
}

// FollowRenames returns the selector in which each former name that it spells out stands for the workspace that had it.
// It is for questions. A write calls RequireCurrentNames, as an old name may mean another workspace to whoever typed it.
func (s Selector) FollowRenames(g *topology.Graph) Selector {
	s.terms = slices.Clone(s.terms)
	for i := range s.terms {
		t := &s.terms[i]
		t.anchors = slices.Clone(t.anchors)
		for n, a := range t.anchors {
			if w, ok := g.Successor(a.name); ok {
				t.anchors[n].name = w.Name
			}
		}
		exact := map[string]bool{}
		maps.Copy(exact, t.exact)
		for _, name := range t.spelledNames() {
			if w, ok := g.Successor(name); ok {
				exact[strings.ToLower(w.Name)] = true
			}
		}
		t.exact = exact
	}
	return s
}

// RequireCurrentNames refuses a selector that spells out a former name, which would silently pick or spare nothing.
func (s Selector) RequireCurrentNames(g *topology.Graph) error {
	for _, t := range s.terms {
		names := t.spelledNames()
		for _, a := range t.anchors {
			names = append(names, a.name)
		}
		for _, name := range names {
			if w, ok := g.Successor(name); ok {
				return errorAt(s.source, t.offset, "%s has been renamed to %s. Use that name, if it is the workspace that you mean.", name, w.Name)
			}
		}
	}
	return nil
}

// spelledNames lists the workspace names that a term gives with no wildcard.
func (t *term) spelledNames() []string {
	if t.key != keyName && t.key != keyWord {
		return nil
	}
	names := slices.Sorted(maps.Keys(t.exact))
	for _, p := range t.patterns {
		if p.wild == nil {
			names = append(names, p.text)
		}
	}
	return names
}

// ReadersOfMissing lists the workspaces that read a name which no workspace has, and which the selector would pick.
func (s Selector) ReadersOfMissing(g *topology.Graph) []*topology.Workspace {
	asksForName := slices.ContainsFunc(s.terms, func(t term) bool { return !t.negated && (t.key == keyName || t.key == keyWord) })
	if !asksForName {
		return nil
	}
	var readers []*topology.Workspace
	for _, e := range g.Edges() {
		if e.Producer == nil && s.test(e.Consumer, strings.ToLower(e.ProducerRef().Name)) == Yes {
			readers = append(readers, e.Consumer)
		}
	}
	return slices.Compact(readers)
}
