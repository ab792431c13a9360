package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/weir/weir/internal/domain/topology"
	"github.com/weir/weir/internal/service/localscan"
	"github.com/weir/weir/internal/terraform/tfcode"
)

// Code holds the flags of the commands that evaluate Terraform code.
type Code struct {
	Dir             string   `arg:"" optional:"" default:"." help:"A folder in a checkout, or with --workspace a root module."`
	Workspace       string   `env:"WEIR_WORKSPACE" group:"Code" placeholder:"NAME" help:"The workspace whose root module the folder is."`
	Repository      string   `env:"WEIR_REPOSITORY" group:"Code" placeholder:"OWNER/NAME" help:"The repository that the checkout is of. By default git's origin."`
	Var             []string `env:"WEIR_VAR" group:"Code" sep:"none" placeholder:"NAME=VALUE" help:"A value for a root variable, which wins over all others. May be repeated."`
	VarFile         []string `env:"WEIR_VAR_FILE" group:"Code" sep:"none" placeholder:"FILE" help:"A file of such values. May be repeated."`
	NoWorkspaceVars bool     `env:"WEIR_NO_WORKSPACE_VARS" group:"Code" help:"Do not read the workspaces' variables, and trust the defaults and variable files in the code."`

	Upstream `embed:""`
}

// scanner opens the checkout, which the caller closes.
func (c *Code) scanner(ctx context.Context) (*localscan.Scanner, error) {
	overrides, err := c.overrides()
	if err != nil {
		return nil, err
	}
	checkout, err := localscan.OpenCheckout(ctx, c.Dir, c.Repository)
	return &localscan.Scanner{
		Checkout: checkout, Upstream: localscan.NewUpstream(c.TFEAddress, c.TFEHostname, c.TFEToken),
		NoWorkspaceVars: c.NoWorkspaceVars, Overrides: overrides, TrustModules: c.TrustModule,
	}, err
}

// scan evaluates the code. A session without a server, whose org may be empty, takes the list of workspaces from upstream.
func (c *Code) scan(ctx context.Context, s *session) (*localscan.Result, error) {
	scanner, err := c.scanner(ctx)
	if err != nil {
		return nil, err
	}
	defer scanner.Checkout.Close()
	scanner.Org = s.org
	if c.Workspace != "" {
		w, err := s.workspace(ctx, c.Workspace)
		if err != nil {
			return nil, err
		}
		return scanner.One(ctx, w)
	}
	var workspaces []topology.Settings
	if s.api != nil {
		workspaces, err = s.workspaces(ctx)
	} else if scanner.Org, err = scanner.Upstream.Organization(ctx, s.org); err == nil {
		workspaces, err = scanner.Upstream.Workspaces(ctx, scanner.Org)
	} else {
		err = fmt.Errorf("%w. Set WEIR_TOKEN to take the list of workspaces from Weir, or pass --workspace to scan one folder without it", err)
	}
	if err != nil {
		return nil, err
	}
	return scanner.All(ctx, workspaces)
}

func (c *Code) overrides() ([]tfcode.Override, error) {
	var all []tfcode.Override
	for _, name := range c.VarFile {
		o, err := readVarFile(name)
		if err != nil {
			return nil, fmt.Errorf("--var-file: %w", err)
		}
		all = append(all, o)
	}
	for _, assignment := range c.Var {
		name, value, ok := strings.Cut(assignment, "=")
		if !ok || name == "" || strings.TrimSpace(name) != name {
			return nil, errors.New("--var must be NAME=VALUE with no space around the name, such as --var environment=prod")
		}
		all = append(all, tfcode.Var(name, value))
	}
	return all, nil
}

func readVarFile(name string) (tfcode.Override, error) {
	file, err := os.Open(name)
	if err != nil {
		return tfcode.Override{}, err
	}
	defer file.Close()
	content, err := io.ReadAll(io.LimitReader(file, tfcode.MaxFileSize+1))
	if err != nil {
		return tfcode.Override{}, err
	}
	return tfcode.VarFile(name, content)
}
