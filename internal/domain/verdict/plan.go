package verdict

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/weir/weir/internal/domain/topology"
	"github.com/weir/weir/internal/prose"
	"github.com/weir/weir/internal/terraform/tfplan"
)

// effect sums up a plan's changes to one workspace.
type effect struct {
	// address is that of the resource that has the last word.
	address string
	// unknown says that existing workspaces may have more access afterwards than the plan shows.
	unknown      bool
	newConsumers int
}

func (j *judge) takePlan() {
	if j.Plan == nil {
		return
	}
	if owner, ok := j.before.Find(j.Plan.Workspace); ok {
		j.planOwner = j.edit(owner).ID
	} else if len(j.Plan.RemovedOutputs) > 0 {
		j.notes = append(j.notes, "The plan removes outputs, which were not judged, as Weir does not know whose plan it is. Name the workspace with --workspace.")
	}
	for _, c := range j.Plan.Changes {
		was, known := j.before.Find(c.Workspace)
		p := Problem{Code: Unresolved, Severity: Warning, New: true}
		switch {
		case c.Action == tfplan.Create:
			j.coming[strings.ToLower(c.Workspace)] = c.Address
		case c.Workspace == "":
			j.report(p, "Check again once the workspace's id is known.", "%s sets the sharing of a workspace that is known only after the apply", c.Address)
		case !known:
			j.report(p, "If it is in another organization, check the plan with that --org too. If not, let Weir's token read it.",
				"%s changes %s, which Weir cannot see in %s, so its readers were not checked", c.Address, c.Workspace, j.before.Org.Name)
		default:
			j.apply(c, j.edit(was))
		}
	}
}

func (j *judge) apply(c tfplan.WorkspaceChange, w *topology.Workspace) {
	if w.Gone {
		return
	}
	e := cmp.Or(j.planned[w.ID], &effect{})
	j.planned[w.ID] = e
	e.address, e.unknown, e.newConsumers = c.Address, e.unknown || c.Unknown, c.NewConsumers
	w.Gone = c.Action == tfplan.Destroy
	if c.Name != "" {
		w.FormerNames, w.Name = append(slices.Clone(w.FormerNames), w.Name), c.Name
	}
	if c.ProjectID != "" {
		w.Project = topology.Project{ID: c.ProjectID}
	}
	is := func(flag *bool, mode topology.Sharing) bool {
		return flag == nil && w.Sharing == mode || flag != nil && *flag
	}
	switch {
	case is(c.Global, topology.SharingGlobal) && (c.Project == nil || !*c.Project):
		w.Sharing = topology.SharingGlobal
	case is(c.Project, topology.SharingProject):
		w.Sharing = topology.SharingProject
	default:
		w.Sharing = topology.SharingExplicit
	}
	if w.Sharing.Broad() || c.SetsConsumers {
		w.Grants, w.GrantsKnown = nil, true
	}
	if !w.Sharing.Broad() && c.SetsConsumers {
		for _, id := range c.Consumers {
			w.Grants = append(w.Grants, topology.Grant{ConsumerID: id})
		}
	}
}

func (j *judge) judgePlan(edited []*topology.Workspace) {
	seen := map[*topology.Edge]bool{}
	var cut []loss
	for _, w := range edited {
		if j.planned[w.ID] == nil {
			continue
		}
		was := j.was(w)
		// A consumer that moves to another project can lose access too.
		for _, e := range slices.Concat(j.before.Out(was), j.before.In(was)) {
			if e.Kind == topology.KindRead && e.Producer != nil && !seen[e] {
				seen[e] = true
				cut = j.appendLoss(cut, e)
			}
		}
		j.judgeUnseenLosses(was)
		j.judgeGrants(was)
	}
	readers := map[string]int{}
	for _, l := range cut {
		readers[l.cause+l.doubt]++
	}
	for _, l := range cut {
		n := prose.Count(readers[l.cause+l.doubt], "reader")
		if l.doubt == "" {
			j.report(l.Problem, l.Fix, "%s, which cuts off %s", l.cause, n)
		} else {
			j.report(l.warning(), l.Fix, "%s, which may cut off %s. %s", l.cause, n, l.doubt)
		}
	}
}

// loss is a read that a plan ends. doubt says why it may go on all the same.
type loss struct {
	Problem
	cause, doubt string
}

