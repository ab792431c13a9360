package runtask

import (
	"context"

	"github.com/weir/weir/internal/domain/problem"
	"github.com/weir/weir/internal/domain/scan"
	"github.com/weir/weir/internal/domain/topology"
	"github.com/weir/weir/internal/store"
)

// record stores the scan of a run that goes ahead. Its reads count at once, and it becomes proof only if the run applies.
func (w *worker) record(ctx context.Context, c store.OpenCheck, ws *topology.Workspace, s scan.Scan) error {
	if !s.OutputsKnown() || s.Validate() != nil {
		return nil // A file does not parse, so the run will fail, or the scan is over a limit.
	}
	_, _, err := w.store.SaveScan(ctx, c.Org, ws.ID, topology.Evidence{Scan: s, Origin: scan.OriginRun, RunID: c.Run.RunID, By: topology.RunTask})
	if problem.Code(err) == scan.CodeInvalid {
		return nil // The workspace has too many reads already. That must not cost the run its verdict.
	}
	return err
}
