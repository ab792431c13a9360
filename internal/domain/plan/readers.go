package plan

import (
	"cmp"
	"fmt"

	"github.com/weir/weir/internal/domain/topology"
	"github.com/weir/weir/internal/prose"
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

// revoke warns if the consumer of a step reads its producer or may do so.
func (ws *warnings) revoke(r resolved) {
	read := ws.g.Edge(topology.KindRead, r.producer, r.consumer)
	if read == nil {
		read = ws.g.PossibleRead(r.producer, r.consumer)
	}
	if ws.g.SeesReads() && read != nil {
		ws.readSeen(r.producer, read, true)
	} else {
		ws.lose(r.consumer, r.Rule == "")
	}
}

// lose remembers a consumer that loses a grant, if its reads are unknown. Where a person named it and Weir has never had
// any evidence on it, they know as much as Weir does, and a note is enough.
func (ws *warnings) lose(consumer *topology.Workspace, named bool) {
	switch {
	case ws.g.SeesReads() && consumer.ReadsComplete(), consumer.Blank() && !named:
	case named && !consumer.HasEvidence():
		ws.revokedBlind = append(ws.revokedBlind, consumer)
	default:
		ws.uninspected = append(ws.uninspected, consumer)
	}
}

// readsUnknown is the one warning on all the workspaces that lose access and are not inspected.
func (ws *warnings) readsUnknown(losers []*topology.Workspace) Warning {
	const mostReasons = 3
	var reasons []string
	byReason := map[string][]*topology.Workspace{}
	for _, w := range losers {
		why := cmp.Or(w.WhyUninspected(), "State reading is off.")
		byReason[why] = append(byReason[why], w)
		if len(byReason[why]) == 1 {
			reasons = append(reasons, why)
		}
	}
	message := prose.Count(len(losers), "workspace") + " would lose access, and what they read is unknown."
	var others []*topology.Workspace
	for i, why := range reasons {
		if i < mostReasons {
			message += " " + Names(byReason[why]) + ": " + why
		} else {
			others = append(others, byReason[why]...)
		}
	}
	if others != nil {
		message += " The Evidence page has the reasons for " + Names(ws.g.Sorted(others)) + "."
	}
	switch org := ws.g.Org; {
	case org.ReadState:
	case org.ReadCode:
		message += " With WEIR_READ_STATE=true, Weir finds their reads in their state."
	default:
		message += " " + topology.HowToSeeReads
	}
	return NewWarning(ReadsUnknown, message, losers)
}

// notes says whose access is revoked without Weir knowing what they read.
func (ws *warnings) notes() []string {
	switch names := Names(ws.g.Sorted(ws.revokedBlind)); {
	case len(ws.revokedBlind) == 0:
		return nil
	case !ws.g.SeesReads():
		return []string{fmt.Sprintf("State reading is off, so reads are unknown: %s may still need the access that this revokes. %s", names, topology.HowToSeeReads)}
	default:
		return []string{fmt.Sprintf("Weir has not fully inspected the state or the code of %s, so reads are unknown: the access that this revokes may still be needed.", names)}
	}
}
