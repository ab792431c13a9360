package hcp

import (
	"context"
	"errors"
	"io"
	"net/http"
	"net/url"
	"sync/atomic"
	"time"

	"github.com/hashicorp/go-tfe"
)

// maxDownload ends a download that trickles on for ever. It is enough for the largest state at 0.6 MB a second.
const maxDownload = 15 * time.Minute

var errTimeout = errors.New("timed out")

// transport lies under go-tfe, and shows it nothing but successes. Every other outcome passes
// through as an *Error, so go-tfe neither retries, follows a redirect, parses a header nor loses a status.
type transport struct {
	home    *url.URL
	token   *token
	next    network
	budget  *budget
	timeout time.Duration
	observe func(status int)
	// variable names the setting that holds the token, and tokenless says that it holds none.
	variable  string
	tokenless bool
	// enterprise is set by the first reply that names Terraform Enterprise.
	enterprise atomic.Bool
}

// RoundTrip sends one attempt at an API call.
func (t *transport) RoundTrip(req *http.Request) (*http.Response, error) {
	// go-tfe pings when built, with no context, to set up a limiter of its own. This keeps it offline and that limiter off.
	if req.URL.Path == tfe.DefaultBasePath+tfe.PingEndpoint {
		return &http.Response{StatusCode: http.StatusNoContent, Header: http.Header{}, Body: http.NoBody, Request: req}, nil
	}
	resp, err := t.send(req, false)
	if err != nil {
		return nil, err
	}
	if !succeeded(resp) {
		defer resp.Body.Close()
		return nil, t.refusal(resp)
	}
	if h := parseRateHeaders(resp.Header); h.general() {
		t.budget.setLimit(h.limit)
	}
	return resp, nil
}

// send waits for the budget if req goes home, then makes one exchange under the deadline.
// With streaming, each read of the body renews the deadline. A 429 is returned as an error, and so is a 401 that led to news of the token.
func (t *transport) send(req *http.Request, streaming bool) (*http.Response, error) {
	if t.tokenless {
		return nil, noToken()
	}
	home := sameOrigin(t.home, req.URL)
	if home {
		if err := t.budget.wait(req.Context()); err != nil {
			return nil, err
		}
	}
	ctx, cancel := context.WithCancelCause(req.Context())
	sent := time.Now()
	body := &timedBody{transport: t, ctx: ctx, cancel: cancel, host: req.URL.Host, sent: sent, streaming: streaming}
	body.timer = time.AfterFunc(t.timeout, func() { cancel(errTimeout) })
	req = req.Clone(ctx)
	// The token is filled in here, as go-tfe knows only the one that it started with.
	var secret string
	if home && req.Header.Get("Authorization") != "" {
		secret = t.token.current()
		req.Header.Set("Authorization", "Bearer "+secret)
	} else {
		req.Header.Del("Authorization")
	}

	resp, err := t.next.RoundTrip(req)
	if err != nil {
		t.report(0)
		defer body.release()
		return nil, body.explain(err)
	}
	t.report(resp.StatusCode)
	if home && (resp.Header.Get("TFP-AppName") == "Terraform Enterprise" || resp.Header.Get("X-TFE-Version") != "") {
		t.enterprise.Store(true)
	}
	body.ReadCloser, resp.Body = resp.Body, body
	if resp.StatusCode == http.StatusUnauthorized && secret != "" {
		if renewed, err := t.token.renew(secret); renewed || err != nil {
			defer resp.Body.Close()
			e := t.refusal(resp)
			e.renewed = renewed
			if err != nil {
				e.text += "; looking for a newer token failed: " + err.Error()
			}
			return nil, e
		}
	}
	if resp.StatusCode != http.StatusTooManyRequests {
		return resp, nil
	}
	defer resp.Body.Close()
	h := parseRateHeaders(resp.Header)
	e := throttled(req.URL.Host, h.pause())
	e.budgetWaits = home && t.budget.refused(sent, h)
	_, _ = io.CopyN(io.Discard, resp.Body, maxErrorBody) // Lets the connection be used again.
	return nil, e
}

func (t *transport) report(status int) {
	if t.observe != nil {
		t.observe(status)
	}
}

func succeeded(resp *http.Response) bool { return resp.StatusCode >= 200 && resp.StatusCode <= 299 }

// timedBody keeps an attempt's deadline running until its body has been read.
type timedBody struct {
	io.ReadCloser
	transport *transport
	ctx       context.Context
	cancel    context.CancelCauseFunc
	timer     *time.Timer
	host      string
	sent      time.Time
	streaming bool
}

func (b *timedBody) Read(p []byte) (int, error) {
	if b.streaming {
		if time.Since(b.sent) > maxDownload {
			return 0, tooSlow(b.host)
		}
		b.timer.Reset(b.transport.timeout)
	}
	n, err := b.ReadCloser.Read(p)
	if err != nil && !errors.Is(err, io.EOF) {
		err = b.explain(err)
	}
	return n, err
}

func (b *timedBody) Close() error {
	defer b.release()
	return b.ReadCloser.Close()
}

func (b *timedBody) release() {
	b.timer.Stop()
	b.cancel(nil)
}

func (b *timedBody) explain(err error) error {
	if errors.Is(context.Cause(b.ctx), errTimeout) {
		err = errTimeout
	}
	return noReply(b.host, err, b.transport.timeout)
}

// IsEnterprise reports whether the server has said that it is Terraform Enterprise, in any reply so far.
func (c *Client) IsEnterprise() bool { return c.transport.enterprise.Load() }
