package bench

import (
	"fmt"
	"net/http"
	"slices"
	"testing"
	"time"

	"github.com/weir/weir/internal/hcpsim"
	"github.com/weir/weir/internal/testkit/apptest"
)

// BenchmarkStaleAfterAWebhook changes one output again and again, while its readers stay stale since different states.
func BenchmarkStaleAfterAWebhook(b *testing.B) {
	const rounds = 20
	org := hcpsim.Generate(hcpsim.Spec{Seed: 1, Workspaces: 120, Grants: 360, Reads: 360, Broad: 0.1, Repositories: 3})
	r := start(b, limited, org, "WEIR_READ_CODE=true", "WEIR_READ_OUTPUTS=true", "WEIR_READ_STATE=false", "WEIR_READ_TRIGGERS=false",
		"WEIR_HOST_ALIASES=app.terraform.io")
	r.Sim.AddProducer("hub", 2*time.Hour, map[string]any{"id": 0})
	for i := range rounds {
		r.Sim.AddConsumer(fmt.Sprint("reader-", i), time.Hour, "hub.id")
	}
	r.awaitSync()
	r.Sync()
	apptest.Eventually(b, "the first comparisons", func() bool {
		return !r.Get(`~/stale?limit=1000`).JSON(`items.#(reason%"*not compared*")`).Exists()
	})
	var times []time.Duration
	most := 0
	for i := range rounds {
		reader := fmt.Sprint("reader-", i)
		listed := func() bool { return r.Get("~/stale?select=name:" + reader).JSON("items.0.certain").Bool() }
		r.Sim.AddRun(reader, hcpsim.RunRequest{}, "planned_and_finished", 0)
		r.Post("~/workspaces/"+reader+"/refresh", nil).Want(http.StatusOK)
		if listed() {
			b.Fatalf("%s is stale after its run", reader)
		}
		r.Sim.ApplyOutputs("hub", map[string]any{"id": i + 1})
		r.Sim.ResetRequests()
		times = append(times, timed(func() {
			r.announceRun(b, "hub")
			apptest.Eventually(b, "the stale read", listed)
		}))
		most = max(most, r.Sim.Count("GET /state-versions")+r.Sim.Count("GET /state-versions/*/outputs")+r.Sim.Count(hcpsim.ReadRun)+r.Sim.Count(hcpsim.ListRuns))
	}
	slowest := slices.Max(times)
	report("From a signed `run:completed` to its changed output", "≤ 2 s, ≤ 4 more requests", slowest <= 2*time.Second && most <= 4,
		"slowest %s of %d; at most %d requests", ms(slowest), rounds, most)
}
