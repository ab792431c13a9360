package app

import (
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/weir/weir/internal/hcp"
	"github.com/weir/weir/internal/platform/httpguard"
	"github.com/weir/weir/internal/service/auth"
)

// Config declares each setting of a server once: its flag, its variable and its help.
// A field tagged secret may also be read from the file that its variable's _FILE twin names.
type Config struct {
	Upstream `embed:"" group:"Upstream"`
	Database `embed:"" group:"Database"`
	Site     `embed:""`

	// OrgTokens holds the tokens of single organizations, by what follows TFE_TOKEN_ in their variables.
	OrgTokens map[string]hcp.OrgToken `kong:"-"`
	// ReloadToken reads the token's file again. It is nil if the token came from elsewhere.
	ReloadToken func() (string, error) `kong:"-"`
	// Demo says that the upstream API is simulated.
	Demo    bool   `kong:"-"`
	Version string `kong:"-"`
}

// Upstream holds the settings that concern a real organization. The demo takes none of them.
type Upstream struct {
	Address      string        `name:"tfe-address" env:"TFE_ADDRESS" placeholder:"URL" help:"The address of the upstream API; HCP Terraform by default. Plain HTTP is accepted for loopback only."`
	Hostname     string        `name:"tfe-hostname" env:"TFE_HOSTNAME" placeholder:"HOST" help:"The host of the upstream API, if no address is given."`
	Token        string        `name:"tfe-token" env:"TFE_TOKEN" secret:"" help:"The service token. By default TF_TOKEN_<host>, then the file that terraform login writes."`
	HostAliases  []string      `name:"host-aliases" env:"WEIR_HOST_ALIASES" placeholder:"HOST" help:"Other host names of the same server, as a comma list. A read, a run task request or an identity token from one of them counts as from here."`
	Orgs         []string      `name:"orgs" env:"WEIR_ORGS" placeholder:"NAME" help:"The organizations to sync, as a comma list. By default all that the token sees."`
	ReadCode     bool          `name:"read-code" env:"WEIR_READ_CODE" help:"Download the code that each workspace runs, and scan it to find reads. Off by default, as Weir then sees code and variables; neither is kept."`
	ReadState    bool          `name:"read-state" env:"WEIR_READ_STATE" help:"Download state to find reads. Off by default, as state holds secrets; none is kept."`
	ReadTriggers bool          `name:"read-triggers" env:"WEIR_READ_TRIGGERS" default:"true" negatable:"" help:"Read run triggers, at one request for each workspace."`
	ReadOutputs  bool          `name:"read-outputs" env:"WEIR_READ_OUTPUTS" help:"Compare the outputs of each new state with earlier ones, to tell who is stale. Off by default, as Weir then sees their values; only names and times are kept."`
	ReadTeams    bool          `name:"read-teams" env:"WEIR_READ_TEAMS" help:"Read teams, their members and their access, at one request for each workspace and project. Only an owner's token or the organization's sees them all."`
	SeesAll      bool          `name:"sees-all" env:"WEIR_SEES_ALL" help:"Declare that the token can read every workspace."`
	SecretTypes  []string      `name:"secret-types" env:"WEIR_SECRET_TYPES" placeholder:"TYPE" help:"More resource types that store a secret in state, as a comma list."`
	RateShare    float64       `name:"rate-share" env:"WEIR_RATE_SHARE" default:"0.9" help:"The share of the upstream rate limit to spend: above 0, at most 1."`
	Timeout      time.Duration `name:"upstream-timeout" env:"WEIR_UPSTREAM_TIMEOUT" default:"15s" help:"How long one upstream request may take, and a download may be silent."`
}

