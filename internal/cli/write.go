package cli

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/weir/weir/client"
	"github.com/weir/weir/internal/prose"
)

// progressInterval suits a CI log. A terminal gets every poll that shows a new count.
const progressInterval = 10 * time.Second

// Write holds the flags of every command that writes. Its run is the one path that they all take.
type Write struct {
	AutoApprove bool          `env:"WEIR_AUTO_APPROVE" group:"Changes" help:"Do not ask. Each warning must then be covered by --acknowledge."`
	Acknowledge []string      `env:"WEIR_ACKNOWLEDGE" group:"Changes" placeholder:"CODE|ID" help:"Warnings to accept."`
	Reason      string        `env:"WEIR_REASON" group:"Changes" help:"Why, for history."`
	DryRun      bool          `env:"WEIR_DRY_RUN" group:"Changes" help:"Show the plan and change nothing. Exit with 2 if there is something to do."`
	Timeout     time.Duration `env:"WEIR_TIMEOUT" default:"30m" group:"Changes" help:"How long to wait for the change to end."`
}

// job is what one command adds to the path.
type job struct {
	// prepare, which may be nil, does what needs no server.
	prepare func() error
	plan    func(*session) (*report, error)
	// question is asked of the user, before " in ORG?".
	question string
	// submit sends the report's steps as they are, and returns the change, if there is one.
	submit func(*session, *report) (*client.Change, error)
	// proposes says that an approver, and not this user, will accept the warnings.
	proposes bool
	// rejects says that a proposal which stays open was withdrawn by one of its authors.
	rejects bool
	// file is the one that the command reads.
	file string
	// patching, which may be nil, says whether to edit code in place of submitting.
	patching *Patching
}

// run plans, shows, asks, submits and waits. Its error is an Exit.
func (w *Write) run(ctx context.Context, console Console, to connector, j job) error {
	out := to.printer(console)
	out.file = j.file
	if !w.AutoApprove && !w.DryRun && (out.json || j.file == "-") {
		return out.finish(nil, errors.New("with --json, or a file on standard input, there is no way to ask: add --auto-approve"))
	}
	s, r, err := j.draft(ctx, to, out)
	if err != nil {
		return out.finish(nil, err)
	}
	if j.patching.wanted() {
		return out.finish(r, w.patch(ctx, s, r, j.patching))
	}
	out.plan(r)
	switch {
	case w.DryRun && r.Changes:
		return out.finish(r, ExitChanges)
	// A rules file is saved even if only its comments are new.
	case w.DryRun, !r.Changes && !r.ofRules():
		return out.finish(r, nil)
	}
	if err := w.confirm(ctx, out, r, j); err != nil {
		return out.finish(r, err)
	}
	return out.finish(r, w.carryOut(ctx, s, r, j))
}

func (j job) draft(ctx context.Context, to connector, out *printer) (*session, *report, error) {
	if err := j.patching.check(); err != nil {
		return nil, nil, err
	}
	if j.prepare != nil {
		if err := j.prepare(); err != nil {
			return nil, nil, err
		}
	}
	s, err := to.connect(ctx, out)
	if err != nil {
		return nil, nil, err
	}
	r, err := j.plan(s)
	s.close()
	return s, r, err
}

func (w *Write) carryOut(ctx context.Context, s *session, r *report, j job) (err error) {
	r.Change, err = j.submit(s, r)
	if client.ErrorCode(err) != "" {
		return err
	} else if err != nil {
		return fmt.Errorf("%w. The server may have gone ahead: plan again to see", err)
	}
	if r.Change == nil {
		return s.out.result(r)
	}
	if err := w.wait(ctx, s, r); err != nil {
		return err
	}
	if j.rejects && r.Change.Status != client.ChangeStatusRejected {
		s.out.line(green, "Your request is withdrawn. The proposal %s stays open, as %s asked for the same.", r.Change.ID, r.Change.Author)
		return nil
	}
	switch r.Change.Status {
	case client.ChangeStatusApplied, client.ChangeStatusPartial, client.ChangeStatusFailed:
		return s.out.result(r)
	case client.ChangeStatusProposed:
		s.out.line(green, "Proposed as %s. Nothing changes until an editor approves it, at %s or with: weir approve %[1]s", r.Change.ID, s.page(r.Change))
	default:
		s.out.line(green, "The change %s is now %s.", r.Change.ID, r.Change.Status)
	}
	return nil
}

// page is where the dashboard shows a change.
func (s *session) page(c *client.Change) string { return s.api.ChangePage(s.org, c.ID) }

// wait returns nil once the change has ended, however that was.
func (w *Write) wait(ctx context.Context, s *session, r *report) (err error) {
	ctx, cancel := context.WithTimeout(ctx, w.Timeout)
	defer cancel()
	r.Change, err = s.api.WaitForChange(ctx, s.org, r.Change, &client.WaitParams{Progress: s.out.progress(r)})
	if _, ended := errors.AsType[*client.ChangeError](err); ended {
		return nil
	} else if err != nil && ctx.Err() != nil {
		return fmt.Errorf("stopped waiting for the change %s, which goes on at the server: follow it at %s", r.Change.ID, s.page(r.Change))
	}
	return err
}

func (p *printer) progress(r *report) func(*client.Change) {
	var (
		shownAt time.Time
		shown   int
	)
	say := p.aside
	if r.ofRules() {
		// Scripts around apply read this from standard output.
		say = func(format string, args ...any) { p.line(plain, format, args...) }
	}
	return func(c *client.Change) {
		done := 0
		for _, step := range c.Steps {
			if step.Status != client.ChangeStepStatusPending {
				done++
			}
		}
		if time.Since(shownAt) >= progressInterval || done != shown && isTerminal(p.console.Err) {
			shownAt, shown = time.Now(), done
			say("Still applying %s: %d of %s done.", c.ID, done, prose.Count(len(c.Steps), "step"))
		}
	}
}
