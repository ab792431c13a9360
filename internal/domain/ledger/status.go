package ledger

import (
	"slices"
	"strings"

	"github.com/weir/weir/internal/domain/problem"
)

// ChangeStatuses lists every status of a change, in the order in which lists offer them.
func ChangeStatuses() []ChangeStatus {
	return []ChangeStatus{ChangeProposed, ChangeAwaitingCode, ChangeQueued, ChangeApplying, ChangeApplied, ChangePartial, ChangeFailed, ChangeRejected}
}

// StepStatuses lists every status of a step, those that need attention first.
func StepStatuses() []StepStatus {
	return []StepStatus{StepFailed, StepRolledBack, StepPending, StepApplied, StepUnchanged}
}

// ParseChangeStatus reads a status that someone asked to filter by.
func ParseChangeStatus(text string) (ChangeStatus, error) {
	if status := ChangeStatus(text); slices.Contains(ChangeStatuses(), status) {
		return status, nil
	}
	var names []string
	for _, status := range ChangeStatuses() {
		names = append(names, string(status))
	}
	return "", problem.New(problem.Invalid, "invalid_request", "Unknown status %.50q. Use one of: %s.", text, strings.Join(names, ", "))
}

// Conclude returns the status of a change whose steps have all ended.
func Conclude(steps []Step) ChangeStatus {
	switch {
	case !slices.ContainsFunc(steps, func(s Step) bool { return !s.Succeeded() }):
		return ChangeApplied
	case slices.ContainsFunc(steps, func(s Step) bool { return s.Succeeded() || s.Changed() && !s.RollingBack }):
		return ChangePartial
	}
	return ChangeFailed
}

// Succeeded reports whether a fetch has shown the step's result.
func (s *Step) Succeeded() bool { return s.Status == StepApplied || s.Status == StepUnchanged }

// Changed reports whether the step left access other than it found it. A set_sharing that failed halfway did.
func (s *Step) Changed() bool {
	if before, after := s.Before, s.After; before != nil && after != nil {
		return before.Sharing != after.Sharing || !slices.Equal(before.Consumers, after.Consumers)
	}
	return s.Status == StepApplied
}

// Succeed ends a step whose result a fetch has shown.
func (s *Step) Succeed() {
	s.Status, s.Error = StepUnchanged, ""
	if s.Sent || s.OnlyRedates() {
		s.Status = StepApplied
	}
}

// Fail ends a step that did not go through, or is not known to have.
func (s *Step) Fail(why string) {
	s.Status, s.Error = StepFailed, why
	if s.CallsInDoubt > 0 {
		s.Error = resultUnknown + why
	}
}
