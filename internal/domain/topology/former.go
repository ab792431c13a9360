package topology

import (
	"slices"
	"strings"
)

// Renamed finds the workspace that used to have this name. Of several, the one that changed last most likely had it last.
func (g *Graph) Renamed(name string) (*Workspace, bool) {
	var found *Workspace
	for _, w := range g.workspaces {
		if w.FormerlyNamed(name) && (found == nil || found.Revision < w.Revision) {
			found = w
		}
	}
	return found, found != nil
}

// FormerlyNamed reports whether w used to have this name.
func (w *Workspace) FormerlyNamed(name string) bool {
	return slices.ContainsFunc(w.FormerNames, func(former string) bool { return strings.EqualFold(former, name) })
}

// FormerNameReads lists, by consumer name, the reads that broke when producer was renamed.
func (g *Graph) FormerNameReads(producer *Workspace) []*Edge {
	return slices.DeleteFunc(g.PossibleReaders(producer), func(e *Edge) bool { return e.Outside })
}
