package topology

import (
	"cmp"
	"maps"
	"slices"
	"time"
)

// Stale is a read whose consumer has not planned since an output that it uses changed, or may have.
type Stale struct {
	Consumer, Producer *Workspace
	// Outputs lists by name those that changed. Unless Certain, it lists those that may matter, and is empty if nobody knows.
	Outputs []string
	Certain bool
	// ChangedAt is when the first of them changed, or else when the producer's state was written. It is zero if that is unknown too.
	ChangedAt time.Time
	// Changed gives when each of the producer's outputs changed since the consumer's plan, used or not.
	Changed map[string]time.Time
	// Why says, in a sentence or two about the consumer, why it is not Certain.
	Why string
}

// Lasting reports whether it has been stale for certain for a day. Until then, a trigger or a person may be about to run it.
func (s Stale) Lasting(now time.Time) bool { return s.Certain && now.Sub(s.ChangedAt) >= 24*time.Hour }

// Stale lists the stale reads of some consumers, in their order and then by producer.
func (g *Graph) Stale(consumers []*Workspace) []Stale {
	var all []Stale
	for _, consumer := range consumers {
		all = append(all, g.StaleIn(consumer)...)
	}
	return all
}

// StaleIn lists the stale reads of one consumer, by producer. It is empty for a consumer that is current.
func (g *Graph) StaleIn(consumer *Workspace) []Stale {
	var all []Stale
	for _, read := range g.In(consumer) {
		if stale, ok := g.StaleRead(read); ok {
			all = append(all, stale)
		}
	}
	return all
}

// StaleRead is the one judge of what is stale. A consumer whose plan began after the producer's state was written is current,
// whatever else is unknown. So one run settles any doubt, that of a masked secret too.
func (g *Graph) StaleRead(read *Edge) (Stale, bool) {
	plan, behind := read.behind()
	if !behind {
		return Stale{}, false
	}
	var earlier EarlierOutputs
	if g.Org.ReadOutputs && !plan.Began.IsZero() {
		earlier, _ = read.Producer.Outputs.At(plan.Began)
	}
	used, perhapsUsed, masked := read.sortChanges(earlier)
	_, planDoubt := read.Consumer.lastPlan()
	uncompared := g.whyUncompared(read.Producer, plan.Began)
	stale := Stale{Consumer: read.Consumer, Producer: read.Producer, Changed: earlier.Changed}
	switch {
	case len(used) > 0:
		stale.Outputs, stale.ChangedAt, stale.Why = used, earlier.firstChange(used), planDoubt
	case len(perhapsUsed) > 0:
		stale.Outputs, stale.ChangedAt = perhapsUsed, earlier.firstChange(perhapsUsed)
		stale.Why = cmp.Or(read.whyUsesUnknown(), "Only code that it is not known to have run uses these outputs.")
	case uncompared != "":
		stale.ChangedAt, stale.Why = read.Producer.State.CreatedAt, uncompared
	case len(masked) > 0:
		stale.Outputs, stale.ChangedAt = masked, earlier.Until
		stale.Why = "Upstream hides the values of sensitive outputs, so Weir cannot tell whether they changed."
	default:
		return Stale{}, false
	}
	stale.Certain = stale.Why == ""
	return stale, true
}

// behind reports whether e is a read whose consumer may have planned before the producer's state was written, and takes anything from it.
func (e *Edge) behind() (LastPlan, bool) {
	producer, consumer := e.Producer, e.Consumer
	if e.Kind != KindRead || producer == nil || producer == consumer || producer.NeverRan() {
		return LastPlan{}, false
	}
	plan, _ := consumer.lastPlan()
	written := producer.State.CreatedAt
	switch {
	case plan.Destroy, plan.Began.IsZero() && consumer.NeverRan():
		// It has nothing that could drift, and a run would create all of it.
		return plan, false
	case !written.IsZero() && !written.After(plan.Began):
		return plan, false
	}
	return plan, e.whyUsesUnknown() != "" || len(e.Uses("")) > 0
}

// whyUsesUnknown says why the consumer may use outputs beyond its known uses. It is empty if it uses no others.
func (e *Edge) whyUsesUnknown() string {
	why := e.OpenUsage().Why()
	if why == "" && !e.Consumer.standingOf(e.Consumer.Scan.Code).Current {
		why = "its scan is not known to be of the code that it runs"
	}
	if why == "" {
		return ""
	}
	return "It may use any output, because " + why + "."
}

// whyUncompared says why the producer's history does not cover all the time since a plan began. It is empty if it does.
func (g *Graph) whyUncompared(producer *Workspace, began time.Time) string {
	earlier, _ := producer.Outputs.At(began)
	couldNot := "Weir could not compare the outputs of " + producer.Name + ": "
	switch {
	case !g.Org.ReadOutputs:
		return "Its producer may have written a state since its last plan, and outputs are not compared. Set WEIR_READ_OUTPUTS=true."
	case producer.State.ID == "":
		return "This server's workspace list does not show the state of " + producer.Name + ". Turn state reading on."
	case began.IsZero():
		return "Weir knows of no run of it that applied in full or found no change."
	case earlier.Unknown != "":
		return couldNot + earlier.Unknown
	case producer.comparedSince(began):
		return ""
	case producer.Outputs.Fault != "":
		return couldNot + producer.Outputs.Fault
	}
	return "Weir has not compared the outputs of " + producer.Name + " yet."
}

// sortChanges lists by name the differences that bear on a read: the changed outputs that it uses,
// those that it may use, and the masked ones of either kind.
func (e *Edge) sortChanges(earlier EarlierOutputs) (used, perhapsUsed, masked []string) {
	// A use that maps to false was seen only in code that never was current.
	uses, open := map[string]bool{}, e.whyUsesUnknown() != ""
	for _, use := range e.Uses("") {
		uses[use.Output] = uses[use.Output] || !use.NeverCurrent
	}
	for _, name := range slices.Sorted(maps.Keys(earlier.Changed)) {
		if ran, named := uses[name]; ran {
			used = append(used, name)
		} else if named || open {
			perhapsUsed = append(perhapsUsed, name)
		}
	}
	for _, name := range earlier.Masked {
		if _, named := uses[name]; named || open {
			masked = append(masked, name)
		}
	}
	return used, perhapsUsed, masked
}

func (e EarlierOutputs) firstChange(names []string) time.Time {
	return e.Changed[slices.MinFunc(names, func(a, b string) int { return e.Changed[a].Compare(e.Changed[b]) })]
}
