// Package runtask is Weir as a run task: it takes the requests of runs, judges them and reports back. Package install sets it up.
package runtask

import (
	"log/slog"

	"github.com/weir/weir/internal/hcp"
	"github.com/weir/weir/internal/platform/jobs"
	"github.com/weir/weir/internal/service/catalog"
	"github.com/weir/weir/internal/service/check"
	"github.com/weir/weir/internal/service/reconcile"
	"github.com/weir/weir/internal/store"
)

// Path is where requests arrive.
const Path = "/webhooks/run-task"

// Options are the service's settings.
type Options struct {
	// UpstreamURL is the server that may send requests.
	UpstreamURL string
	// HostAliases are its other hosts, which the links in a request may name.
	HostAliases []string
	// Secret signs them.
	Secret string
	// TrustModules is that of a scan.
	TrustModules []string
}

// Service takes the requests of runs, on any replica.
type Service struct {
	store   *store.Store
	catalog *catalog.Catalog
	checks  *check.Service
	rules   *reconcile.Service
	log     *slog.Logger

	options Options
}

// New returns the service.
func New(st *store.Store, graphs *catalog.Catalog, checks *check.Service, rules *reconcile.Service, o Options, log *slog.Logger) *Service {
	return &Service{store: st, catalog: graphs, checks: checks, rules: rules, log: log, options: o}
}

// Job is the background work of checking runs.
func (s *Service) Job(lease *store.Lease, upstream hcp.Upstream) jobs.Job {
	w := &worker{Service: s, lease: lease, upstream: upstream}
	return jobs.Job{Queue: store.QueueChecks, Width: checksAtOnce, Next: w.next}
}
