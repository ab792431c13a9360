package finding

import (
	"strconv"

	"github.com/weir/weir/internal/domain/scan"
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
			evidence[i] = evidenceOfRead(e.Consumer, producer, e.Reads[i])
		}
		if text := e.Disagreement(); text != "" {
			evidence = append(evidence, Evidence{Text: text})
		}
		return evidence
	}
}

func evidenceOfRead(consumer *topology.Workspace, producer string, read topology.Read) (e Evidence) {
	shows := "shows a read of " + producer + " at " + read.Address
	switch {
	case read.Scanned == nil:
		e = fromState(consumer, shows)
	case read.Scanned.NeverCurrent:
		e = Evidence{Text: "A scan of code that " + consumer.Name + " is not known to run " + shows + ".", At: read.FirstSeen}
	case read.Scanned.FromState:
		e = fromScan(consumer, topology.FromState, shows)
	case read.Scanned.File == "":
		e = fromScan(consumer, topology.FromCode, shows)
	default:
		e = fromScan(consumer, topology.FromCode, shows+", in "+scan.Position(read.Scanned.File, read.Scanned.Line))
		e.SourceURL = consumer.SourceURL(read.Scanned.File, read.Scanned.Line)
	}
	e.Address = read.Address
	return e
}

// noReadIn gives each source that shows all that consumer reads, and no read of producer.
func noReadIn(consumer *topology.Workspace, producer string) (evidence []Evidence) {
	if stateShowsAll(consumer) {
		evidence = append(evidence, fromState(consumer, "shows no read of "+producer))
	}
	if consumer.Proven() {
		evidence = append(evidence, fromScan(consumer, consumer.Standing().Source(), "shows no read of "+producer))
	}
	return evidence
}

// stateShowsAll is false for a workspace that was never applied, whose first run may make any read.
func stateShowsAll(w *topology.Workspace) bool { return w.Inspected.ID != "" && w.StateComplete() }

// fromScan says what the scan of w shows.
func fromScan(w *topology.Workspace, source topology.ReadSource, shows string) Evidence {
	standing := w.Standing()
	text := "The scanned " + string(source) + " of " + w.Name
	if commit := w.Scan.ShortCommit(); commit != "" && source == topology.FromCode {
		text += " (commit " + commit + ")"
	}
	text += " " + shows + "."
	if !standing.Current {
		text += " The scan is no proof. " + standing.WhyNot
	}
	return Evidence{Text: text, At: w.Scan.RecordedAt}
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

// reads is the verb for a read, which may have gone since if the last apply is newer than all that Weir has seen.
func reads(consumer *topology.Workspace) string {
	if consumer.ReadsKnown || consumer.Scan != nil && !consumer.ScanBehind() {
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
