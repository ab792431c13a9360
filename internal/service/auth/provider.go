package auth

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/coreos/go-oidc/v3/oidc"
	"golang.org/x/oauth2"

	"github.com/weir/weir/internal/domain/rights"
)

const providerTimeout = 10 * time.Second

// provider is the identity provider. It is first asked at the first sign-in, so Weir starts while it is down.
type provider struct {
	cfg    Config
	http   *http.Client
	client atomic.Pointer[oidcClient]
}

// oidcClient is a provider whose endpoints are known.
type oidcClient struct {
	cfg       Config
	http      *http.Client
	endpoints *oidc.Provider
	oauth     *oauth2.Config
	verifier  *oidc.IDTokenVerifier
}

func newProvider(cfg Config) *provider {
	return &provider{cfg: cfg, http: &http.Client{Timeout: providerTimeout}}
}

func (p *provider) discover(ctx context.Context) (*oidcClient, error) {
	if client := p.client.Load(); client != nil {
		return client, nil
	}
	endpoints, err := oidc.NewProvider(oidc.ClientContext(ctx, p.http), p.cfg.OIDCIssuer)
	if err != nil {
		return nil, err
	}
	var offers struct {
		Scopes []string `json:"scopes_supported"`
	}
	if err := endpoints.Claims(&offers); err != nil {
		return nil, err
	}
	client := &oidcClient{
		cfg: p.cfg, http: p.http, endpoints: endpoints,
		verifier: endpoints.Verifier(&oidc.Config{ClientID: p.cfg.OIDCClientID}),
		oauth: &oauth2.Config{
			ClientID: p.cfg.OIDCClientID, ClientSecret: p.cfg.OIDCClientSecret, Endpoint: endpoints.Endpoint(),
			RedirectURL: p.cfg.PublicURL + "/signin/callback", Scopes: scopes(p.cfg.OIDCScopes, offers.Scopes),
		},
	}
	p.client.Store(client)
	return client, nil
}

// scopes asks for groups only where it is offered, as some providers refuse a scope that they do not know.
func scopes(configured, offered []string) []string {
	wanted := strings.Fields(strings.Join(configured, " "))
	if len(wanted) == 0 {
		wanted = []string{"email", "profile"}
		if slices.Contains(offered, "groups") {
			wanted = append(wanted, "groups")
		}
	}
	wanted = slices.DeleteFunc(wanted, func(scope string) bool { return scope == oidc.ScopeOpenID })
	return append([]string{oidc.ScopeOpenID}, wanted...)
}

// identify trades the code for an ID token and verifies it. Its errors are for the log.
func (c *oidcClient) identify(ctx context.Context, code string, f flow) (person, error) {
	ctx = oidc.ClientContext(ctx, c.http)
	token, err := c.oauth.Exchange(ctx, code, oauth2.VerifierOption(f.verifier))
	if refusal, ok := errors.AsType[*oauth2.RetrieveError](err); ok {
		// Its description may repeat the code or the client secret.
		return person{}, fmt.Errorf("the provider refused the code with %s %q: check the client's id, secret and redirect address",
			refusal.Response.Status, refusal.ErrorCode)
	} else if err != nil {
		return person{}, fmt.Errorf("trade the code: %w", err)
	}
	raw, _ := token.Extra("id_token").(string)
	idToken, err := c.verifier.Verify(ctx, raw)
	switch {
	case err != nil:
		return person{}, fmt.Errorf("verify the ID token: %w", err)
	case !sameSecret(idToken.Nonce, f.nonce):
		return person{}, errors.New("the ID token belongs to another sign-in: its nonce differs")
	case idToken.Subject == "" || hasControl(idToken.Subject):
		return person{}, errors.New("the ID token names no subject")
	}
	var said claims
	if err := idToken.Claims(&said); err != nil {
		return person{}, fmt.Errorf("read the ID token: %w", err)
	}
	p := person{Identity: rights.Identity{Kind: rights.KindPerson, Issuer: c.cfg.OIDCIssuer, ID: idToken.Subject}}
	groupsClaim := c.cfg.OIDCGroupsClaim
	said.fill(&p.Identity, groupsClaim)
	var more claims
	if (p.Email == "" || p.Groups == nil) && c.endpoints.UserInfoEndpoint() != "" {
		more, p.userInfoErr = c.userInfo(ctx, token, p.ID)
		more.fill(&p.Identity, groupsClaim)
	}
	p.Name = said.name(p.Identity)
	p.groupsMissing = said.lookup(groupsClaim) == nil && more.lookup(groupsClaim) == nil
	p.groupsWithheld = p.groupsMissing && said.withholds(groupsClaim)
	p.emailUnverified = p.Email == "" && (said["email"] != nil || more["email"] != nil)
	return p, nil
}

// userInfo returns the claims that some providers keep out of the ID token.
func (c *oidcClient) userInfo(ctx context.Context, token *oauth2.Token, subject string) (claims, error) {
	info, err := c.endpoints.UserInfo(ctx, oauth2.StaticTokenSource(token))
	if err != nil {
		// The error quotes the reply, which may repeat the access token.
		return nil, fmt.Errorf("%.200s", strings.ReplaceAll(err.Error(), token.AccessToken, "[token]"))
	}
	if info.Subject != subject {
		return nil, errors.New("it describes another person than the ID token does")
	}
	var said claims
	err = info.Claims(&said)
	return said, err
}
