package cli

import (
	"context"
	"slices"

	"github.com/weir/weir/client"
	"github.com/weir/weir/internal/prose"
)

// Findings is the command that lists the open findings.
type Findings struct {
	Selection `embed:""`
	FailOn    string `env:"WEIR_FAIL_ON" enum:"never,high,medium,low" default:"never" help:"Exit with 2 if a finding is at least this severe: high, medium or low."`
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
		list, err := s.api.ListFindingsAll(ctx, s.org, &client.ListFindingsParams{Select: f.selector()})
		if err != nil {
			return nil, err
		}
		looks := map[string]style{client.FindingSeverityHigh: red, client.FindingSeverityMedium: yellow}
		table(s.out, "SEVERITY\tKIND\tFINDING", "There are no open findings.", list.Items, func(found client.Finding) row {
			return row{looks[found.Severity], []string{found.Severity, found.Kind, found.Message}}
		})
		s.out.notes(list.Notes...)
		if n := f.failing(list.Items); n > 0 {
			s.out.aside("Found %s of %s severity or above.", prose.Count(n, "finding"), f.FailOn)
			return list, ExitChanges
		}
		return list, nil
	})
}

func (f *Findings) failing(findings []client.Finding) (n int) {
	severities := []string{client.FindingSeverityHigh, client.FindingSeverityMedium, client.FindingSeverityLow}
	severities = severities[:slices.Index(severities, f.FailOn)+1]
	for _, found := range findings {
		if slices.Contains(severities, found.Severity) {
			n++
		}
	}
	return n
}
