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
)

// maxPartners bounds the other workspaces that are scanned from one run's archive.
const maxPartners = 200

// runCode is what a run's archive shows.
type runCode struct {
	// scans has the run's own workspace first, and then its partners.
	scans []scan.Scan
	// lasting is the first of them as evidence on the workspace, whose later runs may lack this one's variables.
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

// scanArchive downloads a run's configuration, and holds it no longer than it takes to scan.
func (w *worker) scanArchive(ctx context.Context, c store.OpenCheck, run *hcp.Run, view *organization.View, ws *topology.Workspace) (code runCode, err error) {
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
	code.scans, code.lasting = []scan.Scan{found}, lasting
	for _, partner := range a.partners(view, ws, w.checks.On(view, verdict.Case{Scans: code.scans, Focus: ws.ID})) {
		found, _, err := a.scan(ctx, partner, "")
		if err == nil {
			code.scans = append(code.scans, found)
		} else if !errors.Is(err, localscan.ErrNoCode) {
			return code, err
		}
	}
	code.notes = a.notes
	return code, nil
}

// scan evaluates one workspace as this run of it does, or as any does if runID is empty.
func (a *archiveScan) scan(ctx context.Context, settings topology.Settings, runID string) (found, lasting scan.Scan, err error) {
	client, ws := a.upstream.For(a.check.Org), hcp.Workspace{Settings: settings}
	var variables hcp.RunVariables
	var unreadable error
	target := localscan.Target{
		Org: a.check.Org, Workspace: settings, Commit: a.check.Run.Commit, TrustModules: a.options.TrustModules,
		Platform: localscan.PlatformOf(ctx, client, ws),
		Variables: sync.OnceValues(func() ([]scan.Variable, error) {
			variables, unreadable = client.VariablesOfRun(ctx, ws, runID)
			return variables.Given, unreadable
		}),
	}
	found, err = a.archive.Scan(ctx, target)
	switch {
	case err != nil:
		return found, found, err
	case hcp.IsTransient(unreadable) && a.check.Attempts < maxJudgings:
		return found, found, unreadable
	case unreadable != nil && !found.Complete:
		a.notes = append(a.notes, "Variables could not be read: "+unreadable.Error())
	}
	if a.check.Run.Speculative {
		return found, found, nil
	}
	lasting, err = a.archive.AllowForOtherRuns(ctx, target, variables, found)
	return found, lasting, err
}

// partners lists the workspaces at the other end of a problem with outputs whose code is in the archive too.
// The same commit may have changed both sides.
func (a *archiveScan) partners(view *organization.View, ws *topology.Workspace, v verdict.Verdict) (found []topology.Settings) {
	seen := map[string]bool{ws.ID: true}
	for _, p := range v.Problems {
		if !p.New || p.Code != verdict.OutputInUse && p.Code != verdict.OutputMissing || p.Consumer == nil {
			continue
		}
		for _, id := range []string{p.Producer.ID, p.Consumer.ID} {
			other, known := view.Find(id)
			if known && !seen[id] && len(found) < maxPartners && a.archive.Holds(&ws.Settings, &other.Settings) {
				seen[id], found = true, append(found, other.Settings)
			}
		}
	}
	return found
}
