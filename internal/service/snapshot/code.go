package snapshot

import (
	"context"
	"time"

	"github.com/weir/weir/internal/domain/mirror"
	"github.com/weir/weir/internal/hcp"
	"github.com/weir/weir/internal/service/upstreamcode"
)

// fetchCode takes all the workspaces at once, as those on one commit share a download.
func fetchCode(ctx context.Context, s *Snapshot, ids []string) error {
	s.mu.Lock()
	workspaces := make([]hcp.Workspace, len(ids))
	for i, id := range ids {
		workspaces[i] = s.workspaces[id].seen
		workspaces[i].Settings = s.workspaces[id].known.Settings
	}
	s.mu.Unlock()
	client := s.source.Client
	reader := upstreamcode.Reader{
		Client: client, Org: s.Org(), TrustModules: s.options.TrustModules,
		Cache: upstreamcode.OpenCache(s.options.CacheDir, client.Address(), s.Org()),
	}
	return reader.Read(ctx, workspaces, func(result upstreamcode.Result) {
		s.update(result.WorkspaceID, func(e *entry) {
			e.known.CodeFault, e.freshness.Code = result.Why, mirror.Reading{At: new(time.Now())}
			if result.Scan == nil {
				return
			}
			known, _, err := e.known.Learn(result.Evidence(time.Now()))
			if err != nil {
				e.known.CodeFault = err.Error()
				return
			}
			e.known.Scan = known
		})
	})
}
