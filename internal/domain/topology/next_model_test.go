package topology_test

import (
	"fmt"
	"maps"
	"slices"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/weir/weir/internal/domain/topology"
	tt "github.com/weir/weir/internal/testkit/topologytest"
)

// The model is an upstream that knows every value, beside a replan that sees only what StaleIn and NextRuns make of it.

const maskedOutput = "secret"

var modelOutputs = []string{"a", "b", maskedOutput}

type modelWorkspace struct {
	name string
	// uses gives the output that it takes from each producer.
	uses        map[*modelWorkspace]string
	triggeredBy []*modelWorkspace
	// passes is the output that each of its applies changes, or "".
	passes                          string
	selected, locked, autoApplies   bool
	fails, destroys, personDiscards bool

	values map[string]int
	// states holds an option for each state after the first.
	states  []tt.Option
	written time.Time
	// took is what its last good run read, and planned when.
	took    map[*modelWorkspace]int
	planned time.Time
	runs    []*modelRun
}

type modelRun struct {
	topology.WatchedRun
	took map[*modelWorkspace]int
	// forgotten marks a run that ended before the replan was started again.
	forgotten bool
}

type model struct {
	t       *rapid.T
	all     []*modelWorkspace
	byID    map[string]*modelWorkspace
	now     time.Time
	request topology.Replan
	order   *topology.Graph
}

func drawModel(t *rapid.T) *model {
	oneIn := func(n int, label string) bool {
		return rapid.Uint64().Draw(t, label)*2654435761>>7%uint64(n) == uint64(n-1)
	}
	m := &model{t: t, now: tt.Now(), byID: map[string]*modelWorkspace{}}
	troubled, cyclic := rapid.Bool().Draw(t, "troubled"), oneIn(5, "cyclic")
	for i := range rapid.IntRange(4, 9).Draw(t, "size") {
		w := &modelWorkspace{
			name: fmt.Sprint("w", i), uses: map[*modelWorkspace]string{}, values: map[string]int{}, written: tt.Past(), planned: tt.Past(),
			passes:   rapid.SampledFrom([]string{"a", "b", maskedOutput, ""}).Draw(t, "passes"),
			selected: !troubled || !oneIn(6, "unselected"), locked: troubled && oneIn(12, "locked"), autoApplies: oneIn(3, "auto-applies"),
			fails: troubled && oneIn(8, "fails"), destroys: oneIn(6, "destroys"), personDiscards: troubled && oneIn(8, "discards"),
		}
		for _, producer := range m.all {
			if oneIn(2, "reads") {
				w.uses[producer] = rapid.SampledFrom(modelOutputs).Draw(t, "output")
			}
			if oneIn(5, "trigger") {
				w.triggeredBy = append(w.triggeredBy, producer)
			}
			if cyclic && oneIn(8, "read back") {
				producer.uses[w] = "a"
			}
		}
		m.all, m.byID[tt.ID(w.name)] = append(m.all, w), w
	}
	for _, w := range m.all {
		w.took = w.inputs()
	}
	for i, w := range m.all {
		if i == 0 || oneIn(4, "changed") {
			m.write(w, rapid.SampledFrom(modelOutputs).Draw(t, "changed output"))
		}
	}
	m.order = m.graph()
	m.request = topology.Replan{Apply: rapid.Bool().Draw(t, "apply"), Parallelism: rapid.IntRange(1, 4).Draw(t, "parallelism")}
	for _, w := range m.all {
		if w.selected {
			m.request.Selected = append(m.request.Selected, tt.Get(m.order, w.name))
		}
	}
	return m
}

func (m *model) tick() time.Time {
	m.now = m.now.Add(time.Second)
	return m.now
}

func (w *modelWorkspace) inputs() map[*modelWorkspace]int {
	inputs := map[*modelWorkspace]int{}
	for producer, output := range w.uses {
		inputs[producer] = producer.values[output]
	}
	return inputs
}

func (w *modelWorkspace) drifted() bool { return !maps.Equal(w.took, w.inputs()) }

// mayHaveDrifted is the most that anyone can know who cannot see secrets.
func (w *modelWorkspace) mayHaveDrifted() bool {
	for producer, output := range w.uses {
		if output == maskedOutput && producer.written.After(w.planned) {
			return true
		}
	}
	return w.drifted()
}

