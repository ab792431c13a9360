// Package hcp talks to the upstream API. It is the only importer of go-tfe, and owns the request budget.
package hcp

import (
	"cmp"
	"crypto/x509"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/hashicorp/go-tfe"

	"github.com/weir/weir/internal/domain/topology"
)

const (
	defaultRateShare = 0.9
	defaultTimeout   = 15 * time.Second
	defaultVariable  = "TFE_TOKEN"
	userAgent        = "weir"
)

// Config says which server to talk to, and how. Nothing is taken from the TFE_ variables.
type Config struct {
	Address string
	Token   string
	// ReloadToken, if set, is asked for a newer token whenever the server answers 401.
	ReloadToken func() (string, error)
	// RateShare is the part of the advertised limit to spend: above 0, at most 1, by default 0.9.
	RateShare float64
	// ReadOnly makes every write fail with ErrReadOnly.
	ReadOnly bool
	// Timeout bounds each attempt, not counting its wait for the budget, and each silence of a download. The default is 15 s.
	Timeout time.Duration
	// RootCAs are trusted in addition to the system's.
	RootCAs *x509.CertPool
	// Observe, if set, is told the status of each attempt, or 0 if there was no reply.
	Observe func(status int)
}

// Client is safe for concurrent use. Use one per token: the budget is not shared between clients.
type Client struct {
	api       *tfe.Client
	transport *transport
	readOnly  bool
	includes  includes
}

// New checks cfg and returns a client. It sends nothing, so it succeeds while the server is down.
func New(cfg Config) (*Client, error) {
	home, err := parseAddress(cfg.Address)
	if err != nil {
		return nil, err
	}
	secret := strings.TrimSpace(cfg.Token)
	if err := checkToken(secret); err != nil {
		return nil, err
	}
	share := cmp.Or(cfg.RateShare, defaultRateShare)
	switch {
	case secret == "":
		return nil, missingToken(home.Host)
	case !(share > 0 && share <= 1):
		return nil, fmt.Errorf("WEIR_RATE_SHARE must be above 0 and at most 1, not %v", share)
	case cfg.Timeout < 0:
		return nil, fmt.Errorf("the upstream timeout must not be negative, but is %v", cfg.Timeout)
	}

	t := &transport{
		home:     home,
		variable: defaultVariable,
		token:    &token{reload: cfg.ReloadToken, held: []string{secret}},
		next:     newNetwork(cfg.RootCAs),
		budget:   newBudget(share),
		timeout:  cmp.Or(cfg.Timeout, defaultTimeout),
		observe:  cfg.Observe,
	}
	api, err := tfe.NewClient(&tfe.Config{
		Address:    home.String(),
		Token:      secret,
		Headers:    http.Header{"User-Agent": {userAgent}},
		HTTPClient: &http.Client{Transport: t},
	})
	if err != nil {
		return nil, fmt.Errorf("set up the upstream client: %w", err)
	}
	return &Client{api: api, transport: t, readOnly: cfg.ReadOnly}, nil
}

// Host is the canonical host of the upstream API, as reads name it.
func (c *Client) Host() string { return topology.CanonicalHost(c.transport.home.Host) }

// Address is the scheme and host of the upstream API, with no trailing slash.
func (c *Client) Address() string { return c.transport.home.String() }

// Close drops idle connections. The client stays usable.
func (c *Client) Close() { c.transport.next.closeIdle() }

// sameOrigin reports whether u has home's scheme, host and port.
func sameOrigin(home, u *url.URL) bool {
	defaultPort := "443"
	if home.Scheme == "http" {
		defaultPort = "80"
	}
	return u.Scheme == home.Scheme && strings.ToLower(u.Hostname()) == home.Hostname() &&
		cmp.Or(u.Port(), defaultPort) == cmp.Or(home.Port(), defaultPort)
}
