package cli_test

import (
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"github.com/weir/weir/internal/app"
	"github.com/weir/weir/internal/hcpsim"
	"github.com/weir/weir/internal/testkit/apptest"
	"github.com/weir/weir/internal/testkit/hcpsimtest"
)

func TestStaleAnswersTheSameWithAndWithoutAServer(t *testing.T) {
	t.Parallel()
	const day = 24 * time.Hour
	sim, secret := hcpsimtest.Start(t, hcpsim.Options{}), hcpsim.Sensitive{Value: "x"}
	sim.AddProducer("vpc", 9*day, map[string]any{"subnets": []int{1}, "cidr": "a", "key": secret})
	sim.AddConsumer("cluster", 5*day, "vpc.subnets", "vpc.cidr")
	sim.AddConsumer("backup", 5*day, "vpc.key")
	sim.AddConsumer("dns", 5*day, "vpc.cidr")
	sim.SetState("vpc", hcpsim.State{Age: 3 * day, Outputs: map[string]any{"subnets": []int{1, 2}, "cidr": "a", "key": secret}})
	w := apptest.Start(t, apptest.Options{Sim: sim, Configure: func(cfg *app.Config) { cfg.ReadCode, cfg.ReadOutputs = true, true }})
	apptest.Eventually(t, "the comparison", func() bool { return w.Get("~/stale").JSON("total").Int() == 2 })

	for _, run := range []func(int, ...string) output{newShell(t, w.Client).run, withoutServer(t, sim).run} {
		run(2, "stale").says(
			"CONSUMER  PRODUCER  CHANGED     SINCE\ncluster   vpc       subnets     3 days\nbackup    vpc       maybe: key  3 days\n",
			"Note: backup may be stale. Upstream hides the values of sensitive outputs")
		run(0, "stale", "name:backup").says("maybe: key")
		run(0, "stale", "name:dns").says("No consumer was seen to be stale.")
		run(1, "stale", "colour:red").says("colour")
		run(0, "report").says("1 read is stale: cluster reads vpc")
		items := gjson.Get(run(2, "stale", "--json").out, "items.#.[consumer.name,producer.name,outputs,certain]").String()
		if want := `[["backup","vpc",["key"],false],["cluster","vpc",["subnets"],true]]`; gjson.Get(items, "@ugly").Raw != want {
			t.Errorf("--json gives %s, want %s", items, want)
		}
	}
	sim.ResetRequests()
	withoutServer(t, sim, "--no-read-outputs").run(0, "stale", "name:dns").says("dns       vpc       maybe")
	if outputs, archives := sim.Count("GET /state-versions/*/outputs"), sim.Count(hcpsim.DownloadCode); outputs > 0 || archives != 1 {
		t.Errorf("%d requests for outputs and %d archives, want only the archive of dns", outputs, archives)
	}
}
