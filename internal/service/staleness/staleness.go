// Package staleness keeps a server's idea of who is stale up to date, and tells people of those who stay so.
// What is due follows from the graph, so a webhook and a sync both lead here by storing a new state or run.
package staleness

import (
	"context"
	"errors"
	"log/slog"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/weir/weir/internal/domain/mirror"
	"github.com/weir/weir/internal/domain/topology"
	"github.com/weir/weir/internal/hcp"
	"github.com/weir/weir/internal/platform/jobs"
	"github.com/weir/weir/internal/service/catalog"
	"github.com/weir/weir/internal/service/fetch"
	"github.com/weir/weir/internal/store"
)

const (
	// A graph is surveyed again once it has moved and rest has passed. After surveyLasts it is anyway, as a day may be up.
	rest, surveyLasts = 200 * time.Millisecond, time.Minute
	// fresh is the age up to which a producer's state is news, and goes before a sync.
	fresh = 10 * time.Minute
	// After a failure the wait doubles each time. A refusal may pass too, as when a permission is given, but takes longer to.
	firstRetry, firstRefusalRetry, lastRetry = 500 * time.Millisecond, 30 * time.Second, 30 * time.Minute
)

// Job is the background work of a server that reads outputs.
func Job(lease *store.Lease, graphs *catalog.Catalog, upstream hcp.Upstream, log *slog.Logger) jobs.Job {
	w := &worker{lease: lease, graphs: graphs, upstream: upstream, log: log, orgs: map[string]*survey{}}
	return jobs.Job{Queue: store.QueueOutputs, Width: fetch.InFlight, Next: w.next}
}

// worker remembers failures and notices in memory. A new holder of the lock tries each once more, which does no harm.
type worker struct {
	lease    *store.Lease
	graphs   *catalog.Catalog
	upstream hcp.Upstream
	log      *slog.Logger

	mu   sync.Mutex
	orgs map[string]*survey
}

// survey is what was due in one organization at one revision.
type survey struct {
	revision int64
	at       time.Time
	due      []fetch.StaleFetch
	// waits holds the fetches of due that have been made, by key.
	waits map[string]wait
	// lasting is the reads that have been stale for a day, and noticed those that the store is known to have.
	lasting, noticed []store.StaleRead
}

// wait keeps a fetch from being repeated: after a failure until a time, and after a success until the graph has its result.
type wait struct {
	failures int
	until    time.Time
	revision int64
}

func (w *worker) next(ctx context.Context) ([]jobs.Task, error) {
	orgs, err := w.lease.ActiveRevisions(ctx)
	if err != nil {
		return nil, err
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	var tasks []jobs.Task
	for _, org := range orgs {
		found, err := w.survey(ctx, org)
		if err != nil {
			return nil, err
		}
		tasks = append(tasks, w.tasks(org.Org, found)...)
	}
	return tasks, nil
}

// survey is called with mu held.
func (w *worker) survey(ctx context.Context, org mirror.Revisions) (*survey, error) {
	if w.orgs[org.Org] == nil {
		w.orgs[org.Org] = &survey{waits: map[string]wait{}}
	}
	s := w.orgs[org.Org]
	if age := time.Since(s.at); age < rest || age < surveyLasts && s.revision == org.Latest {
		return s, nil
	}
	settled, err := w.lease.Settled(ctx, org.Org)
	if err != nil {
		return nil, err
	}
	view, err := w.graphs.Latest(ctx, org.Org)
	if err != nil {
		return nil, err
	}
	s.revision, s.at, s.due = view.Org.Revision, time.Now(), fetch.StaleFetches(view.Graph, view.Edges())
	keys := map[string]bool{}
	for _, one := range s.due {
		keys[one.Key] = true
	}
	maps.DeleteFunc(s.waits, func(key string, _ wait) bool { return !keys[key] })
	news := slices.DeleteFunc(slices.Clone(s.due), func(one fetch.StaleFetch) bool { return !isNews(one.Workspace) })
	if !settled {
		// A sync finds a producer's readers one by one, and comparing for each would repeat the work. Its end may move no revision.
		s.due, s.at = news, s.at.Add(rest-surveyLasts)
		return s, nil
	}
	s.due = slices.Concat(news, slices.DeleteFunc(s.due, func(one fetch.StaleFetch) bool { return isNews(one.Workspace) }))
	s.lasting = lastingReads(view.Graph)
	return s, nil
}

func isNews(w *topology.Workspace) bool { return time.Since(w.State.CreatedAt) < fresh }

func lastingReads(g *topology.Graph) (reads []store.StaleRead) {
	for _, stale := range g.Stale(g.Workspaces()) {
		if stale.Lasting(time.Now()) {
			reads = append(reads, store.StaleRead{ProducerID: stale.Producer.ID, ConsumerID: stale.Consumer.ID, ChangedAt: stale.ChangedAt})
		}
	}
	return reads
}

// tasks is called with mu held.
func (w *worker) tasks(org string, s *survey) (tasks []jobs.Task) {
	for _, one := range s.due {
		if wait := s.waits[one.Key]; time.Now().After(wait.until) && s.revision >= wait.revision {
			tasks = append(tasks, jobs.Task{Key: org + "/" + one.Workspace.ID, Run: func(ctx context.Context) error { return w.fetch(ctx, org, s, one) }})
		}
	}
	// Waiting for the fetches lets one notice name all of a producer's consumers.
	if lasting := s.lasting; len(tasks) == 0 && !slices.Equal(lasting, s.noticed) {
		tasks = append(tasks, jobs.Task{Key: org, Run: func(ctx context.Context) error { return w.notice(ctx, org, s, lasting) }})
	}
	return tasks
}

func (w *worker) fetch(ctx context.Context, org string, s *survey, one fetch.StaleFetch) error {
	priority := hcp.Background
	if isNews(one.Workspace) {
		priority = hcp.Webhook
	}
	facts, failure := fetch.Source{Client: w.upstream.For(org), Org: org}.Stale(hcp.WithPriority(ctx, priority), one)
	if ctx.Err() != nil {
		return ctx.Err()
	}
	revision, err := w.lease.SaveStaleFacts(ctx, org, one.Workspace.ID, facts.Into)
	if err != nil {
		return err
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	next := wait{revision: revision}
	if failure != nil {
		w.log.DebugContext(ctx, "a fetch failed", "org", org, "workspace", one.Workspace.ID, "cause", failure)
		next.failures = s.waits[one.Key].failures + 1
		next.until = time.Now().Add(retryAfter(failure, next.failures))
	}
	s.waits[one.Key] = next
	return nil
}

func retryAfter(failure error, failures int) time.Duration {
	first := firstRefusalRetry
	if hcp.IsTransient(failure) || errors.Is(failure, fetch.ErrProcessing) || errors.Is(failure, fetch.ErrStateMissing) {
		first = firstRetry
	}
	return max(hcp.RetryAfter(failure), min(first<<min(failures-1, 12), lastRetry))
}

func (w *worker) notice(ctx context.Context, org string, s *survey, lasting []store.StaleRead) error {
	if err := w.lease.NoticeStale(ctx, org, lasting); err != nil {
		return err
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	s.noticed = lasting
	return nil
}
