package hcp

import (
	"bytes"
	"context"
	"encoding/json"
	"io"
	"net/http"
	"net/url"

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

func (r TaskResult) document() any {
	type object = map[string]any
	attributes := object{"status": "failed", "message": r.Message}
	if r.Passed {
		attributes["status"] = "passed"
	}
	if r.URL != "" {
		attributes["url"] = r.URL
	}
	data := object{"type": "task-results", "attributes": attributes}
	var outcomes []resource[object]
	for _, o := range r.Outcomes {
		outcomes = append(outcomes, resource[object]{Type: "task-result-outcomes", Attributes: object{
			"outcome-id": o.ID, "description": o.Description, "body": o.Body, "url": o.URL,
			"tags": object{"Severity": []object{{"label": o.Severity, "level": o.Level}}, "Status": []object{{"label": o.Status}}},
		}})
	}
	if outcomes != nil {
		data["relationships"] = object{"outcomes": object{"data": outcomes}}
	}
	return object{"data": data}
}
