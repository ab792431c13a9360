package api

import (
	"cmp"
	"context"
	"net/http"

	"github.com/danielgtaylor/huma/v2"

	"github.com/weir/weir/internal/domain/ledger"
	"github.com/weir/weir/internal/domain/rights"
	"github.com/weir/weir/internal/service/auth"
	"github.com/weir/weir/internal/service/change"
)

// ChangeParams names a change.
type ChangeParams struct {
	OrgParams
	ID string `path:"id" doc:"The change's id."`
}

type changesInput struct {
	OrgParams
	PageParams
	Status   []string `query:"status,explode" nullable:"false" doc:"Repeated or as a comma list: proposed, awaiting_code, rejected, queued, applying, applied, partial, failed."`
	Producer string   `query:"producer" doc:"Only changes with a step on this workspace, by name or id."`
}

type decisionJSON struct {
	Reason      string   `json:"reason,omitempty"`
	Acknowledge []string `json:"acknowledge,omitempty" doc:"Codes or ids of warnings."`
}

type decisionInput struct {
	ChangeParams
	AcknowledgeParams
	Reason string `query:"reason" doc:"The same as in the body."`
	Body   *decisionJSON
}

func (in *decisionInput) decision() change.Decision {
	body := orZero(in.Body)
	return change.Decision{Reason: cmp.Or(body.Reason, in.Reason), Acknowledge: splitLists(body.Acknowledge, in.Acknowledge)}
}

type approvalJSON struct {
	Reason      string   `json:"reason,omitempty"`
	Acknowledge []string `json:"acknowledge,omitempty" doc:"Codes or ids of warnings."`
	AsCode      bool     `json:"as_code,omitempty" doc:"Write nothing upstream. The change is awaiting_code until its result is seen, and then applied."`
}

type approvalInput struct {
	ChangeParams
	AcknowledgeParams
	Reason string `query:"reason" doc:"The same as in the body."`
	AsCode bool   `query:"as_code" doc:"The same as in the body."`
	Body   *approvalJSON
}

// UndoParams names a change to undo.
type UndoParams struct {
	ChangeParams
	Rest bool `query:"rest" doc:"Leave out the steps whose result has since been changed, in place of refusing with superseded."`
}

type undoInput struct {
	UndoParams
	AcknowledgeParams
	Reason  string `query:"reason" doc:"The same as in the body."`
	Propose bool   `query:"propose" doc:"Ask an editor of the producer to approve, instead of applying."`
	Body    *decisionJSON
}

func (s *server) changeRoutes() {
	const path = orgPath + "/changes/{id}"
	tags := []string{tagChanges}
	register(s, huma.Operation{
		OperationID: "list-changes", Method: http.MethodGet, Path: orgPath + "/changes", Tags: tags,
		Summary: "List changes, newest first",
	}, s.listChanges)
	register(s, huma.Operation{
		OperationID: "get-change", Method: http.MethodGet, Path: path, Tags: tags, Summary: "Get a change",
	}, s.getChange)
	registerWrite(s, huma.Operation{
		OperationID: "approve-change", Method: http.MethodPost, Path: path + "/approve",
		Summary: "Approve a proposal", Description: "It runs on the approver's rights, and its warnings are worked out again.",
	}, s.approveChange)
	register(s, huma.Operation{
		OperationID: "reject-change", Method: http.MethodPost, Path: path + "/reject", Tags: tags,
		Summary: "Reject a proposal", Errors: []int{http.StatusConflict},
	}, s.rejectChange)
	registerWrite(s, huma.Operation{
		OperationID: "undo-change", Method: http.MethodPost, Path: path + "/undo",
		Summary: "Undo a change", Description: "Submits the inverse of the steps that changed something, as a new change.",
	}, s.undoChange)
	register(s, huma.Operation{
		OperationID: "cancel-change", Method: http.MethodPost, Path: path + "/cancel", Tags: tags, Errors: []int{http.StatusConflict},
		Summary: "Cancel a running change", Description: "Its steps that have not been sent fail. Those that have been sent take their course.",
	}, s.cancelChange)
}

func (s *server) listChanges(ctx context.Context, in *changesInput) (*reply[List[changeJSON]], error) {
	var filter change.Filter
	for _, text := range splitLists(in.Status) {
		status, err := ledger.ParseChangeStatus(text)
		if err != nil {
			return nil, err
		}
		filter.Status = append(filter.Status, status)
	}
	if in.Producer != "" {
		_, producer, err := s.openWorkspace(ctx, WorkspaceParams{in.OrgParams, in.Producer})
		if err != nil {
			return nil, err
		}
		filter.Producer = producer.ID
	}
	page, err := s.Changes.List(ctx, auth.From(ctx), in.Org, filter, in.page())
	return &reply[List[changeJSON]]{newList(page, newChange)}, err
}

func (s *server) getChange(ctx context.Context, in *ChangeParams) (*reply[changeJSON], error) {
	c, err := s.Changes.Get(ctx, auth.From(ctx), in.Org, in.ID)
	return &reply[changeJSON]{newChange(c)}, err
}

func (s *server) approveChange(ctx context.Context, in *approvalInput) (*changeReply, error) {
	body, approve := orZero(in.Body), s.Changes.Approve
	if body.AsCode || in.AsCode {
		approve = s.Changes.ApproveAsCode
	}
	return s.decide(approve)(ctx, &decisionInput{in.ChangeParams, in.AcknowledgeParams, in.Reason, &decisionJSON{body.Reason, body.Acknowledge}})
}

func (s *server) rejectChange(ctx context.Context, in *decisionInput) (*reply[changeJSON], error) {
	c, err := s.Changes.Reject(ctx, auth.From(ctx), in.Org, in.ID, in.decision())
	return &reply[changeJSON]{newChange(c)}, err
}

func (s *server) undoChange(ctx context.Context, in *undoInput) (*changeReply, error) {
	undo := func(ctx context.Context, who rights.Principal, org, id string, d change.Decision) (ledger.Change, error) {
		return s.Changes.Undo(ctx, who, org, id, change.UndoRequest{Decision: d, Rest: in.Rest, Propose: in.Propose})
	}
	return s.decide(undo)(ctx, &decisionInput{in.ChangeParams, in.AcknowledgeParams, in.Reason, in.Body})
}

func (s *server) cancelChange(ctx context.Context, in *ChangeParams) (*reply[changeJSON], error) {
	c, err := s.Changes.Cancel(ctx, auth.From(ctx), in.Org, in.ID)
	return &reply[changeJSON]{newChange(c)}, err
}

type decider func(ctx context.Context, who rights.Principal, org, id string, d change.Decision) (ledger.Change, error)

func (s *server) decide(decide decider) func(context.Context, *decisionInput) (*changeReply, error) {
	return func(ctx context.Context, in *decisionInput) (*changeReply, error) {
		c, err := decide(ctx, auth.From(ctx), in.Org, in.ID, in.decision())
		if err != nil {
			return nil, err
		}
		return s.awaitChange(ctx, c), nil
	}
}
