package verdict

import (
	"fmt"
	"maps"
	"slices"
	"strconv"

	"github.com/weir/weir/internal/domain/plan"
	"github.com/weir/weir/internal/domain/scan"
	"github.com/weir/weir/internal/domain/topology"
	"github.com/weir/weir/internal/prose"
)

// offer is a producer's outputs, before and after. A name that is absent proves something only where that side is known.
type offer struct {
	had, has           map[string]bool
	hadKnown, hasKnown bool
	// dropped holds those that it certainly loses.
	dropped map[string]bool
	nearest map[string]string
}

func (o *offer) lacks(output string) bool { return o.hasKnown && !o.has[output] }
func (o *offer) adds(output string) bool  { return o.hadKnown && !o.had[output] && o.has[output] }

func declared(w *topology.Workspace) (names map[string]bool, known bool) {
	if w == nil || w.Scan == nil {
		return nil, false
	}
	names = make(map[string]bool, len(w.Scan.Outputs))
	for _, o := range w.Scan.Outputs {
		names[o.Name] = true
	}
	return names, w.OutputsKnown()
}

func (j *judge) offerOf(producer *topology.Workspace) *offer {
	if o := j.offers[producer.ID]; o != nil {
		return o
	}
	o := &offer{dropped: map[string]bool{}, nearest: map[string]string{}}
	o.had, o.hadKnown = declared(j.was(producer))
	o.has, o.hasKnown = declared(producer)
	for name := range o.had {
		if o.lacks(name) {
			o.dropped[name] = true
		}
	}
	if producer.ID == j.planOwner {
		for _, name := range j.Plan.RemovedOutputs {
			o.dropped[name] = true
		}
	}
	j.offers[producer.ID] = o
	return o
}

// judgeUses judges the outputs that a consumer under check takes from one producer.
func (j *judge) judgeUses(r read) {
	o, uses, producer := j.offerOf(r.Producer), r.Uses(""), r.Producer.Name
	usedBefore, neededBefore := map[string]bool{}, map[string]bool{}
	if r.earlier != nil {
		for _, u := range r.earlier.Uses("") {
			if u.NeverCurrent {
				continue
			}
			usedBefore[u.Output], neededBefore[u.Output] = true, neededBefore[u.Output] || !u.Optional
		}
	}
	// With no use on record, only a read that is itself new shows that the change adds any.
	unrecorded := r.old && (r.earlier == nil || r.earlier.OpenUsage() == topology.NoScan)
	var unverified []scan.Use
	for _, u := range uses {
		p := about(OutputMissing, r.Edge).at(u)
		old := neededBefore[u.Output] || u.Optional && usedBefore[u.Output] || r.old && r.earlier == nil
		p.New = !old
		switch {
		case o.dropped[u.Output] || o.has[u.Output]:
		case !o.hasKnown:
			if !usedBefore[u.Output] && !unrecorded {
				unverified = append(unverified, u)
			}
		case u.Optional:
			j.report(p.warning(), "The code falls back to its default."+j.nearest(u.Output, o), "%s has no output %q, which this code uses if it is there", producer, u.Output)
		default:
			// A producer with no recorded scan may have dropped it in this very change.
			p.New = p.New || j.scanned[r.Producer.ID] && !o.hadKnown
			j.report(p, fmt.Sprintf("Correct the name, or add the output to %s and apply that first. If it has the output by now, run weir scan on its code.%s", producer, j.nearest(u.Output, o)),
				"%s has no output %q", producer, u.Output)
		}
	}
	if unverified != nil {
		j.report(about(Unresolved, r.Edge).at(unverified[0]).warning(), "Run weir scan on the code of "+producer+".",
			"Weir cannot tell whether %s has %s, as no scan shows all of its outputs", producer, theOutputs(outputsOf(unverified)))
	}
}

// nearest suggests an output for a misspelt one. As that takes a pass over them all, it does so only for the first few.
func (j *judge) nearest(output string, o *offer) string {
	const most = 100
	if _, asked := o.nearest[output]; !asked && j.suggestions < most {
		j.suggestions++
		o.nearest[output] = prose.Question(output, slices.Sorted(maps.Keys(o.has))...)
	}
	return o.nearest[output]
}

// judgeOutputs finds who is hurt by the outputs that a producer loses, and the order in which to apply.
func (j *judge) judgeOutputs(producer *topology.Workspace) {
	if !j.scanned[producer.ID] && producer.ID != j.planOwner {
		return
	}
	o, readers := j.offerOf(producer), j.after.Readers(producer)
	type usage struct {
		output   string
		optional bool
	}
	var keys []usage
	places, users := map[usage][]Problem{}, map[usage]int{}
	for _, e := range readers {
		// Where the producer has no recorded scan, the use itself is the evidence that it had the output.
		presumed, counted := map[string]bool{}, map[usage]bool{}
		if before := readIn(j.before, producer, e.Consumer); !o.hadKnown && !j.judges(e.Consumer) && before != nil {
			for _, u := range before.Uses("") {
				presumed[u.Output] = o.lacks(u.Output)
			}
		}
		for _, u := range e.Uses("") {
			if key := (usage{u.Output, u.Optional}); o.dropped[u.Output] || presumed[u.Output] {
				if places[key] = append(places[key], about(OutputInUse, e).at(u)); len(places[key]) == 1 {
					keys = append(keys, key)
				}
				if !counted[key] {
					counted[key], users[key] = true, users[key]+1
				}
			}
		}
	}
	for _, key := range keys {
		who := prose.Count(users[key], "workspace") + " use"
		if users[key] == 1 {
			who += "s"
		}
		for _, p := range places[key] {
			if key.optional {
				j.report(p.warning(), "Their plans still work, but fall back to a default. Make sure that is what you want.",
					"%s drops the output %q, which %s if it is there", producer.Name, key.output, who)
			} else {
				j.report(p, "Keep the output until these uses are gone, or change them in the same pull request.",
					"%s drops the output %q, which %s", producer.Name, key.output, who)
			}
		}
	}
	j.judgePossibleUses(producer, o, readers)
	j.judgeOrder(producer, o, readers)
}

