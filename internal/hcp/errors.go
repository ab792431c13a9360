package hcp

import (
	"context"
	"crypto/tls"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"strings"
	"syscall"
	"time"

	"github.com/weir/weir/internal/domain/problem"
	"github.com/weir/weir/internal/prose"
)

const (
	maxErrorBody = 64 << 10
	maxQuote     = 300
)

// ErrReadOnly is what every write returns when the client is read-only. Nothing was sent.
var ErrReadOnly error = problem.New(problem.Forbidden, "read_only", "Weir is read-only; unset WEIR_READ_ONLY to let it write")

// Error is a failed call. Its text is one line that is safe to show, and names the cause and the fix.
type Error struct {
	text string
	// said is the server's own part of text.
	said   string
	status int
	// absent says that the 404 is about the thing asked for, and not about a link to it.
	absent    bool
	transient bool
	// lasting marks a transient fault that a retry within seconds cannot fix.
	lasting bool
	// retryAfter is the wait that a 429 asked for, and budgetWaits says that the budget sees to it.
	retryAfter  time.Duration
	budgetWaits bool
	// renewed says that a 401 was for a token that has been replaced since.
	renewed bool
	cause   error
}

func (e *Error) Error() string { return e.text }

// Unwrap gives the problem to report, and the error of tfstate if it refused a state.
func (e *Error) Unwrap() []error {
	chain := []error{problem.New(problem.Upstream, "upstream", "%s", e.text)}
	if e.cause != nil {
		chain = append(chain, e.cause)
	}
	return chain
}

// Status returns the HTTP status behind err, or 0 if there was no reply.
func Status(err error) int {
	if e, ok := errors.AsType[*Error](err); ok {
		return e.status
	}
	return 0
}

// IsNotFound reports a 404, which upstream also gives for what the token may not see. That of a state download is not one.
func IsNotFound(err error) bool {
	e, ok := errors.AsType[*Error](err)
	return ok && e.absent
}

// IsTransient reports whether the call may succeed later. If it was a write, it may have been carried out.
func IsTransient(err error) bool {
	if e, ok := errors.AsType[*Error](err); ok {
		return e.transient
	}
	return errors.Is(err, context.DeadlineExceeded) || errors.Is(err, context.Canceled)
}

// RetryAfter returns how long a 429 asked the caller to wait, or 0.
func RetryAfter(err error) time.Duration {
	if e, ok := errors.AsType[*Error](err); ok {
		return e.retryAfter
	}
	return 0
}

// noReply names a network fault in its own words: those of err can hold a URL, or bytes that the server sent.
func noReply(host string, err error, timeout time.Duration) *Error {
	if refused, ok := errors.AsType[proxyRefusal](err); ok {
		return refused.explain(host)
	}
	e := &Error{transient: true}
	_, isDNS := errors.AsType[*net.DNSError](err)
	_, isPlain := errors.AsType[tls.RecordHeaderError](err)
	certificate, isCertificate := errors.AsType[*tls.CertificateVerificationError](err)
	op, isOp := errors.AsType[*net.OpError](err)
	switch {
	case errors.Is(err, errTimeout):
		e.text = fmt.Sprintf("%s did not answer within %v; check its health and the network on the way", host, timeout)
	case isOp && op.Op == "proxyconnect":
		e.text = fmt.Sprintf("the proxy on the way to %s is unreachable; check HTTPS_PROXY and NO_PROXY", host)
	case isDNS:
		e.text = fmt.Sprintf("the name %s does not resolve; check TFE_ADDRESS and this machine's DNS", host)
	case isCertificate:
		e.lasting = true
		e.text = fmt.Sprintf("the TLS certificate of %s is not trusted (%s); check TFE_ADDRESS, or name a private authority's certificate in SSL_CERT_FILE",
			host, cut(certificate.Err.Error(), maxQuote))
	case isPlain:
		e.lasting = true
		e.text = fmt.Sprintf("%s does not speak TLS; check the scheme and port in TFE_ADDRESS", host)
	case errors.Is(err, syscall.ECONNREFUSED):
		e.text = fmt.Sprintf("%s is unreachable (connection refused); check TFE_ADDRESS and that the server is up", host)
	case isOp && op.Op == "dial":
		e.text = fmt.Sprintf("%s is unreachable; check TFE_ADDRESS, the firewall and HTTPS_PROXY", host)
	default:
		e.text = fmt.Sprintf("the connection to %s broke before the reply was complete; if this lasts, check its health and any proxy on the way", host)
	}
	return e
}

