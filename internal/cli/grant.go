package cli

import (
	"context"
	"slices"

	"github.com/weir/weir/client"
)

// Pairs is what grant and revoke have in common.
type Pairs struct {
	Producer  string   `arg:"" complete:"workspace" help:"The workspace whose state is read, by name or id."`
	Consumers []string `arg:"" name:"consumer" complete:"workspace" help:"The workspaces that read it."`
	Submit    `embed:""`
}

// Grant is the command that lets consumers read a producer.
type Grant struct {
	Pairs `embed:""`
}

// Help is shown by --help.
func (*Grant) Help() string {
	return examples("The producer must have explicit sharing. It is safe to repeat.",
		"weir grant net-prod app-prod db-prod", `weir grant net-prod app-prod --propose --reason "needs the VPC"`)
}

// Run shows the plan, asks, applies and waits.
func (g *Grant) Run(ctx context.Context, console Console) error {
	return g.write(ctx, console, client.StepActionGrant)
}

// Revoke is the command that takes consumers off a producer's list.
type Revoke struct {
	Pairs `embed:""`
}

// Help is shown by --help.
func (*Revoke) Help() string {
	return examples("If a consumer was seen to read the producer, the plan has the warning read_seen.",
		"weir revoke net-prod app-dev", "weir revoke net-prod app-dev --auto-approve --acknowledge read_seen")
}

// Run shows the plan, asks, applies and waits.
func (r *Revoke) Run(ctx context.Context, console Console) error {
	return r.write(ctx, console, client.StepActionRevoke)
}

func (p *Pairs) write(ctx context.Context, console Console, action string) error {
	return p.submit(ctx, console, func(s *session) (*report, error) {
		var steps []client.Step
		for _, consumer := range p.Consumers {
			steps = append(steps, client.Step{Action: action, Producer: p.Producer, Consumer: consumer})
		}
		r, err := s.preview(ctx, steps)
		// A real run sends even what seems to be in place, as only the upstream API knows for sure.
		// Code may lack it too.
		if err != nil || !p.DryRun || p.wanted() {
			return r, err
		}
		return s.withoutStepsInPlace(ctx, r)
	})
}

// withoutStepsInPlace takes a report of grants or revokes on one producer.
func (s *session) withoutStepsInPlace(ctx context.Context, r *report) (*report, error) {
	list, err := s.api.ListConsumersAll(ctx, s.org, r.Steps[0].Producer, nil)
	if err != nil || !list.GrantsKnown {
		return r, err
	}
	granted := map[string]bool{}
	for _, peer := range list.Items {
		granted[peer.ID] = true
	}
	r.Steps = slices.DeleteFunc(r.Steps, func(step client.Step) bool {
		return granted[step.Consumer] == (step.Action == client.StepActionGrant)
	})
	if r.Changes = len(r.Steps) > 0; !r.Changes {
		r.Warnings = []client.Warning{}
	}
	return r, nil
}
