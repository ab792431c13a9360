package app

import (
	"context"
	"io/fs"

	"github.com/weir/weir/examples"
	"github.com/weir/weir/internal/domain/rights"
	"github.com/weir/weir/internal/service/localscan"
)

// scanDemoEstate does what weir scan would in a checkout of examples/estate. The repository is as simulated as the organization.
func (p *parts) scanDemoEstate(ctx context.Context, who rights.Principal, org string) error {
	files, err := fs.Sub(examples.Files, "estate")
	if err != nil {
		return err
	}
	scanner := localscan.Scanner{
		Checkout: &localscan.Checkout{Files: files, Dir: ".", Repository: org + "/infra", Host: "git.example.com", Commit: "5ca11ed0c0de"},
		Org:      org, Upstream: localscan.NewUpstream(p.cfg.Address, "", p.cfg.Upstream.Token),
	}
	workspaces, err := scanner.Upstream.Workspaces(ctx, org)
	if err != nil {
		return err
	}
	result, err := scanner.All(ctx, workspaces)
	if err != nil {
		return err
	}
	for _, s := range result.Scans {
		if _, err := p.catalog.RecordScan(ctx, who, org, s.Workspace, s); err != nil {
			return err
		}
	}
	return nil
}