func (j *judge) appendLoss(cut []loss, e *topology.Edge) []loss {
	producer, consumer := j.now(e.Producer), j.now(e.Consumer)
	l := loss{Problem: about(ReaderCutOff, e)}
	renamed := producer != nil && !strings.EqualFold(producer.Name, e.Producer.Name)
	shutOut := producer != nil && consumer != nil && j.after.Via(producer, consumer) == "" && (e.Allowed() || !e.Producer.GrantsKnown)
	if consumer == nil || producer != nil && !renamed && !shutOut {
		return cut
	}
	// Its code may follow a new name, or keep the old one.
	follows := readIn(j.after, producer, consumer)
	names := func(read *topology.Edge) bool {
		return read.Kind == topology.KindRead && !read.Outside && strings.EqualFold(read.ProducerRef().Name, e.Producer.Name)
	}
	if !slices.ContainsFunc(j.after.In(consumer), names) && (follows == nil || !shutOut) {
		p := l.warning()
		if p.Code, p.File, p.Line = ApplyOrder, "", 0; follows == nil {
			j.report(p, "After this plan, a run of the old code of "+consumer.Name+" fails.", "Apply %s first, which stops reading %s, and then this plan", consumer.Name, e.Producer.Name)
		} else {
			j.report(p, "In between, the runs of "+consumer.Name+" fail.", "Apply this plan first, which renames %s, and then %s", e.Producer.Name, consumer.Name)
		}
		return cut
	}
	switch {
	case producer == nil:
		l.cause, l.Fix = "This plan destroys "+e.Producer.Name, fmt.Sprintf("Keep %s until these workspaces no longer read it.", j.planned[e.Producer.ID].address)
	case renamed && follows == nil:
		l.cause, l.Fix = fmt.Sprintf("This plan renames %s to %s", e.Producer.Name, producer.Name), "They read it by name. Change the name in their code in the same pull request."
	default:
		j.explainShutOut(&l, e, producer, consumer)
	}
	return append(cut, l)
}

func (j *judge) explainShutOut(l *loss, e *topology.Edge, producer, consumer *topology.Workspace) {
	was, planned := e.Producer, j.planned[producer.ID]
	if planned == nil || was.Sharing == topology.SharingProject && producer.Sharing == was.Sharing {
		l.cause, l.Fix = "This plan leaves "+was.Name+" and its readers in different projects", "It is shared only with its own project. Keep them together, or give it a consumer list first."
	} else {
		l.cause, l.Fix = "This plan shortens the consumer list of "+was.Name, "Put these workspaces in remote_state_consumer_ids at "+planned.address+", or remove their reads first."
		if was.Sharing != producer.Sharing {
			l.cause = fmt.Sprintf("This plan changes the sharing of %s from %s to %s", was.Name, was.Sharing, producer.Sharing)
		}
	}
	switch moved := j.planned[consumer.ID]; {
	case planned != nil && planned.unknown, moved != nil && consumer.Project.ID == tfplan.UnknownProject:
		l.doubt = "Part of the result is known only after the apply"
	case !e.Allowed():
		l.doubt = "Weir could not read the present consumer list"
	default:
		l.doubt = bypass(cmp.Or(readIn(j.after, producer, consumer), e))
	}
}

func (j *judge) judgeUnseenLosses(was *topology.Workspace) {
	producer := j.now(was)
	gone := producer == nil || !strings.EqualFold(producer.Name, was.Name)
	if !gone && producer.Sharing == topology.SharingGlobal {
		return
	}
	names := j.unseenReaders(j.before, was, func(w *topology.Workspace) bool { return gone || j.after.Via(producer, w) == "" })
	if names != "" {
		j.report(Problem{Code: ReaderCutOff, Severity: Warning, New: true, Producer: ref(was)}, "Run weir scan on their code.",
			"This plan takes access to %s from workspaces whose reads Weir does not know: %s", was.Name, names)
	}
}

// judgeGrants finds the access that a plan gives and a rule forbids.
func (j *judge) judgeGrants(was *topology.Workspace) {
	producer, planned := j.now(was), j.planned[was.ID]
	if producer == nil || j.guard == nil || !j.guard.Guards(was) {
		return
	}
	fix := "Take that access out of " + planned.address + ", or ask an admin to change the rule."
	for _, peer := range j.after.Consumers(producer) {
		consumer := j.was(peer.Workspace)
		if consumer == nil || j.before.Via(was, consumer) != "" {
			continue
		}
		p := Problem{Code: Forbidden, Severity: Error, New: true, Producer: ref(was), Consumer: ref(consumer)}
		if rule, certain := j.forbids(was, consumer); certain && was.GrantsKnown {
			j.report(p, fix, "This plan lets workspaces read %s that the rule %q forbids to", was.Name, rule)
		} else if rule != "" {
			j.report(p.warning(), fix, "This plan may let workspaces read %s that the rule %q forbids to. Weir could not read all that this depends on", was.Name, rule)
		}
	}
	if !producer.Sharing.Broad() && (planned.unknown || planned.newConsumers > 0) {
		j.report(Problem{Code: Unresolved, Severity: Warning, New: true, Producer: ref(was)}, "Look at the findings after the apply.",
			"A rule limits who may read %s, and some of its consumers are known only after the apply", was.Name)
	}
}
