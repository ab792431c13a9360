package app

import (
	"context"
	"io/fs"
	"time"

	"github.com/weir/weir/examples"
	"github.com/weir/weir/internal/platform/jobs"
	"github.com/weir/weir/internal/service/localscan"
)

// scanDemo waits only for the list of workspaces, so that the scans are there when the first sync ends.
func (p *parts) scanDemo(ctx context.Context) {
	for jobs.Pause(ctx, 20*time.Millisecond) {
		orgs, err := p.store.Organizations(ctx)
		if err != nil || len(orgs) == 0 || orgs[0].ListedAt == nil {
			continue
		}
		if err := p.scanDemoEstate(ctx, orgs[0].Name); err != nil && ctx.Err() == nil {
			p.log.WarnContext(ctx, "the demo's code was not scanned", "cause", err)
		}
		return
	}
}

// scanDemoEstate does what weir scan would in a checkout of examples/estate. The repository is as simulated as the organization.
func (p *parts) scanDemoEstate(ctx context.Context, org string) error {
	files, err := fs.Sub(examples.Files, "estate")
	if err != nil {
		return err
	}
	scanner := localscan.Scanner{
		Checkout: &localscan.Checkout{Files: files, Dir: ".", Repository: org + "/infra", Host: "git.example.com", Commit: "5ca11ed0c0de"},
		Org:      org, Upstream: localscan.NewUpstream(p.cfg.Address, "", p.cfg.Token),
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
		s.Current = true // The estate's workspaces were uploaded from this code, which has no git checkout to say so.
		if _, _, err := p.scans.RecordScan(ctx, demoAdmin(), org, s.Workspace, s); err != nil {
			return err
		}
	}
	return nil
}
