package api

import (
	"context"
	"net/http"

	"github.com/danielgtaylor/huma/v2"

	"github.com/weir/weir/internal/domain/plan"
	"github.com/weir/weir/internal/service/auth"
)

type previewRequestJSON struct {
	Steps []stepRequestJSON `json:"steps" nullable:"false"`
}

type previewInput struct {
	OrgParams
	Body previewRequestJSON
}

func (s *server) previewRoutes() {
	tags, conflict := []string{tagChanges}, []int{http.StatusConflict}
	register(s, huma.Operation{
		OperationID: "preview-steps", Method: http.MethodPost, Path: orgPath + "/previews", Tags: tags, Errors: conflict,
		Summary: "Turn steps into a plan", Description: "Writes nothing. The plan has the warnings that submitting the steps would raise.",
	}, func(ctx context.Context, in *previewInput) (*reply[planJSON], error) {
		steps, err := parseSteps(in.Body.Steps)
		if err != nil {
			return nil, err
		}
		p, err := s.Plans.Preview(ctx, auth.From(ctx), in.Org, steps)
		if err != nil {
			return nil, err
		}
		return s.planReply(ctx, in.Org, p)
	})
	register(s, huma.Operation{
		OperationID: "preview-undo", Method: http.MethodGet, Path: orgPath + "/changes/{id}/undo", Tags: tags, Errors: conflict,
		Summary: "Get the plan that undoing a change would submit",
	}, func(ctx context.Context, in *UndoParams) (*reply[planJSON], error) {
		p, err := s.Changes.PreviewUndo(ctx, auth.From(ctx), in.Org, in.ID, in.Rest)
		if err != nil {
			return nil, err
		}
		return s.planReply(ctx, in.Org, p)
	})
}

func (s *server) planReply(ctx context.Context, org string, p plan.Plan) (*reply[planJSON], error) {
	view, err := s.openForPlan(ctx, org, p)
	if err != nil {
		return nil, err
	}
	return &reply[planJSON]{newPlan(view, p)}, nil
}
