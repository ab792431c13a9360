package replan

import (
	"context"
	"net/http"
	"time"

	"github.com/weir/weir/internal/domain/topology"
	"github.com/weir/weir/internal/hcp"
)

// act queues or confirms. A decision that rests on an old look is not carried out: it looks again, for the next one to rest on.
func (r *Replan) act(ctx context.Context, t *track, turn topology.Turn) error {
	switch {
	case time.Since(t.checkedAt) > freshBeats*r.beat:
		return r.check(ctx, t, turn.Status == topology.TurnToQueue)
	case turn.Status == topology.TurnToQueue:
		return r.queue(ctx, t)
	}
	return r.confirm(ctx, t.find(turn.Run.ID))
}

func (r *Replan) check(ctx context.Context, t *track, toQueue bool) error {
	for _, each := range append([]*track{t}, t.producers...) {
		if each == t || time.Since(each.readAt) > freshBeats*r.beat {
			if err := r.reread(ctx, each); err != nil {
				return err
			}
		}
	}
	// A workspace names only its current run. Another may be pending behind one that has just ended, or be a trigger's.
	if toQueue && (len(t.runs) > 0 || !t.workspace.TriggersKnown || !r.unansweredTrigger(t).IsZero()) {
		if err := r.findPending(ctx, t); err != nil {
			return err
		}
	}
	// Comparing outputs can take a while, which must not count against the look.
	if err := r.refresh(ctx); err != nil {
		return err
	}
	t.checkedAt = time.Now()
	return nil
}

// findPending spends one of the 30 run lists of a minute to find the runs that are under way.
func (r *Replan) findPending(ctx context.Context, t *track) error {
	runs, err := r.client.RecentRuns(ctx, t.workspace.ID)
	if refused(err) {
		t.obstacle = sentence(err)
		return nil
	}
	for _, run := range runs {
		if run.Active() && t.find(run.ID) == nil {
			if err := r.readRun(ctx, t, run.ID); err != nil {
				return err
			}
		}
	}
	return err
}

// queue sends one request at most for a workspace, unless upstream says that it did nothing.
func (r *Replan) queue(ctx context.Context, t *track) error {
	run, err := r.client.QueueRun(ctx, t.workspace.Ref(), message)
	switch {
	case err == nil:
		r.keep(t, run).QueuedBy, t.checkedAt = topology.ByThisReplan, time.Time{}
	case refused(err):
		t.obstacle = sentence(err)
		return nil
	case hcp.IsTransient(err) && hcp.Status(err) != http.StatusTooManyRequests:
		t.lostAt, t.checkedAt = time.Now(), time.Time{}
		t.obstacle = sentence(err) + " The run may exist all the same, so Weir did not ask twice. Replan it again."
	}
	return err
}

// confirm may be repeated after a lost reply, as upstream refuses to confirm a run twice.
func (r *Replan) confirm(ctx context.Context, run *watch) error {
	err := r.client.ConfirmRun(ctx, run.ID, "Confirmed by weir replan --apply")
	switch {
	case err == nil || hcp.Status(err) == http.StatusConflict:
		run.confirmedAt = time.Now()
	case refused(err):
		run.Refusal = sentence(err)
	default:
		return err
	}
	return nil
}