func (w *modelWorkspace) current() *modelRun {
	if i := slices.IndexFunc(w.runs, func(r *modelRun) bool { return r.Active() }); i >= 0 {
		return w.runs[i]
	}
	return nil
}

// above lists all that w depends on, however far up.
func (w *modelWorkspace) above() (found []*modelWorkspace) {
	for next := []*modelWorkspace{w}; len(next) > 0; next = next[1:] {
		for _, producer := range slices.AppendSeq(slices.Clone(next[0].triggeredBy), maps.Keys(next[0].uses)) {
			if !slices.Contains(found, producer) {
				found, next = append(found, producer), append(next, producer)
			}
		}
	}
	return found
}

func (m *model) write(w *modelWorkspace, output string) {
	w.written = m.tick()
	w.values[output]++
	shown := []string{maskedOutput + "?"}
	if output != "" && output != maskedOutput {
		shown = append(shown, output)
	}
	w.states = append(w.states, tt.Changed(w.written, shown...))
}

func (m *model) graph() *topology.Graph {
	b := tt.New()
	b.Org.ReadOutputs = true
	for _, w := range m.all {
		var uses []string
		for producer, output := range w.uses {
			uses = append(uses, producer.name+"."+output)
		}
		slices.Sort(uses)
		b.Add(w.name, tt.AppliedAt(tt.Past())).Add(w.name, w.states...).Add(w.name, tt.PlannedAt(w.planned), tt.Scanned(uses...))
		for _, producer := range w.triggeredBy {
			b.Trigger(producer.name, w.name)
		}
	}
	return b.Graph()
}

func (m *model) turns() []topology.Turn {
	g, known := m.graph(), map[string]topology.Candidate{}
	for id, w := range m.byID {
		c := topology.Candidate{Stale: g.StaleIn(tt.Get(g, w.name)), Written: w.written}
		if w.locked {
			c.Obstacle = "It is locked."
		}
		for _, r := range w.runs {
			if !r.forgotten {
				c.Runs = append(c.Runs, r.WatchedRun)
			}
		}
		known[id] = c
	}
	return m.order.NextRuns(m.request, known)
}

func (m *model) enqueue(w *modelWorkspace, by topology.QueuedBy) {
	run := topology.Run{ID: fmt.Sprint(w.name, "-", len(w.runs)), Status: "pending", PlanBegan: m.tick()}
	w.runs = append(w.runs, &modelRun{WatchedRun: topology.WatchedRun{Run: run, QueuedBy: by, CodeApplied: true}})
}

// advance is upstream moving a workspace's current run on.
func (m *model) advance(w *modelWorkspace) {
	switch r := w.current(); {
	case r.Status == "pending":
		r.Status, r.PlanBegan, r.took = "planning", m.tick(), w.inputs()
	case r.Status == "planning" && w.fails:
		r.Status = "errored"
	case r.Status == "planning" && maps.Equal(r.took, w.took):
		r.Status, w.planned = "planned_and_finished", r.PlanBegan
	case r.Status == "planning" && w.autoApplies && r.QueuedBy == topology.ByTrigger:
		r.Status = "applying"
	case r.Status == "planning":
		r.Status, r.Confirmable, r.Changes = "planned", true, &topology.Changes{Change: 1}
		if w.destroys {
			r.Changes.Destroy = 1
		}
	default:
		r.Status, w.planned, w.took = "applied", r.PlanBegan, r.took
		m.write(w, w.passes)
		for _, consumer := range m.all {
			if slices.Contains(consumer.triggeredBy, w) && !consumer.locked {
				m.enqueue(consumer, topology.ByTrigger)
			}
		}
	}
}

func (m *model) restart() {
	for _, w := range m.all {
		for _, r := range w.runs {
			r.forgotten = !r.Active()
			if r.QueuedBy == topology.ByThisReplan {
				r.QueuedBy = topology.ByEarlierReplan
			}
		}
	}
}

// wantProducersFinished is the promise behind both queueing and confirming.
func (m *model) wantProducersFinished(w *modelWorkspace, action string) {
	for _, producer := range w.above() {
		if !producer.selected || producer == w {
			continue
		}
		if producer.current() != nil || producer.mayHaveDrifted() {
			m.t.Fatalf("%s was %s before %s had finished", w.name, action, producer.name)
		}
		for _, r := range producer.runs {
			if r.QueuedBy == topology.ByThisReplan && r.Status != "applied" && r.Status != "planned_and_finished" {
				m.t.Fatalf("%s was %s behind a run of %s that was %s", w.name, action, producer.name, r.Status)
			}
		}
	}
}

