package cli

import (
	"context"
	"errors"
	"fmt"

	"golang.org/x/sync/errgroup"

	"github.com/weir/weir/client"
	"github.com/weir/weir/internal/domain/plan"
	"github.com/weir/weir/internal/domain/scan"
	"github.com/weir/weir/internal/domain/topology"
	"github.com/weir/weir/internal/prose"
)

// recordsAtOnce is how many scans are on their way to the server at a time.
const recordsAtOnce = 4

// record sends each scan. One that the server refuses does not stop the others.
func (s *session) record(ctx context.Context, scans []scan.Scan) error {
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(recordsAtOnce)
	failures := make([]error, len(scans))
	for i, found := range scans {
		group.Go(func() error {
			body, err := convert[client.RecordedScan](found)
			if err == nil {
				_, err = s.api.RecordScan(ctx, s.org, found.Workspace, body, nil)
			}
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
			if missed = append(missed, scans[i].Workspace); cause == nil {
				cause = err
			}
		}
	}
	if cause != nil {
		return fmt.Errorf("recorded %d of %s, and not %s: %w", len(scans)-len(missed), prose.Count(len(scans), "scan"), plan.List(missed), cause)
	}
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
	if w.Project != nil {
		s.Project = topology.Project{ID: w.Project.ID, Name: w.Project.Name}
	}
	for _, tag := range w.Tags {
		s.Tags = append(s.Tags, topology.Tag{Key: tag.Key, Value: text(tag.Value), Source: topology.TagSource(tag.Source)})
	}
	return s
}
