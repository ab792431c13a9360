package auth

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/netip"
	"net/url"
	"strings"
	"time"
)

// MinAdminToken is the length of the shortest WEIR_ADMIN_TOKEN.
const MinAdminToken = 32

const (
	defaultSessionLifetime = 12 * time.Hour
	defaultGroupsLifetime  = 30 * 24 * time.Hour
)

// Config holds the settings of sign-in.
type Config struct {
	AdminToken      string        `name:"admin-token" env:"WEIR_ADMIN_TOKEN" secret:"" help:"A fixed bearer token that is admin of all organizations, of at least 32 characters."`
	Bindings        string        `name:"bindings" env:"WEIR_BINDINGS" placeholder:"JSON" help:"Role bindings, as a JSON list of objects with group or email, role, org and scope."`
	AdminContact    string        `name:"admin-contact" env:"WEIR_ADMIN_CONTACT" help:"Whom a person with no role should ask. By default, those bound as admin of all organizations."`
	SessionLifetime time.Duration `name:"session-lifetime" env:"WEIR_SESSION_LIFETIME" default:"12h" help:"How long a sign-in lasts. A person's groups are read again only at sign-in."`
	GroupsLifetime  time.Duration `name:"groups-lifetime" env:"WEIR_GROUPS_LIFETIME" default:"720h" help:"How long automatic rules may rely on their admin's groups after that admin last signed in. Never less than the session lifetime."`

	OIDCIssuer       string   `name:"oidc-issuer" env:"WEIR_OIDC_ISSUER" placeholder:"URL" help:"The issuer of the OpenID Connect provider."`
	OIDCClientID     string   `name:"oidc-client-id" env:"WEIR_OIDC_CLIENT_ID" help:"Weir's client id at the provider."`
	OIDCClientSecret string   `name:"oidc-client-secret" env:"WEIR_OIDC_CLIENT_SECRET" secret:"" help:"Weir's client secret at the provider."`
	OIDCGroupsClaim  string   `name:"oidc-groups-claim" env:"WEIR_OIDC_GROUPS_CLAIM" default:"groups" help:"The claim that lists a person's groups. Dots reach into nested claims."`
	OIDCScopes       []string `name:"oidc-scopes" env:"WEIR_OIDC_SCOPES" help:"The scopes to ask for beside openid. By default email, profile and, where the provider offers it, groups."`

	WorkloadAudience string `name:"workload-audience" env:"WEIR_WORKLOAD_AUDIENCE" help:"Accept the identity tokens of runs that have this audience, so that a workspace can ask for its own access without a Weir token."`

	// UpstreamURL issues those tokens, and UpstreamClient fetches its keys.
	UpstreamURL    string       `kong:"-"`
	UpstreamClient *http.Client `kong:"-"`
	// UpstreamAliases are its other hosts, on which it may issue them too.
	UpstreamAliases []string `kong:"-"`
	// PublicURL is the base of the sign-in link and of the provider's way back.
	PublicURL string `kong:"-"`
	// Demo keeps the sign-in link working whatever else is set up.
	Demo bool `kong:"-"`
}

// Check reports the first setting that is wrong. It needs no database, so it can run before one is started.
func (c Config) Check() error {
	switch {
	case c.AdminToken != "" && len(c.AdminToken) < MinAdminToken:
		return fmt.Errorf("WEIR_ADMIN_TOKEN must have at least %d characters: make one with `openssl rand -hex 32`", MinAdminToken)
	case c.AdminToken != strings.TrimSpace(c.AdminToken) || hasControl(c.AdminToken):
		return errors.New("WEIR_ADMIN_TOKEN contains a line break, or starts or ends with white space: remove it")
	case c.WorkloadAudience != strings.TrimSpace(c.WorkloadAudience) || hasControl(c.WorkloadAudience):
		return errors.New("WEIR_WORKLOAD_AUDIENCE contains a line break, or starts or ends with white space: remove it")
	case c.SessionLifetime < 0:
		return errors.New("WEIR_SESSION_LIFETIME is negative: give a duration such as 12h")
	case c.GroupsLifetime < 0:
		return errors.New("WEIR_GROUPS_LIFETIME is negative: give a duration such as 720h")
	}
	if _, err := parseBindings(c.Bindings); err != nil {
		return err
	}
	return c.checkOIDC()
}

func (c Config) checkOIDC() error {
	switch {
	case c.OIDCIssuer == "" && c.OIDCClientID == "" && c.OIDCClientSecret == "":
		return nil
	case c.OIDCIssuer == "":
		return errors.New("the OpenID Connect client is set but its provider is not: set WEIR_OIDC_ISSUER too")
	case c.OIDCClientID == "":
		return errors.New("WEIR_OIDC_ISSUER is set but the client is not: set WEIR_OIDC_CLIENT_ID too")
	}
	u, err := url.Parse(c.OIDCIssuer)
	if err != nil || u.Host == "" || u.Scheme != "https" && (u.Scheme != "http" || !isLoopback(u.Hostname())) {
		return fmt.Errorf("WEIR_OIDC_ISSUER is %q: give an https:// address (plain HTTP is for loopback only)", c.OIDCIssuer)
	}
	return nil
}

func isLoopback(host string) bool {
	addr, err := netip.ParseAddr(host)
	return host == "localhost" || err == nil && addr.IsLoopback()
}

func parseBindings(setting string) ([]BindingRequest, error) {
	if strings.TrimSpace(setting) == "" {
		return nil, nil
	}
	const example = `[{"group":"platform","role":"admin","org":"*"}]`
	var items []json.RawMessage
	if err := json.Unmarshal([]byte(setting), &items); err != nil {
		return nil, fmt.Errorf("WEIR_BINDINGS is not a JSON list such as %s: %w", example, err)
	}
	requests := make([]BindingRequest, len(items))
	for i, item := range items {
		decoder := json.NewDecoder(bytes.NewReader(item))
		decoder.DisallowUnknownFields()
		err := decoder.Decode(&requests[i])
		if err == nil {
			err = requests[i].validate()
		}
		if err != nil {
			return nil, fmt.Errorf("WEIR_BINDINGS, binding %d: %w", i+1, err)
		}
	}
	return requests, nil
}
