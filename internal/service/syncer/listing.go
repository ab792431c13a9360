package syncer

import (
	"context"
	"errors"
	"maps"
	"net/http"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/weir/weir/internal/domain/mirror"
	"github.com/weir/weir/internal/hcp"
	"github.com/weir/weir/internal/platform/jobs"
	"github.com/weir/weir/internal/store"
)

const (
	pagesInFlight = 4
	// maxFailedPages is where a walk takes the fault for the server's, and not for one page's.
	maxFailedPages = 3
)

const (
	noteNoProjects = "This server lists no projects, so the project of each workspace is unknown."
	noteNoBindings = "This server does not give key and value tags with workspaces, so they are unknown. Flat tags are shown."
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
	result := store.Listing{Ticket: ticket}
	if err := w.listOrganization(ctx, due.Org, &result); err != nil {
		return err
	}
	// A list that shifted under a walk may have skipped a workspace that Weir has never seen.
	for again := due.Wanted; result.Error == ""; again = false {
		walk := &walk{worker: w, due: due, began: ticket, seen: map[string]bool{}}
		if err := walk.run(ctx); err != nil {
			return err
		}
		if !again || !walk.shifted() {
			walk.report(&result)
			break
		}
	}
	if ctx.Err() != nil {
		return ctx.Err()
	}
	return w.lease.FinishListing(ctx, due.Org, result)
}

// listOrganization sets result.Error if there is no point in asking for workspaces.
func (w *worker) listOrganization(ctx context.Context, name string, result *store.Listing) error {
	org, err := w.organization(ctx, name)
	if _, unknown := errors.AsType[*unknownOrganization](err); unknown || refusesAll(err) {
		result.Error = err.Error()
		return nil
	} else if err != nil {
		result.Notes = append(result.Notes, "The organization's own settings were not read: "+err.Error())
		return nil
	}
	projects, err := w.upstream.For(name).Projects(ctx, name)
	if hcp.IsNotFound(err) {
		result.Notes = append(result.Notes, noteNoProjects)
	} else if err != nil {
		result.Notes = append(result.Notes, "The list of projects may be out of date: "+err.Error())
	}
	if err != nil {
		projects = nil
	}
	return w.lease.SaveOrganization(ctx, name, org.SeesAll, projects)
}

// refusesAll reports an error that any other request would meet too.
func refusesAll(err error) bool {
	status := hcp.Status(err)
	return err != nil && (status == 0 || status == http.StatusUnauthorized || status == http.StatusProxyAuthRequired)
}

// walk is one pass through the workspace list. Each page is stored as it comes.
type walk struct {
	*worker
	due   store.DueListing
	began store.Ticket

	mu         sync.Mutex
	seen       map[string]bool
	totals     []int
	lastPage   int
	failures   []error
	noBindings bool
}

func (wk *walk) run(ctx context.Context) error {
	wk.lastPage = 1
	for page := 1; wk.has(page); {
		group, ctx := errgroup.WithContext(ctx)
		group.SetLimit(pagesInFlight)
		for ; wk.has(page) && ctx.Err() == nil; page++ {
			number := page
			group.Go(func() error { return wk.fetchPage(ctx, number) })
		}
		if err := group.Wait(); err != nil {
			return err
		}
	}
	return nil
}

func (wk *walk) has(page int) bool {
	wk.mu.Lock()
	defer wk.mu.Unlock()
	return page <= wk.lastPage && len(wk.failures) < maxFailedPages
}

func (wk *walk) fetchPage(ctx context.Context, number int) error {
	// Whoever asks for a sync should not wait for a walk that is paced as routine.
	if !wk.due.Wanted {
		if wanted, err := wk.lease.ListingWanted(ctx, wk.due.Org, wk.began); err != nil {
			return err
		} else if wanted {
			return store.ErrOvertaken
		}
	}
	ticket, err := wk.lease.Ticket(ctx)
	if err != nil {
		return err
	}
	page, err := wk.upstream.For(wk.due.Org).ListWorkspaces(ctx, wk.due.Org, number)
	if wk.note(number, page, err); err != nil {
		return ctx.Err()
	}
	sightings := make([]mirror.Sighting, len(page.Workspaces))
	for i, w := range page.Workspaces {
		sightings[i] = w.Sighting()
	}
	return wk.lease.SavePage(ctx, wk.due.Org, ticket, number, sightings, page.Total)
}

func (wk *walk) note(number int, page hcp.Page, err error) {
	wk.mu.Lock()
	defer wk.mu.Unlock()
	if err != nil {
		wk.failures = append(wk.failures, err)
		return
	}
	wk.totals = append(wk.totals, page.Total)
	if len(page.Workspaces) == 0 {
		wk.lastPage = min(wk.lastPage, number)
	} else {
		wk.lastPage = max(wk.lastPage, page.Pages, page.Next)
	}
	for _, w := range page.Workspaces {
		wk.seen[w.ID] = true
		wk.noBindings = wk.noBindings || !w.BindingsKnown
	}
}

func (wk *walk) shifted() bool {
	if len(wk.failures) > 0 || len(wk.totals) < 2 {
		return false
	}
	most := slices.Max(wk.totals)
	return len(wk.seen) < most || slices.Min(wk.totals) < most
}

func (wk *walk) report(result *store.Listing) {
	result.Seen = slices.Collect(maps.Keys(wk.seen))
	if len(wk.failures) > 0 {
		result.Error = wk.failures[0].Error()
	}
	if wk.noBindings {
		result.Notes = append(result.Notes, noteNoBindings)
	}
}
