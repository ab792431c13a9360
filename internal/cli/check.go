package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/weir/weir/client"
	"github.com/weir/weir/internal/domain/verdict"
	"github.com/weir/weir/internal/prose"
	"github.com/weir/weir/internal/service/localscan"
	"github.com/weir/weir/internal/terraform/tfplan"
)

// Check is the command that judges code before it merges.
type Check struct {
	Code       `embed:""`
	Plan       string `env:"WEIR_CHECK_PLAN" placeholder:"FILE" help:"The output of terraform show -json, or - for standard input. Only its changes to sharing and the names of removed outputs are sent."`
	Format     string `env:"WEIR_CHECK_FORMAT" enum:"text,json,markdown,github" default:"text" help:"How to print the verdict: text, json, markdown, or github for workflow annotations."`
	Summary    string `env:"WEIR_CHECK_SUMMARY" placeholder:"FILE" help:"Also add the verdict to the end of this file, as Markdown."`
	Connection `embed:""`
	Reading    `embed:""`
}

// Help is shown by --help.
func (*Check) Help() string {
	return examples("It runs none of the code and records nothing. It exits with 2 if there is an error; warnings pass.",
		"weir check", "weir check --format markdown > comment.md", "terraform show -json tfplan | weir check --workspace tfe-workspaces --plan -")
}

// Run prints the verdict.
func (c *Check) Run(ctx context.Context, console Console) error {
	if c.JSON && c.Format != "text" && c.Format != "json" {
		return newPrinter(console, &c.Connection).finish(nil, errors.New("--json and --format "+c.Format+" ask for different output: pass one of them"))
	}
	c.JSON = c.JSON || c.Format == "json"
	c.trustModules = c.TrustModule
	return (&Source{c.Connection, c.Upstream, c.Reading}).ask(ctx, console, func(s *session) (any, error) {
		code, request, err := c.request(ctx, s)
		if err != nil {
			return nil, err
		}
		reply, err := s.api.CheckCode(ctx, s.org, request, nil)
		if err != nil {
			return nil, err
		}
		reply.Notes = append(append(reply.Notes, code.Notes...), unmatchedNotes(code)...)
		v, err := convert[verdict.Verdict](reply)
		if err != nil {
			return nil, err
		}
		c.print(s.out, &v, code)
		if err := c.summarize(&v); err != nil {
			return nil, fmt.Errorf("--summary: %w", err)
		} else if !v.Passed {
			return reply, ExitChanges
		}
		return reply, nil
	})
}

func (c *Check) request(ctx context.Context, s *session) (code *localscan.Result, request client.CheckRequest, err error) {
	plan, err := c.readPlan(s.out.console.In)
	if err != nil {
		return nil, request, fmt.Errorf("--plan: %w", err)
	}
	if code, err = c.scan(ctx, s); err != nil {
		return nil, request, err
	}
	if len(code.Scans) == 0 && plan == nil {
		for _, note := range unmatchedNotes(code) {
			s.out.aside("%s", note)
		}
		return nil, request, fmt.Errorf("no folder in %s is a workspace's, so there is nothing to check. Pass --repository, or --workspace for one folder", c.Dir)
	}
	if plan != nil && len(code.Scans) == 1 {
		plan.Workspace = code.Scans[0].Workspace
	}
	request, err = convert[client.CheckRequest](map[string]any{"scans": code.Scans, "plan": plan})
	return code, request, err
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

func unmatchedNotes(code *localscan.Result) (notes []string) {
	const most = 10
	for _, u := range code.Unmatched[:min(len(code.Unmatched), most)] {
		notes = append(notes, "Not checked: "+u.Dir+". "+u.Reason)
	}
	if more := len(code.Unmatched) - most; more > 0 {
		notes = append(notes, "Not checked: "+prose.Count(more, "more folder")+", which weir scan --dry-run lists.")
	}
	return notes
}

func (c *Check) print(out *printer, v *verdict.Verdict, code *localscan.Result) {
	switch c.Format {
	case "markdown":
		fmt.Fprint(out.console.Out, v.Markdown())
		return
	case "github":
		var repository string
		if len(code.Scans) > 0 {
			repository = code.Scans[0].Repository
		}
		for _, line := range v.Annotations(repository) {
			fmt.Fprintln(out.console.Out, line)
		}
	default:
		for _, group := range v.Groups() {
			out.problems(group)
		}
		out.notes(v.Notes...)
	}
	look := green
	if !v.Passed {
		look = red
	}
	out.line(look, "Checked %s. %s", prose.Count(len(code.Scans), "workspace"), v.Headline())
}

func (p *printer) problems(group []verdict.Problem) {
	first, look, width := group[0], yellow, 0
	if first.Severity == verdict.Error {
		look = red
	}
	p.line(look, "%s: %s", first.Label(), first.Message)
	if first.Consumer != nil {
		for _, problem := range group {
			width = max(width, len(problem.Consumer.Name))
		}
		for _, problem := range group {
			p.line(plain, "  %s", strings.TrimSpace(fmt.Sprintf("%-*s  %s", width, problem.Consumer.Name, problem.Position())))
		}
	}
	if p.line(plain, "  %s", first.Fix); first.URL != "" {
		p.line(plain, "  %s", first.URL)
	}
	p.gap(1)
}

func (c *Check) summarize(v *verdict.Verdict) error {
	if c.Summary == "" {
		return nil
	}
	file, err := os.OpenFile(c.Summary, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o666)
	if err != nil {
		return err
	}
	_, err = file.WriteString(v.Markdown())
	return errors.Join(err, file.Close())
}
