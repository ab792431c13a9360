package client

import (
	"context"
	"errors"
	"fmt"
	"time"
)

// Running reports whether the server is still at work on the change. A proposal is not running.
func (c *Change) Running() bool {
	return c.Status == ChangeStatusQueued || c.Status == ChangeStatusApplying
}

// Holds reports whether the step's result was read back from the upstream API.
func (s ChangeStep) Holds() bool {
	return s.Status == ChangeStepStatusApplied || s.Status == ChangeStepStatusUnchanged
}

// Planned is the step without its outcome, as a plan has it.
func (s ChangeStep) Planned() Step {
	return Step{
		Action: s.Action, Producer: s.Producer, Consumer: s.Consumer, Sharing: s.Sharing, Consumers: s.Consumers,
		Rule: s.Rule, Assumes: s.Assumes, ExpiresAt: s.ExpiresAt, NeverExpires: s.NeverExpires,
	}
}

// ChangeError is a change that failed, in whole or in part. Each of its steps has its own status and error.
type ChangeError struct{ Change *Change }

func (e *ChangeError) Error() string {
	failed, cause := 0, ""
	for _, step := range e.Change.Steps {
		if !step.Holds() {
			failed++
		}
		if cause == "" && step.Error != nil {
			cause = ": " + *step.Error
		}
	}
	return fmt.Sprintf("%d of the %d steps of the change %s did not apply%s", failed, len(e.Change.Steps), e.Change.ID, cause)
}

// WaitParams holds what is optional in [Client.WaitForChange]. It may be nil.
type WaitParams struct {
	// Interval is the time between requests, by default a second.
	Interval time.Duration
	// Progress is called with the change each time that it is found to be running.
	Progress func(*Change)
}

// WaitForChange follows a change until it is no longer running, and outlasts a restart of the server, as the
// change does. It always returns the change as last seen. The error is a [*ChangeError] if the change failed.
//
// A proposal is returned at once, with no error. When ctx ends the wait stops, but the change goes on.
func (c *Client) WaitForChange(ctx context.Context, org string, change *Change, params *WaitParams) (*Change, error) {
	p := orZero(params)
	if p.Interval <= 0 {
		p.Interval = time.Second
	}
	for change.Running() {
		if p.Progress != nil {
			p.Progress(change)
		}
		select {
		case <-ctx.Done():
			return change, fmt.Errorf("stopped waiting for the change %s, which goes on at the server: %w", change.ID, ctx.Err())
		case <-time.After(p.Interval):
		}
		latest, err := c.GetChange(ctx, org, change.ID, nil)
		if err == nil {
			change = latest
		} else if !mayPass(err) {
			return change, fmt.Errorf("the change %s goes on, and cannot be followed: %w", change.ID, err)
		}
	}
	if change.Status == ChangeStatusFailed || change.Status == ChangeStatusPartial {
		return change, &ChangeError{change}
	}
	return change, nil
}

func mayPass(err error) bool {
	problem, refused := errors.AsType[*Problem](err)
	return refused && problem.Temporary() || errors.Is(err, ErrNoAnswer) || errors.Is(err, ErrNotWeir)
}
