package plan

import (
	"fmt"

	"github.com/weir/weir/internal/domain/topology"
)

// readSeen warns that the consumer of a read loses access to producer. The read may be only a possible one.
func (ws *warnings) readSeen(producer *topology.Workspace, read *topology.Edge, certain bool) {
	fate := "would lose access"
	if !certain {
		fate += " unless it is on the dormant consumer list (the one saved before sharing became broad), which Weir does not know"
	}
	consumer, named, at := read.Consumer, read.ProducerRef(), List(read.Addresses())
	var message string
	switch {
	case read.Producer != nil:
		message = fmt.Sprintf("%s reads %s at %s and %s. Its next run may fail.", consumer.Name, producer.Name, at, fate)
	case read.Outside:
		message = fmt.Sprintf("%s reads %s/%s on %s at %s. If that host is another name for %s, then it reads %s and %s. "+
			"In that case, add the host to WEIR_HOST_ALIASES and plan again.",
			consumer.Name, named.Organization, named.Name, named.Host, at, ws.g.Org.Host, producer.Name, fate)
	default:
		message = fmt.Sprintf("%s reads %s by its former name %s at %s and %s. Its runs may fail even after the name is corrected.",
			consumer.Name, producer.Name, named.Name, at, fate)
	}
	ws.add(warningOn(ReadSeen, message, []*topology.Workspace{producer, consumer}, producer.ID, consumer.ID))
}

// revoke warns if consumer reads producer or may do so.
func (ws *warnings) revoke(producer, consumer *topology.Workspace) {
	read := ws.g.Edge(topology.KindRead, producer, consumer)
	if read == nil {
		read = ws.g.PossibleRead(producer, consumer)
	}
	if ws.g.SeesReads() && read != nil {
		ws.readSeen(producer, read, true)
	} else {
		ws.lose(consumer)
	}
}

// lose remembers a consumer that loses a grant, if its reads are unknown or rest on an old scan.
func (ws *warnings) lose(consumer *topology.Workspace) {
	if !ws.g.SeesReads() || !consumer.ReadsComplete() {
		ws.revokedBlind = append(ws.revokedBlind, consumer)
	} else if restsOnOldScan(consumer) {
		ws.behind = append(ws.behind, consumer)
	}
}

func restsOnOldScan(w *topology.Workspace) bool {
	return w.ScanComplete() && w.ScanBehind() && !w.StateComplete()
}

// notes says whose access is revoked without Weir knowing what they read.
func (ws *warnings) notes() []string {
	var notes []string
	switch names := Names(ws.g.Sorted(ws.revokedBlind)); {
	case len(ws.revokedBlind) == 0:
	case !ws.g.SeesReads():
		notes = append(notes, fmt.Sprintf("State reading is off, so reads are unknown: %s may still need the access that this revokes. %s", names, topology.HowToSeeReads))
	default:
		notes = append(notes, fmt.Sprintf("Weir has not fully inspected the state or the code of %s, so reads are unknown: the access that this revokes may still be needed.", names))
	}
	if len(ws.behind) > 0 {
		notes = append(notes, fmt.Sprintf("These workspaces lose access, and were applied after their last scan, so they may have a read that it lacks: %s. "+
			"Scan their code again to be sure.", Names(ws.g.Sorted(ws.behind))))
	}
	return notes
}
