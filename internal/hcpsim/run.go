package hcpsim

import (
	"context"
	"math/rand/v2"
	"time"
)

// run is one run. The current run of a workspace that has had none is the zero value.
type run struct {
	RunRequest
	id, status string
	workspace  *workspace
	createdAt  time.Time
	// reached holds the moment at which it came to each status.
	reached map[string]time.Time
	// source is upstream's word for how it was made, and author the user who did so.
	source, author string
	// queued says that it moves by itself. The others move only when a method of Server says so.
	queued bool
	// plan is nil until the queue has planned it.
	plan *Plan
	// code is nil if the workspace had none when the run was made.
	code *configuration
}

func (r *run) active() bool {
	trigger, _ := runEvent(r.status)
	return r.id != "" && trigger != "run:completed" && trigger != "run:errored"
}

// planBegan is zero for a run that has yet to plan.
func (r *run) planBegan() time.Time { return r.reached["planning"] }

// reach moves the run to a status. One that was staged past its plan began that when it was made.
func (r *run) reach(status string, at time.Time) {
	r.status, r.reached[status] = status, at
	if status != "pending" && r.planBegan().IsZero() && !r.queued {
		r.reached["planning"] = r.createdAt
	}
}

// backdate makes all that has happened to the run happen at that moment.
func (r *run) backdate(at time.Time) {
	r.createdAt = at
	for status := range r.reached {
		r.reached[status] = at
	}
}

// runEvent returns the trigger and message that announce a run status, if any do.
func runEvent(status string) (trigger, message string) {
	switch status {
	case "pending":
		return "run:created", "Run Created"
	case "planning":
		return "run:planning", "Run Planning"
	case "planned", "policy_override":
		return "run:needs_attention", "Run Needs Attention"
	case "applying":
		return "run:applying", "Run Applying"
	case "applied":
		return "run:completed", "Applied"
	case "planned_and_finished", "planned_and_saved":
		return "run:completed", "Planned and Finished"
	case "discarded":
		return "run:completed", "Run Discarded"
	case "errored":
		return "run:errored", "Run Errored"
	case "canceled", "force_canceled":
		return "run:errored", "Run Canceled"
	}
	return "", ""
}

// SetRunStatus moves the active run to that status, or starts one in it, and tells nobody.
func (s *Server) SetRunStatus(ref, status string) {
	defer s.write()()
	s.setRunStatus(s.must(ref), status)
}

// AdvanceRun is SetRunStatus with notifications. It returns once the receivers have answered.
func (s *Server) AdvanceRun(ref, status string) []Delivery {
	return s.announce(context.Background(), func() []message { return s.advance(s.must(ref), status) })
}

// FinishRun ends a run as applied: it writes a new version of the workspace's state, with the same reads, and notifies.
// It fires no run trigger. For that, use QueueRun.
func (s *Server) FinishRun(ref string) []Delivery {
	return s.announce(context.Background(), func() []message { return s.finish(s.must(ref)) })
}

// KeepBusy applies some workspace about once in every interval, until ctx ends.
// It picks among those whose last run was applied and whose reads are all allowed, as the others would fail.
func (s *Server) KeepBusy(ctx context.Context, interval time.Duration) {
	tick := time.NewTicker(max(interval/3, 1))
	defer tick.Stop()
	var busy *run
	for {
		select {
		case <-ctx.Done():
			return
		case <-tick.C:
		}
		s.announce(ctx, func() []message {
			switch {
			case busy == nil || s.workspaces[busy.workspace.id] == nil || !busy.active():
				w := s.pickIdle()
				if w == nil {
					return nil
				}
				messages := s.advance(w, "planning")
				busy = w.run
				return messages
			case busy.status == "planning":
				return s.advance(busy.workspace, "applying")
			}
			return s.finish(busy.workspace)
		})
	}
}

func (s *Server) pickIdle() *workspace {
	var idle []*workspace
	for _, w := range s.workspaces {
		if w.run.status == "applied" && w.state != nil && s.readsAllowed(w) {
			idle = append(idle, w)
		}
	}
	if len(idle) == 0 {
		return nil
	}
	return idle[rand.IntN(len(idle))]
}

func (s *Server) readsAllowed(w *workspace) bool {
	for _, r := range w.state.reads {
		if r.Organization != "" || r.Host != "" {
			continue
		}
		if producer := s.find(w.org.name + "/" + r.Workspace); producer == nil || !producer.admits(w, s.options.Load()) {
			return false
		}
	}
	return true
}

func (s *Server) setRunStatus(w *workspace, status string) {
	if !w.run.active() {
		w.makeCurrent(s.newRun(w, s.newID("run"), RunRequest{}))
	}
	w.run.reach(status, time.Now())
	if !w.run.active() && w.nextInQueue() != nil {
		s.later(func() []message { return s.startNext(w) })
	}
}

func (s *Server) newRun(w *workspace, id string, request RunRequest) *run {
	r := &run{
		RunRequest: request, id: id, status: "pending", workspace: w, createdAt: time.Now(), reached: map[string]time.Time{},
		source: "tfe-ui", author: "ci-bot", code: w.code,
	}
	s.runs[id], w.runs = r, append(w.runs, r)
	return r
}

func (w *workspace) makeCurrent(r *run) {
	w.run = r
	w.org.forgetOrder(byRunCreation)
}

// loadRuns gives a workspace that is being loaded its current run and, unless that was applied, the one that wrote its state.
func (s *Server) loadRuns(w *workspace, status string) {
	if w.state != nil && status != "applied" {
		// The id is not drawn from newID, so that the ids of what is made after it do not depend on the status.
		writer := s.newRun(w, "run-"+digest(w.state.id), RunRequest{})
		writer.reach("applied", w.state.createdAt)
		writer.backdate(w.state.createdAt)
		w.state.runID = writer.id
	}
	s.setRunStatus(w, status)
	w.run.backdate(w.latestChange())
	if w.state != nil && status == "applied" {
		w.state.runID = w.run.id
	}
}

// AddRun gives a workspace a run that ended in that status, so long ago, and returns its id. It writes no state and tells nobody.
// It becomes the current run unless it is speculative.
func (s *Server) AddRun(ref string, request RunRequest, status string, age time.Duration) string {
	defer s.write()()
	w := s.must(ref)
	r := s.newRun(w, s.newID("run"), request)
	r.reach(status, time.Now())
	r.backdate(time.Now().Add(-age))
	if !request.Speculative {
		w.makeCurrent(r)
	}
	return r.id
}

func (s *Server) advance(w *workspace, status string) []message {
	s.setRunStatus(w, status)
	return s.runMessages(w)
}

func (s *Server) finish(w *workspace) []message {
	var next stateVersion
	if w.state != nil {
		next = *w.state
	}
	next.createdAt = time.Now()
	if next.raw == nil {
		next.serial = 0
	}
	return s.apply(w, &next)
}

// apply ends the active run, or a new one, as the run that wrote this state.
func (s *Server) apply(w *workspace, state *stateVersion) []message {
	s.storeState(w, state)
	s.setRunStatus(w, "applied")
	state.runID, state.commit = w.run.id, ""
	if w.run.code != nil {
		state.commit = w.run.code.Commit
	}
	return s.runMessages(w)
}
