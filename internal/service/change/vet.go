package change

import (
	"context"
	"slices"
	"strings"

	"github.com/weir/weir/internal/domain/ledger"
	"github.com/weir/weir/internal/domain/organization"
	"github.com/weir/weir/internal/domain/plan"
	"github.com/weir/weir/internal/domain/rights"
	"github.com/weir/weir/internal/domain/topology"
	"github.com/weir/weir/internal/hcp"
	"github.com/weir/weir/internal/prose"
)

// vet stores the latest fetch, and fails the pending steps that would no longer be accepted.
// Rights, rules, tags, the mode and the readers may all have moved since submission.
func (a *attempt) vet(ctx context.Context) error {
	if err := a.record(ctx); err != nil {
		return err
	}
	who, err := a.people.Resolve(ctx, a.Change.Authority())
	if err != nil {
		return err
	}
	v, err := a.catalog.Latest(ctx, a.Change.Org)
	if err != nil {
		return err
	}
	refusal := a.refusal(who, v)
	if refusal == "" {
		for _, step := range a.pending() {
			if !step.Sent {
				step.NoteTerms(v.Graph)
			}
		}
		a.vetSteps(v, a.pending())
		return nil
	}
	for _, step := range a.pending() {
		step.Fail(refusal)
	}
	return nil
}

// refusal says why who may not change the producer as it is now, if they may not.
func (a *attempt) refusal(who rights.Principal, v *organization.View) string {
	fresh := &topology.Workspace{Settings: a.seen.Settings}
	stored, known := v.Find(a.ProducerID)
	if known && fresh.Project.Name == "" && fresh.Project.ID == stored.Project.ID {
		// Some servers give only the project's id with a workspace.
		fresh.Project = stored.Project
	}
	switch {
	case a.readOnly:
		return hcp.ErrReadOnly.Error()
	case a.Change.Stalled:
		return "This change waited while Weir was down, or came from a restored backup, so Weir stopped before changing who reads " + fresh.Name +
			". Retry it if it is still wanted."
	case who.CanEdit(a.Change.Org, fresh), givesUp(who.Identity, v, []plan.Step{a.Steps[0].Step}) && len(a.Steps) == 1:
		return ""
	case !fresh.BindingsKnown && who.CanEdit(a.Change.Org, stored):
		return "Weir could not fetch the tags of " + fresh.Name + ", so it cannot tell whether " + who.Name + " may still change who reads it."
	}
	return who.Name + " no longer has the right to change who reads " + fresh.Name + "."
}

// vetSteps halves the steps until it has found those at fault.
func (a *attempt) vetSteps(v *organization.View, steps []*ledger.Step) {
	if len(steps) == 0 {
		return
	}
	planned := make([]plan.Step, len(steps))
	for i, step := range steps {
		planned[i] = step.Step
	}
	p, err := plan.Validate(v.Graph, planned, v.Policy)
	arisen := a.Change.Unaccepted(p.Warnings)
	switch step := steps[0]; {
	case err == nil && len(arisen) == 0:
	case len(steps) > 1:
		a.vetSteps(v, steps[:len(steps)/2])
		a.vetSteps(v, steps[len(steps)/2:])
	case err != nil:
		step.Fail("Weir stopped this step because things have changed since it was accepted. " + err.Error())
	case step.Attempts < inspectionAttempts && onlyReadsUnknown(arisen):
		// After every apply, a workspace's reads are unknown for the moment that it takes to download its state.
		a.retry(step, describe(arisen))
	default:
		step.Fail("Weir stopped this step because of a warning that arose after it was accepted. " + describe(arisen) + " Make a new plan to review it.")
	}
}

func onlyReadsUnknown(warnings []plan.Warning) bool {
	return !slices.ContainsFunc(warnings, func(w plan.Warning) bool { return w.Code != plan.ReadsUnknown })
}

// describe gives the first few warnings with their codes.
func describe(warnings []plan.Warning) string {
	const shown = 3
	var parts []string
	for _, w := range warnings[:min(shown, len(warnings))] {
		parts = append(parts, w.Code+": "+w.Message)
	}
	if more := len(warnings) - shown; more > 0 {
		parts = append(parts, "And "+prose.Count(more, "more warning")+".")
	}
	return strings.Join(parts, " ")
}
