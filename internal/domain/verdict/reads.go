package verdict

import (
	"fmt"
	"slices"
	"strings"

	"github.com/weir/weir/internal/domain/scan"
	"github.com/weir/weir/internal/domain/topology"
)

// read is a read that the code under check makes, beside what is known of it from before.
type read struct {
	*topology.Edge
	// earlier is nil if it was not seen before.
	earlier *topology.Edge
	// old says that the code before the change has it too, or may have.
	old bool
}

// problem is an error only if the read is new, and certain to be made.
func (r read) problem(code Code) Problem {
	p := about(code, r.Edge)
	p.New = !r.old
	if isConditional(r.Edge) {
		p.Severity = Warning
	}
	return p
}

// verb is how a message says that the consumer reads.
func (r read) verb() string {
	if isConditional(r.Edge) {
		return "may read"
	}
	return "reads"
}

// isConditional reports whether only a run can tell that a read is made. One that a state shows has been.
func isConditional(e *topology.Edge) bool {
	return !slices.ContainsFunc(e.Reads, func(r topology.Read) bool { return r.Scanned == nil || !r.Scanned.Conditional })
}

// judgeReads judges what a scanned consumer reads in this organization, and returns the reads that it adds.
func (j *judge) judgeReads(consumer *topology.Workspace) (added []*topology.Edge) {
	byName, hidden := map[string]*topology.Edge{}, func(string) bool { return false }
	if was := j.was(consumer); was != nil {
		for _, e := range j.before.In(was) {
			// State is no evidence against proof.
			if e.Kind == topology.KindRead && !e.Outside && !e.NeverCurrent() && (e.InScan() || !was.Proven()) {
				byName[strings.ToLower(e.ProducerRef().Name)] = e
			}
		}
	}
	if old := j.oldScan(consumer); old != nil {
		hidden = old.Hiding()
	}
	for _, e := range j.after.In(consumer) {
		if e.Kind != topology.KindRead || e.Outside || !e.InScan() {
			continue
		}
		r := read{Edge: e, earlier: byName[strings.ToLower(e.ProducerRef().Name)]}
		if producerWas := j.was(e.Producer); r.earlier == nil && producerWas != nil {
			r.earlier = byName[strings.ToLower(producerWas.Name)] // The read follows a rename.
		}
		r.old = r.earlier != nil && (!isConditional(r.earlier) || isConditional(e)) ||
			!slices.ContainsFunc(e.Reads, func(at topology.Read) bool { return !hidden(at.Address) })
		if e.Producer == nil {
			j.judgeMissingProducer(r)
			continue
		}
		if !j.judgeForbidden(r) {
			j.judgeAccess(r)
		}
		if !j.judgeEmptyProducer(r) || e.Producer.OutputsKnown() {
			j.judgeUses(r)
		}
		if !r.old {
			added = append(added, e)
		}
	}
	return added
}

func (j *judge) judgeMissingProducer(r read) {
	if r.earlier != nil && r.earlier.Producer != nil {
		return // The change takes the producer away, and is blamed for that.
	}
	p, consumer, org := r.problem(ProducerMissing), r.Consumer.Name, j.before.Org
	name := p.Producer.Name
	_, existed := j.before.Find(name)
	switch by := j.coming[strings.ToLower(name)]; {
	case by != "" && !existed:
		p.Code = ApplyOrder
		j.report(p.warning(), fmt.Sprintf("Apply the code that has %s, then %s, and then %s. Make sure that %[2]s lets %[3]s read it.", by, name, consumer),
			"%s %s %s, which is declared at %s and does not exist yet", consumer, r.verb(), name, varying(by))
	case !org.Listed:
		j.report(p.warning(), "Check again once the first sync has finished.",
			"%s %s %s, which Weir has not found, but it is still listing the workspaces", consumer, r.verb(), name)
	case !org.FullyVisible:
		j.report(p.warning(), "If it exists, let Weir's token read it. If not, correct the name in the data source.",
			"%s %s %s, which does not exist or is hidden from Weir's token", consumer, r.verb(), name)
	default:
		j.report(p, "Correct the name in the data source, or create that workspace first."+j.renamed(name),
			"%s %s %s, but %s has no workspace of that name", consumer, r.verb(), name, org.Name)
	}
}

// renamed is a sentence on the workspace that once had a name, or empty.
func (j *judge) renamed(name string) string {
	if j.formerNames == nil {
		j.formerNames = map[string]string{}
		for _, w := range j.after.Workspaces() {
			for _, former := range w.FormerNames {
				j.formerNames[strings.ToLower(former)] = " It has been renamed to " + w.Name + "."
			}
		}
	}
	return j.formerNames[strings.ToLower(name)]
}

// judgeEmptyProducer reports whether the producer exists and is known to have no state.
func (j *judge) judgeEmptyProducer(r read) bool {
	was := byID(j.Graph, r.Producer)
	if was == nil || !was.NeverRan() {
		return false
	}
	p, producer, consumer := r.problem(ProducerEmpty), r.Producer.Name, r.Consumer.Name
	o, uses := j.offerOf(r.Producer), r.Uses("")
	// terraform_remote_state fails by itself, whatever its defaults. tfe_outputs gives no outputs, and only a use fails.
	mustFail := slices.ContainsFunc(uses, scan.Use.Required) || slices.ContainsFunc(r.Reads, func(at topology.Read) bool {
		return at.Scanned != nil && !at.Scanned.Conditional && at.DataSource == topology.RemoteState
	})
	switch {
	case slices.ContainsFunc(uses, o.adds):
		// judgeOrder says to apply the producer first.
	case j.scanned[was.ID] && len(o.before.byName) == 0 && len(o.after.byName) > 0 && (o.before.known || len(j.Base)+len(j.Unchanged) > 0):
		// Its code comes with this change.
		p.Code = ApplyOrder
		j.report(p.warning(), "Until "+producer+" is applied, it has no state.", "Apply %s first and then %s, which starts to read it", producer, consumer)
	case mustFail:
		j.report(p, "Apply "+producer+" first.", "%s %s %s, which has no state yet", consumer, r.verb(), producer)
	default:
		j.report(p.warning(), "It finds no outputs until "+producer+" is applied.", "%s %s %s, which has no state yet", consumer, r.verb(), producer)
	}
	return true
}

// forbids names the rule that bars a pair. It is not certain if that rests on tags which could not be read.
func (j *judge) forbids(producer, consumer *topology.Workspace) (rule string, certain bool) {
	producer, consumer = byID(j.Graph, producer), byID(j.Graph, consumer)
	if j.Guard == nil || producer == nil || consumer == nil {
		return "", false
	}
	rule, certain = j.Guard.Breaks(producer, consumer)
	if !certain {
		rule, _ = j.Guard.Forbids(producer, consumer)
	}
	return rule, certain
}

// judgeForbidden reports whether the read is certainly forbidden.
func (j *judge) judgeForbidden(r read) bool {
	const fix = "Remove the data source, or ask an admin to change the rule if this read is meant."
	rule, certain := j.forbids(r.Producer, r.Consumer)
	if certain {
		j.report(r.problem(Forbidden), fix, "%s %s %s, which the rule %q forbids", r.Consumer.Name, r.verb(), r.Producer.Name, rule)
	} else if rule != "" {
		j.report(r.problem(Forbidden).warning(), fix, "%s %s %s, which the rule %q may forbid. Weir could not read all that the rule depends on",
			r.Consumer.Name, r.verb(), r.Producer.Name, rule)
	}
	return certain
}
