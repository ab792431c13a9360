package api

import (
	"context"
	"strings"

	"github.com/weir/weir/internal/domain/organization"
	"github.com/weir/weir/internal/domain/topology"
	"github.com/weir/weir/internal/service/auth"
)

const (
	orgPath       = "/orgs/{org}"
	workspacePath = orgPath + "/workspaces/{ws}"
	pairPath      = workspacePath + "/consumers/{consumer}"
)

// OrgParams names an organization. Like the others here it is exported because huma skips unexported embedded types.
type OrgParams struct {
	Org string `path:"org" doc:"The organization's name."`
}

// WorkspaceParams names a workspace.
type WorkspaceParams struct {
	OrgParams
	Workspace string `path:"ws" doc:"A workspace's name or id."`
}

// PairParams names a producer and a consumer.
type PairParams struct {
	OrgParams
	Producer string `path:"ws" doc:"The name or id of the producer, whose state is read."`
	Consumer string `path:"consumer" doc:"The name or id of the consumer, which reads it."`
}

// SelectParams picks workspaces.
type SelectParams struct {
	Select string `query:"select" doc:"A selector, such as 'project:payments tag:env=prod'. Empty selects every workspace."`
}

// KindParams picks edge kinds.
type KindParams struct {
	Kind []string `query:"kind,explode" nullable:"false" doc:"Edge kinds, repeated or as a comma list: grant, read, trigger. All three by default. The selector terms upstream:, downstream: and around: follow them."`
}

// AcknowledgeParams acknowledges warnings.
type AcknowledgeParams struct {
	Acknowledge []string `query:"acknowledge,explode" nullable:"false" doc:"Codes or ids of warnings, repeated or as a comma list."`
}

// splitLists flattens values that may each be a comma list.
func splitLists(lists ...[]string) []string {
	var items []string
	for _, list := range lists {
		for item := range strings.SplitSeq(strings.Join(list, ","), ",") {
			item = strings.TrimSpace(item)
			if item != "" {
				items = append(items, item)
			}
		}
	}
	return items
}

func (s *server) open(ctx context.Context, org string) (*organization.View, error) {
	return s.Catalog.Open(ctx, auth.From(ctx), org)
}

func (s *server) openWorkspace(ctx context.Context, in WorkspaceParams) (*organization.View, *topology.Workspace, error) {
	view, err := s.open(ctx, in.Org)
	if err != nil {
		return nil, nil, err
	}
	w, err := view.Workspace(in.Workspace)
	return view, w, err
}

// selection is what a selector picks in a view.
type selection struct {
	*organization.View
	picked []*topology.Workspace
	kinds  topology.Kinds
}

func (s *server) openSelection(ctx context.Context, org, query string, kindList []string) (selection, error) {
	kinds, err := topology.ParseKinds(strings.Join(kindList, ","))
	if err != nil {
		return selection{}, err
	}
	view, err := s.open(ctx, org)
	if err != nil {
		return selection{}, err
	}
	picked, err := view.Select(query, kinds)
	return selection{view, picked, kinds}, err
}
