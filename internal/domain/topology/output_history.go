package topology

import (
	"slices"
	"time"
)

// OutputHistory is how a producer's outputs differ from those that its readers last saw.
// It holds names and times, and nothing of any value.
type OutputHistory struct {
	// StateID is the state with which the earlier ones were compared, and Written its time. Both are zero if none was.
	StateID string    `json:"state_id,omitempty"`
	Written time.Time `json:"written,omitzero"`
	// Earlier has each state that was current when some reader last planned, oldest first.
	Earlier []EarlierOutputs `json:"earlier,omitempty"`
	// Fault says why the latest attempt to compare failed, if it did.
	Fault string `json:"fault,omitempty"`
}

// EarlierOutputs is how the outputs differ from those of one earlier state.
type EarlierOutputs struct {
	// From and Until bound the time in which that state was current.
	From  time.Time `json:"from"`
	Until time.Time `json:"until"`
	// Changed gives, for each output that differs, came or went, when it did.
	Changed map[string]time.Time `json:"changed,omitempty"`
	// Masked lists the sensitive outputs whose values upstream hides.
	Masked []string `json:"masked,omitempty"`
	// Unknown says why that state can never be compared. It is empty if it was.
	Unknown string `json:"unknown,omitempty"`
}

// At returns the comparison with the state that was current at a moment, if the history has an earlier one for it.
func (h *OutputHistory) At(moment time.Time) (EarlierOutputs, bool) {
	i, _ := slices.BinarySearchFunc(h.Earlier, moment, func(e EarlierOutputs, moment time.Time) int {
		if e.Until.After(moment) {
			return 1
		}
		return -1
	})
	if i == len(h.Earlier) || h.Earlier[i].From.After(moment) {
		return EarlierOutputs{}, false
	}
	return h.Earlier[i], true
}

// comparedSince reports whether the current state of w has been compared with the one that was current at a moment.
func (w *Workspace) comparedSince(moment time.Time) bool {
	_, found := w.Outputs.At(moment)
	return w.Outputs.StateID == w.State.ID && (found || !moment.Before(w.Outputs.Written))
}

// OutputsDue lists the moments whose outputs must be compared with the producer's current ones: when each reader that is
// older than its state last planned. It is empty if the history has them all, so that current readers cost no request.
func (g *Graph) OutputsDue(producer *Workspace) []time.Time {
	if !g.Org.ReadOutputs || producer.State.ID == "" {
		return nil
	}
	var moments []time.Time
	due := false
	for _, read := range g.Out(producer) {
		if plan, behind := read.behind(); behind && !plan.Began.IsZero() {
			moments, due = append(moments, plan.Began), due || !producer.comparedSince(plan.Began)
		}
	}
	if !due {
		return nil
	}
	return moments
}
