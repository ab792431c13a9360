package catalog

import (
	"context"
	"strings"

	"github.com/weir/weir/internal/domain/problem"
	"github.com/weir/weir/internal/domain/rights"
	"github.com/weir/weir/internal/domain/scan"
	"github.com/weir/weir/internal/domain/topology"
)

// RecordScan makes s the scan of a workspace, which it discovers if need be, and returns the workspace with that scan.
func (c *Catalog) RecordScan(ctx context.Context, who rights.Principal, org, nameOrID string, s scan.Scan) (*topology.Workspace, error) {
	w, err := c.reportedOn(ctx, who, org, nameOrID)
	if err != nil {
		return nil, err
	}
	if s.Workspace != "" && s.Workspace != w.ID && !strings.EqualFold(s.Workspace, w.Name) {
		return nil, problem.New(problem.Invalid, scan.CodeInvalid,
			"The scan says that it is of another workspace than %s. Send it to that workspace's address, or leave its workspace field out.", w.Name)
	}
	s.Workspace = w.Name
	if err := s.Validate(); err != nil {
		return nil, err
	}
	s.Normalize()
	scanned := *w
	if scanned.Scan, err = c.store.SaveScan(ctx, org, w.ID, s, who.Name); err != nil {
		return nil, err
	}
	return &scanned, nil
}

// DeleteScan forgets a workspace's scan. It is safe to repeat.
func (c *Catalog) DeleteScan(ctx context.Context, who rights.Principal, org, nameOrID string) error {
	w, err := c.reportedOn(ctx, who, org, nameOrID)
	if err != nil {
		return err
	}
	return c.store.DeleteScan(ctx, org, w.ID)
}

// reportedOn finds a workspace whose scan who may change.
func (c *Catalog) reportedOn(ctx context.Context, who rights.Principal, org, nameOrID string) (*topology.Workspace, error) {
	v, err := c.OpenLatest(ctx, who, org)
	if err != nil {
		return nil, err
	}
	if _, known := v.Find(nameOrID); !known {
		if _, err := c.store.Refresh(ctx, v.Org.Name, nameOrID, false); err != nil {
			return nil, err
		}
		if v, err = c.Latest(ctx, org); err != nil {
			return nil, err
		}
	}
	w, err := v.Workspace(nameOrID)
	if err != nil {
		return nil, err
	}
	return w, who.RequireReport(org, w)
}
