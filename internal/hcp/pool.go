package hcp

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"
)

// OrgTokenPrefix begins the variable that holds one organization's token.
const OrgTokenPrefix = defaultVariable + "_"

// Upstream is the server, reached with the right token for each organization. It is a Pool, or a Client for all.
type Upstream interface {
	// For returns the client for all calls that concern org.
	For(org string) *Client
	Organizations(ctx context.Context) ([]string, error)
	Host() string
}

// For returns c, whose one token is for every organization.
func (c *Client) For(string) *Client { return c }

// Variable names the setting that holds the client's token.
func (c *Client) Variable() string { return c.transport.variable }

// OrgToken is the token of one organization.
type OrgToken struct {
	Token string
	// Reload is as Config.ReloadToken.
	Reload func() (string, error)
}

// Pool holds a client for each token, as a team's token belongs to one organization.
type Pool struct {
	// general serves the organizations that have no token of their own. It refuses every call if it has none itself.
	general *Client
	// own is keyed by what follows OrgTokenPrefix, in upper case.
	own map[string]*Client
}

// NewPool is New with more tokens, keyed by what follows OrgTokenPrefix in their variables. With any, cfg needs no token.
func NewPool(cfg Config, tokens map[string]OrgToken) (*Pool, error) {
	p := &Pool{own: map[string]*Client{}}
	tokenless := len(tokens) > 0 && strings.TrimSpace(cfg.Token) == ""
	if tokenless {
		cfg.Token = "<none>" // go-tfe insists on one. It is never sent.
	}
	var err error
	if p.general, err = New(cfg); err != nil {
		return nil, err
	}
	p.general.transport.tokenless = tokenless
	budgets := map[string]*budget{p.general.transport.token.current(): p.general.transport.budget}
	for _, suffix := range slices.Sorted(maps.Keys(tokens)) {
		key, variable := strings.ToUpper(suffix), OrgTokenPrefix+suffix
		if other := p.own[key]; other != nil {
			return nil, fmt.Errorf("%s and %s name the same organization; unset one", other.Variable(), variable)
		}
		cfg.Token, cfg.ReloadToken = tokens[suffix].Token, tokens[suffix].Reload
		c, err := New(cfg)
		if err != nil {
			return nil, errors.New(strings.ReplaceAll(err.Error(), defaultVariable, variable))
		}
		// One token given twice still has one rate limit.
		t := c.transport
		t.variable, t.budget = variable, cmp.Or(budgets[t.token.current()], t.budget)
		budgets[t.token.current()], p.own[key] = t.budget, c
	}
	return p, nil
}

// For takes a hyphen in org as "__", as Terraform does in TF_TOKEN_<host>, or else as "_".
func (p *Pool) For(org string) *Client {
	org = strings.ToUpper(org)
	return cmp.Or(p.own[org], p.own[strings.ReplaceAll(org, "-", "__")], p.own[strings.ReplaceAll(org, "-", "_")], p.general)
}

// Organizations lists those that their own token sees. If some tokens fail, it returns what the others saw, and the errors.
func (p *Pool) Organizations(ctx context.Context) (names []string, err error) {
	for _, c := range p.clients() {
		if c.transport.tokenless {
			continue
		}
		seen, listErr := c.Organizations(ctx)
		mine := slices.DeleteFunc(slices.Clone(seen), func(name string) bool { return p.For(name) != c })
		if listErr == nil && len(mine) == 0 && c != p.general {
			listErr = fmt.Errorf("%s is not used, as its token sees no organization of that name; it sees %q", c.Variable(), seen)
		}
		names, err = append(names, mine...), errors.Join(err, listErr)
	}
	return names, err
}

func (p *Pool) clients() []*Client {
	clients := []*Client{p.general}
	for _, key := range slices.Sorted(maps.Keys(p.own)) {
		clients = append(clients, p.own[key])
	}
	return clients
}

// Host is as for a Client.
func (p *Pool) Host() string { return p.general.Host() }

// Address is as for a Client.
func (p *Pool) Address() string { return p.general.Address() }

// Close drops idle connections.
func (p *Pool) Close() {
	for _, c := range p.clients() {
		c.Close()
	}
}

// noToken counts as a 401, and never as a sign that something is gone.
func noToken() *Error {
	return &Error{status: http.StatusUnauthorized, text: "there is no token for its organization; set " + OrgTokenPrefix + "<ORG> or " + defaultVariable}
}
