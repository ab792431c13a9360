package history

import (
	"context"
	"sync"
	"time"

	"github.com/weir/weir/internal/domain/past"
	"github.com/weir/weir/internal/platform/jobs"
	"github.com/weir/weir/internal/store"
)

// countEvery is the rest between two counts of an organization's exposure. Only the last of a day is kept.
const countEvery = time.Minute

// ExposureJob counts an organization's exposure after its graph has moved. Reads have no spans, so it could not be worked out later.
func (s *Service) ExposureJob(lease *store.Lease) jobs.Job {
	type count struct {
		revision int64
		at       time.Time
	}
	var counts sync.Map
	return jobs.Job{Queue: store.QueueExposure, Width: 1, Next: func(ctx context.Context) ([]jobs.Task, error) {
		orgs, err := lease.ActiveRevisions(ctx)
		var tasks []jobs.Task
		for _, org := range orgs {
			stored, _ := counts.Load(org.Org)
			if last, _ := stored.(count); last.revision == org.Latest || time.Since(last.at) < countEvery {
				continue
			}
			if settled, err := lease.Settled(ctx, org.Org); err != nil {
				return nil, err
			} else if !settled {
				continue
			}
			tasks = append(tasks, jobs.Task{Key: org.Org, Run: func(ctx context.Context) error {
				v, err := s.catalog.Latest(ctx, org.Org)
				if err == nil {
					err = lease.SaveExposure(ctx, org.Org, past.ExposureOf(v.Graph, time.Now()))
				}
				if err == nil {
					counts.Store(org.Org, count{v.Org.Revision, time.Now()})
				}
				return err
			}})
		}
		return tasks, err
	}}
}
