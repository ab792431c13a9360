package snapshot

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/weir/weir/internal/domain/organization"
	"github.com/weir/weir/internal/domain/selector"
	"github.com/weir/weir/internal/domain/topology"
	"github.com/weir/weir/internal/hcp"
	"github.com/weir/weir/internal/prose"
	"github.com/weir/weir/internal/prose/link"
)

// ErrNoToken is in the chain of the error for an upstream token that is not set anywhere.
var ErrNoToken = hcp.ErrNoToken

// Options say whom to ask, and what a snapshot may fetch. Most are the server's settings of the same names.
type Options struct {
	// Address, Hostname and Token may each be empty, and are then found as Terraform finds them.
	Address, Hostname, Token string
	RateShare                float64
	Timeout                  time.Duration
	// Org may be empty if the token sees only one.
	Org string

	ReadCode, ReadState, ReadTriggers, ReadTeams, ReadOutputs bool
	TrustModules                                              []string
	// CacheDir is where scans are kept. Empty means weir in the user's cache directory.
	CacheDir string

	// Rules is the text of a rules file, or empty.
	Rules       string
	HostAliases []string
	SecretTypes []string
	SeesAll     bool
	// Managed is a selector.
	Managed string

	// Progress, which may be nil, is told of each step. It is never called twice at once.
	Progress func(Progress)
}

func (o Options) client() (*hcp.Client, error) {
	address, err := hcp.ResolveAddress(o.Address, o.Hostname)
	if err != nil {
		return nil, err
	}
	token := o.Token
	if strings.TrimSpace(token) == "" {
		_, host, _ := strings.Cut(address, "://")
		if token, err = hcp.FindToken(host); err != nil {
			return nil, err
		}
	}
	return hcp.New(hcp.Config{Address: address, Token: token, RateShare: o.RateShare, Timeout: o.Timeout, ReadOnly: true})
}

func (o Options) settings(client *hcp.Client) (organization.Settings, error) {
	managed, err := selector.Parse(o.Managed)
	if err != nil {
		return organization.Settings{}, fmt.Errorf("WEIR_MANAGED: %w", err)
	}
	secretTypes, err := topology.ParseSecretTypes(o.SecretTypes)
	if err != nil {
		return organization.Settings{}, err
	}
	aliases, err := hcp.ParseHostAliases(o.HostAliases)
	return organization.Settings{
		Host: client.Host(), Pages: link.Pages(client.Address()), HostAliases: aliases,
		SeesAll: o.SeesAll, ReadOutputs: o.ReadOutputs, Managed: managed, SecretTypes: secretTypes,
	}, err
}

// pickOrganization returns the name that was asked for, or else the only one that the token sees.
func pickOrganization(ctx context.Context, client *hcp.Client, asked string) (string, error) {
	if name := strings.TrimSpace(asked); name != "" {
		return name, nil
	}
	names, err := client.Organizations(ctx)
	switch {
	case err != nil:
		return "", err
	case len(names) == 0:
		return "", errors.New("the upstream token belongs to no organization; set TFE_TOKEN to a team or user token of yours")
	case len(names) > 1:
		slices.Sort(names)
		return "", fmt.Errorf("this token sees several organizations (%.2000s): pick one with --org", strings.Join(names, ", "))
	}
	return names[0], nil
}

func unknownOrganization(ctx context.Context, client *hcp.Client, name string) error {
	message := fmt.Sprintf("%s has no organization %q that the token can see.", client.Host(), name)
	names, _ := client.Organizations(ctx) // They are only a hint.
	if question := prose.Question(name, names...); question != "" || len(names) == 0 {
		return errors.New(message + question)
	}
	return fmt.Errorf("%s It sees %.2000s", message, strings.Join(names, ", "))
}
