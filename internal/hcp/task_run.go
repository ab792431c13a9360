package hcp

import (
	"bytes"
	"context"
	"encoding/json"
	"io"
	"net/http"
	"net/url"
	"strings"

	"github.com/hashicorp/go-tfe"
)

// Run makes the calls of a run task. It has the run's token, and no way to the service's.
type Run struct{ client *Client }

// AsRun returns the calls that a run's token may make. They spend that token's rate limit, and not the service's.
func (c *Client) AsRun(secret string) *Run {
	t := c.transport
	return &Run{&Client{transport: &transport{
		home: t.home, next: t.next, timeout: t.timeout, observe: t.observe, token: &token{held: []string{secret}}, budget: newBudget(1),
	}}}
}

// IsOn reports whether link is a URL on the server at address.
func IsOn(address, link string) bool {
	home, homeErr := url.Parse(address)
	u, err := url.Parse(link)
	return homeErr == nil && err == nil && u.User == nil && sameOrigin(home, u)
}

func (r *Run) check(what, link string) error {
	if !IsOn(r.client.Address(), link) {
		return r.client.describe(what, &Error{text: "its URL is not on " + r.client.transport.home.Host})
	}
	return nil
}

// Download streams one of the run's files through read, which may be called again after a transient fault.
// An error of read's own is returned as it is. No error holds the URL.
func (r *Run) Download(ctx context.Context, what, link string, read func(io.Reader) error) error {
	what = "download " + what
	if err := r.check(what, link); err != nil {
		return err
	}
	return r.client.stream(ctx, what, link, "it may have been archived, or the run may have ended", read)
}

// TaskResult is a task's final word on a run.
type TaskResult struct {
	Passed       bool
	Message, URL string
	Outcomes     []Outcome
}

// Outcome is one detail of a result. Body is Markdown, and Level is warning or error.
type Outcome struct {
	ID, Description, Body, URL string
	Level, Severity, Status    string
}

// Report sends a result. It is no change to the organization, so a read-only client sends it too.
func (r *Run) Report(ctx context.Context, link string, result TaskResult) error {
	const what = "report the verdict"
	if err := r.check(what, link); err != nil {
		return err
	}
	err := r.report(ctx, what, link, result)
	if status := Status(err); len(result.Outcomes) > 0 && (status == http.StatusUnprocessableEntity || status == http.StatusRequestEntityTooLarge) {
		result.Outcomes = nil // The verdict matters more than its details.
		return r.report(ctx, what, link, result)
	}
	return err
}

func (r *Run) report(ctx context.Context, what, link string, result TaskResult) error {
	body, err := json.Marshal(result.document())
	if err != nil {
		return err
	}
	return r.client.retry(ctx, what, 0, func() error {
		req, err := http.NewRequestWithContext(ctx, http.MethodPatch, link, bytes.NewReader(body))
		if err != nil {
			return err
		}
		// The transport fills in the token.
		req.Header = http.Header{"Authorization": {"Bearer"}, "Content-Type": {tfe.ContentTypeJSONAPI}, "User-Agent": {userAgent}}
		resp, err := r.client.transport.send(req, false)
		if err != nil {
			return err
		}
		defer resp.Body.Close()
		if succeeded(resp) {
			return nil
		}
		return downloadRefused(req.URL.Host, resp.StatusCode, "the run may have ended, or may already have this verdict")
	})
}

// The limits of a callback, in bytes. Upstream refuses one that is past them, and the run then gets no verdict.
const (
	maxMessage  = 1000
	maxLink     = 500
	maxOutcomes = 250
	// maxOutcomeBody is far below upstream's 1 MB, so that all the outcomes together stay small too.
	maxOutcomeBody = 32 << 10
)

func within(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	return strings.ToValidUTF8(text[:limit-len("…")], "") + "…"
}

func (r TaskResult) document() any {
	type object = map[string]any
	attributes := object{"status": "failed", "message": within(r.Message, maxMessage)}
	if r.Passed {
		attributes["status"] = "passed"
	}
	withLink := func(attributes object, link string) object {
		if link != "" && len(link) <= maxLink {
			attributes["url"] = link
		}
		return attributes
	}
	data := object{"type": "task-results", "attributes": withLink(attributes, r.URL)}
	var outcomes []resource[object]
	for _, o := range r.Outcomes[:min(len(r.Outcomes), maxOutcomes)] {
		outcomes = append(outcomes, resource[object]{Type: "task-result-outcomes", Attributes: withLink(object{
			"outcome-id": o.ID, "description": within(o.Description, maxMessage), "body": within(o.Body, maxOutcomeBody),
			"tags": object{"Severity": []object{{"label": o.Severity, "level": o.Level}}, "Status": []object{{"label": o.Status}}},
		}, o.URL)})
	}
	if outcomes != nil {
		data["relationships"] = object{"outcomes": object{"data": outcomes}}
	}
	return object{"data": data}
}
