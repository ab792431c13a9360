package ledger

import (
	"slices"

	"github.com/weir/weir/internal/domain/plan"
	"github.com/weir/weir/internal/domain/problem"
	"github.com/weir/weir/internal/domain/topology"
)

// Ending says how a person cut a change short. Its status does not tell: a withdrawn proposal is rejected,
// and a cancelled change is failed or partial.
type Ending string

// The endings.
const (
	Withdrawn Ending = "withdrawn"
	Cancelled Ending = "cancelled"
)

// Ending is empty for a change that took its course.
func (c Change) Ending() Ending {
	switch {
	case c.CancelledBy != nil:
		return Cancelled
	case c.Status == ChangeRejected && c.Approver != nil && c.Approver.Is(c.Author):
		return Withdrawn
	}
	return ""
}

// Cancellable lists the steps that can still be called off. One that was sent has to finish or go back.
func (c Change) Cancellable() ([]plan.Step, error) {
	var steps []plan.Step
	for _, s := range c.Steps {
		if c.Status.Running() && s.Status == StepPending && !s.Sent {
			steps = append(steps, s.Step)
		}
	}
	switch {
	case len(steps) > 0:
		return steps, nil
	case c.Status.Running():
		return nil, problem.New(problem.Conflict, "not_cancellable", "All steps of this change have been sent, so it has to finish. You can undo it then.")
	}
	return nil, problem.New(problem.Conflict, "not_cancellable", "This change is %s. Only one that is queued or applying can be cancelled.", c.Status)
}

// Unfinished returns the steps that did not go through and still have something to do, for a new plan.
// What a later change has settled, either way, is not asked for again.
// They assume nothing, so that the plan shows what they would cost today.
func (c Change) Unfinished(g *topology.Graph) []plan.Step {
	var steps []plan.Step
	for _, s := range c.Steps {
		if c.Status.Finished() && !s.Succeeded() && s.OvertakenBy == "" {
			s.Assumes = nil
			steps = append(steps, s.Step)
		}
	}
	return plan.Outstanding(g, steps)
}

// LockedOut names the producers whose readers this change has left denied, or may have: a narrow has turned broad sharing off,
// and has neither made the grants nor put the old mode back. stuck says that this is more than the usual moment between two calls.
func (c Change) LockedOut(g *topology.Graph) (producers []string, stuck bool) {
	for _, s := range c.Steps {
		switch {
		case s.Status == StepFailed && s.RollingBack && c.leftIncident(g, s.Producer), s.Status == StepPending && s.RollingBack:
			stuck = true
		case s.Status == StepPending && s.inGap():
			stuck = stuck || s.Error != ""
		default:
			continue
		}
		producers = append(producers, s.ProducerName)
	}
	return producers, stuck
}

func (s *Step) inGap() bool {
	switch {
	case !s.Sent || s.Before == nil || !s.Before.Sharing.Broad() || len(s.Consumers) == 0:
		return false
	case s.After == nil:
		return true
	}
	return !s.After.Sharing.Broad() && len(topology.Without(s.Consumers, s.After.Consumers)) > 0
}

func (c Change) leftIncident(g *topology.Graph, producerID string) bool {
	producer, ok := g.Find(producerID)
	return ok && slices.ContainsFunc(producer.Incidents, func(in topology.Incident) bool {
		return in.Kind == topology.RollbackFailed && in.ChangeID == c.ID
	})
}
