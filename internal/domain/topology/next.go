package topology

import (
	"slices"
	"time"
)

// Candidate is what a replan knows of a workspace at one moment.
type Candidate struct {
	Stale []Stale
	// Written is the time of its state.
	Written time.Time
	// Runs is oldest first.
	Runs []WatchedRun
	// RunExpected says that a run is about to show up: a trigger's, or one whose reply was lost.
	RunExpected bool
	// Obstacle says why no run can be queued in it, if so.
	Obstacle string
}

// TurnStatus is where a workspace stands in a replan.
type TurnStatus string

// The statuses. The caller acts on TurnToQueue and TurnToConfirm.
const (
	// TurnCurrent needs no run, and TurnDone has had one that applied or found no change.
	TurnCurrent TurnStatus = "current"
	TurnDone    TurnStatus = "done"

	// TurnWaiting waits for its producers or, if it names none, for fewer runs to be under way.
	TurnWaiting      TurnStatus = "waiting"
	TurnToQueue      TurnStatus = "to_queue"
	TurnRunning      TurnStatus = "running"
	TurnToConfirm    TurnStatus = "to_confirm"
	TurnNeedsAPerson TurnStatus = "needs_a_person"
	// TurnBusy is not stale, and has a run that may change its outputs.
	TurnBusy TurnStatus = "busy"

	// TurnFailed had a run that errored, or was discarded or canceled. TurnHeld is behind that, or behind a TurnCannotRun.
	TurnFailed    TurnStatus = "failed"
	TurnCannotRun TurnStatus = "cannot_run"
	TurnHeld      TurnStatus = "held"
)

// Turn is one selected workspace in a replan.
type Turn struct {
	Workspace *Workspace
	Status    TurnStatus
	// Stale is empty unless it needs a run.
	Stale []Stale
	// Run is the one under way, or else the last that counted. It may be nil.
	Run *WatchedRun
	// Behind lists what it waits for, is held by, or cannot run because of.
	Behind []*Workspace
	// Why is a sentence for TurnCannotRun and TurnNeedsAPerson, and may be one for TurnFailed.
	Why string
}

// Open reports whether the replan must go on for this turn. A run that waits where nothing is stale is none of its business.
func (t Turn) Open() bool {
	switch t.Status {
	case TurnToQueue, TurnRunning, TurnToConfirm, TurnNeedsAPerson:
		return true
	case TurnWaiting:
		return len(t.Stale) > 0
	}
	return t.Status == TurnBusy && (t.Run == nil || !t.Run.Waits())
}

// Unfinished reports whether a replan that ended now would leave something undone here.
func (t Turn) Unfinished() bool { return len(t.Stale) > 0 || t.Status == TurnFailed || t.Open() }

// Replan is a request to run the stale workspaces of a selection.
type Replan struct {
	Selected []*Workspace
	// Apply says to confirm the plans that are safe.
	Apply bool
	// Parallelism is the most runs that may plan or apply before another is queued.
	Parallelism int
}

// NextRuns says what may run next: the turn of each selected workspace, producers first. It follows the edges that Order does.
// known, which is by id, must also hold the producers that the selection reads.
func (g *Graph) NextRuns(replan Replan, known map[string]Candidate) []Turn {
	n := next{Graph: g, apply: replan.Apply, known: known, chosen: g.mark(replan.Selected), holds: make([]hold, len(g.workspaces))}
	var turns []Turn
	for _, members := range g.components(g.dependencies(), arc.depends) {
		turns = append(turns, n.decide(members)...)
	}
	moving := 0
	for _, t := range turns {
		if t.Status == TurnRunning || t.Status == TurnToConfirm {
			moving++
		}
	}
	for i := range turns {
		if turns[i].Status != TurnToQueue {
			continue
		}
		if moving >= replan.Parallelism {
			turns[i].Status = TurnWaiting
		}
		moving++
	}
	return turns
}

// hold is what keeps a workspace's consumers from running. It is zero if nothing does.
type hold struct {
	by *Workspace
	// final says that waiting will not end it.
	final bool
}

func (h hold) or(other hold) hold {
	if h.by == nil || other.final && !h.final {
		return other
	}
	return h
}

// next is one pass over the graph.
type next struct {
	*Graph
	apply  bool
	known  map[string]Candidate
	chosen []bool
	holds  []hold
}

// decide takes one workspace, or all those of a cycle. A hold passes through a workspace that is not stale, or not selected,
// as the consumers of that one are behind the same failure.
func (n *next) decide(members []int) (turns []Turn) {
	var inherited hold
	var holds []hold
	var selected []*Workspace
	inCycle := map[string]bool{}
	for _, i := range members {
		inCycle[n.workspaces[i].ID] = true
		if n.chosen[i] {
			selected = append(selected, n.workspaces[i])
		}
		for _, a := range n.dependencies()[Upstream][i] {
			if h := n.holds[a.to]; a.depends() && h.by != nil {
				inherited, holds = inherited.or(h), append(holds, h)
			}
		}
	}
	var behind []*Workspace
	for _, h := range holds {
		if h.final == inherited.final {
			behind = append(behind, h.by)
		}
	}
	around := surroundings{behind: slices.Compact(n.Sorted(behind)), held: inherited.final, inCycle: inCycle, selected: n.Sorted(selected)}
	var own hold
	for _, w := range around.selected {
		t := n.turn(w, around)
		if t.Status != TurnCurrent && t.Status != TurnDone && t.Status != TurnHeld {
			own = own.or(hold{by: w, final: t.Status == TurnFailed || t.Status == TurnCannotRun})
		}
		turns = append(turns, t)
	}
	for _, i := range members {
		n.holds[i] = own.or(inherited)
	}
	return turns
}

