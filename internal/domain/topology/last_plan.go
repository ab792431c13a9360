package topology

import "time"

// LastPlan is a consumer's last run that applied or found no change. Speculative, refresh-only and targeted runs do not count.
type LastPlan struct {
	// Began is when its plan began, which is when it read its producers. It is zero if no such run is known.
	Began time.Time `json:"began,omitzero"`
	// Destroy says that it destroyed everything.
	Destroy bool `json:"destroy,omitempty"`
	// StateID is the latest state whose run Weir has asked about.
	StateID string `json:"state_id,omitempty"`
	// ListedAt is the run that was current when the workspace's runs were listed. While it still is, no later run counts.
	ListedAt string `json:"listed_at,omitempty"`
	// Fault says why the latest attempt to find the run failed, if it did.
	Fault string `json:"fault,omitempty"`
}

// With returns the later of p and a run, if that counts.
func (p LastPlan) With(r Run) LastPlan {
	if r.Counts() && r.PlanBegan.After(p.Began) {
		p.Began, p.Destroy = r.PlanBegan, r.Destroy
	}
	return p
}

// lastPlan is the best that is known of when w last read its producers. doubt says why it may have done so later.
func (w *Workspace) lastPlan() (plan LastPlan, doubt string) {
	plan = w.Planned.With(w.Run)
	switch {
	case w.ExecutionMode == "local":
		if w.State.CreatedAt.After(plan.Began) {
			plan = LastPlan{Began: w.State.CreatedAt}
		}
		return plan, "It runs locally, where a plan that finds no change leaves no trace."
	case w.Run.Counts():
		return plan, ""
	case plan.Began.IsZero() && w.stateStandsForPlan():
		plan.Began = w.State.CreatedAt
	}
	switch {
	case w.Run.ID == "" || plan.ListedAt == w.Run.ID:
		return plan, ""
	case plan.Fault != "":
		return plan, "Weir could not tell when it last ran: " + plan.Fault
	}
	return plan, "Weir has not looked at its earlier runs."
}

// stateStandsForPlan is false for a state that is known to come from a run that does not count, such as one that failed halfway.
func (w *Workspace) stateStandsForPlan() bool {
	switch w.State.RunID {
	case "":
		return true
	case w.Run.ID:
		return w.Run.Status == "" || w.Run.succeeded() && !w.Run.Partial
	}
	return w.Planned.StateID != w.State.ID
}

// PlanLookup is the next request that would tell when a consumer last planned.
type PlanLookup string

// The lookups, cheapest first. Upstream allows only 30 run lists a minute.
const (
	NoLookup PlanLookup = ""
	// LookUpStateRun reads the run that wrote the consumer's state.
	LookUpStateRun PlanLookup = "state run"
	// LookUpRunList lists its runs, which alone finds an earlier one that changed nothing.
	LookUpRunList PlanLookup = "run list"
)

// PlanDue says what to fetch for a consumer whose current run does not tell when it last planned.
func (g *Graph) PlanDue(w *Workspace) PlanLookup {
	switch {
	case !g.Org.ReadOutputs || w.ExecutionMode == "local" || w.Run.ID == "" || w.Run.Counts() || w.Planned.ListedAt == w.Run.ID:
		return NoLookup
	case w.State.RunID != "" && w.State.RunID != w.Run.ID && w.Planned.StateID != w.State.ID && len(g.In(w)) > 0:
		return LookUpStateRun
	}
	plan, _ := w.lastPlan()
	for _, stale := range g.StaleIn(w) {
		// Comparing the outputs first may show that the list is not needed.
		producer := stale.Producer
		canCompare := producer.State.ID != "" && !plan.Began.IsZero() && producer.Outputs.Fault == ""
		if !canCompare || producer.comparedSince(plan.Began) {
			return LookUpRunList
		}
	}
	return NoLookup
}
