package runtask

import (
	"context"
	"errors"
	"io"
	"strings"
	"sync"

	"github.com/weir/weir/internal/domain/organization"
	"github.com/weir/weir/internal/domain/scan"
	"github.com/weir/weir/internal/domain/topology"
	"github.com/weir/weir/internal/domain/verdict"
	"github.com/weir/weir/internal/hcp"
	"github.com/weir/weir/internal/service/localscan"
	"github.com/weir/weir/internal/store"
	"github.com/weir/weir/internal/terraform/tfcode"
	"github.com/weir/weir/internal/terraform/tfplan"
)

// runCode is what a run's archive shows.
type runCode struct {
	// under has the scan of the run's own workspace first, and then those of its partners.
	under verdict.Case
	// lasting is the first scan as evidence on the workspace, whose later runs may lack this one's variables.
	lasting scan.Scan
	notes   []string
}

// archiveScan is the scanning of one run's archive.
type archiveScan struct {
	*worker
	check   store.OpenCheck
	archive *localscan.Archive
	notes   []string
}

// scanArchive downloads a run's configuration, and holds it no longer than it takes to scan. plan may be nil.
func (w *worker) scanArchive(ctx context.Context, c store.OpenCheck, run *hcp.Run, view *organization.View, ws *topology.Workspace, plan *tfplan.Digest) (code runCode, err error) {
	if c.Access.ConfigurationURL == "" {
		return code, cannot("The run has no configuration to download.")
	}
	a := &archiveScan{worker: w, check: c}
	err = run.Download(ctx, "the run's configuration", c.Access.ConfigurationURL, func(r io.Reader) (err error) {
		a.archive, err = localscan.ReadArchive(ctx, r)
		return err
	})
	if err != nil {
		return code, err
	}
	defer a.archive.Close()

	own := ws.Settings
	// Only upstream makes a run that calls a task, whatever the workspace's mode was at the last sync.
	own.WorkingDirectory, own.ExecutionMode = c.Access.WorkingDirectory, "remote"
	found, lasting, err := a.scan(ctx, own, c.Run.RunID)
	if errors.Is(err, localscan.ErrNoCode) {
		return code, cannot("%s", strings.Replace(err.Error(), "its", "Its", 1))
	} else if err != nil {
		return code, err
	}
	code.under, code.lasting = verdict.Case{Scans: []scan.Scan{found}, Plan: plan, Focus: ws.ID}, lasting
	// In a commit that this workspace has applied already, the other folders may be older than what their workspaces run.
	if c.Run.Commit == "" || c.Run.Commit != ws.State.Commit {
		err = a.addPartners(ctx, view, ws, &code.under)
	}
	code.notes = a.notes
	return code, err
}

// target is that of a workspace that does not exist yet.
func (a *archiveScan) target(settings topology.Settings) localscan.Target {
	return localscan.Target{Org: a.check.Org, Workspace: settings, Commit: a.check.Run.Commit, TrustModules: a.options.TrustModules, Variables: tfcode.NotCreated}
}

// scan evaluates one workspace as this run of it does, or as any does if runID is empty.
func (a *archiveScan) scan(ctx context.Context, settings topology.Settings, runID string) (found, lasting scan.Scan, err error) {
	client, ws := a.upstream.For(a.check.Org), hcp.Workspace{Settings: settings}
	var variables hcp.RunVariables
	var unreadable error
	target := a.target(settings)
	target.Platform = localscan.PlatformOf(ctx, client, ws)
	target.Variables = sync.OnceValues(func() ([]scan.Variable, error) {
		variables, unreadable = client.VariablesOfRun(ctx, ws, runID)
		return variables.Given, unreadable
	})
	found, err = a.archive.Scan(ctx, target)
	switch {
	case err != nil:
		return found, found, err
	case hcp.IsTransient(unreadable) && a.check.Attempts < maxJudgings:
		return found, found, unreadable
	case unreadable != nil && !found.Complete:
		a.notes = append(a.notes, "Variables could not be read: "+unreadable.Error())
	}
	if a.check.Run.Speculative || runID == "" {
		return found, found, nil
	}
	lasting, err = a.archive.AllowForOtherRuns(ctx, target, variables, found)
	return found, lasting, err
}
