package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/weir/weir/client"
	"github.com/weir/weir/internal/domain/organization"
	"github.com/weir/weir/internal/domain/plan"
	"github.com/weir/weir/internal/domain/topology"
	"github.com/weir/weir/internal/service/snapshot"
)

// defaultURL is where a server listens unless it is told otherwise.
const defaultURL = "http://127.0.0.1:8080"

// Connection holds the flags that every command has.
type Connection struct {
	URL     string `env:"WEIR_URL" group:"Client" help:"The address of a Weir server; http://127.0.0.1:8080 if only a token is given. With neither, a command asks upstream itself."`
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
	// snapshot is what api answers from where there is no server. With one it is nil.
	snapshot *snapshot.Snapshot
}

// connector opens a session. A Connection needs a server, and a Source does not.
type connector interface {
	connect(context.Context, *printer) (*session, error)
	printer(Console) *printer
}

func (c *Connection) printer(console Console) *printer { return newPrinter(console, c) }

// ask runs a command that only reads. question prints the text, and returns the document for --json.
func (c *Connection) ask(ctx context.Context, console Console, question func(*session) (any, error)) error {
	return answer(ctx, console, c, question)
}

func answer(ctx context.Context, console Console, to connector, question func(*session) (any, error)) error {
	out := to.printer(console)
	s, err := to.connect(ctx, out)
	if err != nil {
		return out.finish(nil, err)
	}
	document, err := question(s)
	s.close()
	return out.finish(document, err)
}

// close says what a snapshot could not fetch.
func (s *session) close() {
	if s.snapshot == nil {
		return
	}
	for _, note := range s.snapshot.Notes() {
		s.out.aside("Warning: %s", note)
	}
	s.snapshot.Close()
}

// path is that of one of the organization's routes, for client.Call.
func (s *session) path(rest string) string { return "/orgs/" + url.PathEscape(s.org) + rest }

// needsServer is the error for what a snapshot cannot do.
func needsServer(detail string) error { return &client.Problem{Code: "needs_server", Detail: detail} }

func (c *Connection) connect(ctx context.Context, out *printer) (*session, error) {
	if !c.hasServer() {
		return nil, needsServer("this command needs a Weir server, which keeps history, rules, proposals and recorded scans. Set WEIR_URL and WEIR_TOKEN")
	}
	api, err := client.New(client.Config{URL: cmp.Or(strings.TrimSpace(c.URL), defaultURL), Token: c.Token, UserAgent: "weir-cli"})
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

// graph has the producers of some steps fetched again, and returns what a patch needs, with notes on whatever is still old.
func (s *session) graph(ctx context.Context, steps []plan.Step) (*topology.Graph, []string, error) {
	var producers []string
	for _, step := range steps {
		producers = append(producers, step.Producer)
	}
	slices.Sort(producers)
	var outline organization.Outline
	err := s.api.Call(ctx, http.MethodPost, s.path("/outline"), map[string]any{"producers": slices.Compact(producers)}, &outline)
	if client.ErrorCode(err) == "route_not_found" {
		err = errors.New("the server is older than this program, and cannot give what --patch needs: upgrade it")
	}
	return outline.Graph(), outline.Notes, err
}
