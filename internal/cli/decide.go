package cli

import (
	"context"
	"fmt"

	"github.com/weir/weir/client"
)

// Approve is the command that applies a proposal.
type Approve struct {
	ID         string `arg:"" complete:"proposal" help:"The proposal's id, as weir proposals shows it."`
	Connection `embed:""`
	Write      `embed:""`
	Patching   `embed:""`
}

// Help is shown by --help.
func (*Approve) Help() string {
	return examples("The change runs on your rights, and its warnings are worked out again. "+
		"With --patch it is approved as code: Weir edits your files, writes nothing upstream, and closes the change when it sees the result.",
		"weir approve ID", `weir approve ID --auto-approve --reason "agreed in review"`, "weir approve ID --patch ./infra")
}

// Run shows the proposal, asks, applies and waits.
func (a *Approve) Run(ctx context.Context, console Console) error {
	return a.run(ctx, console, &a.Connection, job{
		question: "Approve and apply this proposal", patching: &a.Patching,
		plan: func(s *session) (*report, error) {
			proposed, err := s.proposal(ctx, a.ID)
			if err != nil {
				return nil, err
			}
			r, err := s.preview(ctx, proposed.Steps)
			if err == nil && !proposed.approved {
				r.approveAsCode = func() error { return a.approveAsCode(ctx, s, r) }
			}
			return r, err
		},
		submit: func(s *session, r *report) (*client.Change, error) {
			return s.api.ApproveChange(ctx, s.org, a.ID, &client.ApproveChangeParams{Body: a.approval(r)})
		},
	})
}

// Reject is the command that closes a proposal.
type Reject struct {
	ID         string `arg:"" complete:"proposal" help:"The proposal's id, as weir proposals shows it."`
	Connection `embed:""`
	Write      `embed:""`
}

// Help is shown by --help.
func (*Reject) Help() string {
	return examples("No access changes.", `weir reject ID --reason "use the published output"`)
}

// Run shows the proposal, asks and rejects it.
func (c *Reject) Run(ctx context.Context, console Console) error {
	return c.run(ctx, console, &c.Connection, job{
		question: "Reject this proposal", rejects: true,
		// There is no preview, as one whose steps no longer pass must be rejectable too.
		plan: func(s *session) (*report, error) { return s.proposal(ctx, c.ID) },
		submit: func(s *session, r *report) (*client.Change, error) {
			return s.api.RejectChange(ctx, s.org, c.ID, &client.RejectChangeParams{Body: c.decision(r)})
		},
	})
}

// Undo is the command that takes a change back.
type Undo struct {
	ID     string `arg:"" help:"The change's id, as weir history shows it."`
	Rest   bool   `env:"WEIR_UNDO_REST" help:"Leave out the steps whose result has since been changed, and undo the rest."`
	Submit `embed:""`
}

// Help is shown by --help.
func (*Undo) Help() string {
	return examples("It makes a new change, of the inverse of the steps that changed something. It is refused if their result has since been changed, unless you give --rest.",
		"weir undo ID --dry-run", "weir undo ID")
}

// Run shows the inverse, asks, applies and waits.
func (u *Undo) Run(ctx context.Context, console Console) error {
	j := u.job(ctx, func(s *session) (*report, error) {
		return s.report(s.api.PreviewUndo(ctx, s.org, u.ID, &client.PreviewUndoParams{Rest: u.Rest}))
	})
	j.submit = func(s *session, r *report) (*client.Change, error) {
		return s.api.UndoChange(ctx, s.org, u.ID, &client.UndoChangeParams{Body: u.decision(r), Rest: u.Rest, Propose: u.Propose})
	}
	return u.run(ctx, console, &u.Connection, j)
}

func (w *Write) decision(r *report) *client.Decision {
	return &client.Decision{Reason: w.Reason, Acknowledge: r.warningIDs()}
}

// proposal says who asks and why, and returns the steps as they were proposed.
func (s *session) proposal(ctx context.Context, id string) (*report, error) {
	c, err := s.api.GetChange(ctx, s.org, id, nil)
	if err != nil {
		return nil, err
	}
	switch c.Status {
	case client.ChangeStatusRejected, client.ChangeStatusQueued, client.ChangeStatusApplying,
		client.ChangeStatusApplied, client.ChangeStatusPartial, client.ChangeStatusFailed:
		return nil, fmt.Errorf("the change %s is %s, so it waits for no decision: weir proposals lists those that do", c.ID, c.Status)
	}
	r, err := s.proposed(c)
	if err != nil {
		return nil, err
	}
	r.approved = c.Status == client.ChangeStatusAwaitingCode
	// This is no part of the diff that a dry run of a patch prints.
	s.out.aside("Proposed by %s at %s: %s", c.Author, when(c.CreatedAt), c.Reason)
	if r.approved {
		s.out.aside("It is approved as code, and waits for that code to be applied.")
	}
	s.out.aside("")
	return r, nil
}

func (s *session) proposed(c *client.Change) (*report, error) {
	steps, names := []client.Step{}, map[string]string{}
	for _, step := range c.Steps {
		steps = append(steps, step.Planned())
		names[step.Producer] = step.ProducerName
		if step.Consumer != "" {
			names[step.Consumer] = step.ConsumerName
		}
	}
	return s.report(&client.Plan{Steps: steps, Names: names, Warnings: []client.Warning{}, Notes: []string{}}, nil)
}
