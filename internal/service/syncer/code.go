package syncer

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/weir/weir/internal/hcp"
	"github.com/weir/weir/internal/platform/jobs"
	"github.com/weir/weir/internal/service/upstreamcode"
	"github.com/weir/weir/internal/store"
)

// nextCode makes one task of each archive, so that the workspaces of one commit share its download.
func (w *worker) nextCode(ctx context.Context) ([]jobs.Task, error) {
	if !w.cfg.Reach.Code {
		return nil, nil
	}
	archives, err := w.lease.DueCode(ctx)
	tasks := make([]jobs.Task, len(archives))
	for i, due := range archives {
		key := fmt.Sprint(due.Org, "/", due.Archive, "/", due.Wanted, "/", due.Urgent)
		tasks[i] = w.task(key, priority(due.Due), func(ctx context.Context) error { return w.readCode(ctx, due) })
	}
	return tasks, err
}

func (w *worker) readCode(ctx context.Context, due store.DueCode) error {
	ticket, err := w.lease.Ticket(ctx)
	if err != nil {
		return err
	}
	stored, cached, err := w.lease.CodeToRead(ctx, due)
	if err != nil {
		return err
	}
	workspaces := make([]hcp.Workspace, len(stored))
	for i := range stored {
		workspaces[i] = hcp.Workspace{Settings: stored[i].Settings, StateUnlisted: stored[i].AskState}
	}
	cache := &storedCache{loaded: cached}
	reader := upstreamcode.Reader{Client: w.upstream.For(due.Org), Org: due.Org, Cache: cache, TrustModules: w.cfg.TrustModules}
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	_ = reader.Read(ctx, workspaces, func(result upstreamcode.Result) {
		reading := store.CodeReading{ConfigurationID: result.ConfigurationID, Fault: result.Why, Soon: result.Soon, Cached: cache.take(result.WorkspaceID)}
		if result.Scan != nil {
			reading.Evidence = new(result.Evidence(time.Now()))
		}
		one := due.Due
		one.WorkspaceID = result.WorkspaceID
		// One that is overtaken stays due, and the rest go on.
		if err := w.lease.SaveCode(ctx, one, ticket, reading); err != nil && !errors.Is(err, store.ErrOvertaken) {
			stop(err)
		}
	})
	return context.Cause(ctx)
}

// storedCache answers from rows that were loaded beforehand. What it is given is stored together with the workspace's scan.
type storedCache struct {
	loaded map[string][]byte
	given  sync.Map
}

func (c *storedCache) Load(workspaceID string) []byte { return c.loaded[workspaceID] }

func (c *storedCache) Store(workspaceID string, content []byte) { c.given.Store(workspaceID, content) }

// take returns nil if the workspace's entry has not changed.
func (c *storedCache) take(workspaceID string) []byte {
	given, _ := c.given.LoadAndDelete(workspaceID)
	content, _ := given.([]byte)
	return content
}
