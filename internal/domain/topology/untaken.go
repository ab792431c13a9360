package topology

import "strings"

// UntakenBranch is a data source that would read a producer, if the workspace that runs it had other values.
type UntakenBranch struct {
	CodePlace
	In *Workspace
}

// UntakenBranches lists the data sources that name a producer in a branch which their workspace does not take.
func (g *Graph) UntakenBranches(producer *Workspace) []UntakenBranch { return g.untaken()[producer] }

func (g *Graph) indexUntaken() map[*Workspace][]UntakenBranch {
	branches := map[*Workspace][]UntakenBranch{}
	for _, w := range g.workspaces {
		if w.Scan == nil {
			continue
		}
		for _, u := range w.Scan.Untaken {
			producer, ok := g.Find(u.Workspace)
			if ok && producer != w && (u.Organization == "" || strings.EqualFold(u.Organization, g.Org.Name)) {
				branches[producer] = append(branches[producer], UntakenBranch{w.Scan.Place(u.File, u.Line), w})
			}
		}
	}
	return branches
}
