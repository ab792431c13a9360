package rules

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/weir/weir/internal/domain/plan"
	"github.com/weir/weir/internal/domain/selector"
	"github.com/weir/weir/internal/domain/topology"
)

// side is a producers or consumers block. All of its conditions must hold.
type side struct {
	// names and projects are in lower case. Nil is no condition, and empty picks nothing.
	names, projects map[string]bool
	tags            []tagCondition
	selector        selector.Selector
}

type tagCondition struct {
	key, value string
	anyValue   bool
}

func (c tagCondition) heldBy(w *topology.Workspace) bool {
	return slices.ContainsFunc(w.Tags, func(t topology.Tag) bool {
		return t.Key == c.key && (c.anyValue || t.Source != topology.TagFlat && t.Value == c.value)
	})
}

// bind works out the side's graph terms. If one names no workspace, they all stay unknown and the error says why.
func (s side) bind(g *topology.Graph) (side, error) {
	bound, err := s.selector.Bind(g, nil)
	if err == nil {
		s.selector = bound
	}
	return s, err
}

func (s side) test(w *topology.Workspace) selector.Truth {
	if s.names != nil && !s.names[strings.ToLower(w.Name)] {
		return selector.No
	}
	answer := selector.Yes
	if s.projects != nil && !s.projects[strings.ToLower(w.Project.Name)] {
		if len(s.projects) == 0 || w.Project.Name != "" || w.Project.ID == "" {
			return selector.No
		}
		answer = selector.Unknown
	}
	for _, c := range s.tags {
		if !c.heldBy(w) {
			if w.BindingsKnown {
				return selector.No
			}
			answer = selector.Unknown
		}
	}
	return min(answer, s.selector.Test(w))
}

// matches is a side worked out in one graph.
type matches struct {
	side
	picked, unknown []*topology.Workspace
	notes           []string
}

// match runs one side of a rule, and notes whatever its author probably did not expect.
func (r *rule) match(g *topology.Graph, s side, what string) matches {
	s, err := s.bind(g)
	m := matches{side: s}
	for _, w := range g.Workspaces() {
		switch s.test(w) {
		case selector.Yes:
			m.picked = append(m.picked, w)
		case selector.Unknown:
			m.unknown = append(m.unknown, w)
		}
	}
	note := func(format string, args ...any) { m.notes = append(m.notes, r.note(fmt.Sprintf(format, args...))) }
	fate := "are left as they are"
	if r.kind == "forbid" {
		fate = "count as matching"
	}
	switch {
	case err != nil:
		note("Weir cannot work out its %s, so the workspaces that might be among them %s. %v", what, fate, err)
	case len(m.unknown) > 0:
		note("These workspaces might be among its %s and %s, because their tags or project could not be read: %s.", what, fate, plan.Names(m.unknown))
	}
	if err == nil && len(m.picked) == 0 {
		note("No workspace matches its %s.%s", what, s.tagHint(g))
	}
	if missing := s.missingNames(g); len(missing) > 0 {
		note("Its %s list names that match no workspace in %s: %s.", what, g.Org.Name, plan.List(missing))
	}
	return m
}

func (r *rule) note(text string) string { return r.String() + ": " + text }

func (s side) missingNames(g *topology.Graph) []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(s.names)), func(name string) bool {
		w, ok := g.Find(name)
		return ok && strings.EqualFold(w.Name, name)
	})
}

// tagHint spots a binding asked for where workspaces carry a flat tag, and the reverse.
func (s side) tagHint(g *topology.Graph) string {
	conditions := slices.Clone(s.tags)
	for _, t := range s.selector.Bindings() {
		conditions = append(conditions, tagCondition{key: t.Key, value: t.Value})
	}
	for _, c := range conditions {
		for _, w := range g.Workspaces() {
			for _, t := range w.Tags {
				flat := t.Source == topology.TagFlat
				if !c.anyValue && flat && t.Key == c.key+":"+c.value {
					return fmt.Sprintf(" %s has the flat tag %s, which is a single name, not a key with a value. To match it, write tags = [%q].",
						w.Name, t.Key, t.Key)
				}
				if c.anyValue && !flat && (c.key == t.Key+":"+t.Value || c.key == t.Key+"="+t.Value) {
					return fmt.Sprintf(" %s has the key %s with the value %s. To match it, write tags = { %q = %q }.",
						w.Name, t.Key, t.Value, t.Key, t.Value)
				}
			}
		}
	}
	return ""
}
