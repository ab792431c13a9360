package change

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/weir/weir/internal/domain/ledger"
	"github.com/weir/weir/internal/domain/plan"
	"github.com/weir/weir/internal/domain/topology"
	"github.com/weir/weir/internal/hcp"
	"github.com/weir/weir/internal/platform/jobs"
)

// While readers may be denied, a call gets gapTimeout and is repeated gapRetries times, gapPause apart.
const (
	gapTimeout = 5 * time.Second
	gapRetries = 2
	gapPause   = 100 * time.Millisecond
)

// sharingAttempt applies one set_sharing step: flip, add, remove the rest, read back.
type sharingAttempt struct {
	*attempt
	step *ledger.Step
	// denying says that this attempt flipped the mode, or may have, and failed to grant.
	denying bool
}

func (a *sharingAttempt) run(ctx context.Context) error {
	if a.step.RollingBack {
		return a.resumeRollback(ctx)
	}
	err := a.advance(ctx)
	if a.seen != nil && a.step.Sent {
		a.step.After = a.access()
	}
	if isFault(err) && a.mustRollBack(err) {
		return a.beginRollback(ctx, err)
	}
	return err
}

func (a *sharingAttempt) advance(ctx context.Context) error {
	step := a.step
	if err := a.look(ctx); err != nil {
		return err
	}
	if step.Sent && a.concluded() {
		return nil
	}
	// Once flipped, the step finishes or goes back, whatever has happened to rights or rules.
	if !step.Sent || a.seen.Sharing == step.Before.Sharing {
		if err := a.vet(ctx); err != nil || step.Status != ledger.StepPending {
			return err
		}
	}
	if !step.Sent {
		if step.Before = a.access(); a.reached() {
			step.After = step.Before
			succeed(step)
			return nil
		}
	}
	from := *a.seen
	if err := a.markSent(ctx, step); err != nil {
		return err
	}
	if err := a.readBack(ctx, a.admit(ctx, from)); err != nil || step.Status != ledger.StepPending {
		return err
	}
	// Only now can a list that lay dormant be seen, and nobody waits for it to be trimmed.
	extra := a.extra()
	if err := a.record(ctx); err != nil {
		return err
	}
	if err := a.readBack(ctx, a.inBatches(ctx, a.upstream.RemoveConsumers, extra)); err != nil || step.Status != ledger.StepPending {
		return err
	}
	return fault{errIgnored}
}

// admit sets the mode and adds the consumers, back to back.
func (a *sharingAttempt) admit(ctx context.Context, from topology.AccessSighting) error {
	if a.narrows() {
		ctx = hcp.WithPriority(ctx, hcp.Gap)
	}
	var err error
	if from.Sharing != a.target() {
		err = a.setMode(ctx, a.target())
	}
	if err == nil {
		err = a.inBatches(ctx, a.upstream.AddConsumers, from.List.Lacks(a.step.Consumers))
	}
	a.denying = a.narrows() && err != nil
	return err
}

// readBack settles the step if a read shows it done. It returns a fault unless only the removals are left.
func (a *sharingAttempt) readBack(ctx context.Context, writeErr error) error {
	looking := ctx
	if a.denying {
		var cancel context.CancelFunc
		looking, cancel = context.WithTimeout(ctx, gapTimeout)
		defer cancel()
	}
	switch err := a.look(looking); {
	case ctx.Err() != nil:
		return ctx.Err()
	case err != nil && a.denying:
		return fault{writeErr}
	case err != nil:
		return err
	case a.concluded():
		return nil
	case a.seen.Sharing != a.target() || len(a.missing()) > 0:
		return fault{cmp.Or(writeErr, errIgnored)}
	case writeErr != nil:
		return fault{writeErr}
	}
	return nil
}

// concluded settles a step that was sent, if the latest read leaves nothing to do.
func (a *sharingAttempt) concluded() bool {
	switch mode := a.seen.Sharing; {
	case a.reached():
		succeed(a.step)
	case mode != a.step.Before.Sharing && mode != a.target():
		fail(a.step, fmt.Sprintf("%s was given %s sharing from outside while this step ran, so Weir leaves it alone.", a.seen.Name, mode))
	default:
		return false
	}
	return true
}

func (a *sharingAttempt) setMode(ctx context.Context, mode topology.Sharing) error {
	return a.call(ctx, func(ctx context.Context) error {
		_, err := a.upstream.SetSharing(ctx, a.ProducerID, mode)
		return err
	})
}

func (a *sharingAttempt) inBatches(ctx context.Context, write func(context.Context, string, []string) error, ids []string) error {
	for batch := range slices.Chunk(ids, batchSize) {
		if err := a.call(ctx, func(ctx context.Context) error { return write(ctx, a.ProducerID, batch) }); err != nil {
			return err
		}
	}
	return nil
}

// call repeats a write of a narrowing step at once, as its readers cannot wait for the next attempt.
func (a *sharingAttempt) call(ctx context.Context, write func(context.Context) error) error {
	if !a.narrows() {
		return write(ctx)
	}
	for retries := 0; ; retries++ {
		limited, cancel := context.WithTimeout(ctx, gapTimeout)
		err := write(limited)
		cancel()
		if !hcp.IsTransient(err) || retries == gapRetries || !jobs.Pause(ctx, gapPause) {
			return err
		}
	}
}

// narrows reports whether the step has a gap: grants that can be made only after the flip.
func (a *sharingAttempt) narrows() bool {
	return a.step.Before.Sharing.Broad() && a.step.Consumers != nil
}

func (a *sharingAttempt) target() topology.Sharing {
	return cmp.Or(a.step.Sharing, a.step.Before.Sharing)
}

func (a *sharingAttempt) reached() bool {
	return a.seen.Sharing == a.target() && len(a.missing())+len(a.extra()) == 0
}

func (a *sharingAttempt) missing() []string { return a.seen.List.Lacks(a.step.Consumers) }

func (a *sharingAttempt) extra() []string {
	if a.step.Consumers == nil {
		return nil
	}
	return topology.Without(a.seen.List.IDs(), a.step.Consumers)
}

func (a *sharingAttempt) access() *plan.Access {
	ids := a.seen.List.IDs()
	slices.Sort(ids)
	return &plan.Access{Sharing: a.seen.Sharing, Consumers: ids}
}
