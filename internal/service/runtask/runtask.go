// Package runtask is Weir as a run task: it takes the requests of runs, judges them, reports back, and installs itself.
package runtask

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"fmt"
	"log/slog"
	"strings"

	"github.com/weir/weir/internal/hcp"
	"github.com/weir/weir/internal/platform/jobs"
	"github.com/weir/weir/internal/service/catalog"
	"github.com/weir/weir/internal/service/check"
	"github.com/weir/weir/internal/service/reconcile"
	"github.com/weir/weir/internal/store"
)

// Path is where requests arrive.
const Path = "/webhooks/run-task"

// The levels of enforcement.
const (
	Advisory  = "advisory"
	Mandatory = "mandatory"
)

// Options are the service's settings.
type Options struct {
	// PublicURL is Weir's address, and UpstreamURL that of the server which has to reach it.
	PublicURL, UpstreamURL string
	// Secret signs requests. If it is empty, one is generated and stored.
	Secret string
	// Strict fails a run that Weir cannot judge.
	Strict   bool
	ReadOnly bool
	// TrustModules is that of a scan.
	TrustModules []string
}

// Service takes the requests of runs and of admins, on any replica.
type Service struct {
	store   *store.Store
	catalog *catalog.Catalog
	checks  *check.Service
	rules   *reconcile.Service
	log     *slog.Logger

	options             Options
	url, secret, digest string
}

// New returns the service, and settles its secret.
func New(ctx context.Context, st *store.Store, graphs *catalog.Catalog, checks *check.Service, rules *reconcile.Service, o Options, log *slog.Logger) (*Service, error) {
	s := &Service{store: st, catalog: graphs, checks: checks, rules: rules, log: log, options: o, url: strings.TrimRight(o.PublicURL, "/") + Path, secret: o.Secret}
	if s.secret == "" {
		var err error
		if s.secret, err = st.RunTaskSecret(ctx, rand.Text()+rand.Text()); err != nil {
			return nil, fmt.Errorf("store the run task's secret: %w", err)
		}
	}
	s.digest = fmt.Sprintf("%x", sha256.Sum256([]byte(s.secret)))
	return s, nil
}

// Jobs is the background work: checking runs, and installing the task.
func (s *Service) Jobs(lease *store.Lease, upstream hcp.Upstream) []jobs.Job {
	w := &worker{Service: s, lease: lease, upstream: upstream, unpacked: make(chan struct{}, archivesAtOnce)}
	in := &installer{Service: s, lease: lease, upstream: upstream, found: map[string]foundTask{}}
	return []jobs.Job{
		{Queue: store.QueueChecks, Width: checksAtOnce, Next: w.next},
		{Queue: store.QueueRunTasks, Width: installWidth, Next: in.next},
	}
}