// Site holds the settings that the demo takes too.
type Site struct {
	Listen    string `name:"listen" env:"WEIR_LISTEN" default:"127.0.0.1:8080" group:"Server" help:"The address to listen on."`
	PublicURL string `name:"public-url" env:"WEIR_PUBLIC_URL" placeholder:"URL" group:"Server" help:"The address at which people and the upstream API reach Weir. By default the one that it listens on."`
	TLSCert   string `name:"tls-cert" env:"WEIR_TLS_CERT" placeholder:"FILE" group:"Server" help:"A PEM certificate chain, to serve HTTPS. A renewed file is taken up without a restart."`
	TLSKey    string `name:"tls-key" env:"WEIR_TLS_KEY" placeholder:"FILE" group:"Server" help:"The PEM private key of that certificate."`

	Guard httpguard.Config `embed:"" group:"Server"`
	Log   Log              `embed:"" group:"Server"`

	ReadOnly bool   `name:"read-only" env:"WEIR_READ_ONLY" group:"Writes" help:"Refuse every upstream write."`
	Managed  string `name:"managed" env:"WEIR_MANAGED" placeholder:"SELECTOR" group:"Writes" help:"The producers whose sharing other code owns, beyond those found in scans and state."`

	WebhookSecret string `name:"webhook-secret" env:"WEIR_WEBHOOK_SECRET" secret:"" group:"Webhooks" help:"The secret that signs upstream's notifications. By default one is generated and stored."`
	NotifyURL     string `name:"notify-url" env:"WEIR_NOTIFY_URL" secret:"" placeholder:"URL" group:"Webhooks" help:"Receives notices of proposals, end dates, reverts, failed rollbacks and stale consumers, as Slack-compatible JSON."`

	RunTaskSecret       string   `name:"run-task-secret" env:"WEIR_RUN_TASK_SECRET" secret:"" group:"Run task" help:"The HMAC key that signs the run task's requests. By default one is generated and stored."`
	RunTaskTrustModules []string `name:"run-task-trust-module" env:"WEIR_RUN_TASK_TRUST_MODULE" placeholder:"GLOB" group:"Run task" help:"The sources of outside modules that read no workspace, as a comma list. A run's archive does not hold their code."`

	Auth auth.Config `embed:"" group:"Sign-in"`
}

// client finds the address and the token where Terraform would.
func (c Config) client(observe func(status int)) (*hcp.Pool, error) {
	address, err := hcp.ResolveAddress(c.Address, c.Hostname)
	if err != nil {
		return nil, err
	}
	if c.RateShare == 0 {
		return nil, errors.New("WEIR_RATE_SHARE is 0: give a number above 0 and at most 1")
	}
	token := c.Token
	if strings.TrimSpace(token) == "" {
		_, host, _ := strings.Cut(address, "://")
		token, err = hcp.FindToken(host)
		if errors.Is(err, hcp.ErrNoToken) && len(c.OrgTokens) == 0 {
			return nil, fmt.Errorf("%w; to look around without one, run `weir demo`", err)
		} else if err != nil && !errors.Is(err, hcp.ErrNoToken) {
			return nil, err
		}
	}
	return hcp.NewPool(hcp.Config{
		Address: address, Token: token, ReloadToken: c.ReloadToken,
		RateShare: c.RateShare, ReadOnly: c.ReadOnly, Timeout: c.Timeout, Observe: observe,
	}, c.OrgTokens)
}

func (u Upstream) orgs() []string {
	var names []string
	for _, name := range u.Orgs {
		name = strings.TrimSpace(name)
		if name != "" && !slices.ContainsFunc(names, func(other string) bool { return strings.EqualFold(other, name) }) {
			names = append(names, name)
		}
	}
	return names
}

// parsePublicURL refuses a path, since pages link from the root.
func parsePublicURL(setting string) (string, error) {
	u, err := url.Parse(strings.TrimRight(strings.TrimSpace(setting), "/"))
	if err != nil || u.Host == "" || u.Scheme != "http" && u.Scheme != "https" || u.String() != u.Scheme+"://"+u.Host {
		return "", errors.New("WEIR_PUBLIC_URL must be a scheme and a host with no path, such as https://weir.example.com")
	}
	return u.String(), nil
}
