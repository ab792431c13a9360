// Package scans records and forgets the scans that are sent to a server.
package scans

import (
	"context"
	"strings"

	"github.com/weir/weir/internal/domain/problem"
	"github.com/weir/weir/internal/domain/rights"
	"github.com/weir/weir/internal/domain/scan"
	"github.com/weir/weir/internal/domain/topology"
	"github.com/weir/weir/internal/service/catalog"
	"github.com/weir/weir/internal/store"
)

// Service is safe for concurrent use. Each method that takes a principal checks its rights.
type Service struct {
	store   *store.Store
	catalog *catalog.Catalog
}

// New returns a service that reads its graphs from the catalog.
func New(st *store.Store, graphs *catalog.Catalog) *Service {
	return &Service{store: st, catalog: graphs}
}

// RecordScan makes sent the scan of a workspace, which it discovers if need be, and returns the workspace with that scan.
func (s *Service) RecordScan(ctx context.Context, who rights.Principal, org, nameOrID string, sent scan.Scan) (*topology.Workspace, error) {
	w, err := s.reportedOn(ctx, who, org, nameOrID)
	if err != nil {
		return nil, err
	}
	if sent.Workspace != "" && sent.Workspace != w.ID && !strings.EqualFold(sent.Workspace, w.Name) {
		return nil, problem.New(problem.Invalid, scan.CodeInvalid,
			"The scan says that it is of another workspace than %s. Send it to that workspace's address, or leave its workspace field out.", w.Name)
	}
	sent.Workspace = w.Name
	if err := sent.Validate(); err != nil {
		return nil, err
	}
	sent.Normalize()
	scanned := *w
	if scanned.Scan, err = s.store.SaveScan(ctx, org, w.ID, sent, who.Name); err != nil {
		return nil, err
	}
	return &scanned, nil
}

// DeleteScan forgets a workspace's scan. It is safe to repeat.
func (s *Service) DeleteScan(ctx context.Context, who rights.Principal, org, nameOrID string) error {
	w, err := s.reportedOn(ctx, who, org, nameOrID)
	if err != nil {
		return err
	}
	return s.store.DeleteScan(ctx, org, w.ID)
}

// reportedOn finds a workspace whose scan who may change.
func (s *Service) reportedOn(ctx context.Context, who rights.Principal, org, nameOrID string) (*topology.Workspace, error) {
	v, err := s.catalog.OpenLatest(ctx, who, org)
	if err != nil {
		return nil, err
	}
	if _, known := v.Find(nameOrID); !known {
		if _, err := s.store.Refresh(ctx, v.Org.Name, nameOrID, false); err != nil {
			return nil, err
		}
		if v, err = s.catalog.Latest(ctx, org); err != nil {
			return nil, err
		}
	}
	w, err := v.Workspace(nameOrID)
	if err != nil {
		return nil, err
	}
	return w, who.RequireReport(org, w)
}
