package cli

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/weir/weir/client"
	"github.com/weir/weir/internal/domain/plan"
	"github.com/weir/weir/internal/domain/topology"
	"github.com/weir/weir/internal/platform/fileswap"
	"github.com/weir/weir/internal/prose"
	"github.com/weir/weir/internal/terraform/tfedit"
)

// Patching holds the flags that turn a write into an edit of Terraform code.
type Patching struct {
	Patch    *string `env:"WEIR_PATCH" group:"Changes" placeholder:"DIR" help:"Edit the Terraform code in this directory, and write nothing upstream. With --dry-run, print the diff."`
	IDOutput string  `env:"WEIR_ID_OUTPUT" name:"id-output" group:"Changes" placeholder:"NAME" help:"With --patch: the module output that holds a workspace's id, where the code does not show it."`
	Summary  string  `env:"WEIR_PATCH_SUMMARY" group:"Changes" placeholder:"FILE" help:"With --patch: write a pull request's description to this file, as Markdown."`
}

// patchReport is what --patch found and did.
type patchReport struct {
	Diff      string          `json:"diff"`
	Files     []string        `json:"files"`
	Written   bool            `json:"written"`
	Patched   []tfedit.Place  `json:"patched"`
	Unchanged []tfedit.Place  `json:"unchanged"`
	Manual    []tfedit.Manual `json:"manual"`
}

func (p *Patching) wanted() bool { return p != nil && p.Patch != nil }

// patch takes the place of asking and submitting: it shows a report's steps as an edit of code, asks, and replaces the files.
// It returns nil if the code now has the effect of every step, and ExitChanges after a dry run or if some are left to a person.
func (w *Write) patch(ctx context.Context, s *session, r *report, p *Patching) error {
	root, code, err := p.open(ctx, s.out, w.DryRun)
	if err != nil {
		return err
	}
	defer root.Close()
	steps := stepsForCode(r.Steps)
	g, doubts, err := s.graph(ctx, steps)
	if err != nil {
		return err
	}
	r.Notes = append(r.Notes, topology.Without(doubts, r.Notes)...)
	result, err := code.Patch(ctx, g, steps, tfedit.Options{IDOutput: p.IDOutput, New: r.declared, Stale: len(doubts) > 0})
	if err != nil {
		return err
	}
	r.include(result)

	// In a dry run, standard output is the diff alone.
	say := s.out.line
	if w.DryRun && !s.out.json {
		say = func(_ style, format string, args ...any) { s.out.aside(format, args...) }
	}
	s.out.diff(r.Patch.Diff)
	r.sumUpPatch(say)
	if p.Summary != "" {
		if err := s.writeSummary(ctx, p.Summary, w.Reason, r, result); err != nil {
			return err
		}
	}
	switch {
	case w.DryRun:
	case r.approveAsCode != nil:
		r.Changes = true
		if err = w.confirm(ctx, s.out, r, job{question: "Approve this proposal as code"}); err == nil {
			err = r.approveAsCode()
		}
	case len(result.Files) > 0:
		err = w.confirm(ctx, s.out, r, job{question: "Edit the code of these workspaces"})
	}
	if err != nil {
		return err
	}
	if len(result.Files) > 0 && !w.DryRun {
		var files []fileswap.File
		for _, f := range result.Files {
			files = append(files, fileswap.File(f))
		}
		if err := fileswap.Replace(root, files); err != nil {
			return err
		}
		r.Patch.Written = true
		say(green, "Edited %s. Access changes when that code is applied.", prose.Count(len(files), "file"))
	}
	if len(result.Manual) > 0 || w.DryRun && r.Changes {
		return ExitChanges
	}
	return nil
}

// stepsForCode keeps what code can state of each step, which is no rule and no end date.
func stepsForCode(planned []client.Step) []plan.Step {
	steps := make([]plan.Step, len(planned))
	for i, step := range planned {
		steps[i] = plan.Step{
			Action: plan.Action(step.Action), Producer: step.Producer, Consumer: step.Consumer,
			Sharing: topology.Sharing(step.Sharing), Consumers: step.Consumers,
		}
	}
	return steps
}

