package api

import (
	"context"
	"io"
	"net/http"
	"time"

	"github.com/danielgtaylor/huma/v2"

	"github.com/weir/weir/internal/domain/problem"
	"github.com/weir/weir/internal/domain/rights"
	"github.com/weir/weir/internal/platform/httpguard"
	"github.com/weir/weir/internal/service/auth"
	"github.com/weir/weir/internal/service/runtask"
	"github.com/weir/weir/internal/service/webhook"
)

const deliveryTimeout = 30 * time.Second

type webhooksJSON struct {
	URL      string         `json:"url" doc:"Where upstream is to deliver."`
	Secret   *string        `json:"secret" doc:"The token that signs deliveries. It signs for every organization, so only an admin of all gets it."`
	Obstacle *string        `json:"obstacle" doc:"Why installing would be refused."`
	Covered  int            `json:"covered" doc:"How many of the selected workspaces notify Weir. One whose removal failed still does."`
	Job      webhookJobJSON `json:"job" doc:"The organization's latest job, whatever the selection."`
	Notes    []string       `json:"notes" doc:"Limits to know before installing."`
	List[webhookJSON]
}

type webhookJobJSON struct {
	Running bool `json:"running"`
	Done    int  `json:"done" doc:"Those that failed included."`
	Failed  int  `json:"failed"`
	Total   int  `json:"total" doc:"Counts projects and workspaces. It grows where a project has to be covered workspace by workspace."`
}

type webhookJSON struct {
	Subject
	Status    webhook.Status `json:"status" enum:"covered,uncovered,outdated,installing,removing,failed"`
	Via       *string        `json:"via" doc:"Whose configuration covers it: project or workspace."`
	Error     *string        `json:"error" doc:"Why the latest request failed, or is being tried again."`
	CheckedAt *time.Time     `json:"checked_at" doc:"When Weir last saw its configurations upstream."`
}

// WebhookStatusParams narrows a selection by how the webhook stands.
type WebhookStatusParams struct {
	Status webhook.Status `query:"status" enum:"covered,uncovered,outdated,installing,removing,failed" doc:"Keeps only the selected workspaces that have this status."`
}

type webhooksInput struct {
	OrgParams
	SelectParams
	WebhookStatusParams
	PageParams
}

type webhookJobInput struct {
	OrgParams
	Select string `query:"select" doc:"A selector without bare words. It may not be empty: name:* selects every workspace."`
	WebhookStatusParams
}

func (s *server) webhookRoutes() {
	const path = orgPath + "/webhooks"
	tags := []string{tagServer}
	register(s, huma.Operation{
		OperationID: "get-webhooks", Method: http.MethodGet, Path: path, Tags: tags,
		Summary: "Get the webhook's URL and secret, and which workspaces it covers", Description: "For admins.",
	}, s.getWebhooks)
	register(s, huma.Operation{
		OperationID: "install-webhooks", Method: http.MethodPut, Path: path, Tags: tags,
		Summary: "Install the webhook", DefaultStatus: http.StatusAccepted, Errors: []int{http.StatusConflict},
		Description: "For admins. Starts a job, and answers with the first page of the coverage. Safe to repeat.",
	}, s.webhookJob((*webhook.Service).Install))
	register(s, huma.Operation{
		OperationID: "remove-webhooks", Method: http.MethodDelete, Path: path, Tags: tags,
		Summary: "Remove the webhook", DefaultStatus: http.StatusAccepted,
		Description: "For admins. Starts a job, and answers with the first page of the coverage. Other configurations are never touched.",
	}, s.webhookJob((*webhook.Service).Remove))
}

func (s *server) getWebhooks(ctx context.Context, in *webhooksInput) (*reply[webhooksJSON], error) {
	c, err := s.Webhooks.Coverage(ctx, auth.From(ctx), in.Org, webhook.Selection{Query: in.Select, Status: in.Status})
	if err != nil {
		return nil, err
	}
	list, err := listOf(c.Workspaces, in.PageParams, func(i webhook.Item) string { return i.Workspace.ID }, newWebhook)
	return &reply[webhooksJSON]{webhooksJSON{
		URL: c.URL, Secret: orNull(c.Secret), Obstacle: orNull(c.Obstacle), Covered: c.Covered, Notes: orEmpty(c.Notes), List: list,
		Job: newWebhookJob(c.Job),
	}}, err
}

func (s *server) webhookJob(
	start func(*webhook.Service, context.Context, rights.Principal, string, webhook.Selection) error,
) func(context.Context, *webhookJobInput) (*reply[webhooksJSON], error) {
	return func(ctx context.Context, in *webhookJobInput) (*reply[webhooksJSON], error) {
		if err := start(s.Webhooks, ctx, auth.From(ctx), in.Org, webhook.Selection{Query: in.Select, Status: in.Status}); err != nil {
			return nil, err
		}
		return s.getWebhooks(ctx, &webhooksInput{OrgParams: in.OrgParams, SelectParams: SelectParams{in.Select}, PageParams: PageParams{Limit: 100}})
	}
}

func newWebhookJob(p webhook.Progress) webhookJobJSON {
	return webhookJobJSON{Running: p.Running(), Done: p.Done, Failed: p.Failed, Total: p.Total}
}

func newWebhook(i webhook.Item) webhookJSON {
	return webhookJSON{
		Subject: newSubject(i.Workspace), Status: i.Status, Via: orNull(i.Via), Error: orNull(i.Error), CheckedAt: optionalTime(i.CheckedAt),
	}
}

// receiveWebhook lies outside the API's prefix: its signature stands in for credentials.
func (s *server) receiveWebhook(w http.ResponseWriter, r *http.Request) {
	s.receive(w, r, s.Webhooks.Receive, webhook.SignatureHeader)
}

func (s *server) receiveRunTask(w http.ResponseWriter, r *http.Request) {
	s.receive(w, r, s.RunTask.Receive, runtask.SignatureHeader)
}

func (s *server) receive(w http.ResponseWriter, r *http.Request, take func(context.Context, []byte, string) error, signatureHeader string) {
	// It fails only on writers that have no connection.
	_ = http.NewResponseController(w).SetReadDeadline(time.Now().Add(deliveryTimeout))
	body, err := io.ReadAll(r.Body)
	if err != nil {
		err = problem.New(problem.Malformed, "malformed_request", "The request's body was cut off. Send it again.")
	} else {
		err = take(r.Context(), body, r.Header.Get(signatureHeader))
	}
	if err != nil {
		httpguard.WriteProblem(w, r, s.shown(r.Context(), err))
		return
	}
	w.WriteHeader(http.StatusOK)
}
