package selector

import (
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
