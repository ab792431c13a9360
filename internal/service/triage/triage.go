// Package triage lists findings with their dismissals, and dismisses and reopens them.
package triage

import (
	"context"
	"slices"

	"github.com/weir/weir/internal/domain/finding"
	"github.com/weir/weir/internal/domain/organization"
	"github.com/weir/weir/internal/domain/problem"
	"github.com/weir/weir/internal/domain/rights"
	"github.com/weir/weir/internal/domain/topology"
	"github.com/weir/weir/internal/service/catalog"
	"github.com/weir/weir/internal/store"
)

// Service is safe for concurrent use. Each method that takes a principal checks its rights.
type Service struct {
	store   *store.Store
	catalog *catalog.Catalog
}

// New returns a service that reads its graphs from the catalog. With a nil store, as for a snapshot, it only lists, and every finding is open.
func New(st *store.Store, graphs *catalog.Catalog) *Service {
	return &Service{store: st, catalog: graphs}
}

// Finding is a finding and its dismissal, which is nil while it is open.
type Finding struct {
	finding.Finding
	Dismissal *finding.Dismissal
}

// FindingStatus picks findings by whether they were dismissed.
type FindingStatus string

// The statuses to ask for. Empty means open.
const (
	FindingsOpen      FindingStatus = "open"
	FindingsDismissed FindingStatus = "dismissed"
	FindingsAll       FindingStatus = "all"
)

// FindingStatuses lists them in the order in which a filter offers them.
func FindingStatuses() []FindingStatus {
	return []FindingStatus{FindingsOpen, FindingsDismissed, FindingsAll}
}

// FindingFilter narrows the findings. Apart from Status, zero fields add no condition.
type FindingFilter struct {
	Kinds    []finding.Kind
	Severity finding.Severity
	Select   string
	Status   FindingStatus
}

// Findings lists a view's findings, the most severe first.
func (s *Service) Findings(ctx context.Context, v *organization.View, filter FindingFilter) ([]Finding, error) {
	ids, err := v.SelectIDs(filter.Select)
	if err != nil {
		return nil, err
	}
	selected := make(map[string]bool, len(ids))
	for _, id := range ids {
		selected[id] = true
	}
	dismissals, err := s.dismissals(ctx, v)
	if err != nil {
		return nil, err
	}
	var list []Finding
	for _, f := range v.Findings() {
		_, dismissed := dismissals[f.ID]
		switch {
		case filter.Status != FindingsAll && dismissed != (filter.Status == FindingsDismissed):
		case filter.Kinds != nil && !slices.Contains(filter.Kinds, f.Kind):
		case filter.Severity != "" && filter.Severity != f.Severity:
		case ids != nil && !f.Involves(func(id string) bool { return selected[id] }):
		default:
			list = append(list, Finding{f, dismissals[f.ID]})
		}
	}
	return list, nil
}

// Finding returns one of a view's findings, open or not.
func (s *Service) Finding(ctx context.Context, v *organization.View, id string) (Finding, error) {
	all := v.Findings()
	i := slices.IndexFunc(all, func(f finding.Finding) bool { return f.ID == id })
	if i < 0 {
		return Finding{}, problem.New(problem.NotFound, "finding_not_found",
			"There is no finding %q in %s. It may have been fixed already.", id, v.Org.Name)
	}
	dismissals, err := s.dismissals(ctx, v)
	return Finding{all[i], dismissals[id]}, err
}

// Dismiss takes a finding off the open list, until it is fixed or gets worse.
func (s *Service) Dismiss(ctx context.Context, who rights.Principal, org, id, reason string) (Finding, error) {
	v, f, err := s.editFinding(ctx, who, org, id)
	if err != nil {
		return Finding{}, err
	}
	if reason, err = topology.ParseReason(reason); err != nil {
		return Finding{}, err
	}
	if reason == "" {
		return Finding{}, problem.New(problem.Invalid, "reason_required", "Give a reason, so that others know why this needs no attention.")
	}
	dismissal := finding.Dismissal{FindingID: id, By: who.Name, Reason: reason, Subject: finding.SubjectOf(v.Graph, v.Policy.Guard, f.Finding)}
	if err := s.store.Dismiss(ctx, org, dismissal, f.event(topology.FindingDismissed, who.Name, reason)); err != nil {
		return Finding{}, err
	}
	return s.Finding(ctx, v, id)
}

// Reopen takes a dismissal back.
func (s *Service) Reopen(ctx context.Context, who rights.Principal, org, id string) (Finding, error) {
	_, f, err := s.editFinding(ctx, who, org, id)
	if err != nil {
		return Finding{}, err
	}
	return Finding{Finding: f.Finding}, s.store.Reopen(ctx, org, id, f.event(topology.FindingReopened, who.Name, ""))
}

func (s *Service) editFinding(ctx context.Context, who rights.Principal, org, id string) (*organization.View, Finding, error) {
	if err := who.RequireEditAny(org); err != nil {
		return nil, Finding{}, err
	}
	v, err := s.catalog.Latest(ctx, org)
	if err != nil {
		return nil, Finding{}, err
	}
	f, err := s.Finding(ctx, v, id)
	if err == nil && !v.MayDismiss(who, f.Finding) {
		err = problem.New(problem.Forbidden, "forbidden", "This finding is about a workspace outside your scope. Ask one of its editors.")
	}
	return v, f, err
}

func (f Finding) event(action topology.EventAction, actor, reason string) topology.Event {
	e := topology.Event{
		Action: action, Source: topology.SourceWeir, Actor: actor, Reason: reason,
		Producer: f.Producer, Consumer: f.Consumer, After: string(f.Kind),
	}
	if len(f.Members) > 0 {
		e.Producer = &f.Members[0]
	}
	return e
}
