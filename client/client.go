package client

import (
	"cmp"
	"errors"
	"net/http"
	"net/url"
	"strings"
	"time"
)

// The causes that an error other than a [*Problem] may wrap.
var (
	// ErrInvalidURL means that Config.URL is not the address of a server.
	ErrInvalidURL = errors.New("not a server's address: write it as https://weir.example.com")
	// ErrNoAnswer means that no whole answer came. A write may have been accepted all the same.
	ErrNoAnswer = errors.New("no answer from Weir")
	// ErrNotWeir means that the answer came from something else, such as a proxy or its sign-in page.
	ErrNotWeir = errors.New("not as Weir's API does")
)

const (
	apiPrefix = "/api/v1"
	// requestTimeout is well above the longest that the server holds a request.
	requestTimeout = time.Minute
)

// Config says how to reach a Weir server.
type Config struct {
	// URL is the server's address, such as https://weir.example.com.
	URL string
	// Token is a Weir API token.
	Token string
	// HTTPClient sends the requests. By default each may take a minute. Redirects are never followed.
	HTTPClient *http.Client
	// UserAgent names the calling program.
	UserAgent string
}

// Client calls one Weir server. It is safe for concurrent use.
type Client struct {
	url, token, userAgent string
	http                  http.Client
}

// New returns a client. It sends no request.
func New(config Config) (*Client, error) {
	address, err := url.Parse(strings.TrimSpace(config.URL))
	if err != nil || address.Scheme != "http" && address.Scheme != "https" || address.Host == "" || address.User != nil ||
		address.RawQuery != "" || address.Fragment != "" {
		return nil, ErrInvalidURL
	}
	c := &Client{
		url:       strings.TrimSuffix(strings.TrimRight(address.String(), "/"), apiPrefix),
		token:     strings.TrimSpace(config.Token),
		userAgent: cmp.Or(config.UserAgent, "weir-go-client"),
		http:      *cmp.Or(config.HTTPClient, &http.Client{Timeout: requestTimeout}),
	}
	// A redirect would turn a POST into a GET, or carry the token elsewhere.
	c.http.CheckRedirect = func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	return c, nil
}

// URL returns the server's address, with no slash at its end. The dashboard is there too.
func (c *Client) URL() string { return c.url }

// Text is an answer that is not JSON.
type Text struct {
	Body string
	// Header holds, for example, the Weir-Rules-Version of a rules file.
	Header http.Header
}

// Error returns the problem's detail, which says what to do.
func (p *Problem) Error() string { return p.Detail }

// Temporary reports whether the same request may succeed later.
func (p *Problem) Temporary() bool {
	return p.Status >= http.StatusInternalServerError || p.Status == http.StatusTooManyRequests
}

// ErrorCode returns the stable code of the [*Problem] in err, such as "warnings", or "" if there is none.
func ErrorCode(err error) string {
	if p, ok := errors.AsType[*Problem](err); ok {
		return p.Code
	}
	return ""
}
