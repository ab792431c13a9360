package verdict

import (
	"fmt"
	"net/url"
	"slices"
	"strings"

	"github.com/weir/weir/internal/domain/scan"
	"github.com/weir/weir/internal/domain/topology"
)

// read is a read that the code under check makes, beside what is recorded of it.
type read struct {
	*topology.Edge
	// earlier is nil if it was not seen before.
	earlier *topology.Edge
	// old says that the code before the change has it too, or may have.
	old bool
}

func (r read) problem(code Code) Problem {
	p := about(code, r.Edge)
	p.New = !r.old
	return p
}

func (r read) asksForAccess() bool {
	return slices.ContainsFunc(r.Reads, func(at topology.Read) bool { return at.Scanned != nil && at.Scanned.AsksForAccess })
}

// judgeReads judges what a scanned consumer reads in this organization, and returns the reads that it adds.
func (j *judge) judgeReads(consumer *topology.Workspace) (added []*topology.Edge) {
	earlier, hidden, was := map[string]*topology.Edge{}, func(string) bool { return false }, j.was(consumer)
	if was != nil {
		for _, e := range j.before.In(was) {
			// State is no evidence against proof.
			if e.Kind == topology.KindRead && !e.Outside && !e.NeverCurrent() && (e.InScan() || !was.Proven()) {
				earlier[strings.ToLower(e.ProducerRef().Name)] = e
			}
		}
		if was.Scan != nil && !was.Scan.NeverCurrent() {
			hidden = was.Scan.Hiding()
		}
	}
	for _, e := range j.after.In(consumer) {
		if e.Kind != topology.KindRead || e.Outside || !e.InScan() {
			continue
		}
		r := read{Edge: e, earlier: earlier[strings.ToLower(e.ProducerRef().Name)]}
		r.old = r.earlier != nil || !slices.ContainsFunc(e.Reads, func(at topology.Read) bool { return !hidden(at.Address) })
		if e.Producer == nil {
			j.judgeMissingProducer(r)
			continue
		}
		if !j.judgeForbidden(r) {
			j.judgeAccess(r)
		}
		if j.judgeUses(r); !r.old {
			added = append(added, e)
		}
	}
	return added
}

