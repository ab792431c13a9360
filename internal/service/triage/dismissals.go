package triage

import (
	"context"
	"fmt"
	"maps"
	"sync"
	"time"

	"github.com/weir/weir/internal/domain/finding"
	"github.com/weir/weir/internal/domain/organization"
	"github.com/weir/weir/internal/domain/rights"
	"github.com/weir/weir/internal/domain/topology"
	"github.com/weir/weir/internal/platform/jobs"
	"github.com/weir/weir/internal/prose"
	"github.com/weir/weir/internal/store"
)

// reviewRest keeps the findings of a graph that moves all the time from being worked out without a pause.
const reviewRest = 2 * time.Second

// dismissals returns those that still hold, and ends the others, so that a finding which was shown as fixed comes back open.
func (s *Service) dismissals(ctx context.Context, v *organization.View) (map[string]*finding.Dismissal, error) {
	if s.store == nil {
		return map[string]*finding.Dismissal{}, nil
	}
	held, err := s.store.Dismissals(ctx, v.Org.Name)
	if err != nil || len(held) == 0 {
		return held, err
	}
	absent := maps.Clone(held)
	for _, f := range v.Findings() {
		d := held[f.ID]
		if d == nil {
			continue
		}
		delete(absent, f.ID)
		switch now := finding.SubjectOf(v.Graph, v.Policy.Guard, f); {
		case d.ReadIsNew(v.Graph):
			delete(held, f.ID)
			err = s.store.EndDismissal(ctx, v.Org.Name, *d)
		case d.Kind == "" && v.Org.Listed:
			err = s.store.DescribeDismissal(ctx, v.Org.Name, f.ID, now)
		case d.Kind != "" && now.Revision > d.Revision && d.OutgrownBy(now):
			delete(held, f.ID)
			why := fmt.Sprintf("It got worse: it let in %s when it was dismissed, and now lets in %d.", prose.Count(d.Extent, "workspace"), now.Extent)
			err = s.store.EndDismissal(ctx, v.Org.Name, *d, Finding{Finding: f}.event(topology.FindingReopened, rights.ActorWeir, why))
		}
		if err != nil {
			return nil, err
		}
	}
	for _, d := range absent {
		// Rules that cannot be read forbid nothing, and that is no fix.
		if v.RulesError == nil && d.FixedIn(v.Graph) {
			if err := s.store.EndDismissal(ctx, v.Org.Name, *d); err != nil {
				return nil, err
			}
		}
	}
	return held, nil
}

// DismissalsJob ends dismissals while nobody looks at the findings.
func (s *Service) DismissalsJob(lease *store.Lease) jobs.Job {
	type review struct {
		revision int64
		at       time.Time
	}
	var mu sync.Mutex
	last := map[string]review{}
	run := func(ctx context.Context, org string) error {
		v, err := s.catalog.Latest(ctx, org)
		if err == nil {
			_, err = s.dismissals(ctx, v)
		}
		if err == nil {
			mu.Lock()
			defer mu.Unlock()
			last[org] = review{v.Org.Revision, time.Now()}
		}
		return err
	}
	return jobs.Job{Queue: store.QueueDismissals, Width: 1, Next: func(ctx context.Context) (tasks []jobs.Task, err error) {
		orgs, err := lease.OrgsWithDismissals(ctx)
		mu.Lock()
		defer mu.Unlock()
		for _, o := range orgs {
			if done := last[o.Org]; done.revision != o.Latest && time.Since(done.at) > reviewRest {
				tasks = append(tasks, jobs.Task{Key: o.Org, Run: func(ctx context.Context) error { return run(ctx, o.Org) }})
			}
		}
		return tasks, err
	}}
}
