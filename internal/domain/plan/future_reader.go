package plan

import (
	"fmt"
	"slices"

	"github.com/weir/weir/internal/domain/scan"
	"github.com/weir/weir/internal/domain/topology"
)

// futureReaders warns where a narrowed producer is named in a branch that no workspace takes, as for short-lived environments.
func (ws *warnings) futureReaders(before, after *audience) {
	producer := before.producer
	branches := ws.g.UntakenBranches(producer)
	if len(branches) == 0 {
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
	for _, b := range branches {
		if !taken[b.CodePlace] && before.admits(b.In) && (after.sharing != topology.SharingProject || !after.admits(b.In)) {
			places, runBy = append(places, scan.Position(b.File, b.Line)), append(runBy, b.In)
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
