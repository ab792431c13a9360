package change

import (
	"errors"
	"net/http"
	"strings"
	"time"

	"github.com/weir/weir/internal/domain/ledger"
	"github.com/weir/weir/internal/hcp"
)

// The wait between attempts doubles from firstRetry to maxRetry, so a step that meets only
// transient faults is given up after about 4 seconds, or 30 if nothing could be sent.
const (
	firstRetry    = 250 * time.Millisecond
	maxRetry      = 16 * time.Second
	writeAttempts = 5
	fetchAttempts = 8
	// inspectionAttempts gives a state download about 2 seconds.
	inspectionAttempts = 4
)

var errIgnored = errors.New("the upstream API accepted the call, but reading back does not show it; " +
	"check that the token's team is admin of the producer and can read the consumer")

// afterFault decides for each pending step whether to try again.
func (a *attempt) afterFault(err error) {
	for _, step := range a.pending() {
		switch unknown := step.Sent && a.seen == nil; {
		case unknown && mayPass(err):
			// What was sent may have been carried out, and only a fetch can tell.
			a.retry(step, explain(step, err))
		case unknown:
			step.CallsInDoubt = max(step.CallsInDoubt, 1)
			step.Fail(explain(step, err))
		case step.Sent:
			a.retryOrFail(step, err, writeAttempts)
		default:
			a.retryOrFail(step, err, fetchAttempts)
		}
	}
}

// mayPass reports a fault that time, or a new token, can end.
func mayPass(err error) bool {
	return hcp.IsTransient(err) || hcp.Status(err) == http.StatusUnauthorized
}

// fateUnknown reports the error of a write that may have been carried out, or may yet be.
func fateUnknown(err error) bool {
	return hcp.IsTransient(err) && hcp.Status(err) != http.StatusTooManyRequests
}

func (a *attempt) retryOrFail(step *ledger.Step, err error, attempts int) {
	ignored := errors.Is(err, errIgnored)
	switch {
	case hcp.IsTransient(err) && step.Attempts < attempts:
		a.retry(step, explain(step, err))
	case ignored && a.Contested && step.Attempts == 1:
		// An earlier step's late call may have undone this one before it was read back.
		a.retry(step, explain(step, err))
	case ignored:
		step.CallsInDoubt = max(step.CallsInDoubt, 1)
		step.Fail(explain(step, err))
	default:
		step.Fail(explain(step, err))
	}
}

func (a *attempt) retry(step *ledger.Step, why string) {
	step.Error = why
	a.RetryIn = max(a.RetryIn, min(maxRetry, firstRetry<<min(step.Attempts-1, 10)))
}

// nameWorkspaces puts names in errors from upstream, which know only ids.
func (a *attempt) nameWorkspaces() {
	for _, step := range a.Steps {
		step.Error = strings.ReplaceAll(step.Error, a.ProducerID, step.ProducerName)
		if step.Consumer != "" {
			step.Error = strings.ReplaceAll(step.Error, step.Consumer, step.ConsumerName)
		}
	}
}

// explain makes an error from upstream a sentence that names the producer.
func explain(step *ledger.Step, err error) string {
	text := strings.TrimSuffix(err.Error(), ".") + "."
	if strings.HasPrefix(text, "could not ") && strings.Contains(text, step.Producer) {
		return "Weir " + text
	}
	return "Weir could not change who reads " + step.ProducerName + ": " + text
}
