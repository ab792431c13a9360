package change

import (
	"context"
	"errors"
	"slices"

	"github.com/weir/weir/internal/domain/ledger"
	"github.com/weir/weir/internal/domain/mirror"
	"github.com/weir/weir/internal/domain/plan"
	"github.com/weir/weir/internal/domain/topology"
	"github.com/weir/weir/internal/hcp"
	"github.com/weir/weir/internal/store"
)

// attempt is one try at a producer's next steps. It may end at any point, as in a crash:
// the next starts from a fresh fetch and from what this one committed.
type attempt struct {
	*Service
	*store.Write
	lease *store.Lease
	// seen is the latest fetch of the producer, or nil if that failed or something was sent since.
	seen *mirror.AccessSighting
	// saved says that seen has been committed.
	saved bool
	// settings is the workspace as last fetched, and ticket was drawn before that.
	settings mirror.Sighting
	ticket   store.Ticket
}

func (a *attempt) client() *hcp.Client { return a.upstream.For(a.Change.Org) }

// fault marks an error as upstream's, which decides the fate of steps. Any other error only ends the attempt.
type fault struct{ error }

func (f fault) Unwrap() error { return f.error }

func isFault(err error) bool {
	_, ok := errors.AsType[fault](err)
	return ok
}

func (s *Service) apply(ctx context.Context, lease *store.Lease, due store.DueWrite) error {
	if err := s.try(ctx, lease, due); !errors.Is(err, store.ErrCancelled) {
		return err
	}
	return nil
}

func (s *Service) try(ctx context.Context, lease *store.Lease, due store.DueWrite) error {
	ctx = hcp.WithPriority(ctx, hcp.Interactive)
	write, err := lease.Hold(ctx, due)
	if err != nil {
		return err
	}
	a := &attempt{Service: s, Write: write, lease: lease}
	for _, step := range a.Steps {
		step.Attempts++
		if step.Sent && step.Error == "" {
			// The last attempt was cut short, perhaps with a call under way.
			step.CallsInDoubt = max(step.CallsInDoubt, 1)
		}
	}
	if step := a.Steps[0]; step.Action == plan.SetSharing {
		err = (&sharingAttempt{attempt: a, step: step}).run(ctx)
	} else {
		err = a.runPairs(ctx)
	}
	if isFault(err) {
		a.afterFault(err)
	} else if err != nil {
		return err
	}
	a.nameWorkspaces()
	if err := lease.Release(ctx, write, a.seen, a.ticket); err != nil {
		return err
	}
	a.logOutcome(ctx)
	return nil
}

// look fetches the producer's mode and grants.
func (a *attempt) look(ctx context.Context) error {
	if err := a.setAside(ctx); err != nil {
		return err
	}
	ticket, err := a.lease.Ticket(ctx)
	if err != nil {
		return err
	}
	known, err := a.lease.KnownGrants(ctx, a.Change.Org, a.ProducerID)
	if err != nil {
		return err
	}
	seen, err := a.client().Access(ctx, a.Change.Org, a.ProducerID, a.expectation(known))
	if seen.ID != "" {
		a.settings, a.ticket = seen.Sighting, ticket
	}
	if err != nil {
		// The mode may have been fetched although the list was not, and history needs it.
		if a.Mode == nil && seen.ID != "" {
			a.Mode = &seen.Sighting
		}
		return fault{err}
	}
	if a.Mode != nil && a.Mode.Sharing == seen.Sharing {
		a.Mode = nil
	}
	a.seen, a.saved = &seen, false
	return nil
}

// setAside forgets the latest fetch, which is about to be outdated. It is committed first,
// because it may be the only one to show what a step did while that step can still be credited.
func (a *attempt) setAside(ctx context.Context) (err error) {
	if a.seen != nil && !a.saved {
		err = a.record(ctx)
	}
	a.seen = nil
	return err
}

// expectation tells the fetch which consumers Weir has just removed. It would otherwise read each one that left the list, to see if it was deleted.
func (a *attempt) expectation(known store.KnownGrants) hcp.Expectation {
	broad := known.Sharing.Broad()
	var sought, removed []string
	for _, step := range a.pending() {
		switch {
		case step.Action == plan.SetSharing && step.Sent:
			broad = step.Sharing.Broad() || step.RollingBack
			sought = step.Consumers
			if sought != nil {
				removed = topology.Without(known.Consumers, step.Consumers)
			}
		case step.Action == plan.Revoke && step.Sent:
			removed = append(removed, step.Consumer)
		case step.Action == plan.Revoke, step.Action == plan.Grant && step.Sent:
			sought = append(sought, step.Consumer)
		}
	}
	return hcp.Expectation{Broad: broad, Known: topology.Without(known.Consumers, removed), Sought: slices.Concat(sought, removed)}
}

// record commits the steps and the latest fetch, so that the graph shows it and history has it.
func (a *attempt) record(ctx context.Context) error {
	err := a.lease.Record(ctx, a.Write, a.seen, a.ticket)
	a.saved = err == nil
	return err
}

// markSent commits, before the first call, that what changes from here on is Weir's doing.
func (a *attempt) markSent(ctx context.Context, steps ...*ledger.Step) error {
	if err := a.setAside(ctx); err != nil {
		return err
	}
	for _, step := range steps {
		if !step.Sent {
			step.Sent, step.Attempts = true, 1
		}
	}
	return a.record(ctx)
}

func (a *attempt) pending() []*ledger.Step {
	return slices.DeleteFunc(slices.Clone(a.Steps), func(s *ledger.Step) bool { return s.Status != ledger.StepPending })
}

func (a *attempt) logOutcome(ctx context.Context) {
	log := a.log.With("org", a.Change.Org, "change", a.Change.ID, "producer", a.Steps[0].ProducerName)
	if i := slices.IndexFunc(a.Steps, func(s *ledger.Step) bool { return s.Error != "" }); i >= 0 {
		log.WarnContext(ctx, "a step did not go through", "status", a.Steps[i].Status, "cause", a.Steps[i].Error)
	} else {
		log.InfoContext(ctx, "steps applied", "steps", len(a.Steps))
	}
}
