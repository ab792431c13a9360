package snapshot

import (
	"context"
	"time"

	"github.com/weir/weir/internal/domain/mirror"
	"github.com/weir/weir/internal/hcp"
	"github.com/weir/weir/internal/service/upstreamcode"
)

func fetchCode(ctx context.Context, s *Snapshot, ids []string) error {
	reader := s.codeReader()
	reader.LeaveTokens = true
	return s.readCode(ctx, reader, ids)
}

// fetchOwnTokens reads the code again. The cache answers for all but the variables.
func fetchOwnTokens(ctx context.Context, s *Snapshot, ids []string) error {
	return s.readCode(ctx, s.codeReader(), ids)
}

func (s *Snapshot) codeReader() *upstreamcode.Reader {
	client := s.source.Client
	return &upstreamcode.Reader{
		Client: client, Org: s.Org(), TrustModules: s.options.TrustModules,
		Cache: upstreamcode.OpenCache(s.options.CacheDir, client.Address(), s.Org()),
	}
}

// readCode takes all the workspaces at once, as those on one commit share a download.
func (s *Snapshot) readCode(ctx context.Context, reader *upstreamcode.Reader, ids []string) error {
	s.mu.Lock()
	workspaces := make([]hcp.Workspace, len(ids))
	for i, id := range ids {
		workspaces[i] = s.workspaces[id].seen
		workspaces[i].Settings = s.workspaces[id].known.Settings
	}
	s.mu.Unlock()
	return reader.Read(ctx, workspaces, func(result upstreamcode.Result) {
		s.update(result.WorkspaceID, func(e *entry) {
			e.known.CodeFault, e.freshness.Code = result.Why, mirror.Reading{At: new(time.Now())}
			if !result.TokensLeft {
				e.asked |= OwnTokens
			}
			if result.Scan == nil {
				return
			}
			e.known.Scan = nil // Any earlier scan is of this same code, less its tokens.
			known, _, err := e.known.Learn(result.Evidence(time.Now()))
			if err != nil {
				e.known.CodeFault = err.Error()
				return
			}
			e.known.Scan = known
		})
	})
}
