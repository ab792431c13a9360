package plan

import (
	"fmt"
	"slices"
	"strings"

	"github.com/weir/weir/internal/domain/scan"
	"github.com/weir/weir/internal/domain/topology"
)

// branch is a data source that names a producer where this workspace's values do not lead.
type branch struct {
	topology.CodePlace
	in *topology.Workspace
}

func untakenBranches(g *topology.Graph) map[*topology.Workspace][]branch {
	branches := map[*topology.Workspace][]branch{}
	for _, w := range g.Workspaces() {
		if w.Scan == nil {
			continue
		}
		for _, u := range w.Scan.Untaken {
			if producer, ok := g.Find(u.Workspace); ok && producer != w && (u.Organization == "" || strings.EqualFold(u.Organization, g.Org.Name)) {
				branches[producer] = append(branches[producer], branch{w.Scan.Place(u.File, u.Line), w})
			}
		}
	}
	return branches
}

// futureReaders warns where a narrowed producer is named in a branch that no workspace takes, as for short-lived environments.
func (ws *warnings) futureReaders(before, after *audience) {
	if ws.untaken == nil {
		ws.untaken = untakenBranches(ws.g)
	}
	producer := before.producer
	if len(ws.untaken[producer]) == 0 {
		return
	}
	taken := map[topology.CodePlace]bool{}
	for _, edge := range ws.g.Readers(producer) {
		for _, read := range edge.Reads {
			if read.Scanned != nil {
				taken[edge.Consumer.Scan.Place(read.Scanned.File, read.Scanned.Line)] = true
			}
		}
	}
	var places []string
	var runBy []*topology.Workspace
	for _, b := range ws.untaken[producer] {
		if !taken[b.CodePlace] && before.admits(b.in) && (after.sharing != topology.SharingProject || !after.admits(b.in)) {
			places, runBy = append(places, scan.Position(b.File, b.Line)), append(runBy, b.in)
		}
	}
	if len(places) == 0 {
		return
	}
	slices.Sort(places)
	message := fmt.Sprintf("The code of %s names %s in a branch that no workspace takes today (%s). A workspace that takes it later, "+
		"such as a short-lived environment, will be denied. Grant it where it is created, or share %[2]s with its project.",
		Names(ws.g.Sorted(runBy)), producer.Name, List(slices.Compact(places)))
	ws.add(NewWarning(FutureReader, message, []*topology.Workspace{producer}))
}
