package cli

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"

	"github.com/weir/weir/client"
)

// Submit holds the flags of the commands that make a new change.
type Submit struct {
	Connection `embed:""`
	Write      `embed:""`
	Patching   `embed:""`
	Propose    bool `env:"WEIR_PROPOSE" group:"Changes" help:"Ask an editor to approve, in place of applying. Needs --reason."`
}

// job submits the steps of a plan, as a change or as a proposal.
func (c *Submit) job(ctx context.Context, plan func(*session) (*report, error)) job {
	j := job{plan: plan, question: "Apply this plan", proposes: c.Propose, patching: &c.Patching}
	if c.Propose {
		j.question = "Propose this plan"
	}
	j.prepare = func() error {
		if c.Propose && c.wanted() {
			return errors.New("--patch edits code and --propose asks an editor: give one of them")
		}
		if c.Propose && !c.DryRun && strings.TrimSpace(c.Reason) == "" {
			return errors.New("a proposal needs a reason, for whoever approves it: add --reason")
		}
		return nil
	}
	j.submit = func(s *session, r *report) (*client.Change, error) {
		change, err := s.api.CreateChange(ctx, s.org, client.ChangeRequest{
			Steps: r.Steps, Reason: c.Reason, Acknowledge: r.warningIDs(), Propose: c.Propose,
		}, nil)
		if p, ok := errors.AsType[*client.Problem](err); ok && p.Status == http.StatusForbidden && !c.Propose {
			return nil, fmt.Errorf("%w To propose it, add --propose and --reason", err)
		}
		return change, err
	}
	return j
}

// Planning holds the flags of the commands that can also plan and patch with no server.
type Planning struct {
	Submit   `embed:""`
	Upstream `embed:""`
	Reading  `embed:""`
}

func (p *Planning) submit(ctx context.Context, console Console, plan func(*session) (*report, error)) error {
	if !p.hasServer() && !p.DryRun && !p.wanted() {
		return p.printer(console).finish(nil, needsServer("changing sharing upstream, or proposing it, needs a Weir server, which keeps history and can undo. "+
			"Add --patch DIR to edit your Terraform code or --dry-run to see the plan, or else set WEIR_URL and WEIR_TOKEN"))
	}
	return p.run(ctx, console, &Source{p.Connection, p.Upstream, p.Reading}, p.job(ctx, plan))
}

// preview is the report on steps that the user names, with the warnings that hold now.
func (s *session) preview(ctx context.Context, steps []client.Step) (*report, error) {
	return s.report(s.api.PreviewSteps(ctx, s.org, client.PreviewRequest{Steps: steps}, nil))
}
