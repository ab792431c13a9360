package api

import (
	"cmp"
	"context"
	"net/http"
	"net/url"
	"time"

	"github.com/danielgtaylor/huma/v2"

	"github.com/weir/weir/internal/domain/ledger"
	"github.com/weir/weir/internal/domain/plan"
	"github.com/weir/weir/internal/domain/topology"
	"github.com/weir/weir/internal/platform/httpguard"
	"github.com/weir/weir/internal/service/auth"
	"github.com/weir/weir/internal/service/change"
)

// writeWait is how long a write waits for its change to end.
const writeWait = 10 * time.Second

// WriteParams is Submission for a route whose body, if any, need not hold it.
type WriteParams struct {
	AcknowledgeParams
	Reason  string `query:"reason" doc:"Why, for history. A proposal needs one."`
	Propose bool   `query:"propose" doc:"Ask an editor of the producer to approve, instead of applying."`
}

// Submission is what goes with the steps of a change.
type Submission struct {
	Reason      string   `json:"reason,omitempty" doc:"Why, for history. A proposal needs one."`
	Acknowledge []string `json:"acknowledge,omitempty" doc:"Codes or ids of warnings."`
	Propose     bool     `json:"propose,omitempty" doc:"Ask an editor of the producer to approve, instead of applying."`
}

type sharingRequestJSON struct {
	Sharing   topology.Sharing `json:"sharing,omitempty" enum:"explicit,project,global" doc:"Left out, the mode stays."`
	Consumers []string         `json:"consumers,omitempty" doc:"The whole list, as names or ids. Left out or null, the list stays; [] removes every consumer."`
	Submission
}

type changeRequestJSON struct {
	Steps []stepRequestJSON `json:"steps" nullable:"false"`
	Submission
}

type pairWriteInput struct {
	PairParams
	WriteParams
	// Body is optional. It is read so that a proposal which is asked for there is never applied instead.
	Body *Submission
}

type grantInput struct {
	PairParams
	WriteParams
	ExpiresAt string `query:"expires_at" doc:"When Weir is to revoke it: RFC 3339, or a date, for the end of that day in UTC. never removes the end date. Left out, an end date that the grant has stays."`
	Body      *Submission
}

type sharingInput struct {
	WorkspaceParams
	WriteParams
	Body sharingRequestJSON
}

type submitInput struct {
	OrgParams
	WriteParams
	Body changeRequestJSON
}

// changeReply is the answer to every write.
type changeReply struct {
	Status   int
	Location string `header:"Location" doc:"Where to follow the change."`
	Body     changeJSON
}

func (s *server) writeRoutes() {
	registerWrite(s, huma.Operation{
		OperationID: "grant", Method: http.MethodPut, Path: pairPath,
		Summary: "Let a consumer read a producer", Description: "Safe to repeat.",
	}, s.grant)
	registerWrite(s, huma.Operation{
		OperationID: "revoke", Method: http.MethodDelete, Path: pairPath,
		Summary: "Take a consumer off a producer's list", Description: "Safe to repeat.",
	}, s.revoke)
	registerWrite(s, huma.Operation{
		OperationID: "set-sharing", Method: http.MethodPatch, Path: workspacePath + "/sharing",
		Summary: "Set a producer's mode, its whole consumer list, or both",
	}, s.setSharing)
	registerWrite(s, huma.Operation{
		OperationID: "create-change", Method: http.MethodPost, Path: orgPath + "/changes",
		Summary: "Submit steps as a change", Description: "One step that the caller may not make refuses the whole change.",
	}, s.createChange)
}

// registerWrite adds an operation that answers with a change, as awaitChange does.
func registerWrite[I any](s *server, op huma.Operation, handler func(context.Context, *I) (*changeReply, error)) {
	content := map[string]*huma.MediaType{mediaJSON: {Schema: schemaOf[changeJSON](s)}}
	op.Tags, op.Errors = []string{tagChanges}, append(op.Errors, http.StatusConflict)
	op.Responses = map[string]*huma.Response{
		"200": {Description: "Applied, and read back"},
		"202": {Description: "Awaiting approval or code, or still running after 10 seconds", Content: content},
		"502": {
			Description: "A change that failed in whole or in part; or a problem, if an unknown name could not be looked up",
			Content:     map[string]*huma.MediaType{mediaJSON: content[mediaJSON], httpguard.ProblemType: {Schema: schemaOf[problemJSON](s)}},
		},
	}
	register(s, op, handler)
}

func (s *server) grant(ctx context.Context, in *grantInput) (*changeReply, error) {
	end, err := plan.ParseEnd(in.ExpiresAt)
	if err != nil {
		return nil, err
	}
	step := plan.Step{Action: plan.Grant, Producer: in.Producer, Consumer: in.Consumer}.Until(end)
	return s.submit(ctx, in.Org, []plan.Step{step}, in.WriteParams, orZero(in.Body))
}

func (s *server) revoke(ctx context.Context, in *pairWriteInput) (*changeReply, error) {
	step := plan.Step{Action: plan.Revoke, Producer: in.Producer, Consumer: in.Consumer}
	return s.submit(ctx, in.Org, []plan.Step{step}, in.WriteParams, orZero(in.Body))
}

func (s *server) setSharing(ctx context.Context, in *sharingInput) (*changeReply, error) {
	step := plan.Step{Action: plan.SetSharing, Producer: in.Workspace, Sharing: in.Body.Sharing, Consumers: in.Body.Consumers}
	return s.submit(ctx, in.Org, []plan.Step{step}, in.WriteParams, in.Body.Submission)
}

func (s *server) createChange(ctx context.Context, in *submitInput) (*changeReply, error) {
	steps, err := parseSteps(in.Body.Steps)
	if err != nil {
		return nil, err
	}
	return s.submit(ctx, in.Org, steps, in.WriteParams, in.Body.Submission)
}

func (s *server) submit(ctx context.Context, org string, steps []plan.Step, query WriteParams, body Submission) (*changeReply, error) {
	c, err := s.Changes.Submit(ctx, auth.From(ctx), org, change.Request{
		Steps: steps, Reason: cmp.Or(body.Reason, query.Reason), Propose: body.Propose || query.Propose,
		Acknowledge: splitLists(body.Acknowledge, query.Acknowledge),
	})
	if err != nil {
		return nil, err
	}
	return s.awaitChange(ctx, c), nil
}

// awaitChange never fails: the change is stored, and an error would say that it is not.
func (s *server) awaitChange(ctx context.Context, c ledger.Change) *changeReply {
	if latest, err := s.Changes.Wait(ctx, c, writeWait); err == nil {
		latest.Notes = c.Notes
		c = latest
	} else if ctx.Err() == nil {
		s.Log.WarnContext(ctx, "wait for a change", "change", c.ID, "error", err)
	}
	status := http.StatusAccepted
	switch c.Status {
	case ledger.ChangeApplied:
		status = http.StatusOK
	case ledger.ChangeFailed, ledger.ChangePartial:
		status = http.StatusBadGateway
	}
	return &changeReply{Status: status, Location: Prefix + "/orgs/" + url.PathEscape(c.Org) + "/changes/" + c.ID, Body: newChange(c)}
}
