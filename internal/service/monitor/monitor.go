// Package monitor serves /metrics: this server's counters, and gauges read from the database at each scrape.
package monitor

import (
	"context"
	"errors"
	"log/slog"
	"math"
	"net/http"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"github.com/weir/weir/internal/domain/finding"
	"github.com/weir/weir/internal/domain/ledger"
	"github.com/weir/weir/internal/domain/mirror"
	"github.com/weir/weir/internal/domain/problem"
	"github.com/weir/weir/internal/domain/rights"
	"github.com/weir/weir/internal/platform/httpguard"
	"github.com/weir/weir/internal/service/auth"
	"github.com/weir/weir/internal/service/catalog"
	"github.com/weir/weir/internal/service/triage"
	"github.com/weir/weir/internal/store"
)

// scrapeTimeout is half of what Prometheus allows by default.
const scrapeTimeout = 5 * time.Second

var statuses = []ledger.ChangeStatus{
	ledger.ChangeProposed, ledger.ChangeAwaitingCode, ledger.ChangeRejected, ledger.ChangeQueued, ledger.ChangeApplying,
	ledger.ChangeApplied, ledger.ChangePartial, ledger.ChangeFailed,
}

// Handler serves the metrics to viewers of all organizations. It needs auth's middleware before it.
func Handler(counters *prometheus.Registry, db *store.Store, views *catalog.Catalog, triaged *triage.Service, log *slog.Logger) http.Handler {
	counters.MustRegister(prometheus.NewCounterFunc(
		prometheus.CounterOpts{Name: "weir_graph_builds_total", Help: "Times that this server built an organization's graph."},
		func() float64 { return float64(views.Builds()) }))
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		refusal := auth.Refusal(r.Context())
		if refusal == nil {
			refusal, _ = errors.AsType[*problem.Error](auth.From(r.Context()).RequireView(rights.AllOrgs))
		}
		if refusal != nil {
			httpguard.WriteProblem(w, r, refusal)
			return
		}
		ctx, cancel := context.WithTimeout(r.Context(), scrapeTimeout)
		defer cancel()
		state, err := measure(ctx, db, views, triaged)
		if err != nil {
			log.ErrorContext(ctx, "read the database for metrics", "error", err, "request_id", httpguard.RequestID(ctx))
			state = newGauges()
		}
		state.add("weir_database_up", "1 if this scrape could read the database. If not, the gauges that come from it are absent.").
			WithLabelValues().Set(flag(err == nil))
		promhttp.HandlerFor(prometheus.Gatherers{counters, state}, promhttp.HandlerOpts{}).ServeHTTP(w, r)
	})
}

// gauges lasts for one scrape, so that nothing stale is ever reported.
type gauges struct{ *prometheus.Registry }

func newGauges() gauges { return gauges{prometheus.NewRegistry()} }

func (g gauges) add(name, help string, labels ...string) *prometheus.GaugeVec {
	return promauto.With(g).NewGaugeVec(prometheus.GaugeOpts{Name: name, Help: help}, labels)
}

func measure(ctx context.Context, db *store.Store, views *catalog.Catalog, triaged *triage.Service) (gauges, error) {
	g := newGauges()
	tally, err := db.Tally(ctx)
	if err != nil {
		return g, err
	}
	orgs, err := db.Organizations(ctx)
	if err != nil {
		return g, err
	}
	g.addWork(tally, orgs)
	g.addSync(tally, orgs)
	return g, g.addFindings(ctx, views, triaged, orgs)
}

func (g gauges) addWork(tally store.Tally, orgs []mirror.Organization) {
	g.add("weir_upstream_lock_held", "1 if some replica holds the upstream lock, and so does the background work.").
		WithLabelValues().Set(flag(tally.LockHeld))
	depth := g.add("weir_queue_depth", "Work that waits or is under way.", "queue")
	for queue, n := range tally.Depths {
		depth.WithLabelValues(string(queue)).Set(float64(n))
	}
	changes := g.add("weir_changes", "Stored changes, by status.", "org", "status")
	for _, org := range orgs {
		for _, status := range statuses {
			changes.WithLabelValues(org.Name, string(status)).Set(float64(tally.Changes[org.Name][status]))
		}
	}
}

func (g gauges) addSync(tally store.Tally, orgs []mirror.Organization) {
	age := g.add("weir_sync_age_seconds", "Time since the workspace list was last read to its end; +Inf if it never was.", "org")
	failing := g.add("weir_sync_failing", "1 if the workspace list cannot be read, or is not believed.", "org")
	failed := g.add("weir_sync_failed_reads", "Facts of single workspaces whose latest read failed.", "org")
	workspaces := g.add("weir_workspaces", "Workspaces in the mirror.", "org")
	for _, org := range orgs {
		seconds := math.Inf(1)
		if org.ListedAt != nil {
			seconds = max(0, time.Since(*org.ListedAt).Seconds())
		}
		age.WithLabelValues(org.Name).Set(seconds)
		failing.WithLabelValues(org.Name).Set(flag(org.Sync.State == mirror.SyncFailing))
		failed.WithLabelValues(org.Name).Set(float64(tally.FailedReads[org.Name]))
		workspaces.WithLabelValues(org.Name).Set(float64(org.Workspaces))
	}
}

func (g gauges) addFindings(ctx context.Context, views *catalog.Catalog, triaged *triage.Service, orgs []mirror.Organization) error {
	open := g.add("weir_findings", "Findings that nobody has dismissed.", "org", "kind", "severity")
	for _, org := range orgs {
		view, err := views.Open(ctx, auth.From(ctx), org.Name)
		if err != nil {
			return err
		}
		findings, err := triaged.Findings(ctx, view, triage.FindingFilter{})
		if err != nil {
			return err
		}
		for _, kind := range finding.Kinds() {
			for _, severity := range []finding.Severity{finding.High, finding.Medium, finding.Low} {
				open.WithLabelValues(org.Name, string(kind), string(severity))
			}
		}
		for _, f := range findings {
			open.WithLabelValues(org.Name, string(f.Kind), string(f.Severity)).Inc()
		}
	}
	return nil
}

func flag(b bool) float64 {
	if b {
		return 1
	}
	return 0
}
