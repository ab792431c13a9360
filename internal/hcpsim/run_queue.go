package hcpsim

import (
	"cmp"
	"context"
	"reflect"
	"slices"
	"time"
)

const (
	defaultRunStep = 5 * time.Millisecond
	// WatchableRunStep is an Options.RunStep at which a person can follow a run.
	WatchableRunStep = time.Second
)

// RunRequest is what a run is asked to do. The zero value plans everything, and waits for a person if that changes something.
type RunRequest struct {
	Message                                      string
	AutoApply, Speculative, RefreshOnly, Destroy bool
	Targets                                      []string
	// Variables are the run's own, as from -var. Each value is HCL.
	Variables map[string]string
}

// Plan is what a queued run finds to do. The simulator executes no Terraform, so it is told. The zero value changes nothing.
type Plan struct {
	Add, Change, Destroy int
	// Fails ends the run in its plan, and ApplyFails in its apply.
	Fails, ApplyFails bool
	// NeedsOverride makes a policy fail softly, so that the run waits for OverrideRun.
	NeedsOverride bool
	// Outputs are those that its apply sets, as for ApplyOutputs.
	Outputs map[string]any
}

func (p *Plan) hasChanges() bool { return p != nil && p.Add+p.Change+p.Destroy+len(p.Outputs) > 0 }

// Reader gives a producer's outputs as they are when a plan begins.
type Reader func(producer string) map[string]any

// conduct is how a workspace treats its queued runs.
type conduct struct {
	// plans is nil unless OnPlan was called.
	plans             func(Reader) Plan
	autoApplyTriggers bool
	locked, held      bool
}

// QueueRun queues a run as someone at the upstream site would, and returns its id. It moves by itself, and its apply fires run triggers.
func (s *Server) QueueRun(ref string, request RunRequest) string {
	defer s.write()()
	return s.enqueue(s.must(ref), request).id
}

// OnPlan has plans say what each of a workspace's queued runs finds, as its plan begins.
// plans must call no method of the server.
func (s *Server) OnPlan(ref string, plans func(Reader) Plan) {
	defer s.write()()
	s.must(ref).conduct.plans = plans
}

// AutoApplyTriggers makes the runs that triggers queue in a workspace apply themselves.
func (s *Server) AutoApplyTriggers(ref string) {
	defer s.write()()
	s.must(ref).conduct.autoApplyTriggers = true
}

// Lock locks a workspace as a person would. Its runs stay pending until unlock is called.
func (s *Server) Lock(ref string) (unlock func()) {
	defer s.write()()
	w := s.must(ref)
	w.conduct.locked = true
	return func() {
		s.announce(context.Background(), func() []message {
			w.conduct.locked = false
			return s.startNext(w)
		})
	}
}

// HoldPlans keeps a workspace's queued runs planning until release is called.
func (s *Server) HoldPlans(ref string) (release func()) {
	set := func(held bool) {
		defer s.write()()
		s.must(ref).conduct.held = held
	}
	set(true)
	return func() { set(false) }
}

// ConfirmRun confirms a workspace's current run as a person would, and reports whether that was waiting for it.
func (s *Server) ConfirmRun(ref string) bool { return s.decide(ref, (*Server).confirm) }

// DiscardRun is ConfirmRun for a person who says no.
func (s *Server) DiscardRun(ref string) bool { return s.decide(ref, (*Server).discard) }

// OverrideRun is ConfirmRun for a person who overrides a failed policy. The run then waits to be confirmed.
func (s *Server) OverrideRun(ref string) bool {
	return s.decide(ref, func(_ *Server, r *run) bool {
		waits := r.status == "policy_override"
		if waits {
			r.reach("policy_checked", time.Now())
		}
		return waits
	})
}

func (s *Server) decide(ref string, decision func(*Server, *run) bool) bool {
	defer s.write()()
	return decision(s, s.must(ref).run)
}

// RunRecord is what became of a run.
type RunRecord struct {
	RunRequest
	ID, Status, Source string
	// PlanBegan and EndedAt are zero until then.
	CreatedAt, PlanBegan, EndedAt time.Time
}

// Runs lists a workspace's runs, oldest first.
func (s *Server) Runs(ref string) []RunRecord {
	defer s.read()()
	return each(s.must(ref).runs, func(r *run) RunRecord {
		record := RunRecord{RunRequest: r.RunRequest, ID: r.id, Status: r.status, Source: r.source, CreatedAt: r.createdAt, PlanBegan: r.planBegan()}
		if !r.active() {
			record.EndedAt = r.reached[r.status]
		}
		return record
	})
}

// later makes a change after one step, and announces it.
func (s *Server) later(change func() []message) {
	time.AfterFunc(cmp.Or(s.options.Load().RunStep, defaultRunStep), func() {
		if s.closed.Err() == nil {
			s.announce(s.closed, change)
		}
	})
}

// enqueue makes a pending run. It becomes the workspace's current run only when it starts.
func (s *Server) enqueue(w *workspace, request RunRequest) *run {
	r := s.newRun(w, s.newID("run"), request)
	r.queued = true
	s.later(func() []message {
		if !r.Speculative {
			return s.startNext(w)
		}
		r.reach("planning", time.Now())
		r.plan = s.planOf(w)
		r.reach("planned_and_finished", time.Now())
		return nil
	})
	return r
}

