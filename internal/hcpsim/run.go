package hcpsim

import (
	"context"
	"math/rand/v2"
	"time"
)

// run is a workspace's current run; zero if there has been none.
type run struct {
	id, status string
	createdAt  time.Time
	// code is nil if the workspace had none when the run was made.
	code *configuration
	// variables are those of RunSpec.
	variables map[string]string
}

func (r run) active() bool {
	trigger, _ := runEvent(r.status)
	return r.id != "" && trigger != "run:completed" && trigger != "run:errored"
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
func (s *Server) FinishRun(ref string) []Delivery {
	return s.announce(context.Background(), func() []message { return s.finish(s.must(ref)) })
}

// KeepBusy applies some workspace about once in every interval, until ctx ends.
// It picks among those whose last run was applied and whose reads are all allowed, as the others would fail.
func (s *Server) KeepBusy(ctx context.Context, interval time.Duration) {
	tick := time.NewTicker(max(interval/3, 1))
	defer tick.Stop()
	var w *workspace
	for {
		select {
		case <-ctx.Done():
			return
		case <-tick.C:
		}
		s.announce(ctx, func() []message {
			switch {
			case w == nil || s.workspaces[w.id] == nil || !w.run.active():
				w = s.pickIdle()
				if w == nil {
					return nil
				}
				return s.advance(w, "planning")
			case w.run.status == "planning":
				return s.advance(w, "applying")
			}
			return s.finish(w)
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
		w.run = run{id: s.newID("run"), createdAt: time.Now(), code: w.code}
		w.org.forgetOrder(byRunCreation)
	}
	w.run.status = status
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

func runResource(w *workspace) resource {
	return resource{
		ID: w.run.id, Type: "runs",
		Relationships: object{"workspace": one("workspaces", w.id), "configuration-version": one("configuration-versions", w.run.code.identifier())},
		Attributes:    object{"status": w.run.status, "created-at": timestamp(w.run.createdAt), "message": runMessage},
	}
}
