package change

import (
	"cmp"
	"context"
	"net/http"
	"slices"
	"time"

	"github.com/weir/weir/internal/domain/ledger"
	"github.com/weir/weir/internal/domain/plan"
	"github.com/weir/weir/internal/platform/jobs"
)

// secondLook is the wait before a write that was accepted and does not show counts as ignored.
const secondLook = 250 * time.Millisecond

// runPairs applies grants and revokes, each of a different consumer.
func (a *attempt) runPairs(ctx context.Context) error {
	if err := a.look(ctx); err != nil {
		return err
	}
	// A step that was sent and has taken effect is applied, whoever has lost their rights since.
	if a.Steps[0].Sent {
		a.settlePairs()
		if len(a.pending()) == 0 {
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
		a.retryOrFail(step, cmp.Or(refusals[step], errIgnored), writeAttempts)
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

// settlePairs ends the pending steps that the latest fetch decides.
func (a *attempt) settlePairs() {
	listed := map[string]bool{}
	for _, c := range a.seen.List.Consumers {
		listed[c.ID] = true
	}
	for _, step := range a.pending() {
		switch {
		case a.seen.Sharing.Broad():
			step.Fail(a.seen.Name + " was switched to " + string(a.seen.Sharing) + " sharing outside Weir, so its consumer list is not in force.")
		case slices.Contains(a.seen.List.Hidden, step.Consumer):
			step.Fail(step.ConsumerName + " is deleted or no longer visible to Weir's token.")
		case listed[step.Consumer] == (step.Action == plan.Grant):
			step.Succeed()
			step.CallsInDoubt = max(0, step.CallsInDoubt-1)
		}
	}
}

// sendPairs makes one call per direction and batch, grants first, and returns the error that each step met.
func (a *attempt) sendPairs(ctx context.Context, steps []*ledger.Step) map[*ledger.Step]error {
	refusals := map[*ledger.Step]error{}
	s := newSender(http.StatusNotFound, http.StatusUnprocessableEntity)
	for _, action := range []plan.Action{plan.Grant, plan.Revoke} {
		write := a.client().AddConsumers
		if action == plan.Revoke {
			write = a.client().RemoveConsumers
		}
		alike := slices.DeleteFunc(slices.Clone(steps), func(step *ledger.Step) bool { return step.Action != action })
		ids := make([]string, len(alike))
		for i, step := range alike {
			ids[i] = step.Consumer
		}
		s.send(ids, func(batch []string) error { return write(ctx, a.ProducerID, batch) })
		for _, step := range alike {
			// Even a call that was accepted is in doubt until a fetch shows its effect.
			refusals[step] = s.errs[step.Consumer]
			if refusals[step] == nil || fateUnknown(refusals[step]) {
				step.CallsInDoubt++
			}
		}
	}
	return refusals
}
