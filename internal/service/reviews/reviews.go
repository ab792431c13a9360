// Package reviews lists access for an audit, and records what a reviewer keeps.
package reviews

import (
	"bytes"
	"context"
	"slices"
	"time"

	"github.com/weir/weir/internal/domain/export"
	"github.com/weir/weir/internal/domain/organization"
	"github.com/weir/weir/internal/domain/past"
	"github.com/weir/weir/internal/domain/plan"
	"github.com/weir/weir/internal/domain/review"
	"github.com/weir/weir/internal/domain/rights"
	"github.com/weir/weir/internal/domain/topology"
	"github.com/weir/weir/internal/prose"
	"github.com/weir/weir/internal/service/catalog"
	"github.com/weir/weir/internal/store"
)

// Service is safe for concurrent use. Each method that takes a principal checks its rights.
type Service struct {
	store   *store.Store
	catalog *catalog.Catalog
}

// New returns a service that reads its graphs from the catalog.
func New(st *store.Store, graphs *catalog.Catalog) *Service {
	return &Service{store: st, catalog: graphs}
}

// Review is the access to some producers, for an audit.
type Review struct {
	Items []review.Item
	// Gaps says what the items may lack.
	Gaps []string
}

// Review lists the grants and broad sharing of the producers that a selector picks.
// Given a date or a time, it leaves out those that have been kept since.
func (s *Service) Review(ctx context.Context, v *organization.View, query, notReviewedSince string) (Review, error) {
	since, err := past.ParseTime("The date of the last review", notReviewedSince, past.StartOfDay)
	if err != nil {
		return Review{}, err
	}
	producers, err := v.Select(query, nil)
	if err != nil {
		return Review{}, err
	}
	r := Review{Items: review.Items(v.Graph, producers), Gaps: v.CoverageNotes()}
	if n := v.Exposure(producers).GrantsUnknown; n > 0 {
		r.Gaps = append(r.Gaps, "This leaves out "+prose.Count(n, "consumer list")+" that Weir has not been able to fetch.")
	}
	if v.People.On {
		r.Gaps = append(r.Gaps, v.People.Gaps()...)
	}
	pairs := make([]store.Pair, len(r.Items))
	for i, item := range r.Items {
		pairs[i] = store.Pair(item.Mark())
	}
	origins, keeps, err := s.store.AccessHistory(ctx, v.Org.Name, pairs)
	if err != nil {
		return Review{}, err
	}
	recorded, now, err := s.store.RecordedSince(ctx, v.Org.Name)
	if recorded == nil {
		recorded = &now
	}
	for i, pair := range pairs {
		r.Items[i].SetHistory(origins[pair], keeps[pair], *recorded)
	}
	if !since.IsZero() {
		r.Items = slices.DeleteFunc(r.Items, func(item review.Item) bool { return item.ReviewedSince(since) })
	}
	return r, err
}

// CSV writes all of a review of v.
func (r Review) CSV(v *organization.View) ([]byte, error) {
	var file bytes.Buffer
	err := export.ReviewCSV(&file, v.Graph, v.People, r.Items, v.Pages, time.Now())
	return file.Bytes(), err
}

// Marks is what a reviewer has marked. Reason goes with the keeps.
type Marks struct {
	Keep, Revoke []review.Mark
	Reason       string
}

// MarkReview records the keeps in who's name, and returns their number and one plan for the revokes. It revokes nothing.
// If any mark is refused, none is recorded.
func (s *Service) MarkReview(ctx context.Context, who rights.Principal, org string, marks Marks) (int, plan.Plan, error) {
	v, err := s.catalog.OpenLatest(ctx, who, org)
	if err != nil {
		return 0, plan.Plan{}, err
	}
	keeps, p, err := resolve(v, who, marks)
	if err == nil && len(keeps) > 0 {
		err = s.store.KeepAccess(ctx, org, keeps)
	}
	return len(keeps), p, err
}

// JustKept counts the keeps that who has saved a moment ago.
func (s *Service) JustKept(ctx context.Context, who rights.Principal, v *organization.View) (int, error) {
	return s.store.LastKeeps(ctx, v.Org.Name, who.Name)
}

// resolve turns marks into the events of the keeps and the plan of the revokes.
func resolve(v *organization.View, who rights.Principal, marks Marks) ([]topology.Event, plan.Plan, error) {
	reason, err := topology.ParseReason(marks.Reason)
	if err != nil {
		return nil, plan.Plan{}, err
	}
	keep, err := review.Resolve(v.Graph, marks.Keep)
	if err != nil {
		return nil, plan.Plan{}, err
	}
	events := make([]topology.Event, len(keep))
	for i, item := range keep {
		if err := who.RequireReview(v.Org.Name, item.Producer); err != nil {
			return nil, plan.Plan{}, err
		}
		events[i] = item.Keep(who.Name, reason)
	}
	revoke, err := review.Resolve(v.Graph, marks.Revoke)
	if err == nil {
		err = review.RequireOneMark(keep, revoke)
	}
	if err != nil {
		return nil, plan.Plan{}, err
	}
	p, err := review.Plan(v.Graph, revoke, v.Policy)
	return events, p, err
}
