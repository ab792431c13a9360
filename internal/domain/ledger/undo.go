package ledger

import (
	"github.com/weir/weir/internal/domain/plan"
	"github.com/weir/weir/internal/domain/problem"
	"github.com/weir/weir/internal/domain/topology"
)

// Inverse returns the steps that take the change back, or the reason why it cannot be undone.
func (c Change) Inverse(g *topology.Graph, options plan.UndoOptions) (plan.Plan, error) {
	if !c.Status.Finished() {
		return plan.Plan{}, problem.New(problem.Conflict, "not_finished", "This change is %s. Only a change that has finished running can be undone.", c.Status)
	}
	outcomes := make([]plan.Outcome, len(c.Steps))
	for i, step := range c.Steps {
		outcomes[i] = plan.Outcome{
			Step: step.Step, Changed: step.Changed(), Redated: step.OnlyRedates(), Had: step.Had,
			Before: step.Before, After: step.After, ChangeID: c.ID, FinishedAt: c.FinishedAt,
		}
	}
	steps, notes, err := plan.Undo(g, outcomes, options)
	return plan.Plan{Steps: plan.Assume(g, steps), Notes: notes}, err
}
