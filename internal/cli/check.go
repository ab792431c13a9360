package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"slices"

	"github.com/weir/weir/internal/api"
	"github.com/weir/weir/internal/domain/scan"
	"github.com/weir/weir/internal/domain/verdict"
	"github.com/weir/weir/internal/service/check"
	"github.com/weir/weir/internal/service/localscan"
	"github.com/weir/weir/internal/service/snapshot"
	"github.com/weir/weir/internal/terraform/tfplan"
)

// fewWorkspaces is how many untouched workspaces a check with no server scans just to count their old problems. Each costs requests.
const fewWorkspaces = 15

// Check is the command that judges code before it merges.
type Check struct {
	Code       `embed:""`
	Against    string `env:"WEIR_CHECK_AGAINST" placeholder:"REF" help:"Take the old code from git, at the merge base with this branch or commit. By default that is the remote's default branch or, with a server, its recorded scans."`
	Plan       string `env:"WEIR_CHECK_PLAN" placeholder:"FILE" help:"The output of terraform show -json, or - for standard input. Only its changes to sharing and the names of the outputs that it takes away are sent."`
	All        bool   `env:"WEIR_CHECK_ALL" help:"Also show the problems that are older than this change, and cut no list short."`
	Format     string `env:"WEIR_CHECK_FORMAT" enum:"text,json,markdown,github,sarif,gitlab" default:"text" help:"How to print the verdict: text, json, markdown, github (workflow annotations), sarif, or gitlab (Code Quality)."`
	Summary    string `env:"WEIR_CHECK_SUMMARY" placeholder:"FILE" help:"Also add the verdict to the end of this file, as Markdown."`
	Connection `embed:""`
	Reading    `embed:""`
}

// Help is shown by --help.
func (*Check) Help() string {
	return examples("It runs none of the code and records nothing. It exits with 2 if there is an error; warnings pass.",
		"weir check --against origin/main", "weir check --format sarif > weir.sarif", "terraform show -json tfplan | weir check --workspace tfe-workspaces --plan -")
}

// checking is one run of the command.
type checking struct {
	*Check
	// session has no api where there is no token at all. noToken then says how to get one.
	session *session
	noToken error
	scanner *localscan.Scanner
	// base and plan may be nil.
	base *localscan.Base
	plan *tfplan.Digest
}

// Run prints the verdict.
func (c *Check) Run(ctx context.Context, console Console) error {
	if c.JSON && c.Format != "text" && c.Format != "json" {
		return c.printer(console).finish(nil, errors.New("--json and --format "+c.Format+" ask for different output: pass one of them"))
	}
	c.JSON = c.JSON || c.Format == "json"
	out := c.printer(console)
	code, v, err := c.run(ctx, out)
	if err != nil {
		return out.finish(nil, err)
	}
	if err := c.show(out, code, &v); err != nil {
		return out.finish(nil, err)
	}
	if !v.Passed {
		err = ExitChanges
	}
	return out.finish(api.VerdictDocument(v), err)
}

// run reads what is on this machine before it asks anyone, so that a mistake there costs no wait.
func (c *Check) run(ctx context.Context, out *printer) (code checked, v verdict.Verdict, err error) {
	run := checking{Check: c}
	if run.plan, err = c.readPlan(out.console.In); err != nil {
		return code, v, fmt.Errorf("--plan: %w", err)
	}
	if run.scanner, err = c.scanner(ctx); err != nil {
		return code, v, err
	}
	defer run.scanner.Checkout.Close()
	if c.Against != "" || !c.hasServer() {
		run.base, err = run.scanner.Checkout.OpenBase(ctx, c.Against)
		if err != nil && !errors.Is(err, localscan.ErrNoBase) {
			return code, v, fmt.Errorf("--against: %w", err)
		}
	}
	if run.base != nil {
		defer func() { err = errors.Join(run.base.Close(), err) }()
	}
	run.session, err = (&Source{c.Connection, c.Upstream, c.Reading}).connect(ctx, out)
	code = checked{repository: run.scanner.Checkout.Repository, base: run.base}
	switch {
	case errors.Is(err, snapshot.ErrNoToken):
		run.session, run.noToken = &session{out: out}, err
		code.Comparison, v, err = run.judgeAlone(ctx)
	case err == nil:
		defer run.session.close()
		code.Comparison, v, err = run.judge(ctx)
	}
	return code, v, err
}

