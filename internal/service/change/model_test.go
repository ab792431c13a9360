package change_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/weir/weir/internal/app"
	"github.com/weir/weir/internal/hcpsim"
	"github.com/weir/weir/internal/testkit/apptest"
)

// The model's actors run side by side, each on consumers of its own, so that the last word on every pair is known.
// Nobody touches "kept". Only "flipping" changes mode.
var (
	modelProducers = []string{"p0", "p1", "p2"}
	modelActors    = []string{"alpha", "beta", "outside"}
)

const modelRounds = 16

func TestMirrorEqualsUpstreamAtRest(t *testing.T) {
	t.Parallel()
	for seed := range uint64(3) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			t.Parallel()
			m := newModel(t, seed)
			var actors sync.WaitGroup
			for i, actor := range modelActors {
				actors.Go(func() { m.act(actor, rand.New(rand.NewPCG(seed, uint64(i)))) })
			}
			actors.Wait()
			m.Sim.ClearFaults()
			apptest.Eventually(t, "the changes to end", func() bool { return m.Get("~/changes?status=queued,applying").JSON("total").Int() == 0 })
			m.Sync()
			m.checkMirror()
			m.checkHistory()
		})
	}
}

type model struct {
	*apptest.Weir
	t *testing.T
	// outside holds the outside actor's last word on each pair.
	outside map[string]bool
}

func newModel(t *testing.T, seed uint64) *model {
	sim := apptest.SimWith(t, hcpsim.Options{IgnoreOnlyConfigured: seed%2 == 1}, append(modelProducers, "kept", "flipping")...)
	for _, actor := range modelActors {
		sim.AddNumbered(actor, 2)
	}
	for _, producer := range append(modelProducers, "flipping") {
		sim.Grant(producer, "kept")
	}
	w := apptest.Start(t, apptest.Options{Sim: sim, Configure: func(cfg *app.Config) { cfg.ReadTriggers = false }})
	return &model{Weir: w, t: t, outside: map[string]bool{}}
}

func pick[T any](r *rand.Rand, from ...T) T { return from[r.IntN(len(from))] }

func (m *model) act(actor string, r *rand.Rand) {
	for range modelRounds {
		producer, consumer, add := pick(r, modelProducers...), fmt.Sprintf("%s-%03d", actor, 1+r.IntN(2)), r.IntN(3) > 0
		switch {
		case actor == "outside":
			pick(r, m.Sim.Revoke, m.Sim.Grant)("flipping", consumer)
			m.Sim.SetSharing("flipping", pick(r, hcpsim.Explicit, hcpsim.Explicit, hcpsim.InProject, hcpsim.Global))
			if m.outside[producer+" "+consumer] = add; add {
				m.Sim.Grant(producer, consumer)
			} else {
				m.Sim.Revoke(producer, consumer)
			}
			m.call("POST", "~/sync")
			m.call("POST", "~/workspaces/"+producer+"/refresh")
		case add:
			m.call("PUT", "~/workspaces/"+producer+"/consumers/"+consumer)
		default:
			m.call("DELETE", "~/workspaces/"+producer+"/consumers/"+consumer)
		}
		if r.IntN(3) == 0 {
			fault := pick(r, hcpsim.Status(500), hcpsim.Drop(), hcpsim.TooManyRequests("0.01"), hcpsim.AfterWrite(hcpsim.HTMLPage(502)), hcpsim.Ignore())
			m.Sim.Fail(pick(r, hcpsim.Writes, hcpsim.Writes, hcpsim.ListConsumers, hcpsim.ReadWorkspace, hcpsim.ListWorkspaces), 1+r.IntN(3), fault)
		}
	}
}

func (m *model) call(method, path string) {
	reply, err := m.Try(method, path, nil)
	if err != nil || !slices.Contains([]int{200, 202, 502, 503}, reply.Status) {
		m.t.Errorf("%s %s: %v, %s", method, path, err, reply.Body)
	}
}

func (m *model) checkMirror() {
	want := m.outside
	for _, step := range m.Get("~/changes?limit=1000").JSON("items.#.steps.0|@reverse").Array() {
		if step.Get("status").String() != "failed" {
			want[step.Get("producer_name").String()+" "+step.Get("consumer_name").String()] = step.Get("action").String() == "grant"
		}
	}
	names := m.Names("")
	for _, producer := range append(modelProducers, "flipping") {
		allowed := slices.DeleteFunc(slices.Clone(names), func(c string) bool { return c == producer || !m.Sim.MayRead(c, producer) })
		equal(m.t, "the mirror of "+producer, m.Consumers(producer), allowed...)
		if producer != "flipping" {
			asked := slices.DeleteFunc(slices.Clone(names), func(c string) bool { return c != "kept" && !want[producer+" "+c] })
			equal(m.t, "the consumers of "+producer, allowed, asked...)
		}
	}
}

// checkHistory replays the events, which must lead to the present and name the right source.
func (m *model) checkHistory() {
	granted := map[string]bool{}
	for _, line := range m.History() {
		e := strings.Fields(line)
		if e[2] == "flipping" {
			continue
		}
		pair, added := e[2]+" "+e[3], e[1] == "grant_added"
		if granted[pair] == added || (e[0] == "outside") != strings.HasPrefix(e[3], "outside") {
			m.t.Errorf("the event %q is doubled, out of order or credited wrongly", line)
		}
		granted[pair] = added
	}
	for _, producer := range modelProducers {
		replayed := slices.DeleteFunc(m.Names(""), func(c string) bool { return c != "kept" && !granted[producer+" "+c] })
		equal(m.t, "history replayed for "+producer, replayed, m.Sim.Consumers(producer)...)
	}
}
