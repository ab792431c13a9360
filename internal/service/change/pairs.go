package change

import (
	"context"
	"net/http"
	"slices"
	"time"

	"github.com/weir/weir/internal/domain/ledger"
	"github.com/weir/weir/internal/domain/plan"
	"github.com/weir/weir/internal/hcp"
	"github.com/weir/weir/internal/platform/jobs"
)

const (
	// maxSplits bounds the calls spent on finding the consumers that upstream refuses: enough for about ten.
	maxSplits = 64
	// secondLook is the wait before a write that was accepted and does not show counts as ignored.
	secondLook = 250 * time.Millisecond
)

// runPairs applies grants and revokes, each of a different consumer.
func (a *attempt) runPairs(ctx context.Context) error {
	if err := a.look(ctx); err != nil {
		return err
	}
	// A step that was sent and has taken effect is applied, whoever has lost their rights since.
	if a.Steps[0].Sent {
		if a.settlePairs(); len(a.pending()) == 0 {
			return nil
		}
	}
	if err := a.vet(ctx); err != nil {
		return err
	}
	a.settlePairs()
	steps := a.pending()
	if len(steps) == 0 {
		return nil
	}
	if err := a.markSent(ctx, steps...); err != nil {
		return err
	}
	refusals := a.sendPairs(ctx, steps)
	if err := a.readBackPairs(ctx, refusals); err != nil {
		return err
	}
	for _, step := range a.pending() {
		if err := refusals[step]; err != nil {
			a.retryOrFail(step, err, writeAttempts)
		} else {
			fail(step, errIgnored.Error())
		}
	}
	return nil
}

func (a *attempt) readBackPairs(ctx context.Context, refusals map[*ledger.Step]error) error {
	for again := true; ; again = false {
		if err := a.look(ctx); err != nil {
			return err
		}
		a.settlePairs()
		if !again || !slices.ContainsFunc(a.pending(), func(s *ledger.Step) bool { return refusals[s] == nil }) {
			return nil
		}
		jobs.Pause(ctx, secondLook)
	}
}

// settlePairs ends the pending steps that the latest read decides.
func (a *attempt) settlePairs() {
	listed := map[string]bool{}
	for _, c := range a.seen.List.Consumers {
		listed[c.ID] = true
	}
	for _, step := range a.pending() {
		switch {
		case a.seen.Sharing.Broad():
			fail(step, a.seen.Name+" has been given "+string(a.seen.Sharing)+" sharing from outside, so its consumer list is not in force.")
		case slices.Contains(a.seen.List.Hidden, step.Consumer):
			fail(step, step.ConsumerName+" is deleted or no longer visible to Weir's token.")
		case listed[step.Consumer] == (step.Action == plan.Grant):
			succeed(step)
		}
	}
}

// sendPairs makes one call per direction and batch, grants first, and returns the error that each step met.
func (a *attempt) sendPairs(ctx context.Context, steps []*ledger.Step) map[*ledger.Step]error {
	s := pairSender{attempt: a, refusals: map[*ledger.Step]error{}, splits: maxSplits}
	for _, action := range []plan.Action{plan.Grant, plan.Revoke} {
		alike := slices.DeleteFunc(slices.Clone(steps), func(step *ledger.Step) bool { return step.Action != action })
		for batch := range slices.Chunk(alike, batchSize) {
			s.send(ctx, batch)
		}
	}
	return s.refusals
}

type pairSender struct {
	*attempt
	refusals map[*ledger.Step]error
	splits   int
}

// send halves a batch that is refused, since one consumer that upstream does not know may be the cause.
func (s *pairSender) send(ctx context.Context, batch []*ledger.Step) {
	write := s.upstream.AddConsumers
	if batch[0].Action == plan.Revoke {
		write = s.upstream.RemoveConsumers
	}
	ids := make([]string, len(batch))
	for i, step := range batch {
		ids[i] = step.Consumer
	}
	err := write(ctx, s.ProducerID, ids)
	status := hcp.Status(err)
	if len(batch) > 1 && s.splits > 0 && (status == http.StatusNotFound || status == http.StatusUnprocessableEntity) {
		s.splits--
		s.send(ctx, batch[:len(batch)/2])
		s.send(ctx, batch[len(batch)/2:])
		return
	}
	for _, step := range batch {
		s.refusals[step] = err
	}
}