func (m *model) queue(w *modelWorkspace) {
	m.wantProducersFinished(w, "queued")
	again := slices.ContainsFunc(w.runs, func(r *modelRun) bool { return r.QueuedBy == topology.ByThisReplan })
	if !w.selected || w.locked || again || w.current() != nil || !w.mayHaveDrifted() {
		m.t.Fatalf("%s was queued: selected %v, locked %v, again %v, under way %v, may have drifted %v", w.name, w.selected, w.locked, again, w.current(), w.mayHaveDrifted())
	}
	moving := 0
	for _, other := range m.all {
		if r := other.current(); r != nil && r.QueuedBy == topology.ByThisReplan && !r.Confirmable {
			moving++
		}
	}
	if moving >= m.request.Parallelism {
		m.t.Fatalf("%s was queued beside %d runs", w.name, moving)
	}
	m.enqueue(w, topology.ByThisReplan)
}

func (m *model) confirm(w *modelWorkspace) {
	m.wantProducersFinished(w, "confirmed")
	r := w.current()
	if !m.request.Apply || w.destroys || !maps.Equal(r.took, w.inputs()) {
		m.t.Fatalf("%s was confirmed: apply %v, destroys %v, planned on %v of %v", w.name, m.request.Apply, w.destroys, r.took, w.inputs())
	}
	r.Status, r.Confirmable = "applying", false
}

// moves lists what may happen next, by the replan, by upstream or by a person.
func (m *model) moves(turns []topology.Turn) (moves []func()) {
	for _, turn := range turns {
		switch w := m.byID[turn.Workspace.ID]; turn.Status {
		case topology.TurnToQueue:
			moves = append(moves, func() { m.queue(w) })
		case topology.TurnToConfirm:
			moves = append(moves, func() { m.confirm(w) })
		case topology.TurnNeedsAPerson:
			moves = append(moves, func() {
				r := w.current()
				r.Status, r.Confirmable = "applying", false
				if w.personDiscards || !maps.Equal(r.took, w.inputs()) {
					r.Status = "discarded"
				}
			})
		case topology.TurnBusy:
			if r := w.current(); r.Confirmable {
				moves = append(moves, func() { r.Status, r.Confirmable = "discarded", false })
			}
		}
	}
	for _, w := range m.all {
		if r := w.current(); r != nil && !r.Confirmable {
			moves = append(moves, func() { m.advance(w) })
		}
	}
	return moves
}

func TestReplanKeepsItsPromisesOnRandomEstates(t *testing.T) {
	// A trigger's run that plans too early is rare, and the usual 100 estates often have none.
	for range 20 {
		rapid.Check(t, replanRandomEstate)
	}
}

func replanRandomEstate(t *rapid.T) {
	m := drawModel(t)
	restartAt := rapid.SliceOfN(rapid.IntRange(0, 30), 0, 2).Draw(t, "restarts")
	turns := m.turns()
	for step := 0; slices.ContainsFunc(turns, topology.Turn.Open); step++ {
		moves := m.moves(turns)
		if len(moves) == 0 || step > 2000 {
			t.Fatalf("after %d steps and with %d moves left, the replan has not ended: %+v", step, len(moves), turns)
		}
		moves[rapid.IntRange(0, len(moves)-1).Draw(t, "move")]()
		if slices.Contains(restartAt, step) {
			m.restart()
		}
		turns = m.turns()
	}
	troubleFree := !slices.ContainsFunc(m.all, func(w *modelWorkspace) bool {
		return !w.selected || w.locked || w.fails || w.personDiscards || slices.Contains(w.above(), w)
	})
	for _, turn := range turns {
		w := m.byID[turn.Workspace.ID]
		if w.mayHaveDrifted() && !turn.Unfinished() || troubleFree && turn.Unfinished() {
			t.Fatalf("%s ended as %s, and may have drifted: %v", w.name, turn.Status, w.mayHaveDrifted())
		}
		queued := slices.DeleteFunc(slices.Clone(w.runs), func(r *modelRun) bool { return r.QueuedBy == topology.ByTrigger })
		if troubleFree && len(queued) > 1 {
			t.Fatalf("%s was queued %d times, over %d restarts", w.name, len(queued), len(restartAt))
		}
	}
}
