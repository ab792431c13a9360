package bench

import (
	"testing"

	"github.com/weir/weir/internal/domain/plan"
	"github.com/weir/weir/internal/hcpsim"
	"github.com/weir/weir/internal/testkit/apptest"
)

// BenchmarkGrantBesideANarrow times a change of 80 grants, alone and while 70 other producers narrow.
func BenchmarkGrantBesideANarrow(b *testing.B) {
	sim := apptest.SimWith(b, hcpsim.Options{}, "first", "second")
	consumers := sim.AddNumbered("svc", 80)
	var narrows []plan.Step
	for _, name := range consumers[:70] {
		sim.SetSharing(name, hcpsim.Global)
		narrows = append(narrows, plan.Step{Action: plan.SetSharing, Producer: name, Sharing: "explicit", Consumers: []string{"first"}})
	}
	w := apptest.Exec(b, apptest.Options{Sim: sim, DatabaseURL: database(b)}, grantsOnly...)
	sim.Configure(func(o *hcpsim.Options) { *o = limited })
	grant := func(producer string) float64 {
		var steps []plan.Step
		for _, name := range consumers {
			steps = append(steps, plan.Step{Action: plan.Grant, Producer: producer, Consumer: name})
		}
		return timed(func() {
			w.AwaitChange(w.Post("~/changes", map[string]any{"steps": steps}).JSON("id").String())
		}).Seconds()
	}
	alone := grant("first")
	go w.Try("POST", "~/changes", map[string]any{"steps": narrows, "acknowledge": plan.Codes()}) //nolint:errcheck // Its requests tell.
	apptest.Eventually(b, "the narrow to start", func() bool { return sim.Count(hcpsim.UpdateWorkspace) > 0 })
	beside := grant("second")
	report("80 grants on one producer while 70 others narrow", "≤ 1.5 s", beside <= 1.5 && len(sim.Consumers("second")) == len(consumers),
		"%.2f s; %.2f s alone", beside, alone)
}
