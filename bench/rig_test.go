package bench

import (
	"context"
	"log/slog"
	"testing"
	"time"

	"github.com/weir/weir/internal/hcpsim"
	"github.com/weir/weir/internal/platform/localpg"
	"github.com/weir/weir/internal/testkit/apptest"
	"github.com/weir/weir/internal/testkit/browser"
	"github.com/weir/weir/internal/testkit/hcpsimtest"
	"github.com/weir/weir/internal/testkit/pgtest"
)

const (
	rateLimit     = 30
	webhookSecret = "the-webhook-secret-of-the-benchmark"
)

var limited = hcpsim.Options{RateLimit: rateLimit, Latency: 50 * time.Millisecond}

// rig is a Weir process with an upstream and a Postgres of its own.
type rig struct {
	*apptest.Process
	org     hcpsim.Org
	started time.Time
}

func simulate(b *testing.B, options hcpsim.Options, org hcpsim.Org) *hcpsimtest.Sim {
	sim := hcpsimtest.Start(b, options)
	sim.Load(org)
	return sim
}

// database has the settings of real use: unlike that of tests, it waits for the disk.
func database(b *testing.B) string {
	postgres, err := localpg.Start(b.Context(), pgtest.Dir(b), slog.New(slog.DiscardHandler))
	if err != nil {
		b.Fatal(err)
	}
	b.Cleanup(func() {
		if err := postgres.Stop(context.Background()); err != nil {
			b.Error(err)
		}
	})
	return postgres.URL()
}

// start returns once the process listens. Its clock runs from before the process exists.
func start(b *testing.B, options hcpsim.Options, org hcpsim.Org, env ...string) *rig {
	apptest.Command(b) // Builds the binary.
	o := apptest.Options{Sim: simulate(b, options, org), DatabaseURL: database(b), NoWait: true}
	r := &rig{org: org, started: time.Now()}
	r.Process = apptest.Exec(b, o, append(env, "WEIR_LOG_LEVEL=info", "WEIR_WEBHOOK_SECRET="+webhookSecret)...)
	return r
}

// awaitSync returns the time from the start to the end of the sync, as the server has it.
func (r *rig) awaitSync() time.Duration {
	for {
		if sync := r.Get("~").JSON("sync"); sync.Get("state").String() == "idle" {
			return sync.Get("completed_at").Time().Sub(r.started)
		}
		time.Sleep(250 * time.Millisecond)
	}
}

// name spreads its answers over the whole organization.
func (r *rig) name(i int) string { return r.org.Workspaces[i*7919%len(r.org.Workspaces)].Name }

// explicit lists the producers that take grants.
func (r *rig) explicit() (names []string) {
	for _, w := range r.org.Workspaces {
		if r.Sim.Sharing(w.Name) == hcpsim.Explicit {
			names = append(names, w.Name)
		}
	}
	return names
}

// awaitDrawing waits until the graph page shows at least one box.
func awaitDrawing(tab *browser.Browser) {
	tab.Until(`document.querySelector(".graph-page[data-drawn]:not([aria-busy])") && ` + canvas + `.nodes(".box").length > 0`)
}

const canvas = `document.querySelector(".canvas")._cyreg.cy`
