// Package scans records and forgets the scans that are sent to a server.
package scans

import (
	"context"
	"strings"

	"github.com/weir/weir/internal/domain/organization"
	"github.com/weir/weir/internal/domain/problem"
	"github.com/weir/weir/internal/domain/rights"
	"github.com/weir/weir/internal/domain/scan"
	"github.com/weir/weir/internal/domain/topology"
	"github.com/weir/weir/internal/service/catalog"
	"github.com/weir/weir/internal/service/refetch"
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

// RecordScan adds sent to what is known of a workspace, which it discovers if need be. It returns the workspace as it then stands.
func (s *Service) RecordScan(ctx context.Context, who rights.Principal, org, nameOrID string, sent scan.Scan) (*topology.Workspace, topology.Receipt, error) {
	v, w, err := s.reportedOn(ctx, who, org, nameOrID)
	if err != nil {
		return nil, topology.Receipt{}, err
	}
	if sent.Workspace != "" && sent.Workspace != w.ID && !strings.EqualFold(sent.Workspace, w.Name) {
		return nil, topology.Receipt{}, problem.New(problem.Invalid, scan.CodeInvalid,
			"The scan says that it is of another workspace than %s. Send it to that workspace's address, or leave its workspace field out.", w.Name)
	}
	sent.Workspace = w.Name
	if err := sent.Validate(); err != nil {
		return nil, topology.Receipt{}, err
	}
	sent.Normalize()
	// A state that was written a moment ago is newer than the mirror's. If upstream cannot be asked, the scan counts as no proof.
	if sent.StateSerial != nil && *sent.StateSerial > w.State.Serial || sent.FromState && w.NeverRan() {
		if _, err := refetch.NewMirror(s.store).Discover(ctx, v.Org.Name, w.ID); err != nil && problem.Code(err) == "" {
			return nil, topology.Receipt{}, err
		}
	}
	return s.store.SaveScan(ctx, org, w.ID, topology.Evidence{
		Scan: sent, By: who.Name, FromPlan: who.RequireApplyPhase() != nil,
		InScope: func(other string) bool {
			claimed, _ := v.Find(other)
			return who.CanReport(org, claimed)
		},
	})
}

// DeleteScan forgets a workspace's scan. It is safe to repeat.
func (s *Service) DeleteScan(ctx context.Context, who rights.Principal, org, nameOrID string) error {
	_, w, err := s.reportedOn(ctx, who, org, nameOrID)
	if err != nil {
		return err
	}
	if who.RequireApplyPhase() != nil {
		return problem.New(problem.Forbidden, "wrong_phase",
			"This identity token is for the %s phase of a run, which every pull request has. It can add to the scan of %s, and cannot delete it.", who.Phase, w.Name)
	}
	return s.store.DeleteScan(ctx, org, w.ID)
}

// reportedOn finds a workspace whose scan who may change.
func (s *Service) reportedOn(ctx context.Context, who rights.Principal, org, nameOrID string) (*organization.View, *topology.Workspace, error) {
	v, err := s.catalog.OpenLatest(ctx, who, org)
	if err != nil {
		return nil, nil, err
	}
	if _, known := v.Find(nameOrID); !known {
		if _, err := refetch.NewMirror(s.store).Discover(ctx, v.Org.Name, nameOrID); err != nil {
			return nil, nil, err
		}
		if v, err = s.catalog.Latest(ctx, org); err != nil {
			return nil, nil, err
		}
	}
	w, err := v.Workspace(nameOrID)
	if err != nil {
		return nil, nil, err
	}
	return v, w, who.RequireReport(org, w)
}
