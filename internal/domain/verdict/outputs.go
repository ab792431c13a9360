package verdict

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/weir/weir/internal/domain/plan"
	"github.com/weir/weir/internal/domain/scan"
	"github.com/weir/weir/internal/domain/topology"
	"github.com/weir/weir/internal/prose"
)

// harm is one way in which the loss of one output hurts its users.
type harm struct {
	output string
	// key is set only for an output that loses it.
	key  string
	lack lack
	need need
}

// judgeOutputs finds who is hurt by the outputs that a producer loses, and the order in which to apply.
func (j *judge) judgeOutputs(producer *topology.Workspace) {
	if !j.scanned[producer.ID] && producer.ID != j.planOwner {
		return
	}
	o, readers := j.offerOf(producer), j.after.Readers(producer)
	if o.takesAny() || !o.before.known && !producer.NeverRan() {
		j.takesAway, j.atStake = true, append(j.atStake, producer.ID)
	}
	var harms []harm
	places, users := map[harm][]Problem{}, map[harm]int{}
	for _, e := range readers {
		// Where the producer's old code is not known, an old use is itself the evidence that it had the output.
		presumed, counted := map[string]bool{}, map[harm]bool{}
		if before := readIn(j.before, producer, e.Consumer); !o.before.known && !j.judges(e.Consumer) && before != nil {
			for _, u := range before.Uses("") {
				presumed[u.Output] = u.Required() || o.after.lack(u) == undeclared
			}
		}
		for _, u := range e.Uses("") {
			h := harm{output: u.Output, lack: o.takes(u), need: needOf(u)}
			if h.lack == present && presumed[u.Output] && o.after.lack(u) > mayBeNull {
				h.lack = o.after.lack(u)
			}
			if h.lack == present {
				continue
			} else if h.lack == keyless {
				h.key = u.Key
			}
			if places[h] == nil {
				harms = append(harms, h)
			}
			places[h] = append(places[h], about(OutputInUse, e).at(u))
			if !counted[h] {
				counted[h], users[h] = true, users[h]+1
			}
		}
	}
	for _, h := range harms {
		for _, p := range places[h] {
			p.Cause = o.position(h.output)
			j.reportHarm(p, h, users[h])
		}
	}
	j.judgePossibleUses(producer, o, readers)
	j.judgeOrder(producer, o, readers)
}

// reportHarm reports one use.
func (j *judge) reportHarm(p Problem, h harm, users int) {
	who := prose.Count(users, "workspace") + " use"
	if users == 1 {
		who += "s"
	}
	format, fix := "%s drops the output %q, which %s", "Keep the output until these uses are gone, or change them in the same pull request."
	switch {
	case h.lack == keyless:
		format, fix = "%s drops the key "+strconv.Quote(h.key)+" of the output %q, which %s", "Keep the key until these uses are gone, or change them in the same pull request."
	case h.lack == sensitive:
		p.Code, format = OutputHidden, "%s makes the output %q sensitive, which %s through nonsensitive_values"
		fix = "A sensitive output is left out of nonsensitive_values. Have these uses take it from values first."
	case h.lack == null:
		p.Code, format = OutputHidden, "%s makes the output %q null, which %s"
		fix = "A null output is left out of the state. Give it a value, or have these uses fall back with try()."
	case h.lack == mayBeNull:
		p.Code, p.Severity, format = OutputHidden, Warning, "%s may make the output %q null, which %s"
		fix = "A null output is left out of the state. Only a run can tell whether this one is null: check with --plan."
	case p.Producer.ID == j.planOwner && j.Plan.Destroys:
		format, fix = "This plan destroys %s, and with it the output %q, which %s", "Remove these reads before you destroy it."
	}
	switch h.need {
	case optional:
		p.Severity, fix = Warning, "Their plans still work, but fall back to a default. Make sure that is what you want."
	case conditional:
		p.Severity, fix = Warning, "Their plans fail if the condition holds, which only a run can tell. "+fix
	}
	j.report(p, fix, format+h.need.remark(), p.Producer.Name, h.output, varying(who))
}

