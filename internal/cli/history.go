package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/weir/weir/client"
	"github.com/weir/weir/internal/domain/topology"
	"github.com/weir/weir/internal/prose"
)

// History is the command that lists events.
type History struct {
	Selection  `embed:""`
	Since      string `env:"WEIR_SINCE" placeholder:"TIME" help:"Only events from this date or RFC 3339 time on."`
	Until      string `env:"WEIR_UNTIL" placeholder:"TIME" help:"Only events up to this date or time."`
	Limit      int    `env:"WEIR_LIMIT" default:"100" help:"The most events to list: up to 1,000, or 0 for all."`
	Connection `embed:""`
}

// Help is shown by --help.
func (*History) Help() string {
	return examples("It holds what was changed through Weir, and what Weir saw changed outside it. Times are in UTC.",
		"weir history name:net-prod", "weir history --since 2026-01-31 --limit 0 --json")
}

// Run prints the table.
func (h *History) Run(ctx context.Context, console Console) error {
	return h.ask(ctx, console, func(s *session) (any, error) {
		if h.Limit < 0 || h.Limit > 1000 {
			return nil, errors.New("--limit must be from 1 to 1,000, or 0 for all events")
		}
		fetch := s.api.ListEvents
		if h.Limit == 0 {
			fetch = s.api.ListEventsAll
		}
		list, err := fetch(ctx, s.org, &client.ListEventsParams{Select: h.selector(), Since: h.Since, Until: h.Until, Limit: h.Limit})
		if err != nil {
			return nil, err
		}
		table(s.out, "TIME\tACTION\tWHAT\tBY\tCHANGE\tREASON", "No event matches.", list.Items, eventRow)
		if list.NextCursor != nil {
			s.out.notes(fmt.Sprintf("These are the newest %d of %s. Add --limit 0 for all.", len(list.Items), prose.Count(list.Total, "event")))
		}
		return list, nil
	})
}

func eventRow(e client.Event) row {
	var what []string
	if e.Producer != nil {
		what = append(what, e.Producer.Name)
	}
	if e.Consumer != nil {
		what = append(what, "->", e.Consumer.Name)
	}
	if e.Before != nil && e.After != nil {
		what = append(what, "("+*e.Before+" to "+*e.After+")")
	} else if value := cmp.Or(e.After, e.Before); value != nil {
		what = append(what, "("+*value+")")
	}
	return row{plain, []string{when(e.At), e.Action, strings.Join(what, " "), madeBy(e), text(e.ChangeID), text(e.Reason)}}
}

func madeBy(e client.Event) string {
	by := cmp.Or(text(e.Actor), e.Source)
	if e.Approver != nil {
		by += ", approved by " + *e.Approver
	}
	if s := e.LikelySource; s != nil {
		by += ", " + (&topology.LikelySource{Name: s.Workspace.Name, RunID: text(s.RunID)}).String()
	}
	return by
}

// Proposals is the command that lists the open proposals.
type Proposals struct {
	Connection `embed:""`
}

// Help is shown by --help.
func (*Proposals) Help() string {
	return examples("To see all of one's steps and its warnings, approve it with --dry-run.", "weir proposals", "weir approve ID --dry-run")
}

// Run prints the table.
func (p *Proposals) Run(ctx context.Context, console Console) error {
	return p.ask(ctx, console, func(s *session) (any, error) {
		list, err := s.proposals(ctx)
		if err != nil {
			return nil, err
		}
		table(s.out, "ID\tWAITS FOR\tPROPOSED\tBY\tSTEPS\tREASON", "No proposal waits for approval.", list.Items, proposalRow)
		return list, nil
	})
}

func (s *session) proposals(ctx context.Context) (*client.ChangeList, error) {
	return s.api.ListChangesAll(ctx, s.org, &client.ListChangesParams{Status: []string{client.ChangeStatusProposed, client.ChangeStatusAwaitingCode}})
}

func proposalRow(c client.Change) row {
	var steps string
	if len(c.Steps) > 0 {
		first := c.Steps[0]
		steps = first.Action + " " + first.ProducerName
		if first.ConsumerName != "" {
			steps += " -> " + first.ConsumerName
		}
	}
	if more := len(c.Steps) - 1; more > 0 {
		steps += " and " + prose.Number(more) + " more"
	}
	waitsFor := "approval"
	if c.Status == client.ChangeStatusAwaitingCode {
		waitsFor = "code"
	}
	return row{plain, []string{c.ID, waitsFor, when(c.CreatedAt), c.Author, steps, c.Reason}}
}
