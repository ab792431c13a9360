package rules

import (
	"slices"

	"github.com/weir/weir/internal/domain/plan"
	"github.com/weir/weir/internal/domain/selector"
	"github.com/weir/weir/internal/domain/topology"
)

// Allows names the share that gives consumer access to producer without approval when it asks, or returns "".
// An automatic share counts too, as it would make the same grant unasked. Tags that are unknown match nothing.
func (f *File) Allows(g *topology.Graph, producer, consumer *topology.Workspace) string {
	if f == nil {
		return ""
	}
	picks := func(s side, w *topology.Workspace) bool {
		bound, err := s.bind(g)
		return err == nil && bound.test(w) == selector.Yes
	}
	differ := func(entry plan.SameTag) bool {
		a, hasA := entry.Of(producer)
		b, hasB := entry.Of(consumer)
		return !hasA || !hasB || a != b
	}
	for _, r := range f.shares {
		if (r.auto || r.onRequest) && picks(r.producers, producer) && picks(r.consumers, consumer) && !slices.ContainsFunc(r.sameTags, differ) {
			return r.name
		}
	}
	return ""
}