// judgePossibleUses gives one group of warnings for all the workspaces that may use what a producer loses.
func (j *judge) judgePossibleUses(producer *topology.Workspace, o *offer, readers []*topology.Edge) {
	lost := slices.DeleteFunc(o.lost(), func(name string) bool { return o.takes(scan.Use{Output: name, NonSensitive: true}) == mayBeNull })
	if len(lost) == 0 {
		return
	}
	code, verb, only := OutputHidden, "hides", ""
	if slices.ContainsFunc(lost, func(name string) bool { return o.takes(scan.Use{Output: name}) == undeclared }) {
		code, verb = OutputInUse, "drops"
	}
	if len(lost) == 1 {
		only = lost[0]
	}
	// Only tfe_outputs has nonsensitive_values.
	hurtsAnyRead := slices.ContainsFunc(lost, func(name string) bool { return o.takes(scan.Use{Output: name}) > sensitive })
	var problems []Problem
	var reasons []string
	for _, e := range readers {
		open := e.OpenUsage()
		exposed := hurtsAnyRead || slices.ContainsFunc(e.Reads, func(r topology.Read) bool { return r.DataSource == topology.TFEOutputs })
		if open != "" && exposed && (only == "" || e.Usage(only) != topology.Uses) {
			problems, reasons = append(problems, about(code, e).warning()), append(reasons, open.Why())
		}
	}
	count := len(problems)
	if unseen := j.unseenReaders(j.after, producer, func(*topology.Workspace) bool { return true }); unseen != nil {
		problems = append(problems, Problem{Code: code, Severity: Warning, New: true, Producer: ref(producer), Unseen: unseen})
		count, reasons = count+len(unseen), append(reasons, "its reads are not known")
	}
	slices.Sort(reasons)
	fix := "Look at each by hand. Weir cannot tell, because " + strings.Join(slices.Compact(reasons), ", or ") + "."
	for _, p := range problems {
		p.Output, p.Cause = only, o.position(lost[0])
		j.report(p, fix, "%s %s %s, which %s may use", producer.Name, verb, theOutputs(lost), varying(prose.Count(count, "workspace")))
	}
}

// unseenReaders lists the uninspected workspaces that may read producer in g, are not seen to, and pass a test.
func (j *judge) unseenReaders(g *topology.Graph, producer *topology.Workspace, test func(*topology.Workspace) bool) (unseen []Unseen) {
	candidates := g.Uninspected()
	if !producer.Sharing.Broad() {
		candidates = nil
		for _, peer := range g.Consumers(producer) {
			candidates = append(candidates, peer.Workspace)
		}
	}
	for _, w := range candidates {
		now := j.now(w)
		if w == producer || now == nil || now.ReadsComplete() || now.Blank() || g.Via(producer, w) == "" || readIn(g, producer, w) != nil || !test(now) {
			continue
		}
		// Past the limit, one name for each problem keeps the work in proportion to the case.
		unseen = append(unseen, Unseen{w.Name, w.Repository})
		if j.found.unseen > maxUnseen {
			break
		}
	}
	return unseen
}

// judgeOrder says which side to apply first, where both change.
func (j *judge) judgeOrder(producer *topology.Workspace, o *offer, readers []*topology.Edge) {
	was := j.was(producer)
	if was == nil || isUnborn(was) {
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
		after, stillHurt := readIn(j.after, producer, consumer), map[string]bool{}
		if after != nil {
			for _, u := range after.Uses("") {
				stillHurt[u.Output] = stillHurt[u.Output] || o.takes(u) != present
				if o.adds(u) && !u.Optional {
					starts = append(starts, u)
				}
			}
		}
		if before := readIn(j.before, producer, consumer); before != nil && (after == nil || after.OpenUsage() == "") {
			stops = slices.DeleteFunc(before.Uses(""), func(u scan.Use) bool { return o.takes(u) <= mayBeNull || u.Optional || stillHurt[u.Output] })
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
				"Apply %s first and then %s, which takes away %s", consumer.Name, producer.Name, quoted(outputsOf(stops)))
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
