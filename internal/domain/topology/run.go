package topology

import "time"

// Run is a workspace's current run. It is zero when there has been none.
type Run struct {
	ID     string
	Status string
	// PlanBegan is when it began to read its producers, or when it was made if it has yet to. It is zero where upstream does not say.
	PlanBegan time.Time
	// Partial marks a speculative, refresh-only or targeted run, and Destroy one that destroys everything.
	Partial, Destroy bool
}

// Equal is ==, but for the time zone.
func (r Run) Equal(other Run) bool {
	r.PlanBegan, other.PlanBegan = r.PlanBegan.UTC(), other.PlanBegan.UTC()
	return r == other
}

// Counts reports whether the run brought its workspace up to date with what it read, at a known time.
func (r Run) Counts() bool { return r.succeeded() && !r.Partial && !r.PlanBegan.IsZero() }

// Active reports whether the run has yet to end. A status that Weir does not know counts as active.
func (r Run) Active() bool {
	switch r.Status {
	case "", "applied", "planned_and_finished", "planned_and_saved", "discarded", "canceled", "force_canceled", "policy_soft_failed":
		return false
	}
	return !r.Failed()
}

// succeeded reports whether the run was applied, or found no change.
func (r Run) succeeded() bool { return r.Status == "applied" || r.Status == "planned_and_finished" }

// Failed reports whether the run ended in an error. Discarding or cancelling a run is no failure.
func (r Run) Failed() bool { return r.Status == "errored" }
