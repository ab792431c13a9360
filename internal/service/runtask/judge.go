package runtask

import (
	"context"
	"fmt"
	"io"
	"slices"
	"time"

	"github.com/weir/weir/internal/domain/organization"
	"github.com/weir/weir/internal/domain/problem"
	"github.com/weir/weir/internal/domain/scan"
	"github.com/weir/weir/internal/domain/topology"
	"github.com/weir/weir/internal/domain/verdict"
	"github.com/weir/weir/internal/hcp"
	"github.com/weir/weir/internal/service/localscan"
	"github.com/weir/weir/internal/service/reconcile"
	"github.com/weir/weir/internal/store"
	"github.com/weir/weir/internal/terraform/tarball"
	"github.com/weir/weir/internal/terraform/tfplan"
)

const (
	// grantPatience is how long a run waits for the grants that automatic rules owe its workspace.
	grantPatience = 2 * time.Minute
	// maxPartners bounds the other workspaces that are scanned from one run's archive.
	maxPartners = 200
)

func (w *worker) judge(ctx context.Context, c store.OpenCheck) (verdict.Verdict, error) {
	run := w.upstream.For(c.Org).AsRun(c.Access.Token)
	switch c.Run.Stage {
	case verdict.PrePlan:
		return w.judgeCode(ctx, c, run)
	case verdict.PostPlan, "pre_apply":
		return w.judgePlan(ctx, c, run)
	}
	return verdict.Verdict{Passed: true, Notes: []string{"Weir has nothing to check at this stage."}}, nil
}

func (w *worker) judgePlan(ctx context.Context, c store.OpenCheck, run *hcp.Run) (verdict.Verdict, error) {
	if c.Access.PlanURL == "" {
		return verdict.Verdict{}, cannot("The request has no plan to download.")
	}
	var plan *tfplan.Digest
	err := run.Download(ctx, "the plan", c.Access.PlanURL, func(r io.Reader) (err error) {
		plan, err = tfplan.Parse(r)
		return err
	})
	if err != nil {
		return verdict.Verdict{}, err
	}
	// Outputs are judged before the plan, where the code shows whether their users change too.
	plan.RemovedOutputs = nil
	return w.checks.Judge(ctx, c.Org, verdict.Case{Plan: plan}, c.CreatedAt)
}

func (w *worker) judgeCode(ctx context.Context, c store.OpenCheck, run *hcp.Run) (v verdict.Verdict, err error) {
	view, err := w.catalog.Latest(ctx, c.Org)
	if err != nil {
		return v, err
	}
	var notes []string
	ws, known := view.Find(c.Run.Workspace.ID)
	isNew := !known || ws.State.ID == "" && view.Rules != nil
	if isNew {
		if notes, err = w.provide(ctx, c); err != nil {
			return v, err
		}
		if view, err = w.catalog.Latest(ctx, c.Org); err != nil {
			return v, err
		}
		if ws, err = view.Workspace(c.Run.Workspace.ID); err != nil {
			return v, err
		}
	}
	code, err := w.scanArchive(ctx, c, run, view, ws)
	if err != nil {
		return v, err
	}
	under := verdict.Case{Scans: code.Scans, Focus: ws.ID}
	// A workspace may have been tagged just now, for a rule to give it the access that it lacks.
	if !isNew && view.Rules != nil && slices.ContainsFunc(w.checks.On(view, under).Problems, lacksAccess) {
		if notes, err = w.provide(ctx, c); err != nil {
			return v, err
		}
	}
	if v, err = w.checks.Judge(ctx, c.Org, under, c.CreatedAt); err != nil {
		return v, err
	}
	v.Notes = slices.Concat(notes, code.Notes, v.Notes)
	if !v.Passed || c.Run.Speculative {
		return v, nil
	}
	return v, w.record(ctx, c, ws, code.Scans[0])
}

func lacksAccess(p verdict.Problem) bool { return p.Code == verdict.AccessMissing }

