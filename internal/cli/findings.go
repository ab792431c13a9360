package cli

import (
	"context"
	"slices"

	"github.com/weir/weir/client"
	"github.com/weir/weir/internal/prose"
)

var severityLooks = map[string]style{client.FindingSeverityHigh: red, client.FindingSeverityMedium: yellow}

// Failing holds the flag that makes findings fail a job.
type Failing struct {
	FailOn string `env:"WEIR_FAIL_ON" enum:"never,high,medium,low" default:"never" help:"Exit with 2 if a finding is at least this severe: high, medium or low."`
}

// Findings is the command that lists the open findings.
type Findings struct {
	Selection `embed:""`
	Severity  string `env:"WEIR_SEVERITY" enum:"any,high,medium,low" default:"any" help:"List only the findings of this severity: high, medium or low."`
	Failing   `embed:""`
	Source    `embed:""`
}

// Help is shown by --help.
func (*Findings) Help() string {
	return examples("Dismissed findings are left out. With --json each has its evidence and advice.",
		"weir findings project:payments", "weir findings --fail-on high")
}

// Run prints the table.
func (f *Findings) Run(ctx context.Context, console Console) error {
	return f.ask(ctx, console, func(s *session) (any, error) {
		params := &client.ListFindingsParams{Select: f.selector()}
		if f.Severity != "any" {
			params.Severity = f.Severity
		}
		list, err := s.api.ListFindingsAll(ctx, s.org, params)
		if err != nil {
			return nil, err
		}
		table(s.out, "SEVERITY\tKIND\tFINDING", "There are no open findings.", list.Items, func(found client.Finding) row {
			return row{severityLooks[found.Severity], []string{found.Severity, found.Kind, found.Message}}
		})
		s.out.notes(list.Notes...)
		return list, f.status(s.out, list.Items)
	})
}

// status is ExitChanges if any of the findings is severe enough.
func (f Failing) status(out *printer, findings []client.Finding) error {
	severities := []string{client.FindingSeverityHigh, client.FindingSeverityMedium, client.FindingSeverityLow}
	severities = severities[:slices.Index(severities, f.FailOn)+1]
	failing := 0
	for _, found := range findings {
		if slices.Contains(severities, found.Severity) {
			failing++
		}
	}
	if failing == 0 {
		return nil
	}
	out.aside("Found %s of %s severity or above.", prose.Count(failing, "finding"), f.FailOn)
	return ExitChanges
}
