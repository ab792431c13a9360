package cli

import (
	"context"
	"net/http"

	"github.com/weir/weir/internal/domain/plan"
	"github.com/weir/weir/internal/domain/rules"
)

// Plan is the command that shows what applying a rules file would do.
type Plan struct {
	Options          `embed:""`
	DetailedExitcode bool `env:"WEIR_DETAILED_EXITCODE" help:"Exit with 0 for no changes, 1 for an error and 2 for changes."`
}

// Run prints the plan. Its error is an Exit.
func (p *Plan) Run(ctx context.Context, console Console) error {
	out := newPrinter(console, &p.Options)
	d, err := p.draft(ctx, console)
	if err != nil {
		return out.finish(nil, err)
	}
	out.plan(&d.report)
	if err := out.finish(&d.report, nil); err != nil {
		return err
	}
	if p.DetailedExitcode && d.Changes {
		return ExitChanges
	}
	return nil
}

// report is what a command found and did, and with --json what it prints.
type report struct {
	Org string `json:"org"`
	// Changes says whether there are steps, or rules that differ from the saved ones.
	Changes         bool              `json:"changes"`
	RuleDifferences []string          `json:"rule_differences"`
	Steps           []plan.Step       `json:"steps"`
	Warnings        []warning         `json:"warnings"`
	Notes           []string          `json:"notes"`
	Names           map[string]string `json:"names"`
	// Version is that of the rules in force.
	Version int     `json:"version"`
	Change  *change `json:"change,omitempty"`
}

type warning struct {
	ID         string `json:"id"`
	Code       string `json:"code"`
	Message    string `json:"message"`
	Workspaces []any  `json:"workspaces"`
}

// draft is a rules file with its plan.
type draft struct {
	report
	source string
	client *client
}

func (o *Options) draft(ctx context.Context, console Console) (*draft, error) {
	source, err := o.source(console.In)
	if err != nil {
		return nil, err
	}
	// Parsed here too, as JSON would quietly mend text that is not UTF-8.
	file, err := rules.Parse(source)
	if err != nil {
		return nil, err
	}
	c, err := connect(ctx, o)
	if err != nil {
		return nil, err
	}
	savedSource, version, err := c.savedRules(ctx)
	if err != nil {
		return nil, err
	}
	d := &draft{source: source, client: c, report: report{Org: c.org, Version: version, RuleDifferences: []string{}}}
	if err := c.call(ctx, http.MethodPost, c.orgPath("/plans"), plan.Intent{Intent: plan.IntentRules, Source: source}, &d.report); err != nil {
		return nil, err
	}
	if saved, err := rules.Parse(savedSource); err == nil {
		d.RuleDifferences = append(d.RuleDifferences, file.Differences(saved)...)
	} else {
		d.RuleDifferences = []string{"the saved rules, which this version of weir cannot read, are replaced"}
	}
	d.Changes = len(d.Steps)+len(d.RuleDifferences) > 0
	return d, nil
}
