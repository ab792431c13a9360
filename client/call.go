package client

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"mime"
	"net/http"
	"net/url"
	"strings"

	"github.com/google/go-querystring/query"
)

const (
	mediaJSON = "application/json"
	// maxLimit is the largest page that the server gives.
	maxLimit = 1000
)

// call is one request, as the generated methods describe it.
type call struct {
	method, route string
	// args fill the route's placeholders, in order.
	args []string
	// body is nil, a string to send as text, or a value to send as JSON.
	params, body any
}

type answer struct {
	Text
	status    string
	mediaType string
}

func fetch[T any](ctx context.Context, c *Client, r call) (*T, error) {
	a, err := c.send(ctx, r)
	if err != nil {
		return nil, err
	}
	if a.mediaType != mediaJSON {
		return nil, c.stranger(a.status + " with no JSON")
	}
	var reply T
	if json.Unmarshal([]byte(a.Body), &reply) != nil {
		return nil, c.stranger("with other JSON")
	}
	return &reply, nil
}

func (c *Client) text(ctx context.Context, r call) (*Text, error) {
	a, err := c.send(ctx, r)
	if err != nil {
		return nil, err
	}
	// Weir sends a page only as a file to save. Any other is a proxy's.
	if a.mediaType == "text/html" && !strings.HasPrefix(a.Header.Get("Content-Disposition"), "attachment") {
		return nil, c.stranger("with a page")
	}
	return &a.Text, nil
}

func (c *Client) do(ctx context.Context, r call) error {
	a, err := c.send(ctx, r)
	if err == nil && a.Body != "" && a.mediaType != mediaJSON {
		return c.stranger(a.status + " with no JSON")
	}
	return err
}

func (c *Client) send(ctx context.Context, r call) (*answer, error) {
	request, err := c.request(ctx, r)
	if err != nil {
		return nil, err
	}
	response, err := c.http.Do(request)
	if err != nil {
		return nil, fmt.Errorf("%w at %s: %w", ErrNoAnswer, c.url, errors.Unwrap(err))
	}
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	if err != nil {
		return nil, fmt.Errorf("%w at %s, as it broke off: %w", ErrNoAnswer, c.url, err)
	}
	mediaType, _, _ := mime.ParseMediaType(response.Header.Get("Content-Type"))
	var problem Problem
	if mediaType == "application/problem+json" && json.Unmarshal(body, &problem) == nil && problem.Detail != "" {
		return nil, &problem
	}
	// A change that failed comes with a 502, as does a proxy's error.
	failedChange := response.StatusCode == http.StatusBadGateway && r.method != http.MethodGet && holdsChange(body)
	if response.StatusCode >= http.StatusMultipleChoices && !failedChange {
		return nil, c.stranger(response.Status)
	}
	return &answer{Text{string(body), response.Header}, response.Status, mediaType}, nil
}

func holdsChange(body []byte) bool {
	var reply struct{ Steps, Change json.RawMessage }
	return json.Unmarshal(body, &reply) == nil && (reply.Steps != nil || reply.Change != nil)
}

func (c *Client) request(ctx context.Context, r call) (*http.Request, error) {
	path := r.route
	for _, arg := range r.args {
		start, end := strings.Index(path, "{"), strings.Index(path, "}")
		// Each of these would name another route.
		if arg == "" || arg == "." || arg == ".." {
			return nil, fmt.Errorf("%q is not a name or an id, so it cannot stand for %s in %s", arg, path[start:end+1], r.route)
		}
		path = path[:start] + url.PathEscape(arg) + path[end+1:]
	}
	values, err := query.Values(r.params)
	if err != nil {
		return nil, err
	}
	if len(values) > 0 {
		path += "?" + values.Encode()
	}
	body, mediaType := []byte(nil), mediaJSON
	if text, ok := r.body.(string); ok {
		body, mediaType = []byte(text), "text/plain; charset=utf-8"
	} else if r.body != nil {
		if body, err = json.Marshal(r.body); err != nil {
			return nil, err
		}
	}
	request, err := http.NewRequestWithContext(ctx, r.method, c.url+apiPrefix+path, bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	request.Header.Set("Authorization", "Bearer "+c.token)
	request.Header.Set("Content-Type", mediaType)
	request.Header.Set("User-Agent", c.userAgent)
	return request, nil
}

func (c *Client) stranger(how string) error {
	return fmt.Errorf("%s answered %s, and %w", c.url, how, ErrNotWeir)
}

// allPages calls list until no page is left. join adds a page to the first, and returns its next cursor.
func allPages[L any](limit *int, cursor *string, list func() (*L, error), join func(all, page *L) *string) (*L, error) {
	if *limit == 0 {
		*limit = maxLimit
	}
	var all *L
	for {
		page, err := list()
		if err != nil {
			return nil, err
		}
		if all == nil {
			all = page
		}
		next := join(all, page)
		if next == nil {
			return all, nil
		}
		if *next == *cursor {
			return nil, fmt.Errorf("the server gave the same page twice, and %w", ErrNotWeir)
		}
		*cursor = *next
	}
}

func orZero[T any](p *T) T {
	if p == nil {
		return *new(T)
	}
	return *p
}

// optional keeps a nil pointer from being sent as null.
func optional[T any](body *T) any {
	if body == nil {
		return nil
	}
	return *body
}
