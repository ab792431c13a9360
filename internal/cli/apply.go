package cli

import (
	"context"

	"github.com/weir/weir/client"
)

// Apply is the command that saves a rules file and applies the steps that it showed.
type Apply struct {
	Options  `embed:""`
	Write    `embed:""`
	Patching `embed:""`
}

// Help is shown by --help.
func (*Apply) Help() string {
	return examples("It needs an admin's token.", "weir apply rules.hcl", `weir apply rules.hcl --auto-approve --reason "merged"`)
}

// Run shows the plan, asks, applies and waits.
func (a *Apply) Run(ctx context.Context, console Console) error {
	j := a.job(ctx, console)
	j.question, j.patching = "Save these rules and apply this plan", &a.Patching
	j.submit = func(s *session, r *report) (*client.Change, error) {
		applied, err := s.api.ApplyRules(ctx, s.org, client.RulesApply{
			Source: a.source, Base: r.Version, Steps: r.Steps, Reason: a.Reason, Acknowledge: r.warningIDs(),
		}, nil)
		if err != nil {
			return nil, err
		}
		if applied.Rules.Version != *r.Version {
			s.out.line(plain, "Saved the rules as version %d.", applied.Rules.Version)
		}
		r.Version = &applied.Rules.Version
		return applied.Change, nil
	}
	return a.run(ctx, console, &a.Connection, j)
}
