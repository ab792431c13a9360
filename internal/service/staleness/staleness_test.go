package staleness_test

import (
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/weir/weir/internal/app"
	"github.com/weir/weir/internal/hcpsim"
	"github.com/weir/weir/internal/testkit/apptest"
	"github.com/weir/weir/internal/testkit/hcpsimtest"
	"github.com/weir/weir/internal/testkit/pagetest"
)

const (
	day = 24 * time.Hour
)

type outputs = map[string]any

// estate has app use the id of net, and db its cidr. Both are current.
func estate(t *testing.T) *hcpsimtest.Sim {
	sim := hcpsimtest.Start(t, hcpsim.Options{})
	sim.AddProducer("net", 9*day, outputs{"id": 1, "cidr": "a"})
	sim.AddConsumer("app", 5*day, "net.id")
	sim.AddConsumer("db", 5*day, "net.cidr")
	return sim
}

func changeID(sim *hcpsimtest.Sim, age time.Duration, id int) {
	sim.SetState("net", hcpsim.State{Age: age, Outputs: outputs{"id": id, "cidr": "a"}})
}

func readOutputs(cfg *app.Config) { cfg.ReadCode, cfg.ReadOutputs = true, true }

func awaitStale(t *testing.T, w *apptest.Weir, want ...string) {
	t.Helper()
	apptest.Eventually(t, "the stale reads to be "+strings.Join(want, " "), func() bool {
		return slices.Equal(w.Get("~/stale").Strings("items.#.[consumer.name,outputs,certain]"), want)
	})
}

func installWebhooks(t *testing.T, w *apptest.Weir) {
	w.Put("~/webhooks?select=name:*", nil).Want(http.StatusAccepted)
	apptest.Eventually(t, "the webhooks", func() bool { return !w.Get("~/webhooks").JSON("job.running").Bool() })
}

func TestWebhooksKeepTheListCurrent(t *testing.T) {
	t.Parallel()
	w := apptest.Start(t, apptest.Options{Sim: estate(t), Configure: readOutputs})
	installWebhooks(t, w)
	if n := w.Sim.Count("GET /state-versions/*/outputs") + w.Sim.Count("GET /state-versions"); n > 0 {
		t.Errorf("%d requests while everyone was current", n)
	}
	w.Sim.ApplyOutputs("net", outputs{"id": 2})
	awaitStale(t, w, `["app",["id"],true]`)
	if n := w.Sim.Count("GET /state-versions/*/outputs") + w.Sim.Count("GET /state-versions"); n != 3 {
		t.Errorf("%d requests, want the list and two states' outputs", n)
	}
	apptest.Equal(t, "impact", w.Get("~/workspaces/net/impact").Strings("items.#.[workspace.name,stale]"), `["app",true]`, `["db",false]`)
	apptest.Equal(t, "findings within a day", w.Get("~/findings?kind=stale_consumer").Strings("items"))

	w.Sim.AdvanceRun("app", "errored")
	apptest.Eventually(t, "its runs to be listed", func() bool { return w.Sim.Count(hcpsim.ListRuns) > 0 })
	awaitStale(t, w, `["app",["id"],true]`)
	w.Sim.AdvanceRun("app", "planned_and_finished")
	awaitStale(t, w)
}

func TestOutputsThatAreBeingProcessedAreAskedForAgain(t *testing.T) {
	t.Parallel()
	sim := estate(t)
	changeID(sim, time.Minute, 2)
	sim.Configure(func(o *hcpsim.Options) { o.UnprocessedSummaries = true })
	w := apptest.Start(t, apptest.Options{Sim: sim, Configure: readOutputs})
	apptest.Eventually(t, "the reason", func() bool {
		return strings.Contains(w.Get("~/stale").JSON("items.1.reason").String(), "still processing")
	})
	awaitStale(t, w, `["app",[],false]`, `["db",[],false]`)
	sim.Configure(func(o *hcpsim.Options) { o.UnprocessedSummaries = false })
	awaitStale(t, w, `["app",["id"],true]`)
}

func TestByDefaultNoOutputIsReadAndEveryOlderReaderMayBeStale(t *testing.T) {
	t.Parallel()
	sim := estate(t)
	changeID(sim, 3*day, 2)
	w := apptest.Start(t, apptest.Options{Sim: sim})
	awaitStale(t, w, `["app",[],false]`, `["db",[],false]`)
	apptest.Equal(t, "one consumer", w.Get("~/stale?select=name:db").Strings("items.#.consumer.name"), "db")
	apptest.Equal(t, "findings", w.Get("~/findings?kind=stale_consumer").Strings("items"))
	pagetest.By(t, w.Client).Open("~/workspaces/net").Shows(http.StatusOK, "app may be stale", "WEIR_READ_OUTPUTS=true")
	if n := sim.Count("GET /state-versions/*/outputs"); n > 0 {
		t.Errorf("%d requests for outputs", n)
	}
}

func TestAfterADayThereIsAFindingAndOneNotice(t *testing.T) {
	t.Parallel()
	texts := make(chan string, 10)
	chat := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		var body struct{ Text string }
		_ = json.NewDecoder(r.Body).Decode(&body)
		texts <- body.Text
	}))
	defer chat.Close()
	wantNotice := func(parts ...string) {
		t.Helper()
		apptest.Eventually(t, "a notice", func() bool { return len(texts) > 0 })
		if text := <-texts; strings.Count(text, "An output of") != 1 || slices.ContainsFunc(parts, func(part string) bool { return !strings.Contains(text, part) }) {
			t.Errorf("the notice %q, want one with %q", text, parts)
		}
	}
	options := apptest.Options{Sim: estate(t), Configure: func(cfg *app.Config) {
		readOutputs(cfg)
		cfg.NotifyURL = chat.URL
	}}
	changeID(options.Sim, 4*day, 2)
	w := apptest.Start(t, options)
	wantNotice("`net` in `acme`", "with it: `app`.", "/orgs/acme/workspaces/net#stale")
	found := w.Get("~/findings?kind=stale_consumer")
	apptest.Equal(t, "findings", found.Strings("items.#.message"), "app is stale: it uses id of net, which changed after its last plan.")
	pagetest.By(t, w.Client).Open("~/workspaces/net").Shows(http.StatusOK, "app stale net id 4 days ago", "weir replan --org acme impact:net")
	apptest.Eventually(t, "the notice to be dropped", func() bool {
		return strings.Contains(string(w.Get("/metrics").Body), `weir_queue_depth{queue="notices"} 0`)
	})

	// What was compared outlasts a restart, and upstream's dropping the old state.
	w.Stop()
	options.DatabaseURL = w.DatabaseURL
	options.Sim.DropEarlierStates("net")
	options.Sim.SetState("net", hcpsim.State{Age: 3 * day, Outputs: outputs{"id": 2, "cidr": "b"}})
	w = apptest.Start(t, options)
	w.Sync()
	awaitStale(t, w, `["app",["id"],true]`, `["db",["cidr"],true]`)
	wantNotice("with it: `db`.")
	apptest.Equal(t, "the first finding", w.Get("~/findings?kind=stale_consumer").Strings("items.#.id")[:1], found.JSON("items.0.id").String())
}
