package api

import (
	"context"
	"net/http"
	"strconv"

	"github.com/danielgtaylor/huma/v2"

	"github.com/weir/weir/internal/domain/organization"
	"github.com/weir/weir/internal/domain/topology"
	"github.com/weir/weir/internal/service/auth"
)

type tagCountJSON struct {
	Key        string  `json:"key"`
	Value      *string `json:"value" doc:"Null for a flat or key-only tag."`
	Flat       bool    `json:"flat" doc:"False for a binding, direct or inherited."`
	Workspaces int     `json:"workspaces"`
}

type projectJSON struct {
	ID         string `json:"id"`
	Name       string `json:"name"`
	Workspaces int    `json:"workspaces"`
}

type orgListInput struct {
	OrgParams
	PageParams
}

type workspacesInput struct {
	OrgParams
	SelectParams
	KindParams
	PageParams
}

func (s *server) workspaceRoutes() {
	tags := []string{tagWorkspaces}
	register(s, huma.Operation{
		OperationID: "list-workspaces", Method: http.MethodGet, Path: orgPath + "/workspaces", Tags: tags,
		Summary: "List workspaces by name",
	}, s.listWorkspaces)
	register(s, huma.Operation{
		OperationID: "get-workspace", Method: http.MethodGet, Path: workspacePath, Tags: tags,
		Summary: "Get a workspace",
	}, s.getWorkspace)
	register(s, huma.Operation{
		OperationID: "refresh-workspace", Method: http.MethodPost, Path: workspacePath + "/refresh", Tags: tags,
		Summary: "Read one workspace again, or discover it", Errors: []int{http.StatusBadGateway, http.StatusServiceUnavailable},
	}, s.refreshWorkspace)
	register(s, huma.Operation{
		OperationID: "list-tags", Method: http.MethodGet, Path: orgPath + "/tags", Tags: tags,
		Summary: "List the tags in use",
	}, s.listTags)
	register(s, huma.Operation{
		OperationID: "list-projects", Method: http.MethodGet, Path: orgPath + "/projects", Tags: tags,
		Summary: "List projects by name",
	}, s.listProjects)
}

func (s *server) listWorkspaces(ctx context.Context, in *workspacesInput) (*reply[List[workspaceJSON]], error) {
	sel, err := s.openSelection(ctx, in.Org, in.Select, in.Kind)
	if err != nil {
		return nil, err
	}
	page, err := cutPage(sel.picked, in.PageParams, workspaceID)
	if err != nil {
		return nil, err
	}
	fresh, err := s.Catalog.Freshness(ctx, sel.View, convert(page.Items, workspaceID)...)
	return &reply[List[workspaceJSON]]{newList(page, func(w *topology.Workspace) workspaceJSON {
		return newWorkspace(sel.View, w, fresh[w.ID])
	})}, err
}

func (s *server) getWorkspace(ctx context.Context, in *WorkspaceParams) (*reply[workspaceJSON], error) {
	view, w, err := s.openWorkspace(ctx, *in)
	if err != nil {
		return nil, err
	}
	return s.workspaceReply(ctx, view, w)
}

func (s *server) workspaceReply(ctx context.Context, view *organization.View, w *topology.Workspace) (*reply[workspaceJSON], error) {
	fresh, err := s.Catalog.Freshness(ctx, view, w.ID)
	return &reply[workspaceJSON]{newWorkspace(view, w, fresh[w.ID])}, err
}

func (s *server) refreshWorkspace(ctx context.Context, in *WorkspaceParams) (*reply[workspaceJSON], error) {
	before, err := s.open(ctx, in.Org)
	if err != nil {
		return nil, err
	}
	if err := s.Sync.Refresh(ctx, auth.From(ctx), in.Org, in.Workspace); err != nil {
		return nil, err
	}
	view, err := s.open(ctx, in.Org)
	if err != nil {
		return nil, err
	}
	w, err := view.Workspace(in.Workspace)
	// The read may have shown a rename.
	if old, known := before.Find(in.Workspace); err != nil && known {
		w, err = view.Workspace(old.ID)
	}
	if err != nil {
		return nil, err
	}
	return s.workspaceReply(ctx, view, w)
}

func (s *server) listTags(ctx context.Context, in *orgListInput) (*reply[List[tagCountJSON]], error) {
	view, err := s.open(ctx, in.Org)
	if err != nil {
		return nil, err
	}
	key := func(t topology.TagCount) string { return strconv.FormatBool(t.Flat) + strconv.Quote(t.Key) + t.Value }
	list, err := listOf(view.Tags(), in.PageParams, key, func(t topology.TagCount) tagCountJSON {
		return tagCountJSON{Key: t.Key, Value: orNull(t.Value), Flat: t.Flat, Workspaces: t.Workspaces}
	})
	return &reply[List[tagCountJSON]]{list}, err
}

func (s *server) listProjects(ctx context.Context, in *orgListInput) (*reply[List[projectJSON]], error) {
	view, err := s.open(ctx, in.Org)
	if err != nil {
		return nil, err
	}
	key := func(p topology.ProjectCount) string { return p.ID }
	list, err := listOf(view.Projects(), in.PageParams, key, func(p topology.ProjectCount) projectJSON {
		return projectJSON{ID: p.ID, Name: p.Name, Workspaces: p.Workspaces}
	})
	return &reply[List[projectJSON]]{list}, err
}