// surroundings is what the workspaces of one cycle, or a workspace that is in none, have in common.
type surroundings struct {
	// behind lists what they wait for or, if held, what will never let them run.
	behind   []*Workspace
	held     bool
	inCycle  map[string]bool
	selected []*Workspace
}

func (n *next) turn(w *Workspace, around surroundings) Turn {
	c := n.known[w.ID]
	underWay, ended := n.runsOf(w)
	t := Turn{Workspace: w, Stale: c.Stale, Run: ended}
	succeeded := ended != nil && ended.succeeded()
	if succeeded && n.overtakenBy(w, ended) == nil {
		t.Stale = nil
	}
	if underWay != nil {
		t.Run = underWay
	}
	stale, busy := len(t.Stale) > 0, underWay != nil || c.RunExpected
	queuedHere := func(r *WatchedRun) bool { return r != nil && r.QueuedBy == ByThisReplan }
	outside := n.staleOutside(w, around)
	cannotRun := func(why string, behind []*Workspace) { t.Status, t.Why, t.Behind = TurnCannotRun, why, behind }

	switch {
	case queuedHere(underWay) && !underWay.Waits():
		t.Status = TurnRunning
	// Until its producers have finished, it is too early to tell whether another's run was this workspace's turn.
	case ended != nil && !succeeded && (queuedHere(ended) || around.behind == nil):
		t.Status, t.Run, t.Why = TurnFailed, ended, ended.Unreadable
	case stale && len(around.selected) > 1:
		cannotRun("It is in a cycle, so no order is right. Replan the workspaces of the cycle one at a time.", around.selected)
	case stale && !busy && c.Obstacle != "":
		cannotRun(c.Obstacle, nil)
	case succeeded && !stale && !busy:
		t.Status = TurnDone
	case around.held:
		t.Status, t.Behind = TurnHeld, around.behind
	case around.behind != nil:
		t.Status, t.Behind = TurnWaiting, around.behind
	case !stale && !busy:
		t.Status = TurnCurrent
	case !stale && !queuedHere(underWay):
		t.Status = TurnBusy
	case outside != nil:
		cannotRun("It reads a stale workspace that is not selected. Select that too, or replan it first.", outside)
	case underWay != nil && underWay.Waits():
		t.Status, t.Why = n.decision(w, underWay)
	case busy:
		t.Status = TurnRunning
	case slices.ContainsFunc(c.Runs, func(r WatchedRun) bool { return queuedHere(&r) }):
		cannotRun("A producer changed again after its plan began, and a workspace is queued only once. Replan it again.", nil)
	default:
		t.Status = TurnToQueue
	}
	return t
}

// runsOf picks the run that is under way, and the last one that ended and was the workspace's turn. Either may be nil.
func (n *next) runsOf(w *Workspace) (underWay, ended *WatchedRun) {
	for _, r := range n.known[w.ID].Runs {
		switch {
		case r.Active() && (underWay == nil || underWay.Status == "pending"):
			underWay = &r
		case !r.Active() && (r.QueuedBy == ByThisReplan || !r.Partial && !r.Destroy && n.overtakenBy(w, &r) == nil):
			ended = &r
		}
	}
	return underWay, ended
}

// overtakenBy returns a producer that wrote its state after a run's plan began, or nil.
// It counts those that are selected, and those that make the workspace stale.
func (n *next) overtakenBy(w *Workspace, r *WatchedRun) *Workspace {
	overtook := func(producer *Workspace) bool {
		return producer != w && n.known[producer.ID].Written.After(r.PlanBegan)
	}
	for _, a := range n.dependencies()[Upstream][n.Index(w)] {
		if a.depends() && n.chosen[a.to] && overtook(n.workspaces[a.to]) {
			return n.workspaces[a.to]
		}
	}
	for _, stale := range n.known[w.ID].Stale {
		if overtook(stale.Producer) {
			return stale.Producer
		}
	}
	return nil
}

// staleOutside lists the producers that w reads, that are stale for certain and that the replan will not run.
// Those in a cycle with w do not count, or none of the cycle could ever go first.
func (n *next) staleOutside(w *Workspace, around surroundings) (producers []*Workspace) {
	for _, a := range n.dependencies()[Upstream][n.Index(w)] {
		producer := n.workspaces[a.to]
		certain := slices.ContainsFunc(n.known[producer.ID].Stale, func(s Stale) bool { return s.Certain })
		if a.strength == seenRead && !n.chosen[a.to] && !around.inCycle[producer.ID] && certain {
			producers = append(producers, producer)
		}
	}
	return producers
}

// decision is for a run that waits, in a workspace whose producers have finished.
func (n *next) decision(w *Workspace, r *WatchedRun) (TurnStatus, string) {
	if producer := n.overtakenBy(w, r); producer != nil {
		return TurnNeedsAPerson, "It planned before " + producer.Name + " finished, so it may be out of date. Discard it."
	}
	if why := r.whyLeftToAPerson(n.apply); why != "" {
		return TurnNeedsAPerson, why
	}
	return TurnToConfirm, ""
}
