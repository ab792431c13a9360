package topology

// Run is a workspace's current run. It is zero when there has been none.
type Run struct {
	ID     string
	Status string
}

// Active reports whether the run has yet to end. A status that Weir does not know counts as active.
func (r Run) Active() bool {
	switch r.Status {
	case "", "applied", "planned_and_finished", "planned_and_saved", "discarded", "canceled", "force_canceled", "policy_soft_failed":
		return false
	}
	return !r.Failed()
}

// catchesUp reports whether the run may yet write a state, or found that there was nothing to write.
// It holds also where the server does not give the status.
func (r Run) catchesUp() bool {
	return r.Active() || r.Status == "planned_and_finished" || r.ID != "" && r.Status == ""
}

// succeeded reports whether the run was applied, or found no change.
func (r Run) succeeded() bool { return r.Status == "applied" || r.Status == "planned_and_finished" }

// Failed reports whether the run ended in an error. Discarding or cancelling a run is no failure.
func (r Run) Failed() bool { return r.Status == "errored" }