func throttled(host string, wait time.Duration) *Error {
	return &Error{
		status: http.StatusTooManyRequests, transient: true, retryAfter: wait,
		text: host + " is limiting requests (429); try again shortly, and lower WEIR_RATE_SHARE if other programs use this token's account",
	}
}

func tooSlow(host string) *Error {
	return &Error{transient: true, lasting: true, text: fmt.Sprintf("%s was still sending after %v; check the network on the way", host, maxDownload)}
}

// undecodable is the error for a success whose body is not what was asked for.
func (t *transport) undecodable(fault string) *Error {
	return &Error{
		status: http.StatusOK, transient: true,
		text: fmt.Sprintf("the reply from %s %s; check that TFE_ADDRESS names the API and that no proxy or sign-in page is in the way", t.home.Host, fault),
	}
}

// refusal is the error for an API reply that is neither a success nor a 429.
func (t *transport) refusal(resp *http.Response) *Error {
	status := resp.StatusCode
	e := &Error{status: status, absent: status == http.StatusNotFound, transient: transientStatus(status)}
	e.text = fmt.Sprintf("%s answered %d", t.home.Host, status)
	e.said = cut(t.scrub(upstreamText(resp.Body)), maxQuote)
	if e.said != "" {
		e.text += " (" + e.said + ")"
	}
	switch {
	case status == http.StatusUnauthorized:
		e.text += "; the token is invalid, expired or for another server: create a new one and set " + t.variable + ", or write it to " + t.variable + "_FILE"
	case status == http.StatusForbidden:
		e.text += "; give the token's team permission for this"
	case status == http.StatusProxyAuthRequired:
		e.transient, e.lasting = true, true
		e.text += ", which comes from a proxy; " + proxyLoginAdvice
	case status == http.StatusNotFound:
		e.text += "; it does not exist or the token lacks permission: check the name and the token's access"
	case status >= 300 && status <= 399:
		e.text += ", a redirect, which is not followed with the token; set TFE_ADDRESS to the API's own address"
		if to, err := url.Parse(resp.Header.Get("Location")); err == nil && to.Host != "" {
			e.text += " (it points to " + cut(t.scrub(to.Host), maxQuote) + ")"
		}
	case e.transient:
		e.text += "; the fault is the server's: try again later"
	}
	return e
}

func transientStatus(status int) bool { return status >= 500 || status == http.StatusRequestTimeout }

// upstreamText returns the messages of a JSON:API error body. Any other body, an HTML page say, gives none.
func upstreamText(body io.Reader) string {
	var doc struct{ Errors []json.RawMessage }
	if content, _ := io.ReadAll(io.LimitReader(body, maxErrorBody)); json.Unmarshal(content, &doc) != nil {
		return ""
	}
	var parts []string
	for _, raw := range doc.Errors {
		var item struct{ Title, Detail string }
		if json.Unmarshal(raw, &item) != nil && json.Unmarshal(raw, &item.Title) != nil {
			continue
		}
		if text := strings.Trim(item.Title+": "+item.Detail, ": "); text != "" {
			parts = append(parts, text)
		}
	}
	return strings.Join(parts, "; ")
}

// scrub makes text one line of valid UTF-8 without the token.
func (t *transport) scrub(text string) string {
	return prose.Compact(t.token.hide(text))
}

func cut(text string, size int) string {
	if len(text) <= size {
		return text
	}
	return strings.ToValidUTF8(text[:size], "") + "…"
}
