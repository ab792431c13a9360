package install

import (
	"context"
	"errors"
	"time"

	"github.com/weir/weir/internal/domain/problem"
	"github.com/weir/weir/internal/hcp"
	"github.com/weir/weir/internal/platform/jobs"
	"github.com/weir/weir/internal/store"
)

const (
	width = 4
	// maxAttempts, with waits that double from a second, outlasts about four minutes of outage.
	maxAttempts = 9
)

// writer brings upstream to what one row asks for. It lists first, so that no repeat or retry installs twice.
type writer interface {
	write(context.Context, store.Installation) (now store.Installed, wrote bool, err error)
}

// Jobs is the background work of Install and Remove, for the server that holds the upstream lock.
func (s *Service) Jobs(lease *store.Lease, upstream hcp.Upstream) []jobs.Job {
	return []jobs.Job{
		job(lease, Webhook, webhookWriter{s.options.Endpoints[Webhook], lease, upstream}),
		job(lease, RunTask, &taskWriter{Endpoint: s.options.Endpoints[RunTask], store: s.store, lease: lease, upstream: upstream, found: map[string]foundTask{}}),
	}
}

func job(lease *store.Lease, callback Callback, w writer) jobs.Job {
	return jobs.Job{Queue: callback.Queue(), Width: width, Next: func(ctx context.Context) (tasks []jobs.Task, err error) {
		due, err := lease.DueInstallations(ctx, callback)
		for _, i := range due {
			tasks = append(tasks, jobs.Task{Key: i.Org + "/" + i.SubjectID, Run: func(ctx context.Context) error { return carryOut(ctx, lease, w, i) }})
		}
		return tasks, err
	}}
}

func carryOut(ctx context.Context, lease *store.Lease, w writer, i store.Installation) error {
	now, wrote, err := w.write(ctx, i)
	switch {
	case err == nil:
		return lease.FinishInstallation(ctx, i, now, wrote)
	case errors.Is(err, errProjectRefuses):
		return lease.SpreadInstallation(ctx, i)
	case ctx.Err() != nil || !forAdmins(err):
		return err
	case hcp.IsTransient(err) && i.Attempts+1 < maxAttempts:
		return lease.FailInstallation(ctx, i, err.Error(), max(time.Second<<i.Attempts, hcp.RetryAfter(err)))
	}
	return lease.FailInstallation(ctx, i, err.Error(), 0)
}

// forAdmins tells an error that an admin should see from one of the database, after which the row simply stays due.
func forAdmins(err error) bool {
	_, upstream := errors.AsType[*hcp.Error](err)
	return upstream || problem.Code(err) != ""
}

func cannot(format string, args ...any) error {
	return problem.New(problem.Conflict, "cannot_install", format, args...)
}