// check refuses the flags that mean nothing without --patch.
func (p *Patching) check() error {
	if p != nil && !p.wanted() && p.Summary != "" {
		return errors.New("--summary describes an edit of code: add --patch DIR")
	}
	return nil
}

// open reads the code through a root, which no path or link can leave.
func (p *Patching) open(ctx context.Context, out *printer, dryRun bool) (*os.Root, *tfedit.Code, error) {
	if *p.Patch == "" {
		return nil, nil, errors.New("--patch (WEIR_PATCH) is empty: give the directory of the Terraform code, such as --patch=./infra")
	}
	if p.IDOutput != "" && !hclsyntax.ValidIdentifier(p.IDOutput) {
		return nil, nil, fmt.Errorf("--id-output is %q, and must be the name of an output, such as workspace_id", p.IDOutput)
	}
	root, err := os.OpenRoot(*p.Patch)
	if cause, ok := errors.AsType[*fs.PathError](err); ok {
		err = cause.Err
	}
	if err != nil {
		return nil, nil, fmt.Errorf("cannot open the directory %s: %w", *p.Patch, err)
	}
	var code *tfedit.Code
	if err = recoverPatch(root, out, dryRun); err == nil {
		code, err = tfedit.Load(ctx, root.FS())
	}
	if err != nil {
		return nil, nil, errors.Join(fmt.Errorf("cannot patch %s: %w. Nothing was changed", *p.Patch, err), root.Close())
	}
	return root, code, nil
}

// recoverPatch takes back an earlier patch that was killed half way, as code with half an edit may not even be valid.
func recoverPatch(root *os.Root, out *printer, dryRun bool) error {
	if !fileswap.Interrupted(root) {
		return nil
	} else if dryRun {
		return errors.New("an earlier patch was interrupted here, and a dry run may not clean up after it. Run that command again")
	}
	restored, err := fileswap.Recover(root)
	if err == nil {
		out.aside("An earlier patch was interrupted. Weir put back %s and removed what it had left, and now starts afresh.", prose.Count(restored, "file"))
	}
	return err
}

// include makes a report one of a patch.
func (r *report) include(result *tfedit.Result) {
	r.Patch = &patchReport{
		Files: []string{}, Diff: unifiedDiff(result.Files), Patched: append([]tfedit.Place{}, result.Patched...),
		Unchanged: append([]tfedit.Place{}, result.Unchanged...), Manual: append([]tfedit.Manual{}, result.Manual...),
	}
	for _, f := range result.Files {
		r.Patch.Files = append(r.Patch.Files, f.Path)
	}
	r.Changes = len(result.Files)+len(result.Manual) > 0
	// Code is the answer to this one. An approver accepts the others even if the code has the steps already.
	r.Warnings = slices.DeleteFunc(r.Warnings, func(w client.Warning) bool {
		return w.Code == plan.ManagedElsewhere || !r.Changes && r.approveAsCode == nil
	})
	for _, w := range result.Warnings {
		warning := client.Warning{ID: w.ID, Code: w.Code, Message: w.Message}
		for _, ref := range w.Workspaces {
			warning.Workspaces = append(warning.Workspaces, client.Ref{ID: &ref.ID, Name: ref.Name})
		}
		r.Warnings = append(r.Warnings, warning)
	}
	// A patch has its own note on the gap, and steps that the code has already need none.
	r.Notes = slices.DeleteFunc(r.Notes, func(note string) bool { return strings.HasSuffix(note, plan.GapCare) || !r.Changes && len(r.Steps) > 0 })
	r.Notes = append(r.Notes, result.Notes...)
	if len(r.RuleDifferences) > 0 {
		r.Notes = append(r.Notes, "The rules are not saved. Once this code is applied, run weir apply again without --patch.")
	}
}
