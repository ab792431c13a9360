package cli

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/weir/weir/internal/domain/plan"
)

const pollInterval = time.Second

// Apply is the command that saves a rules file and applies the steps that it showed.
type Apply struct {
	Options     `embed:""`
	AutoApprove bool          `env:"WEIR_AUTO_APPROVE" help:"Do not ask. Each warning must then be covered by --acknowledge."`
	Acknowledge []string      `env:"WEIR_ACKNOWLEDGE" placeholder:"CODE|ID" help:"Warnings to accept."`
	Reason      string        `env:"WEIR_REASON" help:"Why, for history."`
	Timeout     time.Duration `env:"WEIR_TIMEOUT" default:"30m" help:"How long to wait for the change to end."`
}

type change struct {
	ID     string       `json:"id"`
	Status string       `json:"status"`
	Steps  []changeStep `json:"steps"`
}

type changeStep struct {
	plan.Step
	Status string  `json:"status"`
	Error  *string `json:"error"`
}

func (c *change) running() bool { return c.Status == "queued" || c.Status == "applying" }

// Run shows the plan, asks, applies and waits. Its error is an Exit.
func (a *Apply) Run(ctx context.Context, console Console) error {
	out := newPrinter(console, &a.Options)
	if !a.AutoApprove && (a.JSON || a.File == "-") {
		return out.finish(nil, errors.New("with --json, or the file on standard input, there is no way to ask: add --auto-approve"))
	}
	d, err := a.draft(ctx, console)
	if err != nil {
		return out.finish(nil, err)
	}
	out.plan(&d.report)
	if err = a.approve(ctx, d, console.In, out); err == nil {
		err = a.apply(ctx, d, out)
	}
	return out.finish(&d.report, err)
}

// approve returns nil once the plan, and each of its warnings, has been accepted.
func (a *Apply) approve(ctx context.Context, d *draft, in io.Reader, out *printer) error {
	if a.AutoApprove {
		return d.acknowledged(a.Acknowledge)
	}
	if !d.Changes {
		return nil
	}
	out.ask(&d.report)
	answer := make(chan string, 1)
	go func() {
		line, _ := bufio.NewReader(in).ReadString('\n') // The end of input is no "yes".
		answer <- line
	}()
	select {
	case line := <-answer:
		if out.line(plain, ""); strings.TrimSpace(line) == "yes" {
			return nil
		} else if line == "" {
			return errors.New("no answer came, so nothing was saved or applied: where nobody can answer, add --auto-approve")
		}
	case <-ctx.Done():
	}
	return errors.New("apply canceled: nothing was saved or applied")
}

func (d *draft) acknowledged(given []string) error {
	accepted := func(name string) bool {
		return slices.ContainsFunc(given, func(g string) bool { return strings.TrimSpace(g) == name })
	}
	var open []string
	for _, w := range d.Warnings {
		if !accepted(w.Code) && !accepted(w.ID) && !slices.Contains(open, w.Code) {
			open = append(open, w.Code)
		}
	}
	if open == nil {
		return nil
	}
	return &refusal{Code: "warnings", Detail: "The plan has warnings, so nothing was saved or applied. " +
		"To go ahead, acknowledge each by its id, or all of a kind: --acknowledge " + strings.Join(open, ",")}
}

func (a *Apply) apply(ctx context.Context, d *draft, out *printer) error {
	// Ids, so that a warning which arises after the plan still stops the change.
	var shown []string
	for _, w := range d.Warnings {
		shown = append(shown, w.ID)
	}
	var reply struct {
		Rules  struct{ Version int }
		Change *change
	}
	err := d.client.call(ctx, http.MethodPost, d.client.orgPath("/rules/apply"), map[string]any{
		"source": d.source, "base": d.Version, "steps": d.Steps, "reason": a.Reason, "acknowledge": shown,
	}, &reply)
	if _, refused := errors.AsType[*refusal](err); refused {
		return err
	} else if err != nil {
		return fmt.Errorf("%w. The server may have gone ahead: plan again to see", err)
	}
	out.saved(d.Version, reply.Rules.Version)
	d.Version, d.Change = reply.Rules.Version, reply.Change
	if d.Change != nil {
		if err := a.wait(ctx, d, out); err != nil {
			return err
		}
	}
	return out.result(&d.report)
}

// wait outlasts a restart of the server, as the change does.
func (a *Apply) wait(ctx context.Context, d *draft, out *printer) error {
	ctx, cancel := context.WithTimeout(ctx, a.Timeout)
	defer cancel()
	for d.Change.running() {
		out.progress(d.Change)
		select {
		case <-ctx.Done():
			return fmt.Errorf("stopped waiting for the change %s, which goes on at the server: plan again to see what is left", d.Change.ID)
		case <-time.After(pollInterval):
		}
		var latest change
		err := d.client.call(ctx, http.MethodGet, d.client.orgPath("/changes/"+url.PathEscape(d.Change.ID)), nil, &latest)
		if err == nil {
			d.Change = &latest
		} else if r, ok := errors.AsType[*refusal](err); ok && r.final() {
			return fmt.Errorf("the change %s goes on, and cannot be followed: %w", d.Change.ID, err)
		}
	}
	return nil
}