func (w *workspace) nextInQueue() *run {
	if i := slices.IndexFunc(w.runs, func(r *run) bool { return r.queued && r.status == "pending" && !r.Speculative }); i >= 0 {
		return w.runs[i]
	}
	return nil
}

// lockedBy is nil for a workspace that is not locked. A run holds the lock from its plan to its end.
func (w *workspace) lockedBy() *toOne {
	switch {
	case w.conduct.locked:
		return one("users", "user-"+digest("owner"))
	case w.run.active() && w.run.status != "pending":
		return one("runs", w.run.id)
	}
	return nil
}

func (s *Server) startNext(w *workspace) []message {
	r := w.nextInQueue()
	if r == nil || w.run.active() || w.conduct.locked || s.workspaces[w.id] == nil {
		return nil
	}
	w.makeCurrent(r)
	r.plan = s.planOf(w)
	s.stepLater(r)
	return s.advance(w, "planning")
}

// planOf is what OnPlan says. By default a plan fails where sharing does not allow a read, and otherwise changes one resource,
// unless the workspace is a consumer that has nothing new to apply.
func (s *Server) planOf(w *workspace) *Plan {
	if w.conduct.plans != nil {
		return new(w.conduct.plans(func(producer string) map[string]any { return s.mustNear(w, producer).state.allOutputs() }))
	}
	plan := &Plan{Change: 1, Fails: s.denial(w, nil) != ""}
	if s.upToDate(w) {
		plan.Change = 0
	}
	return plan
}

// upToDate reports whether w reads something, and its code and its producers' outputs are those of its last good run.
func (s *Server) upToDate(w *workspace) bool {
	good := keep(w.runs, func(r *run) bool {
		return !r.Speculative && (r.status == "applied" || r.status == "planned_and_finished")
	})
	if len(good) == 0 || w.state == nil || len(w.state.reads) == 0 {
		return false
	}
	last := good[len(good)-1]
	return last.code == w.code && !slices.ContainsFunc(w.state.reads, func(read Read) bool {
		producer := s.find(w.org.name + "/" + read.Workspace)
		if producer == nil || producer.state == nil {
			return false
		}
		then := producer.state
		for then.previous != nil && then.createdAt.After(last.planBegan()) {
			then = then.previous
		}
		return !reflect.DeepEqual(then.allOutputs(), producer.state.allOutputs())
	})
}

func (s *Server) stepLater(r *run) { s.later(func() []message { return s.step(r) }) }

// step moves a run to its next status, unless it waits for a person or has ended.
func (s *Server) step(r *run) []message {
	w := r.workspace
	switch {
	case r.status == "planning" && w.conduct.held:
		s.stepLater(r)
	case r.status == "planning":
		status := r.afterPlan()
		if status == "confirmed" {
			s.stepLater(r)
		}
		return s.advance(w, status)
	case r.status == "confirmed":
		s.stepLater(r)
		return s.advance(w, "applying")
	case r.status == "applying" && r.plan.ApplyFails:
		return s.advance(w, "errored")
	case r.status == "applying":
		s.later(func() []message { return s.fireTriggers(w) })
		messages := s.finish(w)
		w.state.setOutputs(r.plan.Outputs)
		return messages
	}
	return nil
}

func (r *run) afterPlan() (status string) {
	switch {
	case r.plan.Fails:
		return "errored"
	case !r.plan.hasChanges():
		return "planned_and_finished"
	case r.plan.NeedsOverride:
		r.reached["policy_soft_failed"] = time.Now()
		return "policy_override"
	case r.AutoApply:
		return "confirmed"
	}
	return "planned"
}

func (s *Server) fireTriggers(producer *workspace) []message {
	for _, t := range producer.outbound {
		if w := t.consumer; w.executionMode != "local" && w.code != nil {
			r := s.enqueue(w, RunRequest{Message: "Triggered by an apply in " + producer.name, AutoApply: w.conduct.autoApplyTriggers})
			r.source, r.author = "tfe-run-trigger", ""
		}
	}
	return nil
}

func (r *run) confirmable() bool { return r.status == "planned" || r.status == "policy_checked" }

func (r *run) discardable() bool {
	return r.confirmable() || r.status == "pending" || r.status == "policy_override"
}

// confirm reports whether the run was waiting for it. A run that was staged moves by itself from then on.
func (s *Server) confirm(r *run) bool {
	if !r.confirmable() {
		return false
	}
	r.plan = cmp.Or(r.plan, &Plan{Change: 1})
	r.reach("confirmed", time.Now())
	s.stepLater(r)
	return true
}

// discard reports whether the run was pending or waiting.
func (s *Server) discard(r *run) bool {
	switch w := r.workspace; {
	case !r.discardable():
		return false
	case r == w.run:
		messages := s.advance(w, "discarded")
		s.later(func() []message { return messages })
	default:
		r.reach("discarded", time.Now())
	}
	return true
}
