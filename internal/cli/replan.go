package cli

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/weir/weir/internal/domain/topology"
	"github.com/weir/weir/internal/service/replan"
	"github.com/weir/weir/internal/service/snapshot"
)

const maxParallelism = 100

// Replan is the command that runs stale consumers.
type Replan struct {
	Selector    []string      `arg:"" help:"The workspaces that may run, such as tag:env=prod or impact:net-prod."`
	Apply       bool          `env:"WEIR_APPLY" group:"Runs" help:"Confirm each plan, unless it destroys something, needs an override, or is of code that has not been applied before."`
	Parallelism int           `env:"WEIR_PARALLELISM" default:"3" group:"Runs" help:"Queue no run while this many are planning or applying. At most 100."`
	Timeout     time.Duration `env:"WEIR_TIMEOUT" default:"30m" group:"Runs" help:"How long to wait for the runs. They go on afterwards."`
	DryRun      bool          `env:"WEIR_DRY_RUN" group:"Runs" help:"Show what would run, and queue nothing. Exit with 2 if there is something to do."`
	AutoApprove bool          `env:"WEIR_AUTO_APPROVE" group:"Runs" help:"Queue without asking. It confirms no plan: that is --apply."`
	Source      `embed:""`
}

// Help is shown by --help.
func (*Replan) Help() string {
	return examples("It always uses your own upstream token, and never a Weir server. Each workspace is queued at most once, after its producers, "+
		"and only if an output that it uses changed or may have. It exits with 2 if a run failed or still waits, or a stale workspace cannot run.",
		"weir replan tag:env=prod --dry-run", "weir replan impact:net-prod", "weir replan 'name:*' --apply --auto-approve --timeout 2h")
}

// Run shows what is stale, asks, and follows the runs.
func (r *Replan) Run(ctx context.Context, console Console) error {
	out := r.printer(console)
	if err := r.checkFlags(); err != nil {
		return out.finish(nil, err)
	}
	var following atomic.Bool
	snap, err := r.ownSnapshot(ctx, out, &following)
	if err != nil {
		return out.finish(nil, err)
	}
	defer snap.Close()
	job, err := replan.Prepare(ctx, snap, replan.Options{Selector: r.selector(), Apply: r.Apply, Parallelism: r.Parallelism})
	if err != nil {
		return out.finish(nil, err)
	}
	for _, note := range snap.Notes() {
		out.warn(note)
	}
	view := &replanView{out: out, job: job, org: snap.Org(), apply: r.Apply}
	turns := job.Turns()
	view.preview(turns)
	switch {
	case r.DryRun:
		return view.finish(turns, outcomeDryRun, nil)
	case !slices.ContainsFunc(turns, topology.Turn.Open):
		return view.finish(turns, outcomeEnded, nil)
	case !r.AutoApprove:
		if err := view.ask(ctx); err != nil {
			return out.finish(nil, err)
		}
	}
	following.Store(true)
	limited, cancel := context.WithTimeout(ctx, r.Timeout)
	defer cancel()
	err = job.Run(limited, view.show)
	view.show(job.Turns(), nil)
	view.erase()
	outcome := outcomeEnded
	switch {
	case err != nil && ctx.Err() != nil:
		outcome, err = outcomeInterrupted, nil
	case err != nil && limited.Err() != nil:
		outcome, err = outcomeTimedOut, nil
	case err != nil:
		outcome = outcomeError
	}
	return view.finish(job.Turns(), outcome, err)
}

func (r *Replan) selector() string { return strings.Join(r.Selector, " ") }

func (r *Replan) checkFlags() error {
	switch {
	case r.Parallelism < 1 || r.Parallelism > maxParallelism:
		return fmt.Errorf("--parallelism is %d: give a number from 1 to %d", r.Parallelism, maxParallelism)
	case r.Timeout <= 0:
		return fmt.Errorf("--timeout is %v: give a time to wait, such as 30m", r.Timeout)
	case r.JSON && !r.AutoApprove && !r.DryRun:
		return errors.New("with --json there is no way to ask: add --auto-approve or --dry-run")
	}
	return replan.CheckSelector(r.selector())
}

// ownSnapshot asks upstream even where a server is given. Its progress stops showing once the runs are being followed.
func (r *Replan) ownSnapshot(ctx context.Context, out *printer, following *atomic.Bool) (*snapshot.Snapshot, error) {
	options, err := r.options(out)
	if err != nil {
		return nil, err
	}
	showProgress := options.Progress
	options.Progress = func(progress snapshot.Progress) {
		if !following.Load() {
			showProgress(progress)
		}
	}
	snap, err := snapshot.Take(ctx, options)
	if errors.Is(err, snapshot.ErrNoToken) {
		err = fmt.Errorf("%w. A replan needs your own upstream token, as a Weir server never queues a run", err)
	}
	return snap, err
}
