package api

import (
	"context"
	"encoding/json"
	"net/http"

	"github.com/danielgtaylor/huma/v2"

	"github.com/weir/weir/internal/domain/topology"
	"github.com/weir/weir/internal/service/auth"
)

type outlineInput struct {
	OrgParams
	Body outlineRequestJSON
}

type outlineRequestJSON struct {
	Producers []string `json:"producers" required:"false" doc:"The names or ids of the workspaces to fetch again first."`
}

// outlineRoute is for Weir's own --patch. Its reply has the shape of Weir's model, so it is left out of the API's description.
func (s *server) outlineRoute() {
	register(s, huma.Operation{OperationID: "get-outline", Method: http.MethodPost, Path: orgPath + "/outline", Hidden: true}, s.getOutline)
}

func (s *server) getOutline(ctx context.Context, in *outlineInput) (*formatted, error) {
	view, err := s.Catalog.OpenLatest(ctx, auth.From(ctx), in.Org)
	if err != nil {
		return nil, err
	}
	var producers []*topology.Workspace
	for _, name := range in.Body.Producers {
		if w, ok := view.Find(name); ok {
			producers = append(producers, w)
		}
	}
	view, notes, err := s.Refetch.Producers(ctx, view, view.Sorted(producers))
	if err != nil {
		return nil, err
	}
	body, err := json.Marshal(view.Outline(notes))
	return &formatted{ContentType: mediaJSON, Body: body}, err
}
