package catalog

import (
	"context"
	"slices"
	"sync"
	"time"

	"github.com/weir/weir/internal/domain/finding"
	"github.com/weir/weir/internal/domain/problem"
	"github.com/weir/weir/internal/domain/rights"
	"github.com/weir/weir/internal/domain/topology"
)

// findingsLast bounds the age of cached findings, since some arise with time alone.
const findingsLast = 10 * time.Minute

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

type findingCache struct {
	mu   sync.Mutex
	at   time.Time
	list []finding.Finding
}

func (v *View) allFindings() []finding.Finding {
	cache := &v.findings
	cache.mu.Lock()
	defer cache.mu.Unlock()
	if now := time.Now(); now.Sub(cache.at) > findingsLast {
		cache.at, cache.list = now, finding.All(v.Graph, v.Policy.Guard, now)
	}
	return cache.list
}

// Findings lists a view's findings, the most severe first.
func (c *Catalog) Findings(ctx context.Context, v *View, filter FindingFilter) ([]Finding, error) {
	ids, err := v.selectIDs(filter.Select)
	if err != nil {
		return nil, err
	}
	selected := make(map[string]bool, len(ids))
	for _, id := range ids {
		selected[id] = true
	}
	dismissals, err := c.dismissals(ctx, v)
	if err != nil {
		return nil, err
	}
	var list []Finding
	for _, f := range v.allFindings() {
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
func (c *Catalog) Finding(ctx context.Context, v *View, id string) (Finding, error) {
	all := v.allFindings()
	i := slices.IndexFunc(all, func(f finding.Finding) bool { return f.ID == id })
	if i < 0 {
		return Finding{}, problem.New(problem.NotFound, "finding_not_found",
			"There is no finding %q in %s. It may have been fixed already.", id, v.Org.Name)
	}
	dismissals, err := c.dismissals(ctx, v)
	return Finding{all[i], dismissals[id]}, err
}

// MayDismiss reports whether who edits the finding's producer or, where it has none, another workspace that it is about.
func (v *View) MayDismiss(who rights.Principal, f finding.Finding) bool {
	edits := func(id string) bool {
		w, _ := v.Find(id)
		return who.CanEdit(v.Org.Name, w)
	}
	if f.Producer != nil && f.Producer.ID != "" {
		return edits(f.Producer.ID)
	}
	return f.Involves(edits)
}

// Dismiss takes a finding off the open list, until it is fixed or gets worse.
func (c *Catalog) Dismiss(ctx context.Context, who rights.Principal, org, id, reason string) (Finding, error) {
	v, f, err := c.editFinding(ctx, who, org, id)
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
	if err := c.store.Dismiss(ctx, org, dismissal, f.event(topology.FindingDismissed, who.Name, reason)); err != nil {
		return Finding{}, err
	}
	return c.Finding(ctx, v, id)
}

// Reopen takes a dismissal back.
func (c *Catalog) Reopen(ctx context.Context, who rights.Principal, org, id string) (Finding, error) {
	_, f, err := c.editFinding(ctx, who, org, id)
	if err != nil {
		return Finding{}, err
	}
	return Finding{Finding: f.Finding}, c.store.Reopen(ctx, org, id, f.event(topology.FindingReopened, who.Name, ""))
}

func (c *Catalog) editFinding(ctx context.Context, who rights.Principal, org, id string) (*View, Finding, error) {
	if err := who.RequireEditAny(org); err != nil {
		return nil, Finding{}, err
	}
	v, err := c.Latest(ctx, org)
	if err != nil {
		return nil, Finding{}, err
	}
	f, err := c.Finding(ctx, v, id)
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
