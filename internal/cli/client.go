package cli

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
	"strconv"
	"strings"
	"time"

	"github.com/weir/weir/internal/domain/plan"
	"github.com/weir/weir/internal/domain/rules"
)

// requestTimeout is well above the longest that the server holds a request.
const requestTimeout = time.Minute

// client calls the REST API for one organization.
type client struct {
	http            *http.Client
	url, token, org string
}

// refusal is a problem document.
type refusal struct {
	Status      int                `json:"status,omitempty"`
	Code        string             `json:"code,omitempty"`
	Detail      string             `json:"detail"`
	Diagnostics []rules.Diagnostic `json:"diagnostics,omitempty"`
}

func (r *refusal) Error() string { return r.Detail }

// final reports whether asking again would get the same answer.
func (r *refusal) final() bool {
	return r.Status < http.StatusInternalServerError && r.Status != http.StatusTooManyRequests
}

func connect(ctx context.Context, o *Options) (*client, error) {
	address, err := url.Parse(strings.TrimSpace(o.URL))
	if err != nil || address.Scheme != "http" && address.Scheme != "https" || address.Host == "" || address.User != nil {
		return nil, errors.New("WEIR_URL is not a server's address: write it as https://weir.example.com")
	}
	token := strings.TrimSpace(o.Token)
	if token == "" {
		return nil, errors.New("no token: set WEIR_TOKEN to a Weir API token, of a viewer to plan or an admin to apply")
	}
	c := &client{
		url: strings.TrimSuffix(strings.TrimRight(address.String(), "/"), "/api/v1"), token: token, org: o.Org,
		// A redirect would turn a POST into a GET, or carry the token elsewhere.
		http: &http.Client{Timeout: requestTimeout, CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }},
	}
	if c.org == "" {
		c.org, err = c.onlyOrganization(ctx)
	}
	return c, err
}

func (c *client) onlyOrganization(ctx context.Context) (string, error) {
	var orgs struct{ Items []struct{ Name string } }
	if err := c.call(ctx, http.MethodGet, "/orgs", nil, &orgs); err != nil {
		return "", err
	}
	var names []string
	for _, org := range orgs.Items {
		names = append(names, org.Name)
	}
	switch len(names) {
	case 0:
		return "", errors.New("this token sees no organization: check its roles, and that the server has begun to sync")
	case 1:
		return names[0], nil
	}
	return "", fmt.Errorf("this token sees %s: pick one with --org", plan.List(names))
}

func (c *client) orgPath(rest string) string { return "/orgs/" + url.PathEscape(c.org) + rest }

// savedRules returns the file in force and its version.
func (c *client) savedRules(ctx context.Context) (source string, version int, err error) {
	header, body, err := c.send(ctx, http.MethodGet, c.orgPath("/rules"), nil, "text/plain")
	if err != nil {
		return "", 0, err
	}
	if version, err = strconv.Atoi(header.Get("Weir-Rules-Version")); err != nil {
		return "", 0, c.stranger("without a rules version")
	}
	return string(body), version, nil
}

// call sends in, unless it is nil, and decodes the reply into out.
func (c *client) call(ctx context.Context, method, path string, in, out any) error {
	var body []byte
	if in != nil {
		var err error
		if body, err = json.Marshal(in); err != nil {
			return err
		}
	}
	_, reply, err := c.send(ctx, method, path, body, "application/json")
	if err != nil {
		return err
	}
	if json.Unmarshal(reply, out) != nil {
		return c.stranger("with other JSON")
	}
	return nil
}

func (c *client) send(ctx context.Context, method, path string, body []byte, want string) (http.Header, []byte, error) {
	request, err := http.NewRequestWithContext(ctx, method, c.url+"/api/v1"+path, bytes.NewReader(body))
	if err != nil {
		return nil, nil, err
	}
	request.Header.Set("Authorization", "Bearer "+c.token)
	request.Header.Set("Content-Type", "application/json")
	response, err := c.http.Do(request)
	if err != nil {
		return nil, nil, fmt.Errorf("no answer from Weir at %s (WEIR_URL): %w", c.url, errors.Unwrap(err))
	}
	defer response.Body.Close()
	reply, err := io.ReadAll(response.Body)
	if err != nil {
		return nil, nil, fmt.Errorf("the answer from Weir at %s broke off: %w", c.url, err)
	}
	mediaType, _, _ := mime.ParseMediaType(response.Header.Get("Content-Type"))
	var r refusal
	switch status := response.StatusCode; {
	case mediaType == "application/problem+json" && json.Unmarshal(reply, &r) == nil && r.Detail != "":
		return nil, nil, &r
	// A 502 in JSON is a change that failed.
	case mediaType != want || status >= http.StatusMultipleChoices && (status != http.StatusBadGateway || method != http.MethodPost):
		return nil, nil, c.stranger(response.Status)
	}
	return response.Header, reply, nil
}

func (c *client) stranger(how string) error {
	return fmt.Errorf("%s answered %s, and not as Weir's API does: check WEIR_URL and any proxy before it", c.url, how)
}
