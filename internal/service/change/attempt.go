package change

import (
	"context"
	"errors"
	"net/http"
	"slices"
	"time"

	"github.com/weir/weir/internal/domain/ledger"
	"github.com/weir/weir/internal/domain/plan"
	"github.com/weir/weir/internal/domain/topology"
	"github.com/weir/weir/internal/hcp"
	"github.com/weir/weir/internal/platform/jobs"
	"github.com/weir/weir/internal/store"
)

const (
	producersInFlight = 4
	// batchSize is the most consumers in one call. Upstream documents no cap.
	batchSize = 100

	// The wait between attempts doubles from firstRetry to maxRetry, so a step that meets only
	// transient faults is given up after about 4 seconds, or 30 if nothing could be sent.
	firstRetry    = 250 * time.Millisecond
	maxRetry      = 16 * time.Second
	writeAttempts = 5
	readAttempts  = 8
)

var errIgnored = errors.New("the upstream API accepted the call, but reading back does not show it; " +
	"check that the token's team is admin of the producer and can read the consumer")

// Job applies accepted changes, for one term of the upstream lock.
func (s *Service) Job(lease *store.Lease) jobs.Job {
	return jobs.Job{Queue: store.QueueChanges, Width: producersInFlight, Next: func(ctx context.Context) ([]jobs.Task, error) {
		writes, err := lease.DueWrites(ctx)
		tasks := make([]jobs.Task, len(writes))
		for i, due := range writes {
			tasks[i] = jobs.Task{Key: due.Org + "/" + due.ProducerID, Run: func(ctx context.Context) error { return s.apply(ctx, lease, due) }}
			// Sharing a key, producers narrow one at a time.
			if due.Narrows {
				tasks[i].Key = "narrow"
			}
		}
		return tasks, err
	}}
}

// attempt is one try at a producer's next steps. It may end at any point, as in a crash:
// the next starts from a fresh read and from what this one committed.
type attempt struct {
	*Service
	*store.Write
	lease *store.Lease
	// seen is the latest read of the producer, or nil if that failed or something was sent since.
	seen   *topology.AccessSighting
	ticket store.Ticket
}

// fault marks an error as upstream's, which decides the fate of steps. Any other error only ends the attempt.
type fault struct{ error }

func (f fault) Unwrap() error { return f.error }

func isFault(err error) bool {
	_, ok := errors.AsType[fault](err)
	return ok
}

func (s *Service) apply(ctx context.Context, lease *store.Lease, due store.DueWrite) error {
	ctx = hcp.WithPriority(ctx, hcp.Interactive)
	write, err := lease.Hold(ctx, due)
	if err != nil {
		return err
	}
	a := &attempt{Service: s, Write: write, lease: lease}
	for _, step := range a.Steps {
		step.Attempts++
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
	if err := lease.Release(ctx, write, a.seen, a.ticket); err != nil {
		return err
	}
	a.logOutcome(ctx)
	return nil
}

// look reads the producer's mode and grants.
func (a *attempt) look(ctx context.Context) error {
	a.seen = nil
	ticket, err := a.lease.Ticket(ctx)
	if err != nil {
		return err
	}
	known, err := a.lease.KnownGrants(ctx, a.Change.Org, a.ProducerID)
	if err != nil {
		return err
	}
	seen, err := a.upstream.Access(ctx, a.Change.Org, a.ProducerID, a.expectation(known))
	if err != nil {
		return fault{err}
	}
	a.seen, a.ticket = &seen, ticket
	return nil
}

// expectation spares the direct read of each consumer that Weir itself has just asked to remove.
func (a *attempt) expectation(known store.KnownGrants) hcp.Expectation {
	broad := known.Sharing.Broad()
	var sought, removed []string
	for _, step := range a.pending() {
		switch {
		case step.Action == plan.SetSharing && step.Sent:
			broad = step.Sharing.Broad() || step.RollingBack
			if sought = step.Consumers; sought != nil {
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

// record commits the steps and the latest read, so that the graph shows it and history has it.
func (a *attempt) record(ctx context.Context) error {
	return a.lease.Record(ctx, a.Write, a.seen, a.ticket)
}

// markSent commits, before the first call, that what changes from here on is Weir's doing.
func (a *attempt) markSent(ctx context.Context, steps ...*ledger.Step) error {
	for _, step := range steps {
		if !step.Sent {
			step.Sent, step.Attempts = true, 1
		}
	}
	a.seen = nil
	return a.record(ctx)
}

func (a *attempt) pending() []*ledger.Step {
	return slices.DeleteFunc(slices.Clone(a.Steps), func(s *ledger.Step) bool { return s.Status != ledger.StepPending })
}

// afterFault decides for each pending step whether to try again.
func (a *attempt) afterFault(err error) {
	for _, step := range a.pending() {
		switch unknown := step.Sent && a.seen == nil; {
		case unknown && mayPass(err):
			// What was sent may have been carried out, and only a read can tell.
			a.retry(step, err.Error())
		case unknown:
			fail(step, "The call was sent, but its result is unknown: "+err.Error())
		case step.Sent:
			a.retryOrFail(step, err, writeAttempts)
		default:
			a.retryOrFail(step, err, readAttempts)
		}
	}
}

// mayPass reports a fault that time, or a restart with a new token, can end.
func mayPass(err error) bool {
	return hcp.IsTransient(err) || hcp.Status(err) == http.StatusUnauthorized
}

func (a *attempt) retryOrFail(step *ledger.Step, err error, attempts int) {
	if hcp.IsTransient(err) && step.Attempts < attempts {
		a.retry(step, err.Error())
	} else {
		fail(step, err.Error())
	}
}

func (a *attempt) retry(step *ledger.Step, why string) {
	step.Error = why
	a.RetryIn = max(a.RetryIn, min(maxRetry, firstRetry<<min(step.Attempts-1, 10)))
}

func fail(step *ledger.Step, why string) { step.Status, step.Error = ledger.StepFailed, why }

// succeed settles a step whose result a read has shown.
func succeed(step *ledger.Step) {
	step.Status, step.Error = ledger.StepUnchanged, ""
	if step.Sent {
		step.Status = ledger.StepApplied
	}
}

func (a *attempt) logOutcome(ctx context.Context) {
	log := a.log.With("org", a.Change.Org, "change", a.Change.ID, "producer", a.Steps[0].ProducerName)
	if i := slices.IndexFunc(a.Steps, func(s *ledger.Step) bool { return s.Error != "" }); i >= 0 {
		log.WarnContext(ctx, "a step did not go through", "status", a.Steps[i].Status, "cause", a.Steps[i].Error)
	} else {
		log.InfoContext(ctx, "steps applied", "steps", len(a.Steps))
	}
}
