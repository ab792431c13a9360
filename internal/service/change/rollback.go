package change

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/weir/weir/internal/domain/ledger"
	"github.com/weir/weir/internal/hcp"
	"github.com/weir/weir/internal/store"
)

const (
	// narrowAttempts is how often a flipped step is tried while nobody is known to be denied.
	narrowAttempts = 3
	// rollbackAttempts lasts about a minute and a half. The finding is raised at the first failure.
	rollbackAttempts = 12

	rollbackFailed = " Putting the old mode back failed too, so readers may be denied: "
	rolledBack     = " Weir put "
)

// mustRollBack reports whether a step that met a fault may be flipped, and should not be left so.
func (a *sharingAttempt) mustRollBack(err error) bool {
	switch {
	case a.step.HalfSwitched(a.settings.Sharing):
		return true
	case !a.step.Sent || !a.narrows() || a.seen != nil && a.seen.Sharing.Broad():
		return false
	case a.admitted():
		// A consumer that could not be removed is no reason to open the state to everyone again.
		return false
	case a.seen != nil || a.denying:
		return true
	}
	return !hcp.IsTransient(err) || a.step.Attempts >= narrowAttempts
}

func (a *sharingAttempt) beginRollback(ctx context.Context, cause error) error {
	a.step.RollingBack, a.step.Attempts = true, 1
	a.step.Error = "Narrowing could not be finished: " + cause.Error() + "."
	if a.step.HalfSwitched(a.settings.Sharing) {
		a.step.Error = fmt.Sprintf("The server turned %s sharing off but did not turn %s sharing on, so it may not support that mode.",
			a.step.Before.Sharing, a.step.Sharing)
	}
	if err := a.record(ctx); err != nil {
		return err
	}
	return a.rollBack(ctx)
}

// resumeRollback looks first, since someone may have fixed the producer by hand.
func (a *sharingAttempt) resumeRollback(ctx context.Context) error {
	a.step.Error, _, _ = strings.Cut(a.step.Error, rollbackFailed)
	a.step.Error, _, _ = strings.Cut(a.step.Error, rolledBack)
	if err := a.look(ctx); err == nil && a.atRest() {
		return nil
	} else if err != nil && !isFault(err) {
		return err
	}
	return a.rollBack(ctx)
}

func (a *sharingAttempt) rollBack(ctx context.Context) error {
	if err := a.setAside(ctx); err != nil {
		return err
	}
	ctx = hcp.WithPriority(ctx, hcp.Gap)
	writeErr := a.setMode(ctx, a.step.Before.Sharing)
	if writeErr != nil {
		// The grants are the other way to let readers in. The fetch below tells whether they took.
		_ = a.grant(ctx, a.step.Consumers)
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
		a.step.Fail(why)
	}
	return nil
}

// rollBackUnrecorded lets readers back in when the grants have failed and the database cannot take note of a rollback.
// Whoever resumes the step finds the old mode, and starts again.
func (a *sharingAttempt) rollBackUnrecorded(ctx context.Context) {
	ctx = hcp.WithPriority(context.WithoutCancel(ctx), hcp.Gap)
	asking, cancel := context.WithTimeout(ctx, time.Second)
	defer cancel()
	if errors.Is(a.record(asking), store.ErrFenced) {
		return // Another server has taken the step over.
	}
	if err := a.setMode(ctx, a.step.Before.Sharing); err != nil {
		a.log.ErrorContext(ctx, "readers may be denied until this step is resumed", "change", a.Change.ID, "producer", a.step.ProducerName, "error", err)
	}
}

// atRest ends a step that is rolling back, if the latest fetch shows either the old mode or the finished switch.
func (a *sharingAttempt) atRest() bool {
	if a.seen.Sharing != a.step.Before.Sharing {
		return a.concluded()
	}
	a.step.Status = ledger.StepRolledBack
	a.step.Error += rolledBack + string(a.seen.Sharing) + " sharing back."
	return true
}