// provide has the rules give the run's workspace its access, and says what it still waits for.
func (w *worker) provide(ctx context.Context, c store.OpenCheck) (notes []string, err error) {
	ensured, err := w.rules.Provide(ctx, c.Org, c.Run.Workspace.ID, grantPatience)
	if problem.Code(err) != "" && !mayPass(err) {
		return []string{"The rules gave this workspace no access: " + err.Error()}, nil
	}
	for _, o := range ensured.Grants {
		if o.Standing != reconcile.Granted && o.ChangeID != "" {
			notes = append(notes, fmt.Sprintf("Access to %s, which the rule %q asks for, %s: %s/changes/%s",
				o.Producer.Name, o.Rule, o.Standing.Words(), w.checks.Site(c.Org), o.ChangeID))
		}
	}
	return notes, err
}

// scanArchive scans the run's workspace, which comes first in the result, and then its partners.
func (w *worker) scanArchive(ctx context.Context, c store.OpenCheck, run *hcp.Run, view *organization.View, ws *topology.Workspace) (*localscan.Result, error) {
	if c.Access.ConfigurationURL == "" {
		return nil, cannot("The run has no configuration to download.")
	}
	select {
	case w.unpacked <- struct{}{}:
		defer func() { <-w.unpacked }()
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	checkout := &localscan.Checkout{Repository: ws.Repository, Commit: c.Run.Commit}
	err := run.Download(ctx, "the run's configuration", c.Access.ConfigurationURL, func(r io.Reader) (err error) {
		checkout.Files, err = tarball.Unpack(r)
		return err
	})
	if err != nil {
		return nil, err
	}
	scanner := localscan.Scanner{Checkout: checkout, Org: view.Org.Name, Upstream: localscan.UpstreamOf(w.upstream.For(c.Org)), TrustModules: w.options.TrustModules}
	own := ws.Settings
	own.WorkingDirectory = c.Access.WorkingDirectory
	result, err := scanner.These(ctx, own)
	if err != nil {
		return nil, err
	}
	if s := &result.Scans[0]; len(s.Reads)+len(s.Outputs) == 0 && !s.OutputsKnown() {
		u := s.Unresolved[0]
		return nil, cannot("Its code could not be read. %s: %s", scan.Position(u.File, u.Line), u.Reason)
	}
	others, err := scanner.These(ctx, partners(view, checkout, ws, w.checks.On(view, verdict.Case{Scans: result.Scans, Focus: ws.ID}))...)
	result.Scans, result.Notes = append(result.Scans, others.Scans...), append(result.Notes, others.Notes...)
	return result, err
}

// partners lists the workspaces at the other end of a problem with outputs whose code is in the archive too.
// The same commit may have changed both sides.
func partners(view *organization.View, checkout *localscan.Checkout, ws *topology.Workspace, v verdict.Verdict) (found []topology.Settings) {
	seen := map[string]bool{ws.ID: true}
	for _, p := range v.Problems {
		if !p.New || p.Code != verdict.OutputInUse && p.Code != verdict.OutputMissing || p.Consumer == nil {
			continue
		}
		for _, id := range []string{p.Producer.ID, p.Consumer.ID} {
			if other, ok := view.Find(id); ok && !seen[id] && len(found) < maxPartners && checkout.Holds(&other.Settings) {
				seen[id], found = true, append(found, other.Settings)
			}
		}
	}
	return found
}

// record stores the scan of a run that goes ahead. Its reads count at once, and it becomes proof only if the run applies.
func (w *worker) record(ctx context.Context, c store.OpenCheck, ws *topology.Workspace, s scan.Scan) error {
	if !s.OutputsKnown() || s.Validate() != nil {
		return nil // A file does not parse, so the run will fail, or the scan is over a limit.
	}
	_, _, err := w.store.SaveScan(ctx, c.Org, ws.ID, topology.Evidence{Scan: s, Origin: scan.OriginRun, RunID: c.Run.RunID, By: topology.RunTask})
	if problem.Code(err) == scan.CodeInvalid {
		return nil // The workspace has too many reads already. That must not cost the run its verdict.
	}
	return err
}
