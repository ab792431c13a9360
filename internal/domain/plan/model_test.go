package plan_test

import (
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/weir/weir/internal/domain/plan"
	"github.com/weir/weir/internal/domain/topology"
	tt "github.com/weir/weir/internal/testkit/topologytest"
)

// world is a naive upstream, which keeps the dormant lists that a graph does not show.
type world struct {
	names   []string
	sharing map[string]topology.Sharing
	listed  map[[2]string]bool
	reads   [][2]string
}

func drawWorld(t *rapid.T) *world {
	w := &world{names: []string{"a1", "a2", "b1", "b2"}, sharing: map[string]topology.Sharing{}, listed: map[[2]string]bool{}}
	for _, p := range w.names {
		w.sharing[p] = rapid.SampledFrom([]topology.Sharing{"explicit", "project", "global"}).Draw(t, "sharing")
		for _, c := range w.others(p) {
			w.listed[[2]string{p, c}] = rapid.Bool().Draw(t, "listed")
			if rapid.Bool().Draw(t, "reads") {
				w.reads = append(w.reads, [2]string{p, c})
			}
		}
	}
	return w
}

func (w *world) others(p string) []string {
	return slices.DeleteFunc(slices.Clone(w.names), func(c string) bool { return c == p })
}

func (w *world) allowed() map[[2]string]bool {
	allowed := map[[2]string]bool{}
	for pair, listed := range w.listed {
		mode := w.sharing[pair[0]]
		allowed[pair] = mode == "global" || mode == "project" && pair[0][0] == pair[1][0] || mode == "explicit" && listed
	}
	return allowed
}

func (w *world) access(p string) *plan.Access {
	return access(w.sharing[p], slices.DeleteFunc(w.others(p), func(c string) bool { return w.sharing[p].Broad() || !w.listed[[2]string{p, c}] })...)
}

func (w *world) graph() *topology.Graph {
	b := tt.New()
	for _, p := range w.names {
		b.Add(p, tt.InProject(p[:1])).Workspace(p).Sharing = w.sharing[p]
		for _, id := range w.access(p).Consumers {
			b.Grant(p, strings.TrimPrefix(id, "ws-"))
		}
	}
	for _, read := range w.reads {
		b.Read(read[0], read[1])
	}
	return b.Graph()
}

func (w *world) apply(s plan.Step) plan.Outcome {
	p := strings.TrimPrefix(s.Producer, "ws-")
	o := plan.Outcome{Step: s, Before: w.access(p)}
	if s.Sharing != "" {
		w.sharing[p] = s.Sharing
	}
	for _, c := range w.others(p) {
		if s.Consumer == tt.ID(c) || s.Consumers != nil {
			w.listed[[2]string{p, c}] = s.Action == plan.Grant || slices.Contains(s.Consumers, tt.ID(c))
		}
	}
	o.After = w.access(p)
	o.Changed = !cmp.Equal(o.Before, o.After)
	return o
}

// drawPlan keeps each drawn step that Check accepts after those before it.
func drawPlan(t *rapid.T, w *world, policy plan.Policy) plan.Plan {
	var accepted plan.Plan
	g := w.graph()
	for range 6 {
		p := rapid.SampledFrom(w.names[:2]).Draw(t, "producer")
		c := rapid.SampledFrom(w.others(p)).Draw(t, "consumer")
		line := rapid.SampledFrom([]string{
			"grant P C", "revoke P C", "set P global", "set P project", "set P explicit", "set P explicit [C]", "set P - [C]", "set P - []",
		}).Draw(t, "step")
		next, err := plan.Validate(g, append(accepted.Steps, steps(strings.NewReplacer("P", p, "C", c).Replace(line))...), policy)
		if err == nil {
			accepted = next
		}
	}
	return accepted
}

func TestNoReaderLosesAccessUnwarnedAndNoForbiddenPairGainsIt(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		w := drawWorld(t)
		p, start := drawPlan(t, w, plan.Policy{Guard: forbid("b2")}), w.allowed()
		for _, s := range p.Steps {
			w.apply(s)
			now := w.allowed()
			for _, read := range w.reads {
				if start[read] && !now[read] && !slices.Contains(warned(p), "read_seen "+read[0]+" "+read[1]) {
					t.Fatalf("%v loses access under %q, with the warnings %q", read, lines(p.Steps), warned(p))
				}
			}
			for pair := range now {
				if pair[1] == "b2" && now[pair] && !start[pair] {
					t.Fatalf("%v gains access under %q", pair, lines(p.Steps))
				}
			}
		}
	})
}

func TestUndoRestoresEveryonesAccess(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		w := drawWorld(t)
		start := w.allowed()
		var outcomes []plan.Outcome
		for _, s := range drawPlan(t, w, plan.Policy{}).Steps {
			outcomes = append(outcomes, w.apply(s))
		}
		if !slices.ContainsFunc(outcomes, func(o plan.Outcome) bool { return o.Changed }) {
			return
		}
		inverse, _, err := plan.Undo(w.graph(), outcomes, plan.UndoOptions{})
		if err != nil {
			t.Fatal(err)
		}
		checked, err := plan.Validate(w.graph(), inverse, plan.Policy{})
		if err != nil {
			t.Fatal(err)
		}
		for _, s := range checked.Steps {
			w.apply(s)
		}
		if !maps.Equal(start, w.allowed()) {
			t.Fatalf("%q left other access than there was", lines(inverse))
		}
	})
}

func TestNarrowingKeepsEachSeenReadAndAddsNoAccess(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		w := drawWorld(t)
		start, modes := w.allowed(), maps.Clone(w.sharing)
		p, err := plan.Build(w.graph(), plan.Intent{Intent: "narrow", Producers: "name:*"}, plan.Policy{})
		if err != nil || len(p.Warnings) > 0 {
			t.Fatal(err, warned(p))
		}
		for _, s := range p.Steps {
			w.apply(s)
		}
		for pair, got := range w.allowed() {
			if want := start[pair] && (!modes[pair[0]].Broad() || slices.Contains(w.reads, pair)); got != want {
				t.Fatalf("%v: allowed is %v", pair, got)
			}
		}
	})
}
