package finding

import (
	"strconv"

	"github.com/weir/weir/internal/domain/topology"
)

// maxEvidence bounds the facts of one finding: a cycle can have thousands of edges, and a read thousands of instances.
const maxEvidence = 20

func evidenceOf(e *topology.Edge) []Evidence {
	producer, consumer := e.ProducerRef().Name, e.Consumer.Name
	switch e.Kind {
	case topology.KindGrant:
		text := consumer + " is on the consumer list of " + producer
		if e.Grant.Rule != "" {
			text += " by the rule " + strconv.Quote(e.Grant.Rule)
		}
		return []Evidence{{Text: text + ".", At: e.FirstSeen}}
	case topology.KindTrigger:
		return []Evidence{{Text: "An apply in " + producer + " queues a run in " + consumer + ".", At: e.FirstSeen}}
	default:
		evidence := make([]Evidence, min(len(e.Reads), maxEvidence))
		for i := range evidence {
			evidence[i] = fromState(e.Consumer, "shows a read of "+producer+" at "+e.Reads[i].Address)
			evidence[i].Address = e.Reads[i].Address
		}
		return evidence
	}
}

// fromState says what the inspected state of w shows.
func fromState(w *topology.Workspace, shows string) Evidence {
	which := "The state of "
	if !w.ReadsKnown {
		which = "An earlier state of "
	}
	return Evidence{
		Text:   which + w.Name + " (serial " + strconv.FormatInt(w.Inspected.Serial, 10) + ") " + shows + ".",
		Serial: new(w.Inspected.Serial),
		At:     w.Inspected.CreatedAt,
	}
}

// reads is the verb for a read, which may have gone since if a newer state has not been inspected.
func reads(consumer *topology.Workspace) string {
	if consumer.ReadsKnown {
		return " reads "
	}
	return " was last seen to read "
}

// sharedWith says to whom a broadly shared producer is open.
func sharedWith(producer *topology.Workspace) string {
	switch {
	case producer.Sharing == topology.SharingGlobal:
		return "the whole organization"
	case producer.Project.Name == "":
		return "its project"
	}
	return "the project " + producer.Project.Name
}
