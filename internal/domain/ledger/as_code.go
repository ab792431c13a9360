package ledger

import (
	"slices"

	"github.com/weir/weir/internal/domain/plan"
	"github.com/weir/weir/internal/domain/topology"
)

// CodeWarnings returns those of a plan's warnings that still hold if code makes the change.
func CodeWarnings(warnings []plan.Warning) []plan.Warning {
	return slices.DeleteFunc(slices.Clone(warnings), func(w plan.Warning) bool { return w.Code == plan.ManagedElsewhere })
}

// NoteBefore records the access and the terms that each step starts from, which is what an undo restores.
// Weir notes it when it sends a step, and it never sends one that is left to code.
func NoteBefore(g *topology.Graph, steps []Step) {
	for i, s := range steps {
		steps[i].NoteTerms(g)
		if producer, ok := g.Find(s.Producer); ok && s.Action == plan.SetSharing && producer.GrantsKnown {
			steps[i].Before = &plan.Access{Sharing: producer.Sharing, Consumers: []string{}}
			for _, grant := range producer.Grants {
				steps[i].Before.Consumers = append(steps[i].Before.Consumers, grant.ConsumerID)
			}
			slices.Sort(steps[i].Before.Consumers)
		}
	}
}

// Awaits returns the step of a change awaiting code that asks for a difference seen upstream, or nil.
func (c Change) Awaits(e topology.Event) *Step {
	if c.Status != ChangeAwaitingCode {
		return nil
	}
	for i := range c.Steps {
		if s := &c.Steps[i]; s.Producer == e.Producer.ID && s.asksFor(e) {
			return s
		}
	}
	return nil
}

func (s *Step) asksFor(e topology.Event) bool {
	switch {
	case s.Action != plan.SetSharing:
		return s.Explains(e)
	case e.Action == topology.SharingChanged:
		return topology.Sharing(e.After) == s.Sharing
	}
	return s.Consumers != nil && slices.Contains(s.Consumers, e.Consumer.ID) == (e.Action == topology.GrantAdded)
}

// Found is a producer's access as it was last fetched.
type Found struct {
	Sharing topology.Sharing
	// Consumers holds sorted ids. It leaves out Gone: those on the list that are deleted or no longer visible.
	Consumers, Gone []string
}

// Observe compares an open change with its producer's access, and closes it if the whole result is there.
// A step that has now taken effect gets the status reached. Observe reports whether the change must be stored again.
func (c *Change) Observe(f Found, reached StepStatus) bool {
	whole := f.shows(c.PlanSteps()...)
	if !whole && c.Status != ChangeAwaitingCode {
		// A proposal that is only partly true is left alone, so that its approver still sees every step as pending.
		return false
	}
	changed := whole
	for i := range c.Steps {
		switch s, shown := &c.Steps[i], whole || f.shows(c.Steps[i].Step); {
		case shown && s.Status == StepPending && s.OnlyRedates():
			s.Status, changed = StepApplied, true
		case shown && s.Status == StepPending:
			s.Status, changed = reached, true
		case !shown && s.Status != StepPending:
			s.Status, s.After, changed = StepPending, nil, true
		}
		if s := &c.Steps[i]; s.Status == StepApplied && s.Action == plan.SetSharing {
			s.After = &plan.Access{Sharing: f.Sharing, Consumers: f.Consumers}
		}
	}
	if whole {
		c.Status = ChangeApplied
	}
	return changed
}

// shows reports whether taking the steps in order would leave the access as it is.
func (f Found) shows(steps ...plan.Step) bool {
	e := plan.EffectOf(steps)
	// Under broad sharing the consumer list has no effect, so a step on that list never counts as done.
	if e.Sharing != "" && e.Sharing != f.Sharing || f.Sharing.Broad() && (e.Whole || len(e.Granted) > 0) {
		return false
	}
	for id, granted := range e.Granted {
		if _, listed := slices.BinarySearch(f.Consumers, id); granted != (listed || slices.Contains(f.Gone, id)) {
			return false
		}
	}
	return !e.Whole || !slices.ContainsFunc(f.Consumers, func(id string) bool { return !e.Granted[id] })
}
