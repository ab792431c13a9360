package localscan

import (
	"cmp"
	"context"
	"io/fs"

	"github.com/weir/weir/internal/domain/scan"
	"github.com/weir/weir/internal/domain/topology"
	"github.com/weir/weir/internal/hcp"
)

// UpstreamOf is the upstream API as a client sees it. The run task scans a run's archive with the service's.
func UpstreamOf(client *hcp.Client) *Upstream {
	return &Upstream{client: func() (*hcp.Client, error) { return client, nil }}
}

// These scans each workspace at its working directory.
func (s *Scanner) These(ctx context.Context, workspaces ...topology.Settings) (*Result, error) {
	j := s.start(ctx)
	inParallel(workspaces, func(w topology.Settings) { j.scan(j.loader.Folder(cmp.Or(w.WorkingDirectory, ".")), &w) })
	return j.result()
}

// Holds reports whether a workspace's code is in the checkout: it has its repository, and its folder is there.
func (c *Checkout) Holds(w *topology.Settings) bool {
	_, err := fs.Lstat(c.Files, cmp.Or(w.WorkingDirectory, "."))
	return err == nil && scan.SameRepository(w.Repository, c.Repository)
}
