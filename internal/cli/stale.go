package cli

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/weir/weir/client"
	"github.com/weir/weir/internal/domain/plan"
	"github.com/weir/weir/internal/prose"
)

// Stale is the command that lists the consumers which an output has left behind.
type Stale struct {
	Selection `embed:""`
	Source    `embed:""`
}

// Help is shown by --help.
func (*Stale) Help() string {
	return examples("A consumer is stale if an output that it uses has changed since it last planned. The selector picks consumers. "+
		"It exits with 2 if any is stale for certain.", "weir stale", "weir stale tag:env=prod --json")
}

// Run prints the table.
func (c *Stale) Run(ctx context.Context, console Console) error {
	return c.ask(ctx, console, func(s *session) (any, error) {
		list, err := s.api.ListStaleAll(ctx, s.org, &client.ListStaleParams{Select: c.selector()})
		if err != nil {
			return nil, err
		}
		certain := slices.DeleteFunc(slices.Clone(list.Items), func(read client.StaleRead) bool { return !read.Certain })
		doubtful := slices.DeleteFunc(slices.Clone(list.Items), func(read client.StaleRead) bool { return read.Certain })
		table(s.out, "CONSUMER\tPRODUCER\tCHANGED\tSINCE", "No consumer was seen to be stale.", slices.Concat(certain, doubtful), staleRow)
		s.out.notes(append(staleDoubts(doubtful), list.Notes...)...)
		if len(certain) > 0 {
			return list, ExitChanges
		}
		return list, nil
	})
}

func staleRow(read client.StaleRead) row {
	changed, since, look := strings.Join(read.Outputs, ", "), "unknown", yellow
	if !read.Certain {
		changed, look = strings.TrimSuffix("maybe: "+changed, ": "), plain
	}
	if read.ChangedAt != nil {
		since = prose.Span(time.Since(*read.ChangedAt))
	}
	return row{look, []string{read.Consumer.Name, read.Producer.Name, changed, since}}
}

// staleDoubts gives each reason once, after the consumers for which it holds.
func staleDoubts(reads []client.StaleRead) (notes []string) {
	var reasons []string
	consumers := map[string][]string{}
	for _, read := range reads {
		reason := text(read.Reason)
		if consumers[reason] == nil {
			reasons = append(reasons, reason)
		}
		consumers[reason] = append(consumers[reason], read.Consumer.Name)
	}
	for _, reason := range reasons {
		notes = append(notes, plan.List(slices.Compact(consumers[reason]))+" may be stale. "+reason)
	}
	return notes
}
