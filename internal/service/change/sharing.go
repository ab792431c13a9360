package change

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/weir/weir/internal/domain/ledger"
	"github.com/weir/weir/internal/domain/plan"
	"github.com/weir/weir/internal/domain/topology"
)

// sharingAttempt applies one set_sharing step: flip, add, remove the rest, read back.
type sharingAttempt struct {
	*attempt
	step *ledger.Step
	// denying says that readers may be locked out: this attempt switched the mode, or may have, and its grants failed.
	denying bool
}

func (a *sharingAttempt) run(ctx context.Context) error {
	if a.step.RollingBack {
		return a.resumeRollback(ctx)
	}
	err := a.advance(ctx)
	switch {
	case !isFault(err):
	case a.mustRollBack(err):
		err = a.beginRollback(ctx, err)
	case a.seen != nil && a.admitted() && len(a.extra()) > 0:
		err = fault{fmt.Errorf("%s has explicit sharing and the consumers that were asked for, but Weir could not remove %s from its list: %w",
			a.seen.Name, a.names(a.extra()), err)}
	}
	if err != nil && !isFault(err) && a.denying {
		a.rollBackUnrecorded(ctx)
	}
	return err
}

// look also notes what a step that was sent has come to.
func (a *sharingAttempt) look(ctx context.Context) error {
	err := a.attempt.look(ctx)
	if err == nil && a.step.Sent {
		a.step.After = a.access()
		a.denying = a.denying && !a.admitted()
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
		if err := a.vet(ctx); err != nil || step.Status != ledger.StepPending || a.RetryIn > 0 {
			return err
		}
	}
	if !step.Sent {
		step.Before = a.access()
		if a.reached() {
			step.After = step.Before
			step.Succeed()
			return nil
		}
		if err := a.requireConsumerLists(ctx); err != nil {
			return err
		}
	}
	from := *a.seen
	if err := a.markSent(ctx, step); err != nil {
		return err
	}
	if err := a.readBack(ctx, a.admit(ctx, from)); err != nil || step.Status != ledger.StepPending {
		return err
	}
	// The list that upstream kept under broad sharing can be read only after the switch. Trimming it is not urgent, as no reader waits for that.
	extra := a.extra()
	if err := a.setAside(ctx); err != nil {
		return err
	}
	if err := a.readBack(ctx, a.trim(ctx, extra)); err != nil || step.Status != ledger.StepPending {
		return err
	}
	return fault{errIgnored}
}

// readBack settles the step if a fetch shows it done. It returns a fault unless only the removals are left.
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

// concluded settles a step that was sent, if the latest fetch leaves nothing to do.
func (a *sharingAttempt) concluded() bool {
	switch mode := a.seen.Sharing; {
	case a.reached():
		a.step.Succeed()
	case mode != a.step.Before.Sharing && mode != a.target() && !a.step.HalfSwitched(mode):
		a.step.Fail(fmt.Sprintf("%s was switched to %s sharing outside Weir while this step ran, so Weir leaves it alone.", a.seen.Name, mode))
	default:
		return false
	}
	return true
}

// narrows reports whether readers are denied for a moment, because their grants can be made only after the mode is switched.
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
	extra := topology.Without(a.seen.List.IDs(), a.step.Consumers)
	if before := a.step.Before; a.step.Assumes != nil && !before.Sharing.Broad() {
		// The plan did not show the removal of a grant that was made while the step ran.
		return topology.Without(extra, topology.Without(extra, before.Consumers))
	}
	return extra
}

// admitted reports whether the last fetch that succeeded showed explicit sharing with every consumer that was asked for.
func (a *sharingAttempt) admitted() bool {
	after := a.step.After
	return after != nil && !after.Sharing.Broad() && after.Sharing == a.target() && len(topology.Without(a.step.Consumers, after.Consumers)) == 0
}

// names spells out some of the consumers in the latest fetch.
func (a *sharingAttempt) names(ids []string) string {
	var names []string
	for _, c := range a.seen.List.Consumers {
		if slices.Contains(ids, c.ID) {
			names = append(names, c.Name)
		}
	}
	slices.Sort(names)
	return plan.List(names)
}

func (a *sharingAttempt) access() *plan.Access {
	ids := a.seen.List.IDs()
	slices.Sort(ids)
	return &plan.Access{Sharing: a.seen.Sharing, Consumers: ids}
}