func (j *judge) judgePossibleUses(producer *topology.Workspace, o *offer, readers []*topology.Edge) {
	if len(o.dropped) == 0 {
		return
	}
	dropped := slices.Sorted(maps.Keys(o.dropped))
	what, only := theOutputs(dropped), ""
	if len(dropped) == 1 {
		only = dropped[0]
	}
	for _, e := range readers {
		if open := e.OpenUsage(); open != "" && (only == "" || e.Usage(only) != topology.Uses) {
			p, fix := about(OutputInUse, e).warning(), "Scan its code completely with weir scan, or look there by hand."
			if p.Output = only; open == topology.AllOutputs {
				fix = "Follow the outputs from that data source by hand."
			}
			j.report(p, fix, "%s drops %s, which a reader may use, because %s", producer.Name, what, open.Why())
		}
	}
	if names := j.unseenReaders(j.after, producer, func(*topology.Workspace) bool { return true }); names != "" {
		j.report(Problem{Code: OutputInUse, Severity: Warning, New: true, Producer: ref(producer), Output: only}, "Run weir scan on their code.",
			"%s drops %s, and Weir does not know the reads of some workspaces that may read it: %s", producer.Name, what, names)
	}
}

// unseenReaders names a few of the uninspected workspaces that may read producer in g, are not seen to, and pass a test.
func (j *judge) unseenReaders(g *topology.Graph, producer *topology.Workspace, test func(*topology.Workspace) bool) string {
	const most = 5
	var names []string
	candidates := g.Uninspected()
	if !producer.Sharing.Broad() {
		candidates = nil
		for _, peer := range g.Consumers(producer) {
			candidates = append(candidates, peer.Workspace)
		}
	}
	for _, w := range candidates {
		now := j.now(w)
		if w == producer || now == nil || now.ReadsComplete() || g.Via(producer, w) == "" || readIn(g, producer, w) != nil || !test(now) {
			continue
		}
		if len(names) == most {
			return plan.List(append(names, "others"))
		}
		names = append(names, w.Name)
	}
	return plan.List(names)
}

// judgeOrder says which side to apply first, where both change.
func (j *judge) judgeOrder(producer *topology.Workspace, o *offer, readers []*topology.Edge) {
	was := j.was(producer)
	if was == nil {
		return
	}
	seen := map[string]bool{}
	for _, e := range slices.Concat(readers, j.before.Readers(was)) {
		consumer := e.Consumer
		if !j.scanned[consumer.ID] || seen[consumer.ID] || j.now(consumer) == nil {
			continue
		}
		seen[consumer.ID] = true
		var starts, stops []scan.Use
		after, still := readIn(j.after, producer, consumer), map[string]bool{}
		if after != nil {
			for _, u := range after.Uses("") {
				if still[u.Output] = true; o.adds(u.Output) {
					starts = append(starts, u)
				}
			}
		}
		if before := readIn(j.before, producer, consumer); before != nil && (after == nil || after.OpenUsage() == "") {
			stops = slices.DeleteFunc(before.Uses(""), func(u scan.Use) bool { return !o.dropped[u.Output] || still[u.Output] })
		}
		switch p := about(ApplyOrder, e).warning(); {
		case starts != nil && len(stops) > 0:
			j.report(p.at(starts[0]), fmt.Sprintf("In between, a run of the old code of %s fails. To avoid that, drop the old output in a later change.", consumer.Name),
				"Apply %s first and then %s, which moves from %s to %s", producer.Name, consumer.Name, quoted(outputsOf(stops)), quoted(outputsOf(starts)))
		case starts != nil:
			j.report(p.at(starts[0]), "Until "+producer.Name+" is applied, its state does not have the output.",
				"Apply %s first and then %s, which starts to use %s", producer.Name, consumer.Name, quoted(outputsOf(starts)))
		case len(stops) > 0:
			p.Output = stops[0].Output
			j.report(p, "Once "+producer.Name+" is applied, a run of the old code of "+consumer.Name+" fails.",
				"Apply %s first and then %s, which drops %s", consumer.Name, producer.Name, quoted(outputsOf(stops)))
		}
	}
}

// outputsOf takes uses that are sorted by output.
func outputsOf(uses []scan.Use) []string {
	names := make([]string, len(uses))
	for i, u := range uses {
		names[i] = u.Output
	}
	return slices.Compact(names)
}

func quoted(names []string) string {
	all := make([]string, len(names))
	for i, name := range names {
		all[i] = strconv.Quote(name)
	}
	return plan.List(all)
}

func theOutputs(names []string) string {
	if len(names) == 1 {
		return "the output " + quoted(names)
	}
	return "the outputs " + quoted(names)
}
