package cli

import (
	"context"
	"errors"
	"slices"

	"github.com/weir/weir/client"
)

// Pairs is what grant and revoke have in common.
type Pairs struct {
	Producer  string   `arg:"" complete:"workspace" help:"The workspace whose state is read, by name or id."`
	Consumers []string `arg:"" name:"consumer" complete:"workspace" help:"The workspaces that read it."`
	Planning  `embed:""`
}

// Grant is the command that lets consumers read a producer.
type Grant struct {
	Pairs `embed:""`
	For   lifetime `env:"WEIR_FOR" placeholder:"14d" help:"End the grant after this long, in m, h, d or w. forever removes its end date. Without it, an end date that the grant has stays."`
}

// Help is shown by --help.
func (*Grant) Help() string {
	return examples("The producer must have explicit sharing. It is safe to repeat.",
		"weir grant net-prod app-prod db-prod", "weir grant db-prod reports-prod --for 14d", `weir grant net-prod app-prod --propose --reason "needs the VPC"`)
}

// Run shows the plan, asks, applies and waits.
func (g *Grant) Run(ctx context.Context, console Console) error {
	if g.For != 0 && g.wanted() {
		return newPrinter(console, &g.Connection).finish(nil, errors.New("code has no place for an end date, so --for cannot go with --patch. "+
			"Propose the grant with --for and --propose, and have it approved with weir approve --patch"))
	}
	return g.write(ctx, console, client.Step{Action: client.StepActionGrant, ExpiresAt: g.For.end(), NeverExpires: g.For == forever})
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
	return r.write(ctx, console, client.Step{Action: client.StepActionRevoke})
}

func (p *Pairs) write(ctx context.Context, console Console, step client.Step) error {
	return p.submit(ctx, console, func(s *session) (*report, error) {
		var steps []client.Step
		for _, consumer := range p.Consumers {
			step.Producer, step.Consumer = p.Producer, consumer
			steps = append(steps, step)
		}
		r, err := s.preview(ctx, steps)
		if client.ErrorCode(err) == "workspace_not_found" && p.wanted() && step.Action == client.StepActionGrant {
			return p.previewWithDeclared(ctx, s, steps, p.DryRun, err)
		}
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
	granted := map[string]client.Peer{}
	for _, peer := range list.Items {
		granted[peer.ID] = peer
	}
	r.Steps = slices.DeleteFunc(r.Steps, func(step client.Step) bool {
		peer, has := granted[step.Consumer]
		if step.Action == client.StepActionGrant {
			return has && (step.ExpiresAt.IsZero() && !step.NeverExpires || peer.ExpiresAt.Equal(step.ExpiresAt))
		}
		return !has
	})
	r.Changes = len(r.Steps) > 0
	if !r.Changes {
		r.Warnings = []client.Warning{}
	}
	return r, nil
}
