package cli

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/weir/weir/client"
)

// Connection holds the flags that every command has.
type Connection struct {
	URL     string `env:"WEIR_URL" default:"http://127.0.0.1:8080" group:"Client" help:"The address of the Weir server."`
	Token   string `env:"WEIR_TOKEN" secret:"" group:"Client" help:"A Weir API token."`
	Org     string `env:"WEIR_ORG" group:"Client" help:"The organization. Needed if the token sees several."`
	JSON    bool   `env:"WEIR_JSON" group:"Client" help:"Print one JSON document in place of text."`
	NoColor bool   `env:"WEIR_NO_COLOR" group:"Client" help:"Print no colour, even on a terminal."`
}

// session is one command's way to one organization, and to its user.
type session struct {
	api *client.Client
	org string
	out *printer
}

// ask runs a command that only reads. question prints the text, and returns the document for --json.
func (c *Connection) ask(ctx context.Context, console Console, question func(*session) (any, error)) error {
	out := newPrinter(console, c)
	s, err := c.connect(ctx, out)
	if err != nil {
		return out.finish(nil, err)
	}
	return out.finish(question(s))
}

func (c *Connection) connect(ctx context.Context, out *printer) (*session, error) {
	api, err := client.New(client.Config{URL: c.URL, Token: c.Token, UserAgent: "weir-cli"})
	if err != nil {
		return nil, fmt.Errorf("WEIR_URL is %w", err)
	}
	if strings.TrimSpace(c.Token) == "" {
		return nil, errors.New("no token: set WEIR_TOKEN to a Weir API token. A viewer's can ask, plan and propose")
	}
	s := &session{api: api, org: c.Org, out: out}
	if s.org == "" {
		s.org, err = api.OnlyOrganization(ctx)
	}
	if errors.Is(err, client.ErrSeveralOrganizations) {
		err = fmt.Errorf("%w: pick one with --org", err)
	}
	return s, err
}

// convert copies the fields that two of the API's types share, those that are added later too.
func convert[T any](from any) (to T, err error) {
	data, err := json.Marshal(from)
	if err == nil {
		err = json.Unmarshal(data, &to)
	}
	return to, err
}
