package runtask

import (
	"context"
	"io"
	"slices"

	"github.com/weir/weir/internal/domain/verdict"
	"github.com/weir/weir/internal/hcp"
	"github.com/weir/weir/internal/store"
	"github.com/weir/weir/internal/terraform/tfplan"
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
	// The outputs that the code drops were judged before the plan.
	if !plan.Destroys {
		plan.RemovedOutputs = nil
	}
	plan.Workspace = c.Run.Workspace.ID
	v, err := w.checks.Judge(ctx, c.Org, verdict.Case{Plan: plan}, c.CreatedAt)
	if err != nil || v.Passed || plan.Destroys || c.Access.ConfigurationURL == "" {
		return v, err
	}
	return w.judgePlanWithCode(ctx, c, run, plan, v)
}

// judgePlanWithCode looks again at a plan that fails alone, as the same commit may change the readers that it hurts.
func (w *worker) judgePlanWithCode(ctx context.Context, c store.OpenCheck, run *hcp.Run, plan *tfplan.Digest, alone verdict.Verdict) (verdict.Verdict, error) {
	view, err := w.catalog.Latest(ctx, c.Org)
	if err != nil {
		return alone, err
	}
	ws, known := view.Find(c.Run.Workspace.ID)
	if !known {
		return alone, nil
	}
	code, err := w.scanArchive(ctx, c, run, view, ws, plan)
	if err != nil && !mayPass(err) {
		alone.Notes = append(alone.Notes, "Weir could not tell whether the same commit changes these readers: "+err.Error())
		return alone, nil
	} else if err != nil {
		return alone, err
	}
	return w.checks.Judge(ctx, c.Org, code.under, c.CreatedAt)
}

func (w *worker) judgeCode(ctx context.Context, c store.OpenCheck, run *hcp.Run) (v verdict.Verdict, err error) {
	s, err := w.discover(ctx, c)
	if err != nil {
		return v, err
	}
	code, err := w.scanArchive(ctx, c, run, s.view, s.workspace, nil)
	if err != nil {
		return v, err
	}
	under := code.under
	// A workspace may have been tagged just now, for a rule to give it the access that it lacks.
	if !s.provided && s.view.Rules != nil && slices.ContainsFunc(w.checks.On(s.view, under).Problems, lacksAccess) {
		if s.notes, err = w.provide(ctx, c); err != nil {
			return v, err
		}
	}
	if v, err = w.checks.Judge(ctx, c.Org, under, c.CreatedAt); err != nil {
		return v, err
	}
	v.Notes = slices.Concat(s.notes, code.notes, v.Notes)
	if !v.Passed || c.Run.Speculative {
		return v, nil
	}
	return v, w.record(ctx, c, s.workspace, code.lasting)
}
