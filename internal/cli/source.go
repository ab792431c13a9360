package cli

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"strings"
	"time"

	"github.com/weir/weir/client"
	"github.com/weir/weir/internal/api"
	"github.com/weir/weir/internal/service/snapshot"
)

// Upstream holds the flags of every command that may itself call the upstream API, with the caller's own token, and scan code.
type Upstream struct {
	TFEAddress  string `name:"tfe-address" env:"TFE_ADDRESS" group:"Upstream" placeholder:"URL" help:"The address of the upstream API; HCP Terraform by default."`
	TFEHostname string `name:"tfe-hostname" env:"TFE_HOSTNAME" group:"Upstream" placeholder:"HOST" help:"The host of the upstream API, if no address is given."`
	TFEToken    string `name:"tfe-token" env:"TFE_TOKEN" secret:"" group:"Upstream" help:"Your own upstream token. By default TF_TOKEN_<host>, then the file that terraform login writes."`

	TrustModule []string `env:"WEIR_TRUST_MODULE" group:"Code" placeholder:"GLOB" help:"The sources of modules that are not installed and read no workspace. May be repeated."`
}

// Reading holds the flags that stand in for a server's settings where there is none.
type Reading struct {
	ReadCode        bool          `env:"WEIR_READ_CODE" default:"true" negatable:"" group:"With no server" help:"Download the code that each workspace runs, to find reads. None is kept."`
	ReadState       bool          `env:"WEIR_READ_STATE" group:"With no server" help:"Download state too, to find reads. It holds secrets; none is kept."`
	ReadTriggers    bool          `env:"WEIR_READ_TRIGGERS" default:"true" negatable:"" group:"With no server" help:"Read run triggers, at one request for each workspace."`
	ReadOutputs     bool          `env:"WEIR_READ_OUTPUTS" default:"true" negatable:"" group:"With no server" help:"Compare a producer's outputs with those that its readers last saw, to tell who is stale. No value is kept."`
	ReadTeams       bool          `env:"WEIR_READ_TEAMS" default:"true" negatable:"" group:"With no server" help:"Read teams and their access, at up to one request for each workspace and project."`
	CacheDir        string        `env:"WEIR_CACHE_DIR" placeholder:"DIR" group:"With no server" help:"Where scans are kept between commands. By default weir in your cache directory."`
	Rules           string        `env:"WEIR_RULES" placeholder:"FILE" group:"With no server" help:"A rules file, in place of the rules that a server has saved."`
	SeesAll         bool          `env:"WEIR_SEES_ALL" group:"With no server" help:"Declare that the token can read every workspace."`
	HostAliases     []string      `env:"WEIR_HOST_ALIASES" placeholder:"HOST" group:"With no server" help:"Other host names of the same server, as a comma list."`
	Managed         string        `env:"WEIR_MANAGED" placeholder:"SELECTOR" group:"With no server" help:"The producers whose sharing other code owns, beyond those that Weir finds."`
	SecretTypes     []string      `env:"WEIR_SECRET_TYPES" placeholder:"TYPE" group:"With no server" help:"More resource types that store a secret in state, as a comma list."`
	RateShare       float64       `env:"WEIR_RATE_SHARE" default:"0.9" group:"With no server" help:"The share of the upstream rate limit to spend: above 0, at most 1."`
	UpstreamTimeout time.Duration `env:"WEIR_UPSTREAM_TIMEOUT" default:"15s" group:"With no server" help:"How long one upstream request may take, and a download may be silent."`
}

// Source holds the flags of a command that asks a server if one is given, and otherwise takes a snapshot.
type Source struct {
	Connection `embed:""`
	Upstream   `embed:""`
	Reading    `embed:""`
}

// ask runs a command that only reads. question prints the text, and returns the document for --json.
func (src *Source) ask(ctx context.Context, console Console, question func(*session) (any, error)) error {
	return answer(ctx, console, src, question)
}

func (src *Source) connect(ctx context.Context, out *printer) (*session, error) {
	if !src.hasServer() {
		return src.takeSnapshot(ctx, out)
	}
	if src.Rules != "" {
		return nil, errors.New("--rules (WEIR_RULES) is for use with no server, as a server goes by its saved rules. Leave it out, or unset WEIR_URL and WEIR_TOKEN")
	}
	return src.Connection.connect(ctx, out)
}

func (src *Source) takeSnapshot(ctx context.Context, out *printer) (*session, error) {
	options, err := src.options(out)
	if err != nil {
		return nil, err
	}
	snap, err := snapshot.Take(ctx, options)
	if errors.Is(err, snapshot.ErrNoToken) {
		return nil, fmt.Errorf("%w. To ask a Weir server instead, set WEIR_URL and WEIR_TOKEN. To look around with no account, run `weir demo`", err)
	}
	if err != nil {
		return nil, err
	}
	log := slog.New(slog.NewTextHandler(out.console.Err, nil))
	local, err := client.New(client.Config{URL: "http://snapshot", HTTPClient: &http.Client{Transport: inProcess{api.OnSnapshot(snap, log)}}})
	return &session{api: local, org: snap.Org(), out: out, snapshot: snap}, err
}

func (src *Source) options(out *printer) (snapshot.Options, error) {
	options := snapshot.Options{
		Address: src.TFEAddress, Hostname: src.TFEHostname, Token: src.TFEToken, RateShare: src.RateShare, Timeout: src.UpstreamTimeout,
		Org: src.Org, ReadCode: src.ReadCode, ReadState: src.ReadState, ReadTriggers: src.ReadTriggers, ReadTeams: src.ReadTeams, TrustModules: src.TrustModule,
		ReadOutputs: src.ReadOutputs, HostAliases: src.HostAliases, SeesAll: src.SeesAll, Managed: src.Managed, SecretTypes: src.SecretTypes,
		CacheDir: src.CacheDir, Progress: out.fetching(),
	}
	if src.RateShare == 0 {
		return options, errors.New("WEIR_RATE_SHARE is 0: give a number above 0 and at most 1")
	}
	if src.Rules == "" {
		return options, nil
	}
	out.file = src.Rules
	var err error
	options.Rules, _, err = readRules(src.Rules, out.console.In)
	return options, err
}

// inProcess hands each request straight to a handler. Nothing goes over a network.
type inProcess struct{ handler http.Handler }

func (t inProcess) RoundTrip(request *http.Request) (*http.Response, error) {
	request = request.Clone(request.Context())
	if request.Body == nil {
		request.Body = http.NoBody
	}
	recorder := httptest.NewRecorder()
	t.handler.ServeHTTP(recorder, request)
	if err := request.Context().Err(); err != nil {
		return nil, err
	}
	return recorder.Result(), nil
}

// hasServer reports whether the caller has named a Weir server, by its address or by a token for it.
func (c *Connection) hasServer() bool { return strings.TrimSpace(c.URL+c.Token) != "" }
