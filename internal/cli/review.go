package cli

import (
	"cmp"
	"context"
	"errors"
	"io"

	"github.com/weir/weir/client"
	"github.com/weir/weir/internal/domain/organization"
	"github.com/weir/weir/internal/domain/past"
	"github.com/weir/weir/internal/domain/plan"
	"github.com/weir/weir/internal/prose"
)

// Review is the command that lists access for an audit.
type Review struct {
	Selection        `embed:""`
	Format           string `env:"WEIR_REVIEW_FORMAT" enum:"table,csv" default:"table" help:"table, or csv for a spreadsheet with every column."`
	NotReviewedSince string `env:"WEIR_NOT_REVIEWED_SINCE" placeholder:"TIME" help:"Leave out what was marked to keep on or after this date or RFC 3339 time."`
	Connection       `embed:""`
}

// Help is shown by --help.
func (*Review) Help() string {
	return examples("The selector picks producers. Editors mark each line to keep or to revoke on the dashboard's Review page.",
		"weir review tag:env=prod --format csv > review.csv", "weir review --not-reviewed-since 2026-01-01")
}

// Run prints the table or the CSV.
func (r *Review) Run(ctx context.Context, console Console) error {
	return r.ask(ctx, console, func(s *session) (any, error) {
		params := &client.ListReviewParams{Select: r.selector(), NotReviewedSince: r.NotReviewedSince}
		fetch, csv := s.api.ListReviewAll, r.Format == "csv"
		if csv && r.JSON {
			return nil, errors.New("--format csv and --json ask for different things: leave one out")
		} else if csv {
			// For the notes, which a CSV has no place for.
			fetch, params.Limit = s.api.ListReview, 1
		}
		list, err := fetch(ctx, s.org, params)
		if err != nil {
			return nil, err
		}
		if csv {
			err = s.printReviewCSV(ctx, *params)
		} else {
			table(s.out, "PRODUCER\tCONSUMER\tAGE\tENDS\tBY\tEVIDENCE\tONLY WAY FOR\tREVIEWED\tREASON", "There is nothing to review.", list.Items, reviewRow)
		}
		s.out.accessNotes(list.Notes, list.TeamsURL)
		return list, err
	})
}

func (s *session) printReviewCSV(ctx context.Context, params client.ListReviewParams) error {
	params.Format, params.Limit = "csv", 0
	file, err := s.api.ListReviewText(ctx, s.org, &params)
	if err == nil {
		_, err = io.WriteString(s.out.console.Out, file.Body)
	}
	return err
}

func reviewRow(item client.ReviewItem) row {
	consumer, age, by, reviewed := "("+item.Via+")", prose.Count(item.AgeDays, "day"), "", "never"
	if item.Consumer != nil {
		consumer = item.Consumer.Name
	}
	if item.Origin != nil {
		by = madeBy(*item.Origin)
	} else {
		age += " or more"
	}
	losers := "unknown"
	if item.Losers != nil {
		losers = plan.List(item.Losers.Teams)
	}
	var ends string
	if item.ExpiresAt != nil {
		ends = when(*item.ExpiresAt)
	}
	if item.Kept != nil {
		reviewed = past.Day(item.Kept.At) + " by " + text(item.Kept.Actor)
	}
	return row{plain, []string{item.Producer.Name, consumer, age, ends, by, item.Evidence, losers, reviewed, text(cmp.Or(item.Origin, &client.Event{}).Reason)}}
}

// accessNotes prints the limits of an answer about who can read. The link follows the one about teams.
func (p *printer) accessNotes(notes []string, teamsURL string) {
	for _, note := range notes {
		if note == organization.TeamsAlsoRead {
			note += " See " + teamsURL
		}
		p.notes(note)
	}
}
