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
	// Outputs are judged before the plan, where the code shows whether their users change too.
	plan.RemovedOutputs = nil
	return w.checks.Judge(ctx, c.Org, verdict.Case{Plan: plan}, c.CreatedAt)
}

func (w *worker) judgeCode(ctx context.Context, c store.OpenCheck, run *hcp.Run) (v verdict.Verdict, err error) {
	s, err := w.discover(ctx, c)
	if err != nil {
		return v, err
	}
	code, err := w.scanArchive(ctx, c, run, s.view, s.workspace)
	if err != nil {
		return v, err
	}
	under := verdict.Case{Scans: code.scans, Focus: s.workspace.ID}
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
