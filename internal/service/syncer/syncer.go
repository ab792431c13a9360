// Package syncer copies the upstream API into the store, in small fetches that can each be resumed.
package syncer

import (
	"context"
	"log/slog"
	"slices"
	"sync/atomic"
	"time"

	"github.com/weir/weir/internal/hcp"
	"github.com/weir/weir/internal/platform/jobs"
	"github.com/weir/weir/internal/service/fetch"
	"github.com/weir/weir/internal/store"
)

// Config says what to read.
type Config struct {
	// Orgs is empty for all that the token sees.
	Orgs  []string
	Reach store.Reach
	// TrustModules holds patterns for the sources of outside modules that read nothing.
	TrustModules []string
}

// Syncer reads upstream while its server holds the upstream lock.
type Syncer struct {
	store    *store.Store
	upstream hcp.Upstream
	cfg      Config
	log      *slog.Logger
	// worked tells LogProgress that there may be something to say.
	worked chan struct{}
}

// New returns a syncer. Nothing is read until its jobs run.
func New(st *store.Store, upstream hcp.Upstream, cfg Config, log *slog.Logger) *Syncer {
	return &Syncer{store: st, upstream: upstream, cfg: cfg, log: log, worked: make(chan struct{}, 1)}
}

func (s *Syncer) source(org string) fetch.Source {
	return fetch.Source{Client: s.upstream.For(org), Org: org}
}

// worker is the syncer for one term of the lock.
type worker struct {
	*Syncer
	lease *store.Lease
	// configured says that the store has this server's settings. What was due under earlier ones must not run.
	configured atomic.Bool
	discoverAt atomic.Pointer[time.Time]
	// faults counts the fetches in a row that met a transient fault.
	faults atomic.Int64
}

// Jobs returns the background work for one term of the lock.
func (s *Syncer) Jobs(lease *store.Lease) []jobs.Job {
	w := &worker{Syncer: s, lease: lease}
	w.discoverAt.Store(&time.Time{})
	return []jobs.Job{
		{Queue: store.QueueDiscovery, Width: 1, Next: w.nextDiscovery},
		w.job(store.QueueListings, w.nextListings),
		w.job(store.QueueRefreshes, w.nextRefreshes),
		w.job(store.QueueReads, w.nextFetches),
		w.job(store.QueueStates, w.nextStates),
		w.job(store.QueueCode, w.nextCode),
		w.job(store.QueueTeams, w.nextTeams),
	}
}

func (w *worker) job(queue jobs.Queue, next func(context.Context) ([]jobs.Task, error)) jobs.Job {
	return jobs.Job{Queue: queue, Width: fetch.InFlight, Next: func(ctx context.Context) ([]jobs.Task, error) {
		if !w.configured.Load() {
			return nil, nil
		}
		return next(ctx)
	}}
}

// task gives a fetch its priority, and has progress logged after it.
func (w *worker) task(key string, priority hcp.Priority, run func(context.Context) error) jobs.Task {
	return jobs.Task{Key: key, Run: func(ctx context.Context) error {
		err := run(hcp.WithPriority(ctx, priority))
		select {
		case w.worked <- struct{}{}:
		default:
		}
		return err
	}}
}

func (w *worker) nextFetches(ctx context.Context) ([]jobs.Task, error) {
	due, err := w.lease.BackgroundFetches(ctx)
	return w.fetchTasks(due, false), err
}

func (w *worker) nextStates(ctx context.Context) ([]jobs.Task, error) {
	if !w.cfg.Reach.State {
		return nil, nil
	}
	urgent, err := w.lease.UrgentFetches(ctx)
	if err != nil {
		return nil, err
	}
	due, err := w.lease.BackgroundFetches(ctx)
	return w.fetchTasks(slices.Concat(urgent, due), true), err
}
