package syncer

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/weir/weir/internal/hcp"
	"github.com/weir/weir/internal/platform/jobs"
)

const (
	discoveryInterval = 5 * time.Minute
	discoveryRetry    = 10 * time.Second
)

var errNoOrganization = errors.New("the token belongs to no organization; set TFE_TOKEN to a team or user token of yours")

// Preflight reports a wrong address, token or organization while there is nothing stored to show.
// Later such a fault shows in the sync status, and Weir goes on answering from what it has.
func (s *Syncer) Preflight(ctx context.Context) error {
	if stored, err := s.store.Organizations(ctx); err != nil || len(stored) > 0 {
		return err
	}
	_, err := s.findOrganizations(ctx, nil)
	if status := hcp.Status(err); status >= http.StatusInternalServerError || status == http.StatusTooManyRequests {
		return nil
	}
	return err
}

// findOrganizations returns the names to sync, spelled as upstream does. One that was asked for is among them even on error.
func (s *Syncer) findOrganizations(ctx context.Context, stored []string) (names []string, err error) {
	if len(s.cfg.Orgs) == 0 {
		if names, err = s.upstream.Organizations(ctx); err == nil && len(names) == 0 {
			err = errNoOrganization
		} else if err != nil && len(names) > 0 {
			// One bad token must not keep the other organizations from syncing.
			s.log.WarnContext(ctx, "a token gave no organization", "cause", err)
			err = nil
		}
		return names, err
	}
	for _, name := range s.cfg.Orgs {
		if err == nil && !containsFold(stored, name) {
			var org hcp.Organization
			if org, err = s.organization(ctx, name); err == nil {
				name = org.Name
			}
		}
		names = append(names, name)
	}
	return names, err
}

func (s *Syncer) organization(ctx context.Context, name string) (hcp.Organization, error) {
	org, err := s.upstream.For(name).Organization(ctx, name)
	return org, s.explain(name, err)
}

// explain says which settings to check if an organization was not found.
func (s *Syncer) explain(name string, err error) error {
	if !hcp.IsNotFound(err) {
		return err
	}
	upstream := s.upstream.For(name)
	return fmt.Errorf("%s has no organization %q that the token can see; check WEIR_ORGS, and that %s belongs to a member of it",
		upstream.Host(), name, upstream.Variable())
}

func containsFold(names []string, name string) bool {
	return slices.ContainsFunc(names, func(other string) bool { return strings.EqualFold(other, name) })
}

func (w *worker) nextDiscovery(context.Context) ([]jobs.Task, error) {
	if time.Now().Before(*w.discoverAt.Load()) {
		return nil, nil
	}
	return []jobs.Task{{Run: w.discover}}, nil
}

// checkToken tries the token and address of this start on each stored organization, as its next listing may be minutes away.
// Where they fail, a listing is asked for at once, and reports the fault.
func (w *worker) checkToken(ctx context.Context, stored []string) error {
	for _, name := range stored {
		if _, fault := w.organization(ctx, name); fault != nil {
			if err := w.lease.RequestListing(ctx, name); err != nil {
				return err
			}
		}
	}
	return nil
}

func (w *worker) discover(ctx context.Context) error {
	only := len(w.cfg.Orgs) > 0
	orgs, err := w.lease.Organizations(ctx)
	if err != nil {
		return err
	}
	var stored []string
	for _, o := range orgs {
		if !only || containsFold(w.cfg.Orgs, o.Name) {
			stored = append(stored, o.Name)
		}
	}
	// Work on the stored organizations does not wait for an upstream that may be slow.
	if !w.configured.Load() {
		if err := w.lease.SaveOrganizations(ctx, stored, only, w.cfg.Reach); err != nil {
			return err
		}
		w.configured.Store(true)
		if err := w.checkToken(ctx, stored); err != nil {
			return err
		}
	}
	names, findErr := w.findOrganizations(ctx, stored)
	if ctx.Err() != nil {
		return ctx.Err()
	}
	if slices.ContainsFunc(names, func(name string) bool { return !containsFold(stored, name) }) {
		if err := w.lease.SaveOrganizations(ctx, names, only, w.cfg.Reach); err != nil {
			return err
		}
	}
	wait := discoveryInterval
	// Where there is an organization, its own listing reports the fault.
	if findErr != nil && len(names)+len(stored) == 0 {
		w.log.WarnContext(ctx, "no organization to sync yet", "cause", findErr)
		wait = discoveryRetry
	}
	w.discoverAt.Store(new(time.Now().Add(wait)))
	return nil
}
