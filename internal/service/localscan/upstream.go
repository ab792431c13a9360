package localscan

import (
	"context"
	"errors"
	"strings"
	"sync"

	"github.com/weir/weir/internal/domain/scan"
	"github.com/weir/weir/internal/domain/topology"
	"github.com/weir/weir/internal/hcp"
)

// Upstream is the upstream API, as the caller's own token sees it. It only reads.
type Upstream struct {
	client func() (*hcp.Client, error)
	// fetched holds a workspace's variables by its id, as a check scans it for the new code and the old.
	fetched sync.Map
}

// NewUpstream takes TFE_ADDRESS, TFE_HOSTNAME and TFE_TOKEN. It looks for a token, as Terraform does, only once one is needed.
func NewUpstream(address, hostname, token string) *Upstream {
	return &Upstream{client: sync.OnceValues(func() (*hcp.Client, error) {
		address, err := hcp.ResolveAddress(address, hostname)
		if err == nil && strings.TrimSpace(token) == "" {
			_, host, _ := strings.Cut(address, "://")
			token, err = hcp.FindToken(host)
		}
		if err != nil {
			return nil, err
		}
		return hcp.New(hcp.Config{Address: address, Token: token, ReadOnly: true})
	})}
}

// Organization returns org if it is set, and otherwise the only one that the token sees.
func (u *Upstream) Organization(ctx context.Context, org string) (string, error) {
	client, err := u.client()
	if err != nil || org != "" {
		return org, err
	}
	names, err := client.Organizations(ctx)
	if err != nil {
		return "", err
	} else if len(names) != 1 {
		return "", errors.New("the upstream token does not see exactly one organization: pick one with --org")
	}
	return names[0], nil
}

// Workspaces lists an organization's workspaces.
func (u *Upstream) Workspaces(ctx context.Context, org string) ([]topology.Settings, error) {
	client, err := u.client()
	if err != nil {
		return nil, err
	}
	var all []topology.Settings
	seen := map[string]bool{}
	for next := 1; next != 0; {
		page, err := client.ListWorkspaces(ctx, org, next)
		if err != nil {
			return nil, err
		}
		for _, w := range page.Workspaces {
			if !seen[w.ID] {
				seen[w.ID], all = true, append(all, w.Settings)
			}
		}
		next = page.Next
	}
	return all, nil
}

// complete asks upstream for a workspace of which the caller knows only the name.
func (u *Upstream) complete(ctx context.Context, org string, w *topology.Settings) (hcp.Workspace, error) {
	if w.ID != "" && w.ExecutionMode != "" {
		return hcp.Workspace{Settings: *w}, nil
	}
	org, err := u.Organization(ctx, org)
	if err != nil {
		return hcp.Workspace{}, err
	}
	client, _ := u.client()
	return client.WorkspaceByName(ctx, org, w.Name)
}

func (u *Upstream) variables(ctx context.Context, w hcp.Workspace) ([]scan.Variable, error) {
	client, err := u.client()
	if err != nil {
		return nil, err
	}
	once, _ := u.fetched.LoadOrStore(w.ID, sync.OnceValues(func() ([]scan.Variable, error) { return client.Variables(ctx, w) }))
	return once.(func() ([]scan.Variable, error))()
}
