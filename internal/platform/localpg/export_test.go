//go:build unix

package localpg

import (
	"context"
	"log/slog"

	embedded "github.com/fergusstrange/embedded-postgres/v2"
)

// StartUninstalled is Start on a machine with no PostgreSQL but what download gives.
func StartUninstalled(ctx context.Context, dir, cacheDir string, download embedded.BinaryProvider) (*Server, error) {
	return start(ctx, dir, slog.New(slog.DiscardHandler), true, sources{cacheDir: cacheDir, download: download})
}

// Binaries returns the directory of the programs that s runs.
func (s *Server) Binaries() string { return s.cluster.bin.dir }
