package api

import (
	"time"

	"github.com/weir/weir/internal/domain/ledger"
	"github.com/weir/weir/internal/domain/plan"
	"github.com/weir/weir/internal/domain/topology"
)

type changeJSON struct {
	ID           string              `json:"id"`
	Status       ledger.ChangeStatus `json:"status" enum:"proposed,awaiting_code,rejected,queued,applying,applied,partial,failed"`
	Steps        []changeStepJSON    `json:"steps"`
	Author       string              `json:"author"`
	Approver     *string             `json:"approver" doc:"Who approved or rejected the proposal."`
	Reason       string              `json:"reason"`
	AlsoProposed []alsoProposedJSON  `json:"also_proposed" doc:"Later proposals of the same steps, which merged into this one."`
	Verdict      *string             `json:"verdict" doc:"The approver's or rejecter's reason."`
	Acknowledged []string            `json:"acknowledged"`
	UndoOf       *string             `json:"undo_of" doc:"The change that this one undoes."`
	RetryOf      string              `json:"retry_of,omitempty" doc:"The change whose failed steps this one tries again."`
	Ending       ledger.Ending       `json:"ending,omitempty" enum:"withdrawn,cancelled" doc:"Set if a person cut it short. A withdrawn proposal has the status rejected, and a cancelled change failed or partial."`
	CancelledBy  string              `json:"cancelled_by,omitempty"`
	AsCode       bool                `json:"as_code" doc:"It was approved to be made in code, so Weir wrote nothing upstream."`
	CreatedAt    time.Time           `json:"created_at"`
	FinishedAt   *time.Time          `json:"finished_at"`
	Notes        []string            `json:"notes,omitempty" doc:"Only in the reply to a submission: the notes of its plan."`
}

type alsoProposedJSON struct {
	Author    string    `json:"author"`
	Reason    string    `json:"reason"`
	CreatedAt time.Time `json:"created_at"`
}

type changeStepJSON struct {
	Step
	ProducerName  string            `json:"producer_name"`
	ConsumerName  string            `json:"consumer_name,omitempty"`
	Status        ledger.StepStatus `json:"status" enum:"pending,applied,unchanged,failed,rolled_back"`
	Error         *string           `json:"error"`
	ResultUnknown bool              `json:"result_unknown,omitempty" doc:"On a failed step: its call may have taken effect, or may yet. Weir keeps checking, and updates the step if it did."`
	Before        *accessJSON       `json:"before,omitempty" doc:"On set_sharing: what was in force before it."`
	After         *accessJSON       `json:"after,omitempty" doc:"On set_sharing: what was read back."`
}

type accessJSON struct {
	Sharing   topology.Sharing `json:"sharing" enum:"explicit,project,global"`
	Consumers []string         `json:"consumers" doc:"Empty under broad sharing."`
}

// stepRequestJSON also takes the fields that a change adds to its steps, so that those can be submitted again.
type stepRequestJSON struct {
	Step
	ExpiresAt     string `json:"expires_at,omitempty" doc:"On a grant: when Weir is to revoke it, as RFC 3339 or a date. never removes the end date. Left out, an end date that the grant has stays."`
	ProducerName  any    `json:"producer_name,omitempty" doc:"Ignored."`
	ConsumerName  any    `json:"consumer_name,omitempty" doc:"Ignored."`
	Status        any    `json:"status,omitempty" doc:"Ignored."`
	Error         any    `json:"error,omitempty" doc:"Ignored."`
	ResultUnknown any    `json:"result_unknown,omitempty" doc:"Ignored."`
	Before        any    `json:"before,omitempty" doc:"Ignored."`
	After         any    `json:"after,omitempty" doc:"Ignored."`
}

func parseSteps(requests []stepRequestJSON) ([]plan.Step, error) {
	steps := make([]plan.Step, len(requests))
	for i, request := range requests {
		end, err := plan.ParseEnd(request.ExpiresAt)
		if err != nil {
			return nil, err
		}
		steps[i] = plan.Step(request.Step)
		steps[i].ExpiresAt, steps[i].NeverExpires = end.At, end.Never || request.NeverExpires
	}
	return steps, nil
}

func newChange(c ledger.Change) changeJSON {
	j := changeJSON{
		ID: c.ID, Status: c.Status, Steps: convert(c.Steps, newChangeStep), Author: c.Author.Name, Reason: c.Reason,
		Verdict: orNull(c.DecisionReason), Acknowledged: orEmpty(c.Acknowledged), UndoOf: orNull(c.UndoOf), AsCode: c.AsCode,
		RetryOf: c.RetryOf, Ending: c.Ending(), CancelledBy: orZero(c.CancelledBy).Name,
		CreatedAt: c.CreatedAt.UTC(), FinishedAt: optionalTime(c.FinishedAt), Notes: c.Notes,
		AlsoProposed: convert(c.AlsoProposed, func(r ledger.Request) alsoProposedJSON {
			return alsoProposedJSON{Author: r.Author.Name, Reason: r.Reason, CreatedAt: r.At.UTC()}
		}),
	}
	if c.Approver != nil {
		j.Approver = &c.Approver.Name
	}
	return j
}

func newChangeStep(s ledger.Step) changeStepJSON {
	return changeStepJSON{
		Step: newStep(s.Step), ProducerName: s.ProducerName, ConsumerName: s.ConsumerName,
		Status: s.Status, Error: orNull(s.Cause()), ResultUnknown: s.ResultUnknown(),
		Before: newAccess(s.Before), After: newAccess(s.After),
	}
}

func newAccess(a *plan.Access) *accessJSON {
	if a == nil {
		return nil
	}
	return &accessJSON{Sharing: a.Sharing, Consumers: orEmpty(a.Consumers)}
}
