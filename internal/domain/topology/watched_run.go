package topology

import (
	"strings"

	"github.com/weir/weir/internal/prose"
)

// QueuedBy says where a run came from.
type QueuedBy string

// The origins of a run. A replan confirms none that is ByAnother.
const (
	ByThisReplan    QueuedBy = "this_replan"
	ByEarlierReplan QueuedBy = "earlier_replan"
	ByTrigger       QueuedBy = "trigger"
	ByAnother       QueuedBy = "another"
)

// Changes counts the resources that a plan would touch.
type Changes struct {
	Add     int `json:"add"`
	Change  int `json:"change"`
	Destroy int `json:"destroy"`
}

// WatchedRun is a run that a replan queued, or found while it went on.
type WatchedRun struct {
	Run
	QueuedBy QueuedBy
	// Changes is nil until upstream has counted them.
	Changes *Changes
	// Confirmable says that it waits to be confirmed, and FailedPolicy that it needs an override or had one.
	Confirmable, FailedPolicy bool
	// CodeApplied says that an earlier run of the same configuration version applied in full or found no change.
	CodeApplied bool
	// Refusal says why upstream does not let the caller confirm it, if so.
	Refusal string
	// Unreadable says why it can no longer be read, if so. It then counts as errored.
	Unreadable string
}

// Waits reports whether the run goes no further until somebody decides.
func (r *WatchedRun) Waits() bool { return r.Active() && (r.Confirmable || r.AwaitsOverride()) }

// AwaitsOverride reports whether a policy or a run task has stopped the run until somebody overrides it.
func (r Run) AwaitsOverride() bool {
	return strings.HasSuffix(r.Status, "policy_override") || strings.HasSuffix(r.Status, "_awaiting_decision")
}

// whyLeftToAPerson says why a run that waits, and that planned after its producers, is not confirmed. It is empty if it is to be.
func (r *WatchedRun) whyLeftToAPerson(apply bool) string {
	switch {
	case r.QueuedBy == ByAnother:
		return "Somebody else queued it."
	case r.AwaitsOverride():
		return "It needs an override."
	case !apply:
		return "Confirm or discard it."
	case r.FailedPolicy:
		return "It needed an override."
	case r.Changes == nil:
		return "Upstream does not say what it would destroy."
	case r.Changes.Destroy > 0:
		return "It would destroy " + prose.Count(r.Changes.Destroy, "resource") + "."
	case !r.CodeApplied:
		return "Its code has not been applied before."
	}
	return r.Refusal
}
