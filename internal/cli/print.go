package cli

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"time"

	"golang.org/x/term"

	"github.com/weir/weir/internal/domain/plaintext"
	"github.com/weir/weir/internal/domain/plan"
	"github.com/weir/weir/internal/domain/rules"
	"github.com/weir/weir/internal/domain/topology"
)

// style is an ANSI graphics code.
type style string

const (
	plain  style = ""
	bold   style = "1"
	red    style = "31"
	green  style = "32"
	yellow style = "33"
)

const progressInterval = 10 * time.Second

// printer writes a command's text or, with --json, only the document at its end.
type printer struct {
	console    Console
	file       string
	json       bool
	color      bool
	progressAt time.Time
}

func newPrinter(console Console, o *Options) *printer {
	out, isFile := console.Out.(*os.File)
	color := isFile && term.IsTerminal(int(out.Fd())) && !o.NoColor && os.Getenv("NO_COLOR") == "" && os.Getenv("TERM") != "dumb"
	return &printer{console: console, file: o.File, json: o.JSON, color: color}
}

func (p *printer) line(s style, format string, args ...any) {
	if p.json {
		return
	}
	text := plaintext.Clean(fmt.Sprintf(format, args...))
	if p.color && s != plain {
		text = "\x1b[" + string(s) + "m" + text + "\x1b[0m"
	}
	fmt.Fprintln(p.console.Out, text)
}

func (p *printer) plan(r *report) {
	for _, difference := range r.RuleDifferences {
		p.line(plain, "Rules: %s.", difference)
	}
	p.gap(len(r.RuleDifferences))
	grants := 0
	for _, step := range r.Steps {
		if step.Action == plan.Grant {
			grants++
			p.line(green, "  + %s", r.describe(step))
		} else {
			p.line(red, "  - %s", r.describe(step))
		}
	}
	p.gap(len(r.Steps))
	for _, w := range r.Warnings {
		p.line(yellow, "Warning (%s): %s", w.ID, w.Message)
	}
	for _, note := range r.Notes {
		p.line(plain, "Note: %s", note)
	}
	p.gap(len(r.Warnings) + len(r.Notes))
	if r.Changes {
		p.line(bold, "Plan: %d to grant, %d to revoke, %s to change.", grants, len(r.Steps)-grants, topology.Count(len(r.RuleDifferences), "rule"))
	} else {
		p.line(green, "No changes. Access in %s matches the rules.", r.Org)
	}
}

// gap ends a section that has lines.
func (p *printer) gap(lines int) {
	if lines > 0 {
		p.line(plain, "")
	}
}

func (r *report) describe(step plan.Step) string {
	name := func(id string) string { return cmp.Or(r.Names[id], id) }
	return fmt.Sprintf("%s -> %s  (rule %q)", name(step.Producer), name(step.Consumer), step.Rule)
}

func (p *printer) ask(r *report) {
	p.line(plain, "")
	p.line(bold, "Save these rules and apply this plan in %s?", r.Org)
	if n := len(r.Warnings); n > 0 {
		p.line(yellow, "  That acknowledges the %s above.", topology.Count(n, "warning"))
	}
	p.line(plain, "  Type yes to go ahead. Any other answer cancels.")
	fmt.Fprint(p.console.Out, "\n  Answer: ")
}

func (p *printer) saved(before, now int) {
	if now != before {
		p.line(plain, "Saved the rules as version %d.", now)
	}
}

func (p *printer) progress(c *change) {
	if time.Since(p.progressAt) < progressInterval {
		return
	}
	p.progressAt = time.Now()
	done := 0
	for _, step := range c.Steps {
		if step.Status != "pending" {
			done++
		}
	}
	p.line(plain, "Still applying %s: %d of %s done.", c.ID, done, topology.Count(len(c.Steps), "step"))
}

// result sums up a finished apply, and returns an error unless every step holds.
func (p *printer) result(r *report) error {
	var steps []changeStep
	if r.Change != nil {
		steps = r.Change.Steps
	}
	held, failed := map[plan.Action]int{}, 0
	for _, step := range steps {
		if step.Status == "applied" || step.Status == "unchanged" {
			held[step.Action]++
			continue
		}
		failed++
		p.line(red, "  ! %s %s: %s", step.Action, r.describe(step.Step), *cmp.Or(step.Error, &step.Status))
	}
	counts := fmt.Sprintf("%d granted, %d revoked", held[plan.Grant], held[plan.Revoke])
	if failed > 0 {
		return fmt.Errorf("the change %s did not apply in full: %s, %d failed. The rules are saved; apply again for what is left", r.Change.ID, counts, failed)
	}
	p.line(green, "Apply complete! %s.", counts)
	return nil
}

// finish prints the JSON document, or else any error, and returns the command's status.
func (p *printer) finish(r *report, err error) error {
	failure := asRefusal(err)
	if p.json {
		encoder := json.NewEncoder(p.console.Out)
		encoder.SetIndent("", "  ")
		encoder.SetEscapeHTML(false)
		if err := encoder.Encode(struct {
			*report
			Error *refusal `json:"error,omitempty"`
		}{r, failure}); err != nil {
			return err
		}
	}
	if failure == nil {
		return nil
	}
	p.failure(failure)
	return ExitFailed
}

func (p *printer) failure(r *refusal) {
	for _, d := range r.Diagnostics {
		fmt.Fprintln(p.console.Err, plaintext.Clean(fmt.Sprintf("%s:%d:%d: %s", p.file, d.Line, d.Column, d.Message)))
	}
	detail := r.Detail
	if n := len(r.Diagnostics); n > 0 {
		detail = "The rules file has " + topology.Count(n, "mistake") + "."
	}
	fmt.Fprintln(p.console.Err, "Error:", plaintext.Clean(detail))
}

func asRefusal(err error) *refusal {
	if err == nil {
		return nil
	}
	if r, ok := errors.AsType[*refusal](err); ok {
		return &refusal{Status: r.Status, Code: r.Code, Detail: err.Error(), Diagnostics: r.Diagnostics}
	}
	if mistakes, ok := errors.AsType[*rules.Error](err); ok {
		return &refusal{Code: "invalid_rules", Detail: err.Error(), Diagnostics: mistakes.Diagnostics}
	}
	return &refusal{Detail: err.Error()}
}
