package change

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/weir/weir/internal/domain/ledger"
	"github.com/weir/weir/internal/hcp"
)

const (
	// narrowAttempts is how often a flipped step is tried while nobody is known to be denied.
	narrowAttempts = 3
	// rollbackAttempts lasts about a minute and a half. The finding is raised at the first failure.
	rollbackAttempts = 12

	rollbackFailed = " Putting the old mode back failed too, so readers may be denied: "
)

// mustRollBack reports whether a step that met a fault may be flipped, and should not be left so.
func (a *sharingAttempt) mustRollBack(err error) bool {
	switch {
	case !a.step.Sent || !a.narrows() || a.seen != nil && a.seen.Sharing.Broad():
		return false
	case a.seen == nil && a.denying, a.seen != nil && len(a.missing()) > 0:
		return true
	}
	return !hcp.IsTransient(err) || a.step.Attempts >= narrowAttempts
}

func (a *sharingAttempt) beginRollback(ctx context.Context, cause error) error {
	a.step.RollingBack, a.step.Attempts = true, 1
	a.step.Error = "Narrowing could not be finished: " + cause.Error() + "."
	if err := a.record(ctx); err != nil {
		return err
	}
	return a.rollBack(ctx)
}

// resumeRollback looks first, since someone may have mended the producer by hand.
func (a *sharingAttempt) resumeRollback(ctx context.Context) error {
	a.step.Error, _, _ = strings.Cut(a.step.Error, rollbackFailed)
	if err := a.look(ctx); err == nil && a.atRest() {
		return nil
	} else if err != nil && !isFault(err) {
		return err
	}
	return a.rollBack(ctx)
}

func (a *sharingAttempt) rollBack(ctx context.Context) error {
	ctx = hcp.WithPriority(ctx, hcp.Gap)
	writeErr := a.setMode(ctx, a.step.Before.Sharing)
	if writeErr != nil {
		// The grants are the other way to let readers in. The read below tells whether they took.
		_ = a.inBatches(ctx, a.upstream.AddConsumers, a.step.Consumers)
	}
	readErr := a.look(ctx)
	if readErr == nil && a.atRest() || readErr != nil && !isFault(readErr) {
		return readErr
	}
	cause := cmp.Or(writeErr, readErr, errIgnored)
	a.RollbackFailed = true
	why := a.step.Error + rollbackFailed + cause.Error()
	if mayPass(cause) && (a.seen == nil || a.step.Attempts < rollbackAttempts) {
		a.retry(a.step, why)
	} else {
		fail(a.step, why)
	}
	return nil
}

// atRest settles a step that is rolling back, if the latest read shows that nobody is left half served.
func (a *sharingAttempt) atRest() bool {
	a.step.After = a.access()
	if a.seen.Sharing != a.step.Before.Sharing {
		return a.concluded()
	}
	a.step.Status = ledger.StepRolledBack
	a.step.Error += fmt.Sprintf(" Weir put %s sharing back.", a.seen.Sharing)
	return true
}
