package syncer_test

import (
	"slices"
	"testing"
	"time"

	"github.com/weir/weir/internal/app"
	"github.com/weir/weir/internal/hcpsim"
	"github.com/weir/weir/internal/testkit/apptest"
	"github.com/weir/weir/internal/testkit/hcpsimtest"
)

func TestFaultsLoseNothingAndStopNobodyElse(t *testing.T) {
	t.Parallel()
	for name, fault := range map[string]hcpsim.Fault{
		"429":       hcpsim.TooManyRequests("0.01"),
		"500":       hcpsim.Status(500),
		"dropped":   hcpsim.Drop(),
		"truncated": hcpsim.Truncate(),
		"HTML 502":  hcpsim.HTMLPage(502),
		"HTML 200":  hcpsim.HTMLPage(200),
		"no list":   hcpsim.Body(200, "{}"),
		"hang":      hcpsim.Hang(),
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			sim := apptest.SimWith(t, hcpsim.Options{}, "app", "db", "net")
			sim.Grant("net", "app")
			w := apptest.Start(t, apptest.Options{Sim: sim, Configure: func(cfg *app.Config) { cfg.Timeout = time.Second }})

			sim.Grant("net", "db")
			sim.Grant("db", "app")
			fix := sim.Fail(hcpsim.ListConsumers.For("net"), hcpsim.Always, fault)
			w.Sync()
			apptest.Eventually(t, "the other producer to sync", func() bool { return slices.Equal(w.Consumers("db"), []string{"app"}) })
			equal(t, "consumers during the fault", w.Consumers("net"), "app")
			wantNote(t, w, "The cause for net: could not list the consumers of net")

			fix()
			apptest.Eventually(t, "the read to be tried again", func() bool { return len(w.History()) == 2 })
			equal(t, "history", w.History(), "outside grant_added db app", "outside grant_added net db")
		})
	}
}

func TestPromiseUnknownIsUnknownUntilRead(t *testing.T) {
	t.Parallel()
	sim := apptest.SimWith(t, hcpsim.Options{}, "app", "net")
	sim.Grant("net", "app")
	fix := sim.Fail(hcpsim.ListConsumers.For("net"), hcpsim.Always, hcpsim.Status(503))
	w := start(t, sim)
	wantFields(t, w.Get("~/workspaces/net/consumers/app"), "allowed", "null")
	wantFields(t, w.Get("~/workspaces/net"), "grants_known", "false")

	fix()
	apptest.Eventually(t, "the grant", func() bool { return w.Get("~/workspaces/net/consumers/app").JSON("allowed").Bool() })
	equal(t, "history, as a late first read is still a baseline", w.History())
}

func TestSyncResumesAfterARestart(t *testing.T) {
	t.Parallel()
	sim := apptest.SimWith(t, hcpsim.Options{})
	names := sim.AddNumbered("app", 40)
	pause := sim.PauseBefore(hcpsim.ListConsumers.For(names[20]))
	options := apptest.Options{Sim: sim, NoWait: true, Configure: noTriggers}
	w := apptest.Start(t, options)
	hcpsimtest.Await(t, pause)
	apptest.Eventually(t, "all but one to be read", func() bool { return w.Get("~").JSON("sync.done").Int() == 39 })
	wantFields(t, w.Get("~"), "sync.state", `"running"`, "sync.total", "40", "sync.completed_at", "null")
	w.Stop()
	pause.Abort()

	sim.ResetRequests()
	options.DatabaseURL, options.NoWait = w.DatabaseURL, false
	apptest.Start(t, options)
	if lists, reads := sim.Count(hcpsim.ListWorkspaces), sim.Count(hcpsim.ListConsumers); lists != 0 || reads != 1 {
		t.Errorf("after the restart: %d listings and %d consumer reads, want only the one that was left", lists, reads)
	}
}
