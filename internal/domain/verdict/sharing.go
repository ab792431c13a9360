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

// effect sums up what a plan, or a change to declarations, does to one workspace.
type effect struct {
	// address is that of the block that has the last word.
	address string
	// declarer is the workspace whose code has that block, and cause its position. Both are empty for a plan.
	declarer string
	cause    *Position
	// unknown says that existing workspaces may have more access afterwards than Weir can tell.
	unknown      bool
	newConsumers int
	// destroysSettings says that the list is emptied because a tfe_workspace_settings goes, and unmoved that another block takes over.
	destroysSettings, unmoved bool
	// outsiders holds the ids of the consumers that are on the list upstream, and were not in the old code either.
	outsiders map[string]bool
}

// subject opens a message on the effect.
func (e *effect) subject() string {
	if e.declarer != "" {
		return "This change"
	}
	return "This plan"
}

// apply makes one change to the workspace that was stands for.
func (j *judge) apply(c tfplan.WorkspaceChange, was *topology.Workspace) *effect {
	w, e := j.edit(was), cmp.Or(j.changed[was.ID], &effect{})
	if w.Gone {
		return e
	}
	e.unmoved = c.DestroysSettings && strings.Contains(e.address, "tfe_workspace_settings.") && e.address != c.Address && !e.destroysSettings
	j.changed[w.ID], e.destroysSettings = e, c.DestroysSettings
	e.address, e.unknown, e.newConsumers = c.Address, e.unknown && !c.DestroysSettings || c.Unknown, c.NewConsumers
	w.Gone = c.Action == tfplan.Destroy
	if c.Name != "" {
		w.FormerNames, w.Name = append(slices.Clone(w.FormerNames), w.Name), c.Name
		j.newNames[strings.ToLower(c.Name)] = w.ID
	}
	if c.ProjectID != "" {
		w.Project = topology.Project{ID: c.ProjectID}
	}
	if c.LeavesLocal {
		w.ExecutionMode = "remote"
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
	return e
}

// judgeSharing finds the readers that lose their access or their producer, and the access that a rule forbids.
func (j *judge) judgeSharing(edited []*topology.Workspace) {
	seen := map[*topology.Edge]bool{}
	var cut []loss
	for _, w := range edited {
		if j.changed[w.ID] == nil || isUnborn(w) {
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
	key := func(l loss) [3]string { return [3]string{l.Producer.Name, l.deed, l.doubt} }
	readers := map[[3]string]int{}
	for _, l := range cut {
		readers[key(l)]++
	}
	for _, l := range cut {
		n := varying(prose.Count(readers[key(l)], "reader"))
		if l.doubt == "" {
			j.add(l.Problem, l.Fix, "%s "+l.deed+", which cuts off %s", l.subject, l.Producer.Name, varying(l.detail), n)
		} else {
			j.add(l.warning(), l.Fix, "%s "+l.deed+", which may cut off %s. %s", l.subject, l.Producer.Name, varying(l.detail), n, l.doubt)
		}
	}
}

// loss is a read that the change ends.
type loss struct {
	Problem
	// deed is a format for the producer's name and detail. doubt says why the read may go on all the same.
	subject, deed, detail, doubt string
}

func (j *judge) appendLoss(cut []loss, e *topology.Edge) []loss {
	producer, consumer := j.now(e.Producer), j.now(e.Consumer)
	renamed := producer != nil && !strings.EqualFold(producer.Name, e.Producer.Name)
	shutOut := producer != nil && consumer != nil && j.after.Via(producer, consumer) == "" && (e.Allowed() || !e.Producer.GrantsKnown || leavesLocal(e.Consumer, consumer))
	if consumer == nil || producer != nil && !renamed && !shutOut {
		return cut
	}
	change := cmp.Or(j.changed[e.Producer.ID], j.changed[e.Consumer.ID])
	l := loss{Problem: about(ReaderCutOff, e), subject: change.subject()}
	l.Cause = change.cause
	// Its code may follow a new name, or keep the old one.
	follows := readIn(j.after, producer, consumer)
	keeps := slices.IndexFunc(j.after.In(consumer), func(read *topology.Edge) bool {
		return read.Kind == topology.KindRead && !read.Outside && strings.EqualFold(read.ProducerRef().Name, e.Producer.Name)
	})
	if keeps < 0 && (follows == nil || !shutOut) {
		p, first := l.warning(), cmp.Or(change.declarer, "this plan")
		p.Code, p.File, p.Line = ApplyOrder, "", 0
		if follows == nil {
			j.add(p, "After that, a run of the old code of "+consumer.Name+" fails.", "Apply %s first, which stops reading %s, and then %s", consumer.Name, e.Producer.Name, first)
		} else {
			j.add(p, "In between, the runs of "+consumer.Name+" fail.", "Apply %s first, which renames %s, and then %s", first, e.Producer.Name, consumer.Name)
		}
		return cut
	}
	read := follows
	if keeps >= 0 {
		read = j.after.In(consumer)[keeps]
	}
	if read.InScan() {
		l.Position = about(ReaderCutOff, read).Position
	}
	switch {
	case producer == nil && j.coming[strings.ToLower(e.Producer.Name)] != "":
		l.deed = "destroys %s and its state, and creates it again%s"
		l.Fix = fmt.Sprintf("Add a moved block from %s to %s, so that the workspace stays.", change.address, j.coming[strings.ToLower(e.Producer.Name)])
		if change.address == j.coming[strings.ToLower(e.Producer.Name)] {
			l.Fix = fmt.Sprintf("Undo the edit that makes Terraform replace %s.", change.address)
		}
	case producer == nil:
		l.deed, l.Fix = "destroys %s%s", fmt.Sprintf("Keep %s until these workspaces no longer read it.", change.address)
	case renamed && keeps >= 0:
		l.deed, l.detail, l.Fix = "renames %s to %s", producer.Name, "They read it by name. Change the name in their code in the same pull request."
	case !e.Allowed() && e.Producer.GrantsKnown:
		l.Cause, l.deed, l.doubt = j.changed[consumer.ID].cause, "ends the local execution of workspaces that %s does not share its state with%s", bypass(read)
		l.Fix = "Sharing decides what any other run may read. " + j.howToGrant(&l.Problem, producer, consumer)
	default:
		j.explainShutOut(&l, e, read)
	}
	// A state that shows the read tells that its condition holds.
	if l.doubt == "" && isConditional(read) && !j.madeToday(e) {
		l.doubt = "Only a run can tell whether the read is made"
	}
	return append(cut, l)
}

func leavesLocal(was, now *topology.Workspace) bool {
	return was.ExecutionMode == "local" && now.ExecutionMode != "local"
}

// inUnknownProject reports whether a pair's access rests on a project that only the apply will tell.
func inUnknownProject(producer, consumer *topology.Workspace) bool {
	return producer.Sharing == topology.SharingProject && (producer.Project.ID == tfplan.UnknownProject || consumer.Project.ID == tfplan.UnknownProject)
}

func (j *judge) madeToday(e *topology.Edge) bool {
	today := readIn(j.Graph, e.Producer, e.Consumer)
	return today != nil && today.InState()
}

// explainShutOut takes a read as it is before the change and after it.
func (j *judge) explainShutOut(l *loss, before, after *topology.Edge) {
	was, producer, consumer := before.Producer, j.now(before.Producer), after.Consumer
	change := j.changed[producer.ID]
	switch {
	case change == nil || was.Sharing == topology.SharingProject && producer.Sharing == was.Sharing:
		l.deed, l.Fix = "leaves %s and its readers in different projects%s", "It is shared only with its own project. Keep them together, or give it a consumer list first."
	case change.unmoved:
		l.deed = "destroys the old settings of %s%s"
		l.Fix = "Terraform may do that after it creates the new ones, and it removes every consumer. Add a moved block from " + change.address + "."
	case change.destroysSettings:
		l.deed = "destroys the settings of %s%s"
		l.Fix = "That removes every consumer. Keep " + change.address + ", or add a removed block that does not destroy it."
	default:
		l.deed, l.Fix = "shortens the consumer list of %s%s", "Put these workspaces in remote_state_consumer_ids at "+change.address+", or remove their reads first."
		if was.Sharing != producer.Sharing {
			l.deed = fmt.Sprintf("switches the sharing of %%s from %s to %s%%s", was.Sharing, producer.Sharing)
		}
	}
	switch {
	case change != nil && change.unknown, inUnknownProject(producer, consumer):
		l.doubt = "Part of the result is known only after the apply"
	case !before.Allowed():
		l.doubt = "Weir could not read the present consumer list"
	case change != nil && change.outsiders[consumer.ID]:
		l.doubt = "Their access is not in the old code either, so any apply of it takes that away"
	default:
		l.doubt = bypass(after)
	}
}

func (j *judge) judgeUnseenLosses(was *topology.Workspace) {
	producer, change := j.now(was), j.changed[was.ID]
	gone := producer == nil || !strings.EqualFold(producer.Name, was.Name)
	if !gone && producer.Sharing == topology.SharingGlobal {
		return
	}
	loses := func(w *topology.Workspace) bool { return gone || j.after.Via(producer, w) == "" }
	j.takesAway = j.takesAway || gone || !was.GrantsKnown || slices.ContainsFunc(j.before.Consumers(was), func(peer topology.Peer) bool {
		return j.now(peer.Workspace) != nil && loses(j.now(peer.Workspace))
	})
	if unseen := j.unseenReaders(j.before, was, loses); unseen != nil {
		j.add(Problem{Code: ReaderCutOff, Severity: Warning, New: true, Producer: ref(was), Cause: change.cause, Unseen: unseen}, "Look at each by hand.",
			"%s takes access to %s from %s whose reads Weir does not know", change.subject(), was.Name, varying(prose.Count(len(unseen), "workspace")))
	}
}

// judgeGrants finds the access that the change gives and a rule forbids.
func (j *judge) judgeGrants(was *topology.Workspace) {
	producer, change := j.now(was), j.changed[was.ID]
	if producer == nil || j.Guard == nil || !j.Guard.Guards(byID(j.Graph, was)) {
		return
	}
	fix := "Take that access out of " + change.address + ", or ask an admin to change the rule."
	for _, peer := range j.after.Consumers(producer) {
		consumer := j.was(peer.Workspace)
		if consumer == nil || j.before.Via(was, consumer) != "" {
			continue
		}
		p := Problem{Code: Forbidden, Severity: Error, New: true, Producer: ref(was), Consumer: ref(consumer), Cause: change.cause}
		if rule, certain := j.forbids(was, consumer); certain && was.GrantsKnown {
			j.add(p, fix, "%s lets workspaces read %s that the rule %q forbids to", change.subject(), was.Name, rule)
		} else if rule != "" {
			j.add(p.warning(), fix, "%s may let workspaces read %s that the rule %q forbids to. Weir could not read all that this depends on", change.subject(), was.Name, rule)
		}
	}
	if !producer.Sharing.Broad() && change.declarer == "" && (change.unknown || change.newConsumers > 0) {
		j.add(Problem{Code: Unresolved, Severity: Warning, New: true, Producer: ref(was)}, "Look at the findings after the apply.",
			"A rule limits who may read %s, and some of its consumers are known only after the apply", was.Name)
	}
}
