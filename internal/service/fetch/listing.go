package fetch

import (
	"context"
	"maps"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/weir/weir/internal/hcp"
)

const (
	pagesInFlight = 4
	// maxFailedPages is where a walk takes the fault for the server's, and not for one page's.
	maxFailedPages = 3
)

// Listing is the outcome of a walk of the workspace list.
type Listing struct {
	// Seen holds the ids of the workspaces.
	Seen []string
	// Failure is set if a page could not be fetched, so that Seen lacks some.
	Failure error
	Notes   []string
}

// PageKeeper is called just before a page is fetched, and returns the function that is given that page.
// Several pages are under way at once. An error from either function ends the walk.
type PageKeeper func(ctx context.Context, number int) (keep func(hcp.Page) error, err error)

// List walks the workspace list. A list that shifts under a walk may skip a workspace, so with careful it is then walked once more.
func (s Source) List(ctx context.Context, careful bool, keeper PageKeeper) (Listing, error) {
	for again := careful; ; again = false {
		w := &walk{Source: s, keeper: keeper, seen: map[string]bool{}, lastPage: 1}
		if err := w.run(ctx); err != nil {
			return Listing{}, err
		}
		if !again || !w.shifted() {
			return w.listing(), nil
		}
	}
}

// walk is one pass through the workspace list.
type walk struct {
	Source
	keeper PageKeeper

	mu         sync.Mutex
	seen       map[string]bool
	totals     []int
	lastPage   int
	failures   []error
	noBindings bool
}

func (w *walk) run(ctx context.Context) error {
	for page := 1; w.has(page); {
		group, groupCtx := errgroup.WithContext(ctx)
		group.SetLimit(pagesInFlight)
		for ; w.has(page) && groupCtx.Err() == nil; page++ {
			number := page
			group.Go(func() error { return w.fetchPage(groupCtx, number) })
		}
		if err := group.Wait(); err != nil {
			return err
		}
		if err := ctx.Err(); err != nil {
			return err
		}
	}
	return nil
}

func (w *walk) has(page int) bool {
	w.mu.Lock()
	defer w.mu.Unlock()
	return page <= w.lastPage && len(w.failures) < maxFailedPages
}

func (w *walk) fetchPage(ctx context.Context, number int) error {
	keep, err := w.keeper(ctx, number)
	if err != nil {
		return err
	}
	page, err := w.Client.ListWorkspaces(ctx, w.Org, number)
	w.note(number, page, err)
	if err != nil {
		return ctx.Err()
	}
	return keep(page)
}

func (w *walk) note(number int, page hcp.Page, err error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if err != nil {
		w.failures = append(w.failures, err)
		return
	}
	w.totals = append(w.totals, page.Total)
	if len(page.Workspaces) == 0 {
		w.lastPage = min(w.lastPage, number)
	} else {
		w.lastPage = max(w.lastPage, page.Pages, page.Next)
	}
	for _, workspace := range page.Workspaces {
		w.seen[workspace.ID] = true
		w.noBindings = w.noBindings || !workspace.BindingsKnown
	}
}

func (w *walk) shifted() bool {
	if len(w.failures) > 0 || len(w.totals) < 2 {
		return false
	}
	most := slices.Max(w.totals)
	return len(w.seen) < most || slices.Min(w.totals) < most
}

func (w *walk) listing() Listing {
	listing := Listing{Seen: slices.Collect(maps.Keys(w.seen))}
	if len(w.failures) > 0 {
		listing.Failure = w.failures[0]
	}
	if w.noBindings {
		listing.Notes = []string{"This server does not give key and value tags with workspaces, so they are unknown. Flat tags are shown."}
	}
	return listing
}
