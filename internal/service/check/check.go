// Package check judges code against an organization as it stands now, and lists the checks of its runs.
package check

import (
	"context"
	"net/url"
	"slices"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/weir/weir/internal/domain/ledger"
	"github.com/weir/weir/internal/domain/organization"
	"github.com/weir/weir/internal/domain/problem"
	"github.com/weir/weir/internal/domain/rights"
	"github.com/weir/weir/internal/domain/topology"
	"github.com/weir/weir/internal/domain/verdict"
	"github.com/weir/weir/internal/service/catalog"
	"github.com/weir/weir/internal/service/refetch"
	"github.com/weir/weir/internal/store"
	"github.com/weir/weir/internal/terraform/tfplan"
)

// Service is safe for concurrent use. Each method that takes a principal checks its rights.
type Service struct {
	store     *store.Store
	catalog   *catalog.Catalog
	fetcher   refetch.Fetcher
	publicURL string
}

// New returns the service. Only List and Get need the store, and publicURL is empty where there is no server.
func New(st *store.Store, graphs *catalog.Catalog, fetcher refetch.Fetcher, publicURL string) *Service {
	return &Service{store: st, catalog: graphs, fetcher: fetcher, publicURL: strings.TrimRight(publicURL, "/")}
}

// Site is the address of an organization's pages.
func (s *Service) Site(org string) string { return s.publicURL + "/orgs/" + url.PathEscape(org) }

// Check judges a viewer's code, and stores nothing of it.
func (s *Service) Check(ctx context.Context, who rights.Principal, org string, c verdict.Case) (verdict.Verdict, error) {
	if err := who.RequireView(org); err != nil {
		return verdict.Verdict{}, err
	}
	if err := c.Validate(); err != nil {
		return verdict.Verdict{}, err
	}
	return s.Judge(ctx, org, c, time.Time{})
}

// Judge checks no rights. Before it blames missing access, state or workspace, it has them fetched again,
// as they may have been put right upstream a moment ago. What was fetched after freshSince, if that is set, will do.
func (s *Service) Judge(ctx context.Context, org string, c verdict.Case, freshSince time.Time) (verdict.Verdict, error) {
	view, err := s.catalog.Latest(ctx, org)
	if err != nil {
		return verdict.Verdict{}, err
	}
	v := s.On(view, c)
	unknown, blamed := doubts(view, c, v)
	if len(unknown)+len(blamed) == 0 {
		return v, nil
	}
	fetched, err := s.refetch(ctx, view.Org.Name, unknown, blamed, freshSince)
	if err != nil {
		return verdict.Verdict{}, err
	}
	latest, err := s.catalog.Latest(ctx, org)
	if err != nil {
		return verdict.Verdict{}, err
	}
	if latest != view {
		v = s.On(latest, c)
	}
	if !fetched {
		v.Notes = append(v.Notes, "Weir could not fetch every workspace in these problems again just now, so it may have missed a recent change to one.")
	}
	return v, nil
}

// On is the verdict by one view, with nothing fetched.
func (s *Service) On(view *organization.View, c verdict.Case) verdict.Verdict {
	setting := verdict.Setting{Graph: view.Graph, Guard: view.Policy.Guard, RulesGrant: view.Rules != nil}
	if s.publicURL != "" {
		setting.Site = s.Site(view.Org.Name)
	}
	v := verdict.Judge(setting, c)
	if view.RulesError != nil {
		v.Notes = append(v.Notes, "Weir cannot read the saved rules, so it did not check what they forbid.")
	}
	return v
}

// doubts lists the workspaces that were not found or have no state, and the ids of those whose access is to blame for an error.
func doubts(view *organization.View, c verdict.Case, v verdict.Verdict) (unknown, blamed []string) {
	var producers, consumers []string
	for _, p := range v.Problems {
		for _, ref := range []*topology.Ref{p.Producer, p.Consumer} {
			if p.New && ref != nil && ref.ID == "" {
				unknown = append(unknown, strings.ToLower(ref.Name))
			}
		}
		if p.Code == verdict.ProducerEmpty && p.Severity == verdict.Error {
			unknown = append(unknown, p.Producer.ID)
		}
		if p.Code == verdict.AccessMissing && p.Severity == verdict.Error && p.Producer.ID != "" {
			// Under project sharing it may be the consumer that has moved.
			if producer, _ := view.Find(p.Producer.ID); producer != nil && producer.Sharing.Broad() && p.Consumer.ID != "" {
				consumers = append(consumers, p.Consumer.ID)
			}
			producers = append(producers, p.Producer.ID)
		}
	}
	if c.Plan != nil {
		for _, change := range c.Plan.Changes {
			if _, known := view.Find(change.Workspace); !known && change.Action != tfplan.Create && change.Workspace != "" {
				unknown = append(unknown, change.Workspace)
			}
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(unknown))), slices.Compact(slices.Sorted(slices.Values(append(producers, consumers...))))
}

// refetch reports whether it fetched all that it was asked to.
func (s *Service) refetch(ctx context.Context, org string, unknown, blamed []string, freshSince time.Time) (bool, error) {
	var group errgroup.Group
	for _, name := range unknown[:min(len(unknown), refetch.Max)] {
		group.Go(func() error {
			_, err := s.fetcher.Discover(ctx, org, name)
			return err
		})
	}
	var doubt string
	group.Go(func() (err error) {
		doubt, err = s.fetcher.Access(ctx, org, blamed[:min(len(blamed), refetch.Max)], freshSince)
		return err
	})
	err := group.Wait()
	if problem.Code(err) != "" {
		return false, nil
	}
	return doubt == "" && max(len(unknown), len(blamed)) <= refetch.Max, err
}

// List gives the checks of runs, newest first, each with its first problem only. Either filter may be empty.
func (s *Service) List(ctx context.Context, who rights.Principal, org, workspace string, status verdict.Status, page ledger.Page) (ledger.List[verdict.Check], error) {
	view, err := s.catalog.Open(ctx, who, org)
	if err != nil {
		return ledger.List[verdict.Check]{}, err
	}
	if status != "" && !slices.Contains(verdict.Statuses(), status) {
		return ledger.List[verdict.Check]{}, problem.New(problem.Invalid, "invalid_status", "A check's status is passed, failed, unjudged or running.")
	}
	if workspace != "" {
		w, err := view.Workspace(workspace)
		if err != nil {
			return ledger.List[verdict.Check]{}, err
		}
		workspace = w.ID
	}
	return s.store.Checks(ctx, org, workspace, status, page)
}

// Get gives one check of a run.
func (s *Service) Get(ctx context.Context, who rights.Principal, org, id string) (verdict.Check, error) {
	if err := who.RequireView(org); err != nil {
		return verdict.Check{}, err
	}
	return s.store.Check(ctx, org, id)
}
