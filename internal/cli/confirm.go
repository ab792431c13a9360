package cli

import (
	"bufio"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/weir/weir/client"
	"github.com/weir/weir/internal/prose"
)

// confirm returns nil once the plan, and each of its warnings, has been accepted.
func (w *Write) confirm(ctx context.Context, out *printer, r *report, j job) error {
	switch {
	case w.AutoApprove && j.proposes, !r.Changes:
		return nil
	case w.AutoApprove:
		return r.acknowledged(w.Acknowledge)
	}
	out.line(plain, "")
	out.line(bold, "%s in %s?", j.question, r.Org)
	if n := len(r.Warnings); n > 0 && !j.proposes {
		out.line(yellow, "  That acknowledges the %s above.", prose.Count(n, "warning"))
	}
	return out.awaitYes(ctx, "apply", r.untouched())
}

// awaitYes returns nil once yes has been typed. action names what is canceled otherwise, and untouched says what that leaves.
func (p *printer) awaitYes(ctx context.Context, action, untouched string) error {
	p.line(plain, "  Type yes to go ahead. Any other answer cancels.")
	fmt.Fprint(p.console.Out, "\n  Answer: ")
	answer := make(chan string, 1)
	go func() {
		line, _ := bufio.NewReader(p.console.In).ReadString('\n') // The end of input is no "yes".
		answer <- line
	}()
	select {
	case line := <-answer:
		p.line(plain, "")
		if strings.TrimSpace(line) == "yes" {
			return nil
		} else if line == "" {
			return fmt.Errorf("no answer came, so %s: where nobody can answer, add --auto-approve", untouched)
		}
	case <-ctx.Done():
	}
	return fmt.Errorf("%s canceled: %s", action, untouched)
}

func (r *report) untouched() string {
	if r.ofRules() {
		return "nothing was saved or applied"
	}
	return "nothing was changed"
}

// acknowledged returns an error unless given holds each warning's id or code.
func (r *report) acknowledged(given []string) error {
	accepted := func(name string) bool {
		return slices.ContainsFunc(given, func(g string) bool { return strings.TrimSpace(g) == name })
	}
	var open []string
	for _, w := range r.Warnings {
		if !accepted(w.Code) && !accepted(w.ID) && !slices.Contains(open, w.Code) {
			open = append(open, w.Code)
		}
	}
	if open == nil {
		return nil
	}
	return &client.Problem{Code: "warnings", Detail: "The plan has warnings, so " + r.untouched() +
		". To go ahead, acknowledge each by its id, or all of a kind: --acknowledge " + strings.Join(open, ",")}
}
