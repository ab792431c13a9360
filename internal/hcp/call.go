package hcp

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"
)

const (
	readRetries = 2
	retryPause  = 150 * time.Millisecond

	throttleRetries = 10
	// maxThrottleWait is the longest that one 429 holds a caller. Beyond it the caller gets the error, with RetryAfter.
	maxThrottleWait = 5 * time.Second

	maxReply = 64 << 20
)

var errReplyTooLarge = errors.New("reply too large")

// call is one API request.
type call struct {
	// what completes "could not …".
	what  string
	path  []string
	query url.Values
}

func newCall(what string, path ...string) call { return call{what: what, path: path} }

func (c call) with(key, value string) call {
	query := url.Values{key: {value}}
	for k, v := range c.query {
		if k != key {
			query[k] = v
		}
	}
	c.query = query
	return c
}

// get reads one document, and again if the fault is transient. decode says what is wrong with a body.
func (c *Client) get(ctx context.Context, req call, decode func(body []byte) error) error {
	return c.retry(ctx, req.what, readRetries, func() error {
		body, err := c.attempt(ctx, http.MethodGet, req, nil)
		if err != nil {
			return err
		}
		if err := decode(body); err != nil {
			return c.transport.undecodable(err.Error())
		}
		return nil
	})
}

// write sends a payload once, or again after a 429 or with a newer token after a 401: both say that nothing was done.
func (c *Client) write(ctx context.Context, method string, req call, payload any) (reply []byte, err error) {
	if c.readOnly {
		return nil, ErrReadOnly
	}
	err = c.retry(ctx, req.what, 0, func() error {
		reply, err = c.attempt(ctx, method, req, payload)
		return err
	})
	return reply, err
}

// attempt goes through go-tfe's escape hatch. Its typed calls lack parameters that Weir needs,
// send whole workspaces as consumers, and cannot tell a null relationship from a missing one.
func (c *Client) attempt(ctx context.Context, method string, req call, payload any) ([]byte, error) {
	segments := make([]string, len(req.path))
	for i, segment := range req.path {
		// Escaping does not stop these from leading to another path.
		if slices.Contains([]string{"", ".", ".."}, segment) {
			return nil, notFound(fmt.Sprintf("%q is not a name or id", segment))
		}
		segments[i] = url.PathEscape(segment)
	}
	request, err := c.api.NewRequestWithAdditionalQueryParams(method, strings.Join(segments, "/"), payload, req.query)
	if err != nil {
		return nil, &Error{text: err.Error()}
	}
	var reply boundedBuffer
	err = request.Do(ctx, &reply)
	if errors.Is(err, errReplyTooLarge) {
		e := c.transport.undecodable(fmt.Sprintf("is larger than %d MB", maxReply>>20))
		e.lasting, e.cause = true, errReplyTooLarge
		return nil, e
	}
	return reply.content.Bytes(), err
}

func notFound(text string) *Error {
	return &Error{status: http.StatusNotFound, absent: true, text: text}
}

// retry runs attempt until it succeeds, its error is final, or it has met more than the allowed transient faults.
func (c *Client) retry(ctx context.Context, what string, allowed int, attempt func() error) error {
	for faults, refusals, renewals := 0, 0, 0; ; {
		err := attempt()
		if err == nil {
			return nil
		}
		if ctx.Err() != nil {
			return c.interrupted(ctx, what)
		}
		e, ok := errors.AsType[*Error](err)
		if !ok {
			e = noReply(c.transport.home.Host, err, c.transport.timeout)
		}
		var pause time.Duration
		switch throttled := e.status == http.StatusTooManyRequests; {
		case e.renewed && renewals == 0:
			renewals++
		case throttled && refusals < throttleRetries && e.retryAfter <= maxThrottleWait:
			refusals++
			if !e.budgetWaits {
				pause = e.retryAfter
			}
		case !throttled && e.transient && !e.lasting && faults < allowed:
			pause = retryPause<<faults + rand.N(retryPause/2)
			faults++
		default:
			return c.describe(what, e)
		}
		select {
		case <-time.After(pause):
		case <-ctx.Done():
			return c.interrupted(ctx, what)
		}
	}
}

func (c *Client) interrupted(ctx context.Context, what string) error {
	return fmt.Errorf("could not %s: %w", cut(c.transport.scrub(what), maxQuote), ctx.Err())
}

// describe puts what was attempted in front of what went wrong.
func (c *Client) describe(what string, e *Error) error {
	e.text = "could not " + cut(c.transport.scrub(what), maxQuote) + ": " + cut(c.transport.scrub(e.text), 3*maxQuote)
	return e
}

type boundedBuffer struct{ content bytes.Buffer }

func (b *boundedBuffer) Write(p []byte) (int, error) {
	if b.content.Len()+len(p) > maxReply {
		return 0, errReplyTooLarge
	}
	return b.content.Write(p)
}
