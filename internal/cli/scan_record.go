package cli

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/weir/weir/client"
	"github.com/weir/weir/internal/domain/plan"
	"github.com/weir/weir/internal/domain/scan"
	"github.com/weir/weir/internal/domain/topology"
	"github.com/weir/weir/internal/prose"
	"github.com/weir/weir/internal/service/localscan"
)

// recordsAtOnce is how many scans are on their way to the server at a time.
const recordsAtOnce = 4

// scanReport is what weir scan prints as JSON.
type scanReport struct {
	*localscan.Result
	Scans []reportedScan `json:"scans"`
}

// reportedScan is a scan and, once it is recorded, what the server made of it.
type reportedScan struct {
	scan.Scan
	// These are empty for a scan that was not recorded, which can then be sent to a check as it is.
	Origin     string   `json:"origin,omitempty"`
	Proof      *bool    `json:"proof,omitempty"`
	WhyNot     string   `json:"why_not,omitempty"`
	Dropped    []string `json:"dropped,omitempty"`
	Kept       []string `json:"kept,omitempty"`
	OutOfScope []string `json:"out_of_scope,omitempty"`
}

func newScanReport(result *localscan.Result, vouch bool) *scanReport {
	report := &scanReport{Result: result, Scans: make([]reportedScan, len(result.Scans))}
	for i, found := range result.Scans {
		found.Current = vouch
		report.Scans[i] = reportedScan{Scan: found}
	}
	return report
}

// receipts says which of the recorded scans are proof, and what each did to the reads that Weir knew.
func (p *printer) receipts(scans []reportedScan) {
	proven, byReason := 0, map[string][]string{}
	for _, s := range scans {
		if s.WhyNot != "" {
			byReason[s.WhyNot] = append(byReason[s.WhyNot], s.Workspace)
		} else if s.Proof != nil && *s.Proof {
			proven++
		}
	}
	if proven > 0 {
		p.line(plain, "Weir has proof of the reads of %s.", prose.Count(proven, "workspace"))
	}
	for _, why := range slices.Sorted(maps.Keys(byReason)) {
		p.line(yellow, "No proof for %s: the scan adds its reads and removes none. %s", plan.List(byReason[why]), why)
	}
	for _, s := range scans {
		if len(s.Dropped) > 0 {
			p.line(plain, "%s no longer reads %s.", s.Workspace, strings.Join(s.Dropped, ", "))
		}
		if len(s.Kept) > 0 {
			p.line(plain, "%s still counts as reading %s, which another scan showed.", s.Workspace, plan.List(s.Kept))
		}
		if len(s.OutOfScope) > 0 {
			p.line(yellow, "Not recorded, as it is outside your token's scope: that %s declares the sharing of %s.", s.Workspace, plan.List(s.OutOfScope))
		}
	}
}

// record sends each scan, and fills in what became of it. One that the server refuses does not stop the others.
func (s *session) record(ctx context.Context, scans []reportedScan) error {
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(recordsAtOnce)
	failures := make([]error, len(scans))
	for i := range scans {
		group.Go(func() error {
			err := s.recordOne(ctx, &scans[i])
			failures[i] = err
			if _, refused := errors.AsType[*client.Problem](err); refused {
				return nil
			}
			return err
		})
	}
	cause := group.Wait()
	var missed []string
	for i, err := range failures {
		if err != nil {
			missed = append(missed, scans[i].Workspace)
			if cause == nil {
				cause = err
			}
		}
	}
	if cause != nil {
		return fmt.Errorf("recorded %d of %s, and not %s: %w", len(scans)-len(missed), prose.Count(len(scans), "scan"), plan.List(missed), cause)
	}
	return nil
}

func (s *session) recordOne(ctx context.Context, found *reportedScan) error {
	var receipt client.RecordedScan
	if err := s.api.Call(ctx, http.MethodPut, s.path("/workspaces/"+url.PathEscape(found.Workspace)+"/scan"), found.Scan, &receipt); err != nil {
		return err
	}
	found.Origin, found.Proof, found.WhyNot = receipt.Origin, &receipt.Proof, receipt.WhyNot
	found.Dropped, found.Kept, found.OutOfScope = receipt.Dropped, receipt.Kept, receipt.OutOfScope
	return nil
}

// workspaces lists what a folder is matched against, as the server has it.
func (s *session) workspaces(ctx context.Context) ([]topology.Settings, error) {
	list, err := s.api.ListWorkspacesAll(ctx, s.org, nil)
	if err != nil {
		return nil, err
	}
	all := make([]topology.Settings, len(list.Items))
	for i, w := range list.Items {
		all[i] = settingsOf(w)
	}
	return all, nil
}

// workspace is what the server knows of one. With no server, or for a workspace that is new to it, that is only the name.
func (s *session) workspace(ctx context.Context, nameOrID string) (topology.Settings, error) {
	if s.api != nil && scan.IsName(nameOrID) {
		w, err := s.api.GetWorkspace(ctx, s.org, nameOrID, nil)
		if err == nil {
			return settingsOf(*w), nil
		} else if refusal, ok := errors.AsType[*client.Problem](err); !ok || refusal.Code != "workspace_not_found" {
			return topology.Settings{}, err
		}
	}
	return topology.Settings{Name: nameOrID}, nil
}

func settingsOf(w client.Workspace) topology.Settings {
	s := topology.Settings{ID: w.ID, Name: w.Name, Repository: text(w.Repository), WorkingDirectory: w.WorkingDirectory, ExecutionMode: text(w.ExecutionMode)}
	s.RepositoryURL, s.Branch, s.FollowsTags = w.RepositoryURL, w.Branch, w.FollowsTags
	if w.Project != nil {
		s.Project = topology.Project{ID: w.Project.ID, Name: w.Project.Name}
	}
	for _, tag := range w.Tags {
		s.Tags = append(s.Tags, topology.Tag{Key: tag.Key, Value: text(tag.Value), Source: topology.TagSource(tag.Source)})
	}
	return s
}
