package cli

import (
	"context"
	"strings"

	"github.com/weir/weir/client"
)

// Readers is the command that lists who reads a workspace.
type Readers struct {
	Workspace string `arg:"" complete:"workspace" help:"A workspace's name or id."`
	Output    string `env:"WEIR_OUTPUT" placeholder:"NAME" help:"List only those that use this output, or may, and say where."`
	Source    `embed:""`
}

// Help is shown by --help.
func (*Readers) Help() string {
	return examples("A reader that is not allowed will fail at its next run.",
		"weir readers net-prod", "weir readers net-prod --output vpc_id", "weir readers net-prod --json | jq -r '.items[].name'")
}

// Run prints the table.
func (r *Readers) Run(ctx context.Context, console Console) error {
	return r.ask(ctx, console, func(s *session) (any, error) {
		list, err := s.api.ListReadersAll(ctx, s.org, r.Workspace, &client.ListReadersParams{Output: r.Output})
		if err != nil {
			return nil, err
		}
		if r.Output != "" {
			table(s.out, "READER\tUSES IT\tWHERE, OR WHY IT MAY", "No use of "+r.Output+" of "+r.Workspace+" was seen.", list.Items, usageRow)
		} else {
			table(s.out, "READER\tALLOWED\tVIA\tSEEN IN\tREADS AT", "No read of "+r.Workspace+" was seen.", list.Items, readerRow)
		}
		s.out.notes(append(evidenceNotes(list.Items), list.Notes...)...)
		return list, nil
	})
}

func readerRow(reader client.Reader) row {
	allowed, look := yesOrNo(reader.Allowed)
	return row{look, []string{reader.Name, allowed, text(reader.Via), strings.Join(reader.Sources, ","), strings.Join(reader.Addresses, " ")}}
}

// CanRead is the command that says whether a consumer may read a producer.
type CanRead struct {
	Consumer string `arg:"" complete:"workspace" help:"The workspace that reads, by name or id."`
	Producer string `arg:"" complete:"workspace" help:"The workspace whose state is read."`
	At       string `env:"WEIR_AT" placeholder:"TIME" help:"Answer for a past moment: a date, for the end of that day in UTC, or an RFC 3339 time."`
	Source   `embed:""`
}

// Help is shown by --help.
func (*CanRead) Help() string {
	return examples("It exits with 0 for yes, 2 for no, and 1 if Weir cannot tell.", "weir can-read app-prod net-prod", "weir can-read app-prod net-prod --at 2026-01-31")
}

// Run prints the answer.
func (c *CanRead) Run(ctx context.Context, console Console) error {
	return c.ask(ctx, console, func(s *session) (any, error) {
		answer, err := s.api.CheckAccess(ctx, s.org, c.Producer, c.Consumer, &client.CheckAccessParams{At: c.At})
		if err != nil {
			return nil, err
		}
		word, look := yesOrNo(answer.Allowed)
		s.out.line(look, "%s: %s", word, answer.Explanation)
		if answer.CheckedAt != nil {
			s.out.notes("Weir last checked this at " + when(*answer.CheckedAt) + ".")
		}
		s.out.accessNotes(answer.Notes, answer.TeamsURL)
		switch {
		case answer.Allowed == nil:
			return answer, ExitFailed
		case !*answer.Allowed:
			return answer, ExitChanges
		}
		return answer, nil
	})
}

func yesOrNo(allowed *bool) (string, style) {
	switch {
	case allowed == nil:
		return "unknown", yellow
	case *allowed:
		return "yes", plain
	}
	return "no", red
}