func (c *Check) readPlan(stdin io.Reader) (plan *tfplan.Digest, err error) {
	switch c.Plan {
	case "":
		return plan, nil
	case "-":
		return tfplan.Parse(stdin)
	}
	file, err := os.Open(c.Plan)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return tfplan.Parse(file)
}

// judge asks a server or a snapshot. It first scans little, and the rest of the checkout only if that can alter the verdict.
func (c checking) judge(ctx context.Context) (code *localscan.Comparison, v verdict.Verdict, err error) {
	c.scanner.Org = c.session.org
	if c.Workspace != "" {
		w, err := c.session.workspace(ctx, c.Workspace)
		if err == nil {
			code, err = c.scanner.CompareOne(ctx, w, c.base)
		}
		if err == nil {
			v, err = c.ask(ctx, code)
		}
		return code, v, err
	}
	workspaces, err := c.session.workspaces(ctx)
	if err != nil {
		return nil, v, err
	}
	if c.session.snapshot != nil && !c.All && c.plan == nil {
		if code, err = c.scanner.Compare(ctx, workspaces, c.base, fewWorkspaces); err != nil {
			return nil, v, err
		}
		if under := c.caseOf(code); code.Skipped == 0 || !under.MayTakeAway() {
			// Untouched code may declare the access or the workspace whose lack is a new problem.
			v, err = c.ask(ctx, code)
			if err != nil || code.Skipped == 0 || !slices.ContainsFunc(v.Problems, verdict.Problem.MayBeDeclared) {
				return code, v, err
			}
		}
	}
	if code, err = c.scanner.Compare(ctx, workspaces, c.base, verdict.MaxScans); err == nil {
		v, err = c.ask(ctx, code)
	}
	return code, v, err
}

func (c checking) caseOf(code *localscan.Comparison) verdict.Case {
	if c.plan != nil && len(code.Scans) == 1 {
		c.plan.Workspace = code.Scans[0].Workspace
	}
	return verdict.Case{Scans: code.Scans, Base: code.Base, Unchanged: code.Unchanged, Plan: c.plan}
}

func (c checking) ask(ctx context.Context, code *localscan.Comparison) (v verdict.Verdict, err error) {
	under, s := c.caseOf(code), c.session
	if len(code.Scans) == 0 && c.plan == nil {
		if code.Skipped == 0 {
			c.sayUnmatched(code)
			return v, fmt.Errorf("no folder in %s is a workspace's, so there is nothing to check. Pass --repository, or --workspace for one folder", c.Dir)
		}
		return verdict.Verdict{Passed: true}, nil
	}
	request := struct {
		Scans     []scan.Scan    `json:"scans"`
		Base      []scan.Scan    `json:"base,omitempty"`
		Unchanged []string       `json:"unchanged,omitempty"`
		Plan      *tfplan.Digest `json:"plan,omitempty"`
	}{under.Scans, under.Base, under.Unchanged, under.Plan}
	judge := func() (v verdict.Verdict, err error) {
		err = s.api.Call(ctx, http.MethodPost, s.path("/checks"), request, &v)
		return v, err
	}
	if s.snapshot == nil {
		return judge()
	}
	if err := check.Fetch(ctx, s.snapshot, under, c.All); err != nil {
		return v, err
	}
	return check.ConfirmUses(ctx, s.snapshot, under, judge)
}

func (c checking) sayUnmatched(code *localscan.Comparison) {
	for _, note := range unmatchedNotes(code.Unmatched, c.All) {
		c.session.out.aside("%s", note)
	}
}
