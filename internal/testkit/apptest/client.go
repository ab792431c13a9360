package apptest

import (
	"bytes"
	"encoding/json"
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/tidwall/gjson"
)

var httpClient = &http.Client{
	Timeout:       patience,
	Transport:     &http.Transport{MaxIdleConnsPerHost: 64},
	CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
}

// Client calls a server with one bearer token, or with none. A path that starts with "~" is under the API of acme.
type Client struct {
	URL, Token string

	t testing.TB
}

// As returns a client with another token.
func (c Client) As(token string) Client {
	c.Token = token
	return c
}

// In returns a client that reports to a subtest.
func (c Client) In(t testing.TB) Client {
	c.t = t
	return c
}

// Get is Do for that method.
func (c Client) Get(path string) *Reply { c.t.Helper(); return c.Do(http.MethodGet, path, nil) }

// Post is Do for that method.
func (c Client) Post(path string, body any) *Reply {
	c.t.Helper()
	return c.Do(http.MethodPost, path, body)
}

// Put is Do for that method.
func (c Client) Put(path string, body any) *Reply {
	c.t.Helper()
	return c.Do(http.MethodPut, path, body)
}

// Patch is Do for that method.
func (c Client) Patch(path string, body any) *Reply {
	c.t.Helper()
	return c.Do(http.MethodPatch, path, body)
}

// Delete is Do for that method.
func (c Client) Delete(path string) *Reply { c.t.Helper(); return c.Do(http.MethodDelete, path, nil) }

// Do sends a string as text and any other body as JSON. It follows no redirect, and fails the test if there is no reply.
func (c Client) Do(method, path string, body any) *Reply {
	c.t.Helper()
	reply, err := c.Try(method, path, body)
	if err != nil {
		c.t.Fatalf("%s %s: %v", method, path, err)
	}
	return reply
}

// Try is Do for a server that may not answer.
func (c Client) Try(method, path string, body any) (*Reply, error) {
	if rest, ok := strings.CutPrefix(path, "~"); ok {
		path = "/api/v1/orgs/acme" + rest
	}
	content, mediaType, err := encode(body)
	if err != nil {
		return nil, err
	}
	req, err := http.NewRequest(method, c.URL+strings.ReplaceAll(path, " ", "%20"), bytes.NewReader(content))
	if err != nil {
		return nil, err
	}
	if mediaType != "" {
		req.Header.Set("Content-Type", mediaType)
	}
	if c.Token != "" {
		req.Header.Set("Authorization", "Bearer "+c.Token)
	}
	resp, err := httpClient.Do(req)
	if err != nil {
		return nil, err
	}
	defer resp.Body.Close()
	content, err = io.ReadAll(resp.Body)
	return &Reply{Status: resp.StatusCode, Header: resp.Header, Body: content, t: c.t, request: method + " " + path}, err
}

func encode(body any) (content []byte, mediaType string, err error) {
	switch body := body.(type) {
	case nil:
		return nil, "", nil
	case string:
		return []byte(body), "text/plain", nil
	}
	content, err = json.Marshal(body)
	return content, "application/json", err
}

// Reply is a whole answer.
type Reply struct {
	Status int
	Header http.Header
	Body   []byte

	t       testing.TB
	request string
}

// Want fails the test unless the reply has this status.
func (r *Reply) Want(status int) *Reply {
	r.t.Helper()
	if r.Status != status {
		r.t.Fatalf("%s answered %d, want %d: %.2000s", r.request, r.Status, status, r.Body)
	}
	return r
}

// Decode reads the body as JSON.
func (r *Reply) Decode(into any) {
	r.t.Helper()
	if err := json.Unmarshal(r.Body, into); err != nil {
		r.t.Fatalf("%s: %v in %.2000s", r.request, err, r.Body)
	}
}

// JSON picks a value from the body by a gjson path, such as "steps.0.status".
func (r *Reply) JSON(path string) gjson.Result { return gjson.GetBytes(r.Body, path) }

// Strings picks a list, such as "items.#.name". It is nil if that is empty.
func (r *Reply) Strings(path string) []string {
	var list []string
	for _, item := range r.JSON(path).Array() {
		list = append(list, item.String())
	}
	return list
}

// Code returns the code of a problem.
func (r *Reply) Code() string { return r.JSON("code").String() }
