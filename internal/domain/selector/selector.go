// Package selector parses and matches the one query language of the search box, the API, role scopes and rules.
package selector

import (
	"strings"

	"github.com/weir/weir/internal/domain/topology"
)

// Truth is whether a selector picks a workspace. The order of the values makes "and" their minimum.
type Truth int

// Unknown is the answer that rests on tag bindings, a project name or state that could not be read.
const (
	No Truth = iota
	Unknown
	Yes
)

func truth(b bool) Truth {
	if b {
		return Yes
	}
	return No
}

// Selector picks workspaces. The zero value picks all. It is safe for concurrent use.
type Selector struct {
	source string
	terms  []term
}

// String is the selector as written.
func (s Selector) String() string { return strings.TrimSpace(s.source) }

// Empty reports whether it has no term, and so picks everything.
func (s Selector) Empty() bool { return len(s.terms) == 0 }

// Match reports whether w is known to be picked. It is false for a selector that needs a graph.
func (s Selector) Match(w *topology.Workspace) bool { return s.Test(w) == Yes }

// Test is Match for callers to whom unknown is not the same as no.
func (s Selector) Test(w *topology.Workspace) Truth { return s.test(w, strings.ToLower(w.Name)) }

func (s Selector) test(w *topology.Workspace, lowerName string) Truth {
	all := Yes
	for i := range s.terms {
		t := &s.terms[i]
		answer := t.test(w, lowerName)
		if t.negated {
			answer = Yes - answer
		}
		all = min(all, answer)
		if all == No {
			break
		}
	}
	return all
}

// Select lists by name the workspaces known to be picked. Graph terms follow edges of these kinds.
func (s Selector) Select(g *topology.Graph, kinds topology.Kinds) ([]*topology.Workspace, error) {
	bound, err := s.Bind(g, kinds)
	if err != nil {
		return nil, err
	}
	var picked []*topology.Workspace
	names := g.LowerNames()
	for i, w := range g.Workspaces() {
		if bound.test(w, names[i]) == Yes {
			picked = append(picked, w)
		}
	}
	return picked, nil
}

// Bind works out the graph terms in g, after which Match and Test answer for them too, given a workspace of g.
func (s Selector) Bind(g *topology.Graph, kinds topology.Kinds) (Selector, error) {
	bound := Selector{source: s.source, terms: make([]term, len(s.terms))}
	for i, t := range s.terms {
		if t.key == keyReaders && !g.SeesReads() {
			return Selector{}, errorAt(s.source, t.offset,
				"readers: cannot be used while no code is scanned and state reading is off, because Weir does not know who reads what. %s", topology.HowToSeeReads)
		}
		t.graph = g
		if t.anchors != nil {
			t.reached = map[*topology.Workspace]bool{}
		}
		for _, a := range t.anchors {
			from, ok := g.Find(a.name)
			if !ok {
				return Selector{}, errorAt(s.source, a.offset,
					"expected a workspace after %s:, but %s has none named %q.", t.key, g.Org.Name, a.name)
			}
			for _, w := range t.key.reach(g, from, kinds, a.depth) {
				t.reached[w] = true
			}
		}
		bound.terms[i] = t
	}
	return bound, nil
}

// Bindings lists the key=value conditions that it asks for literally, for hints about near misses.
func (s Selector) Bindings() []topology.Tag {
	var tags []topology.Tag
	for _, t := range s.terms {
		for _, tag := range t.tags {
			if !t.negated && tag.value != nil && tag.key.wild == nil && tag.value.wild == nil {
				tags = append(tags, topology.Tag{Key: tag.key.text, Value: tag.value.text})
			}
		}
	}
	return tags
}

// Quote spells a name, project, tag key or tag value so that a selector takes it literally.
func Quote(value string) string {
	plain := value != "" && value[0] != '-' && !strings.ContainsFunc(value, func(r rune) bool {
		return (r < 'a' || r > 'z') && (r < 'A' || r > 'Z') && (r < '0' || r > '9') && !strings.ContainsRune("-_.", r)
	})
	if plain {
		return value
	}
	return `"` + strings.NewReplacer(`\`, `\\`, `"`, `\"`).Replace(value) + `"`
}

// TagTerm is the term that picks the workspaces which carry this tag.
func TagTerm(t topology.Tag) string {
	key := Quote(t.Key)
	if withoutColons := strings.ReplaceAll(t.Key, ":", "_"); Quote(withoutColons) == withoutColons {
		key = t.Key
	}
	if t.Value == "" {
		return "tag:" + key
	}
	return "tag:" + key + "=" + Quote(t.Value)
}

// NameTerm is the term that picks these workspaces by name.
func NameTerm(workspaces ...*topology.Workspace) string {
	names := make([]string, len(workspaces))
	for i, w := range workspaces {
		names[i] = Quote(w.Name)
	}
	return "name:" + strings.Join(names, ",")
}
