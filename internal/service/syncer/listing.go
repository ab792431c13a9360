package syncer

import (
	"context"

	"github.com/weir/weir/internal/domain/mirror"
	"github.com/weir/weir/internal/hcp"
	"github.com/weir/weir/internal/platform/jobs"
	"github.com/weir/weir/internal/service/fetch"
	"github.com/weir/weir/internal/store"
)

func (w *worker) nextListings(ctx context.Context) ([]jobs.Task, error) {
	listings, err := w.lease.DueListings(ctx)
	tasks := make([]jobs.Task, len(listings))
	for i, due := range listings {
		tasks[i] = w.task(due.Org, priority(store.Due{Wanted: due.Wanted}), func(ctx context.Context) error { return w.list(ctx, due) })
	}
	return tasks, err
}

// list fetches an organization, its projects and its workspace list.
func (w *worker) list(ctx context.Context, due store.DueListing) error {
	ticket, err := w.lease.Ticket(ctx)
	if err != nil {
		return err
	}
	source := w.source(due.Org)
	head, err := source.Head(ctx)
	if ctx.Err() != nil {
		return ctx.Err()
	}
	if err != nil {
		return w.lease.FinishListing(ctx, due.Org, store.Listing{Ticket: ticket, Error: w.explain(due.Org, err).Error()})
	}
	if head.Name != "" {
		if err := w.lease.SaveOrganization(ctx, due.Org, head.SeesAll, head.Projects); err != nil {
			return err
		}
	}
	listing, err := source.List(ctx, due.Wanted, w.pageKeeper(due, ticket))
	if err != nil {
		return err
	}
	result := store.Listing{Ticket: ticket, Seen: listing.Seen, Notes: append(head.Notes, listing.Notes...)}
	if listing.Failure != nil {
		result.Error = listing.Failure.Error()
	}
	return w.lease.FinishListing(ctx, due.Org, result)
}

// pageKeeper stores each page as it comes, under a ticket that was drawn before the page was fetched.
func (w *worker) pageKeeper(due store.DueListing, began store.Ticket) fetch.PageKeeper {
	return func(ctx context.Context, number int) (func(hcp.Page) error, error) {
		// Whoever asks for a sync should not wait for a walk that is paced as routine.
		if !due.Wanted {
			wanted, err := w.lease.ListingWanted(ctx, due.Org, began)
			if err != nil {
				return nil, err
			}
			if wanted {
				return nil, store.ErrOvertaken
			}
		}
		ticket, err := w.lease.Ticket(ctx)
		return func(page hcp.Page) error {
			sightings := make([]mirror.Sighting, len(page.Workspaces))
			for i, workspace := range page.Workspaces {
				sightings[i] = workspace.Sighting()
			}
			return w.lease.SavePage(ctx, due.Org, ticket, number, sightings, page.Total)
		}, err
	}
}
