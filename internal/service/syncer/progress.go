package syncer

import (
	"context"
	"slices"
	"time"

	"github.com/weir/weir/internal/domain/mirror"
	"github.com/weir/weir/internal/platform/jobs"
)

const (
	progressCheck    = time.Second
	progressInterval = 5 * time.Second
)

// LogProgress says how each sync stands until ctx ends. It rests while this server reads nothing.
func (s *Syncer) LogProgress(ctx context.Context) {
	said := map[string]progress{}
	for {
		select {
		case <-ctx.Done():
			return
		case <-s.worked:
		}
		jobs.Pause(ctx, progressCheck)
		orgs, _ := s.store.Organizations(ctx) // The jobs report a database that is down.
		for _, o := range orgs {
			if now := (progress{o.Sync, time.Now()}); s.logNews(ctx, o, said[o.Name]) {
				said[o.Name] = now
			}
		}
	}
}

// progress is a status as it was last logged.
type progress struct {
	mirror.SyncStatus
	at time.Time
}

// logNews reports whether there was any.
func (s *Syncer) logNews(ctx context.Context, o mirror.Organization, last progress) bool {
	switch sync := o.Sync; {
	case sync.State == mirror.SyncFailing && sync.Error != last.Error:
		s.log.ErrorContext(ctx, "the sync is failing", "org", o.Name, "cause", sync.Error)
	case sync.State == mirror.SyncRunning && time.Since(last.at) >= progressInterval:
		s.log.InfoContext(ctx, "syncing", "org", o.Name, "done", sync.Done, "total", sync.Total)
	case sync.State == mirror.SyncIdle && (last.State != mirror.SyncIdle || !slices.Equal(sync.Notes, last.Notes)):
		s.log.InfoContext(ctx, "synced", "org", o.Name, "workspaces", o.Workspaces)
		for _, note := range sync.Notes {
			s.log.WarnContext(ctx, "the sync is incomplete", "org", o.Name, "note", note)
		}
	default:
		return false
	}
	return true
}
