package bench

import (
	"log/slog"
	"net/http"
	"slices"
	"testing"
	"time"

	"github.com/weir/weir/internal/app"
	"github.com/weir/weir/internal/hcpsim"
	"github.com/weir/weir/internal/store"
	"github.com/weir/weir/internal/testkit/apptest"
)

func withoutTriggers(cfg *app.Config) { cfg.ReadTriggers = false }

func BenchmarkRefreshBehindWebhooks(b *testing.B) {
	sim := apptest.SimWith(b, hcpsim.Options{})
	people, hooked := sim.AddNumbered("net", 5), sim.AddNumbered("app", 500)
	w := apptest.Start(b, apptest.Options{Sim: sim, Configure: withoutTriggers})
	sim.Configure(func(o *hcpsim.Options) { *o = limited })

	// This is all that the webhook receiver does with a delivery.
	db, err := store.Open(b.Context(), w.DatabaseURL, slog.New(slog.DiscardHandler))
	if err != nil {
		b.Fatal(err)
	}
	defer db.Close()
	for _, name := range hooked {
		if _, err := db.RequestRefresh(b.Context(), "acme", name, 0); err != nil {
			b.Fatal(err)
		}
	}
	slowest := slices.Max(sample(len(people), func(i int) { w.Post("~/workspaces/"+people[i]+"/refresh", nil).Want(http.StatusOK) }))
	report("A person's refresh behind 500 webhooks", "≤ 2 s", slowest <= 2*time.Second, "%s, the slowest of %d", ms(slowest), len(people))
}

func BenchmarkImpactOnALongChain(b *testing.B) {
	sim := apptest.SimWith(b, hcpsim.Options{})
	chain := sim.AddNumbered("link", 5001)
	for i, name := range chain[1:] {
		sim.SetSharing(name, hcpsim.Global)
		sim.SetReads(name, chain[i])
	}
	w := apptest.Start(b, apptest.Options{Sim: sim, Configure: withoutTriggers})
	var largest int
	var slowest time.Duration
	for cursor, more := "", true; more; more = cursor != "" {
		var page *apptest.Reply
		slowest = max(slowest, timed(func() {
			page = w.Get("~/workspaces/" + chain[0] + "/impact?limit=1000&cursor=" + cursor).Want(http.StatusOK)
		}))
		if !page.JSON("items.999.path_cut").Bool() {
			b.Fatal("a long path is not marked as cut")
		}
		largest, cursor = max(largest, len(page.Body)), page.JSON("next_cursor").String()
	}
	report("Impact on a chain of 5,000 reads, 1,000 to a page", "≤ 10 MB a page", largest <= 10e6, "%.1f MB and %s at most", float64(largest)/1e6, ms(slowest))
}