func (j *judge) judgeMissingProducer(r read) {
	if r.earlier != nil && r.earlier.Producer != nil {
		return // The plan takes the producer away, and is blamed for that.
	}
	p, consumer, org := r.problem(ProducerMissing), r.Consumer.Name, j.before.Org
	name := p.Producer.Name
	_, existed := j.before.Find(name)
	switch by := j.coming[strings.ToLower(name)]; {
	case by != "" && !existed:
		p.Code = ApplyOrder
		j.report(p.warning(), fmt.Sprintf("Apply the code that has %s, then %s, and then %s. Make sure that %[2]s lets %[3]s read it.", by, name, consumer),
			"%s reads %s, which is declared at %s and does not exist yet", consumer, name, by)
	case !org.Listed:
		j.report(p.warning(), "Check again once the first sync has finished.",
			"%s reads %s, which Weir has not found, but it is still listing the workspaces", consumer, name)
	case !org.FullyVisible:
		j.report(p.warning(), "If it exists, let Weir's token read it. If not, correct the name in the data source.",
			"%s reads %s, which does not exist or is hidden from Weir's token", consumer, name)
	default:
		j.report(p, "Correct the name in the data source, or create that workspace first."+j.renamed(name),
			"%s reads %s, but %s has no workspace of that name", consumer, name, org.Name)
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

// forbids names the rule that bars a pair. It is not certain if that rests on tags which could not be read.
func (j *judge) forbids(producer, consumer *topology.Workspace) (rule string, certain bool) {
	if producer, consumer = j.was(producer), j.was(consumer); j.guard == nil || producer == nil || consumer == nil {
		return "", false
	}
	if rule, certain = j.guard.Breaks(producer, consumer); !certain {
		rule, _ = j.guard.Forbids(producer, consumer)
	}
	return rule, certain
}

// judgeForbidden reports whether the read is certainly forbidden.
func (j *judge) judgeForbidden(r read) bool {
	const fix = "Remove the data source, or ask an admin to change the rule if this read is meant."
	rule, certain := j.forbids(r.Producer, r.Consumer)
	if certain {
		j.report(r.problem(Forbidden), fix, "%s reads %s, which the rule %q forbids", r.Consumer.Name, r.Producer.Name, rule)
	} else if rule != "" {
		j.report(r.problem(Forbidden).warning(), fix, "%s reads %s, which the rule %q may forbid. Weir could not read all that the rule depends on",
			r.Consumer.Name, r.Producer.Name, rule)
	}
	return certain
}

func (j *judge) judgeAccess(r read) {
	producer, consumer := r.Producer, r.Consumer
	producerWas, consumerWas, planned := j.was(producer), j.was(consumer), j.planned[producer.ID]
	p, allowed := r.problem(AccessMissing), j.after.Via(producer, consumer) != ""
	allowedBefore := producerWas != nil && consumerWas != nil && j.before.Via(producerWas, consumerWas) != ""
	switch {
	case consumerWas == nil, allowed && allowedBefore:
		return
	case allowedBefore && readIn(j.before, producer, consumer) != nil:
		return // The plan cuts it off, and is blamed for that.
	case producerWas == nil:
		p.Code = ApplyOrder
		j.report(p.warning(), fmt.Sprintf("Create and apply %s, let %s read it, and then apply %[2]s.", producer.Name, consumer.Name),
			"%s reads %s, which does not exist yet", consumer.Name, producer.Name)
		return
	case allowed:
		p.Code, p.New = ApplyOrder, true
		j.report(p.warning(), "Until then, the plans of "+consumer.Name+" fail.", "Apply this plan before %s, as it is what lets %[1]s read %s", consumer.Name, producer.Name)
		return
	}
	// Giving up a token is what breaks a read that sharing never allowed.
	p.New = p.New || r.earlier != nil && r.earlier.OwnToken() && !r.OwnToken()
	fix := j.howToGrant(&p, producer, consumer)
	switch why := bypass(r.Edge); {
	case planned != nil && planned.unknown:
		j.report(p.warning(), fix, "%s reads %s, and whether the plan lets it is known only after the apply", consumer.Name, producer.Name)
	case !producer.Sharing.Broad() && !producer.GrantsKnown:
		j.report(p.warning(), fix, "%s reads %s, and Weir cannot tell whether it may, as it could not read the consumer list", consumer.Name, producer.Name)
	case r.asksForAccess() && !producer.Sharing.Broad():
		j.report(p.warning(), "The apply makes the grant if a rule allows it, and otherwise stops with a link for an editor of "+producer.Name+". The data source must depend on the weir_grant.",
			"%s reads %s, which does not share its state with it yet. A weir_grant in its code may ask for that", consumer.Name, producer.Name)
	case why != "":
		j.report(p.warning(), fix, "%s reads %s, which does not share its state with it. %s", consumer.Name, producer.Name, why)
	default:
		j.report(p, fix, "%s reads %s, which does not share its state with it", consumer.Name, producer.Name)
	}
}

// bypass says why sharing may not decide a read, or is empty.
func bypass(e *topology.Edge) string {
	switch {
	case e.Consumer.ExecutionMode == "local":
		return "It runs locally, where the caller's token decides"
	case e.OwnToken():
		return "The read has a token of its own, which may be enough"
	}
	return ""
}

// howToGrant returns the fix for missing access, and gives p the page for it.
func (j *judge) howToGrant(p *Problem, producer, consumer *topology.Workspace) string {
	query := url.Values{"action": {"grant"}, "producer": {producer.ID}, "consumer": {consumer.ID}}
	fix := fmt.Sprintf("Ask for access with: weir grant %s %s --propose --reason \"Needed by %[2]s\"", producer.Name, consumer.Name)
	if producer.Sharing.Broad() {
		query.Set("action", "admit")
		fix = fmt.Sprintf("%s is shared only with its project. Move %s into that project, or propose a consumer list on this page.", producer.Name, consumer.Name)
	}
	p.URL = j.site + "/plan?" + query.Encode()
	if owners := j.after.Owners(producer); len(owners) > 0 {
		o := owners[0]
		fix = fmt.Sprintf("The sharing of %s is declared in the code of %s, at %s. If this change adds %s there, check it with --plan and that workspace's plan. If not: %s",
			producer.Name, o.Workspace.Name, strings.TrimSpace(o.Address+" "+scan.Position(o.File, o.Line)), consumer.Name, fix)
	}
	return fix
}
