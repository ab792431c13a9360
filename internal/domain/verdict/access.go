package verdict

import (
	"fmt"
	"net/url"
	"slices"
	"strings"

	"github.com/weir/weir/internal/domain/scan"
	"github.com/weir/weir/internal/domain/topology"
)

// judgeAccess judges whether the producer of a read lets its consumer in.
func (j *judge) judgeAccess(r read) {
	producer, consumer := r.Producer, r.Consumer
	producerWas, consumerWas := byID(j.Graph, producer), byID(j.Graph, consumer)
	allowedToday := producerWas != nil && consumerWas != nil && j.Graph.Via(producerWas, consumerWas) != ""
	allowed, p := j.after.Via(producer, consumer) != "", r.problem(AccessMissing)
	switch declared := j.declaredAccess(producer, consumer); {
	case allowed && (allowedToday || isUnborn(consumer) && !isUnborn(producer)):
	case allowedToday && readIn(j.before, producer, consumer) != nil:
		// The change cuts it off, and is blamed for that.
	case isUnborn(consumer) && j.coming[strings.ToLower(consumer.Name)] == "" && !isUnborn(producer):
		// judgeUnresolved says that its access was not checked.
	case isUnborn(producer) && (allowed || declared != nil || !producer.GrantsKnown || producer.Sharing.Broad()):
		p.Code = ApplyOrder
		fix := fmt.Sprintf("Create and apply %s, let %s read it, and then apply %[2]s.", producer.Name, consumer.Name)
		if allowed {
			fix = fmt.Sprintf("Create and apply %s, and then apply %s.", producer.Name, consumer.Name)
		}
		j.report(p.warning(), fix, "%s %s %s, which does not exist yet", consumer.Name, r.verb(), producer.Name)
	case allowed:
		p.Code, p.New = ApplyOrder, true
		first := "this plan"
		if e := j.changed[producer.ID]; e != nil && e.declarer != "" {
			first = e.declarer
		}
		j.reportGrantFirst(p, first)
	case declared != nil && j.changed[producer.ID] == nil:
		p.Code = ApplyOrder
		j.reportGrantFirst(p, declared.by.Name)
	default:
		j.reportDenied(r, p)
	}
}

func (j *judge) reportGrantFirst(p Problem, first string) {
	j.report(p.warning(), "Until then, the plans of "+p.Consumer.Name+" fail.",
		"Apply %s before %s, as it is what lets %[2]s read %[3]s", first, p.Consumer.Name, p.Producer.Name)
}

func (j *judge) reportDenied(r read, p Problem) {
	producer, consumer := r.Producer, r.Consumer
	// Giving up a token is what breaks a read that sharing never allowed.
	p.New = p.New || r.earlier != nil && r.earlier.OwnToken() && !r.OwnToken()
	asks := slices.ContainsFunc(r.Reads, func(at topology.Read) bool { return at.Scanned != nil && at.Scanned.AsksForAccess })
	fix, change := j.howToGrant(&p, producer, consumer), j.changed[producer.ID]
	warn := func(fix, which string) {
		j.report(p.warning(), fix, "%s %s %s, %s", consumer.Name, r.verb(), producer.Name, which)
	}
	const denied = "which does not share its state with it"
	switch why := bypass(r.Edge); {
	case change != nil && change.unknown, inUnknownProject(producer, consumer):
		warn(fix, "and whether it may is known only after the apply")
	case !producer.Sharing.Broad() && !producer.GrantsKnown:
		warn(fix, "and Weir cannot tell whether it may, as it could not read the consumer list")
	case isUnborn(consumer) && producer.Sharing.Broad():
		warn("Make sure that "+consumer.Name+" is created in that project.", "which is shared only with its own project")
	case isUnborn(consumer) && j.RulesGrant:
		warn(fix, denied+" unless a rule grants that once it exists")
	case asks && !producer.Sharing.Broad():
		warn("The apply makes the grant if a rule allows it, and otherwise stops with a link for an editor of "+producer.Name+". The data source must depend on the weir_grant.",
			denied+" yet. A weir_grant in its code may ask for that")
	case why != "":
		warn(fix, denied+". "+why)
	default:
		j.report(p, fix, "%s %s %s, %s", consumer.Name, r.verb(), producer.Name, denied)
	}
}

// bypass says why a plan may go through although sharing denies a read, or is empty.
func bypass(e *topology.Edge) string {
	switch {
	case e.Consumer.ExecutionMode == "local":
		return "It runs locally, where the caller's token decides"
	case e.OwnToken():
		return "The read has a token of its own, which may be enough"
	case !slices.ContainsFunc(e.DataSources(), failsIfDenied):
		return "Its tfe_outputs then gets no outputs, but its code can plan without them"
	}
	return ""
}

// failsIfDenied is false only for a tfe_outputs whose outputs the code does not need, as that data source itself never fails.
func failsIfDenied(at topology.Read) bool {
	code := at.Scanned
	return code == nil || code.Kind != scan.TFEOutputs || code.FromState || code.AllOutputs || slices.ContainsFunc(code.Uses, scan.Use.Required)
}

// howToGrant returns the fix for missing access, and gives p the page for it.
func (j *judge) howToGrant(p *Problem, producer, consumer *topology.Workspace) string {
	grant := "weir grant " + producer.Name + " " + consumer.Name
	if j.Site != "" && !isUnborn(producer) && !isUnborn(consumer) {
		query := url.Values{"action": {"grant"}, "producer": {producer.ID}, "consumer": {consumer.ID}}
		if producer.Sharing.Broad() {
			query.Set("action", "admit")
		}
		p.URL = j.Site + "/plan?" + query.Encode()
	}
	switch owners := j.after.Owners(producer); {
	case producer.Sharing.Broad():
		return fmt.Sprintf("%s is shared only with its project. Move %s into that project, or give %[1]s a consumer list.", producer.Name, consumer.Name)
	case len(owners) > 0:
		o := owners[0]
		return fmt.Sprintf("Add %s to the consumer list at %s, in the code of %s. In that code's folder, this makes the edit: %s --patch .",
			consumer.Name, strings.TrimSpace(o.Address+" "+scan.Position(o.File, o.Line)), o.Workspace.Name, grant)
	case p.URL == "":
		return fmt.Sprintf("Add %s to the consumer list of %s. Where Terraform declares that, this makes the edit: %s --patch .", consumer.Name, producer.Name, grant)
	}
	return fmt.Sprintf("Ask for access with: %s --propose --reason \"Needed by %s\"", grant, consumer.Name)
}
