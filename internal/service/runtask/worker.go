package runtask

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/weir/weir/internal/domain/problem"
	"github.com/weir/weir/internal/domain/verdict"
	"github.com/weir/weir/internal/hcp"
	"github.com/weir/weir/internal/platform/jobs"
	"github.com/weir/weir/internal/prose"
	"github.com/weir/weir/internal/store"
	"github.com/weir/weir/internal/terraform/tarball"
)

const (
	// Most of a check is waiting. The memory for its archive is admitted apart, by size.
	checksAtOnce = 32

	// lifetime is how long upstream waits for a verdict. Judging ends after judgingTime, to leave time for saying so.
	lifetime    = 10 * time.Minute
	judgingTime = 8 * time.Minute
	maxJudgings = 4
	maxPause    = 30 * time.Second

	// maxOutcomes is the most problems that a callback carries. The check's page has the rest.
	maxOutcomes = 100
)

// worker checks runs, on the server that holds the upstream lock.
type worker struct {
	*Service
	lease    *store.Lease
	upstream hcp.Upstream
}

func (w *worker) next(ctx context.Context) ([]jobs.Task, error) {
	due, err := w.lease.DueChecks(ctx)
	tasks := make([]jobs.Task, len(due))
	for i, id := range due {
		tasks[i] = jobs.Task{Key: id, Run: func(ctx context.Context) error { return w.run(ctx, id) }}
	}
	return tasks, err
}

func (w *worker) run(ctx context.Context, id string) error {
	c, due, err := w.lease.BeginCheck(ctx, id)
	if !due {
		return err
	}
	if c.Verdict == nil {
		v, err := w.judgeInTime(ctx, c)
		if ctx.Err() != nil {
			return ctx.Err()
		} else if err != nil && mayPass(err) && c.Attempts < maxJudgings {
			return w.lease.PostponeCheck(ctx, c.Check, pause(c, err))
		}
		w.conclude(ctx, &c.Check, v, err)
		if err := w.lease.SaveVerdict(ctx, c.Check); err != nil {
			return err
		}
		c.Attempts = 1
	}
	return w.report(ctx, c)
}

func cannot(format string, args ...any) error {
	return problem.New(problem.Conflict, "cannot_judge", format, args...)
}

func (w *worker) judgeInTime(ctx context.Context, c store.OpenCheck) (verdict.Verdict, error) {
	if c.Attempts > maxJudgings {
		return verdict.Verdict{}, cannot("Weir was stopped each time that it tried.")
	}
	ctx, cancel := context.WithTimeout(hcp.WithPriority(ctx, hcp.Awaited), judgingTime-c.Age)
	defer cancel()
	v, err := w.judge(ctx, c)
	if err != nil && ctx.Err() != nil {
		err = cannot("There was no verdict within 8 minutes of the request. Weir may have been down.")
	}
	return v, err
}

// shown reports whether an error's text is fit for the run's page. Any other is Weir's own fault, or its database's.
func shown(err error) bool {
	_, upstream := errors.AsType[*hcp.Error](err)
	return upstream || problem.Code(err) != "" || errors.Is(err, tarball.ErrRefused)
}

// mayPass reports whether another attempt could do better.
func mayPass(err error) bool {
	p, isProblem := errors.AsType[*problem.Error](err)
	return !shown(err) || hcp.IsTransient(err) || isProblem && (p.Kind == problem.Unavailable || p.Kind == problem.Upstream)
}

func pause(c store.OpenCheck, err error) time.Duration {
	return min(maxPause, max(time.Second<<min(c.Attempts-1, 5)/2, hcp.RetryAfter(err)))
}

// conclude gives a check its verdict, or the reason why there is none. That fails the task, and its enforcement
// level decides whether the run goes on.
func (w *worker) conclude(ctx context.Context, c *verdict.Check, v verdict.Verdict, err error) {
	c.Verdict = &v
	switch {
	case err == nil && v.Passed:
		c.Status = verdict.Passed
	case err == nil:
		c.Status = verdict.Failed
	default:
		c.Status, c.Verdict, c.Failure = verdict.Unjudged, &verdict.Verdict{}, prose.Clean(err.Error())
		if !shown(err) {
			c.Failure = "Weir met an internal error. Its log has the cause."
		}
		w.log.WarnContext(ctx, "a run could not be checked", "check", c.ID, "org", c.Org, "workspace", c.Run.Workspace.Name, "cause", err)
	}
}

// report sends the stored verdict until upstream takes it, refuses it, or has stopped waiting.
func (w *worker) report(ctx context.Context, c store.OpenCheck) error {
	if c.Age > lifetime {
		c.Undelivered = "The run stopped waiting after 10 minutes. " + c.Undelivered
		return w.lease.FinishCheck(ctx, c.Check)
	}
	err := w.upstream.For(c.Org).AsRun(c.Access.Token).Report(ctx, c.Access.CallbackURL, w.result(c))
	if ctx.Err() != nil {
		return ctx.Err()
	}
	c.Undelivered = ""
	if err != nil {
		c.Undelivered = "Weir " + err.Error() + "."
	}
	if hcp.IsTransient(err) {
		return w.lease.PostponeCheck(ctx, c.Check, pause(c, err))
	}
	return w.lease.FinishCheck(ctx, c.Check)
}

func (w *worker) result(c store.OpenCheck) hcp.TaskResult {
	r := hcp.TaskResult{Passed: c.Verdict.Passed, Message: c.Message(), URL: w.checks.Site(c.Org) + "/checks/" + c.ID}
	if !c.Access.Outcomes {
		return r
	}
	// The check's own page lists the problems that are older than the run's code.
	groups, _ := c.Verdict.Shown(verdict.Display{})
	for i, group := range groups[:min(len(groups), maxOutcomes)] {
		p, whole := group[0], verdict.Display{Repository: group[0].Repository, All: true}
		o := hcp.Outcome{
			ID: fmt.Sprint(p.Code, "-", i+1), Description: p.Message, Body: group.Markdown(whole), URL: cmp.Or(p.URL, r.URL),
			Level: string(p.Severity), Severity: "Warning", Status: "New",
		}
		if p.Consumer != nil && len(group) == 1 {
			o.Description += " (" + strings.TrimSpace(p.Consumer.Name+" "+p.FileLine()) + ")"
		}
		if p.Severity == verdict.Error {
			o.Severity = "Error"
		}
		r.Outcomes = append(r.Outcomes, o)
	}
	return r
}
