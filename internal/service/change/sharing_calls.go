package change

import (
	"context"
	"fmt"
	"net/http"
	"slices"
	"time"

	"github.com/weir/weir/internal/domain/mirror"
	"github.com/weir/weir/internal/domain/topology"
	"github.com/weir/weir/internal/hcp"
	"github.com/weir/weir/internal/platform/jobs"
)

// While readers may be denied, a call gets gapTimeout and is repeated gapRetries times, gapPause apart.
// The switch and the grants together get gapLimit, and a second more for each batch.
const (
	gapTimeout = 5 * time.Second
	gapRetries = 2
	gapPause   = 100 * time.Millisecond
	gapLimit   = 30 * time.Second
)

// requireConsumerLists keeps a producer from going explicit on a server where nobody could then be granted.
func (a *sharingAttempt) requireConsumerLists(ctx context.Context) error {
	if !a.seen.Sharing.Broad() || a.target().Broad() || a.hasConsumerLists.Load() {
		return nil
	}
	err := a.client().ProbeConsumers(ctx, a.ProducerID)
	if hcp.IsNotFound(err) {
		return fault{fmt.Errorf("%s keeps its %s sharing, because %w", a.seen.Name, a.seen.Sharing, hcp.ErrNoConsumerList)}
	}
	// Any other fault says nothing about the server, and the step deals with it if it lasts.
	a.hasConsumerLists.Store(err == nil)
	return nil
}

// admit sets the mode and adds the consumers, back to back.
func (a *sharingAttempt) admit(ctx context.Context, from mirror.AccessSighting) error {
	missing := from.List.Lacks(a.step.Consumers)
	if a.narrows() {
		// The grants are already stored as part of the step, so they are sent even if the database fails after the switch.
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(context.WithoutCancel(ctx), gapLimit+time.Duration(len(missing)/batchSize)*time.Second)
		defer cancel()
		ctx = hcp.WithPriority(ctx, hcp.Gap)
	}
	var err error
	if from.Sharing != a.target() {
		err = a.setMode(ctx, a.target())
	}
	if err == nil {
		err = a.grant(ctx, missing)
	}
	a.denying = a.narrows() && err != nil
	return err
}

// setMode keeps the mode that the reply shows, so that history has the switch even if no fetch succeeds after it.
func (a *sharingAttempt) setMode(ctx context.Context, mode topology.Sharing) error {
	return a.call(ctx, func(ctx context.Context) error {
		shown, err := a.client().SetSharing(ctx, a.ProducerID, mode)
		if shown != "" && a.settings.ID != "" {
			a.settings.Sharing = shown
			a.Mode = new(a.settings)
		}
		return err
	})
}

// grant stops at the first error: a rollback is then quicker than the remaining calls.
func (a *sharingAttempt) grant(ctx context.Context, ids []string) error {
	for batch := range slices.Chunk(ids, batchSize) {
		if err := a.call(ctx, func(ctx context.Context) error { return a.client().AddConsumers(ctx, a.ProducerID, batch) }); err != nil {
			return err
		}
	}
	return nil
}

// trim removes as many of the consumers as upstream allows, and returns the first error.
func (a *sharingAttempt) trim(ctx context.Context, ids []string) error {
	s := newSender(http.StatusForbidden, http.StatusNotFound, http.StatusUnprocessableEntity)
	s.send(ids, func(batch []string) error {
		return a.call(ctx, func(ctx context.Context) error { return a.client().RemoveConsumers(ctx, a.ProducerID, batch) })
	})
	for _, id := range ids {
		if s.errs[id] != nil {
			return s.errs[id]
		}
	}
	return nil
}

// call repeats a write of a narrowing step at once, as its readers cannot wait for the next attempt.
func (a *sharingAttempt) call(ctx context.Context, write func(context.Context) error) error {
	counted := func(ctx context.Context) error {
		err := write(ctx)
		if fateUnknown(err) {
			a.step.CallsInDoubt++
		}
		return err
	}
	if !a.narrows() {
		return counted(ctx)
	}
	for retries := 0; ; retries++ {
		limited, cancel := context.WithTimeout(ctx, gapTimeout)
		err := counted(limited)
		cancel()
		if !hcp.IsTransient(err) || retries == gapRetries || !jobs.Pause(ctx, gapPause) {
			return err
		}
	}
}
