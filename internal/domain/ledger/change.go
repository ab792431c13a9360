// Package ledger is the model of a change: its steps, its author and its fate.
package ledger

import (
	"time"

	"github.com/weir/weir/internal/domain/plan"
	"github.com/weir/weir/internal/domain/problem"
	"github.com/weir/weir/internal/domain/rights"
	"github.com/weir/weir/internal/domain/topology"
)

// ChangeStatus is a change's fate.
//
//	proposed → awaiting_code → applied | rejected
//	    ↓            ↓
//	 queued → applying → applied | partial | failed
//
// A proposal can also be rejected, and becomes applied if its result appears upstream.
type ChangeStatus string

// The statuses of a change.
const (
	ChangeProposed     ChangeStatus = "proposed"
	ChangeAwaitingCode ChangeStatus = "awaiting_code"
	ChangeRejected     ChangeStatus = "rejected"
	ChangeQueued       ChangeStatus = "queued"
	ChangeApplying     ChangeStatus = "applying"
	ChangeApplied      ChangeStatus = "applied"
	ChangePartial      ChangeStatus = "partial"
	ChangeFailed       ChangeStatus = "failed"
)

// Open reports whether the change can still be approved or rejected.
func (s ChangeStatus) Open() bool { return s == ChangeProposed || s == ChangeAwaitingCode }

// Running reports whether the change has been accepted and has steps to go.
func (s ChangeStatus) Running() bool { return s == ChangeQueued || s == ChangeApplying }

// Finished reports whether the change has been run to its end.
func (s ChangeStatus) Finished() bool {
	return s == ChangeApplied || s == ChangePartial || s == ChangeFailed
}

// StepStatus is one step's fate.
type StepStatus string

// The statuses of a step.
const (
	StepPending    StepStatus = "pending"
	StepApplied    StepStatus = "applied"
	StepUnchanged  StepStatus = "unchanged"
	StepFailed     StepStatus = "failed"
	StepRolledBack StepStatus = "rolled_back"
)

// Change is submitted steps with an author and a fate.
type Change struct {
	ID     string
	Org    string
	Status ChangeStatus
	Steps  []Step
	Author rights.Identity
	// Approver is whoever approved or rejected a proposal, and DecisionReason the reason that they gave.
	Approver       *rights.Identity
	DecisionReason string
	Reason         string
	// UndoOf is the change that this one takes back, and RetryOf the one whose failed steps it tries again.
	UndoOf, RetryOf string
	// Stalled says that it waited so long, with no server working on it, that it is no longer sent.
	Stalled bool
	// CancelledBy is whoever called off its steps that had not been sent.
	CancelledBy *rights.Identity
	// AsCode says that it was approved to be made in code, and that Weir has sent none of its steps.
	AsCode bool
	Consent
	// AlsoProposed holds the later proposals of the same steps that merged into this one.
	AlsoProposed []Request
	CreatedAt    time.Time
	FinishedAt   *time.Time

	// Notes are those of its plan. Only the change that a submission returns has them.
	Notes []string

	// Seq orders changes by submission.
	Seq int64
}

// Step is a plan's step and what became of it. The names are those at submission.
type Step struct {
	plan.Step
	ProducerName, ConsumerName string
	// PlannedFrom is the producer's mode as the warnings took it to be.
	PlannedFrom topology.Sharing
	Status      StepStatus
	// Error is why the step failed or, while it is pending, why it is being tried again.
	Error string
	// Sent is committed before the first call, once a fetch has shown that the step has something to do.
	Sent bool
	// Cancelled says that it failed only because someone called it off.
	Cancelled bool
	// RollingBack is committed before the old mode is put back, so that a resumed step does not narrow again.
	RollingBack bool
	// Before and After are what upstream showed around a set_sharing step.
	Before, After *plan.Access
	// Had holds, by consumer, the terms of the grants that the step found.
	Had map[string]plan.Terms
	// OvertakenBy is set on a step that did not go through: the first later change that settled the same pair, or the same producer's sharing.
	OvertakenBy string
	Attempts    int
	// CallsInDoubt counts its calls that may still take effect, as no answer or fetch has told their fate.
	// Rechecks counts the fetches made for their sake since the step ended.
	CallsInDoubt, Rechecks int

	// Position is the step's place in its change.
	Position int
}

// Authority is the identity on whose rights the change runs.
func (c Change) Authority() rights.Identity {
	if c.Approver != nil {
		return *c.Approver
	}
	return c.Author
}

// PlanSteps returns the steps as they were submitted.
func (c Change) PlanSteps() []plan.Step {
	steps := make([]plan.Step, len(c.Steps))
	for i, s := range c.Steps {
		steps[i] = s.Step
	}
	return steps
}

// RequireProposed reports a change that is past being approved or rejected.
func (c Change) RequireProposed() error {
	if c.Status.Open() {
		return nil
	}
	return problem.New(problem.Conflict, "not_proposed", "This change is %s, and only an open proposal can be approved or rejected.", c.Status)
}
