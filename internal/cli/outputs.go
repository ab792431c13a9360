package cli

import (
	"context"
	"strings"

	"github.com/weir/weir/client"
	"github.com/weir/weir/internal/domain/plan"
	"github.com/weir/weir/internal/domain/scan"
	"github.com/weir/weir/internal/domain/topology"
)

// Outputs is the command that lists a workspace's outputs and their users.
type Outputs struct {
	Workspace string `arg:"" complete:"workspace" help:"A workspace's name or id."`
	Source    `embed:""`
}

// Help is shown by --help.
func (*Outputs) Help() string {
	return examples("Outputs and their uses come from weir scan.", "weir outputs net-prod")
}

// Run prints the table, with a row for each use.
func (o *Outputs) Run(ctx context.Context, console Console) error {
	return o.ask(ctx, console, func(s *session) (any, error) {
		list, err := s.api.ListOutputsAll(ctx, s.org, o.Workspace, nil)
		if err != nil {
			return nil, err
		}
		var rows []row
		for _, output := range list.Items {
			declared, look := yesOrNo(output.Declared)
			if len(output.UsedBy) == 0 {
				rows = append(rows, row{look, []string{output.Name, declared, "no known user", ""}})
			}
			for _, u := range output.UsedBy {
				rows = append(rows, row{look, []string{output.Name, declared, u.Consumer.Name, usedAt(u.File, u.Line, u.Optional)}})
			}
		}
		table(s.out, "OUTPUT\tDECLARED\tUSED BY\tAT", "No scan shows an output of "+o.Workspace+". Run weir scan on its code.", rows, func(r row) row { return r })
		var open []string
		for _, reader := range list.MayUseAny {
			open = append(open, reader.Consumer.Name)
		}
		if len(open) > 0 {
			s.out.notes("These readers may use any output, as their uses are not all known: " + plan.List(open) + ".")
		}
		s.out.notes(list.Notes...)
		return list, nil
	})
}

func usedAt(file string, line int, optional bool) string {
	if optional {
		return scan.Position(file, line) + " (optional)"
	}
	return scan.Position(file, line)
}

// usageRow is a reader of one output.
func usageRow(reader client.Reader) row {
	if reader.Usage != client.ReaderUsageUses {
		return row{yellow, []string{reader.Name, "may", topology.Usage(reader.Usage).Why()}}
	}
	var places []string
	for _, u := range reader.Uses {
		places = append(places, usedAt(u.File, u.Line, u.Optional))
	}
	return row{plain, []string{reader.Name, "yes", strings.Join(places, ", ")}}
}

// evidenceNotes says where the code and the state of readers disagree, and whose scans are no proof.
func evidenceNotes(readers []client.Reader) []string {
	var notes, unproven []string
	for _, reader := range readers {
		if reader.Disagreement != "" {
			notes = append(notes, reader.Name+": "+reader.Disagreement)
		}
		if reader.Scan != nil && !reader.Scan.Proof {
			unproven = append(unproven, reader.Name)
		}
	}
	if len(unproven) > 0 {
		notes = append(notes, "The scans of these are no proof, so they may use more than is shown: "+plan.List(unproven)+". With --json, why_not gives the reason.")
	}
	return notes
}
