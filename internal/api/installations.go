package api

import (
	"context"
	"net/http"
	"time"

	"github.com/danielgtaylor/huma/v2"

	"github.com/weir/weir/internal/domain/rights"
	"github.com/weir/weir/internal/service/auth"
	"github.com/weir/weir/internal/service/install"
)

type webhooksJSON struct{ InstallationFacts }

type runTaskJSON struct {
	InstallationFacts
	Global CallbackCoverage `json:"global" doc:"The task on every workspace, present and future."`
}

// InstallationFacts is what the webhook and the run task both report.
type InstallationFacts struct {
	URL      string         `json:"url" doc:"Where upstream is to call."`
	Secret   *string        `json:"secret" doc:"The HMAC key. It signs for every organization, so only an admin of all gets it."`
	Obstacle *string        `json:"obstacle" doc:"Why installing would be refused."`
	Covered  int            `json:"covered" doc:"How many of the selected workspaces call Weir. One whose removal failed still does."`
	Job      installJobJSON `json:"job" doc:"The organization's latest job, whatever the selection."`
	Notes    []string       `json:"notes" doc:"Limits to know before installing."`
	List[workspaceCoverageJSON]
}

type installJobJSON struct {
	Running bool `json:"running"`
	Done    int  `json:"done" doc:"Those that failed included."`
	Failed  int  `json:"failed"`
	Total   int  `json:"total" doc:"Counts projects and workspaces. It grows where a project has to be covered workspace by workspace."`
}

// CallbackCoverage is how the webhook or the run task stands on a workspace, or on the organization.
type CallbackCoverage struct {
	Status      install.Status `json:"status" enum:"covered,uncovered,outdated,installing,removing,failed"`
	Enforcement *string        `json:"enforcement" doc:"advisory or mandatory. Null unless the run task checks its runs."`
	Via         *string        `json:"via" doc:"What covers it: workspace, project or organization."`
	Error       *string        `json:"error" doc:"Why the latest request failed, or is being tried again."`
	CheckedAt   *time.Time     `json:"checked_at" doc:"When Weir last saw what upstream has."`
}

type workspaceCoverageJSON struct {
	Subject
	CallbackCoverage
}

// CoverageParams narrows a selection by how the webhook or the run task stands.
type CoverageParams struct {
	Status install.Status `query:"status" enum:"covered,uncovered,outdated,installing,removing,failed" doc:"Keeps only the selected workspaces that have this status."`
}

type coverageInput struct {
	OrgParams
	SelectParams
	CoverageParams
	PageParams
}

// TargetParams says on which workspaces to install or remove.
type TargetParams struct {
	OrgParams
	Select string `query:"select" doc:"A selector without bare words. It may not be empty: name:* selects every workspace."`
	CoverageParams
}

// TaskTargetParams says where to install or remove the run task.
type TaskTargetParams struct {
	TargetParams
	Global bool `query:"global" doc:"In place of select: the global run task, which also covers workspaces that are created later."`
}

type installRunTaskInput struct {
	TaskTargetParams
	Enforcement string `query:"enforcement" enum:"advisory,mandatory" doc:"Whether a failed check only warns, or stops the run. Left out, a task that is there keeps its own, and a new one is advisory."`
}

// installRoute serves one callback, whose replies are a T.
type installRoute[T any] struct {
	*server
	callback install.Callback
	body     func(InstallationFacts, install.Coverage) T
}

func (s *server) installRoutes() {
	const (
		webhooksPath, runTaskPath = orgPath + "/webhooks", orgPath + "/run-task"
		startsJob                 = "For admins. Starts a job, and answers with the first page of the coverage. "
	)
	tags, conflict := []string{tagServer}, []int{http.StatusConflict}
	webhook := installRoute[webhooksJSON]{s, install.Webhook, func(facts InstallationFacts, _ install.Coverage) webhooksJSON {
		return webhooksJSON{facts}
	}}
	task := installRoute[runTaskJSON]{s, install.RunTask, func(facts InstallationFacts, c install.Coverage) runTaskJSON {
		return runTaskJSON{facts, newCallbackCoverage(c.Global)}
	}}
	register(s, huma.Operation{
		OperationID: "get-webhooks", Method: http.MethodGet, Path: webhooksPath, Tags: tags,
		Summary: "Get the webhook's URL and secret, and which workspaces it covers", Description: "For admins.",
	}, webhook.get)
	register(s, huma.Operation{
		OperationID: "install-webhooks", Method: http.MethodPut, Path: webhooksPath, Tags: tags, DefaultStatus: http.StatusAccepted, Errors: conflict,
		Summary: "Install the webhook", Description: startsJob + "Safe to repeat.",
	}, func(ctx context.Context, in *TargetParams) (*reply[webhooksJSON], error) {
		return webhook.start(ctx, s.Install.Install, *in, install.Request{})
	})
	register(s, huma.Operation{
		OperationID: "remove-webhooks", Method: http.MethodDelete, Path: webhooksPath, Tags: tags, DefaultStatus: http.StatusAccepted,
		Summary: "Remove the webhook", Description: startsJob + "Other configurations are never touched.",
	}, func(ctx context.Context, in *TargetParams) (*reply[webhooksJSON], error) {
		return webhook.start(ctx, s.Install.Remove, *in, install.Request{})
	})
	register(s, huma.Operation{
		OperationID: "get-run-task", Method: http.MethodGet, Path: runTaskPath, Tags: tags,
		Summary: "Get the run task's URL and secret, and which workspaces it covers", Description: "For admins.",
	}, task.get)
	register(s, huma.Operation{
		OperationID: "install-run-task", Method: http.MethodPut, Path: runTaskPath, Tags: tags, DefaultStatus: http.StatusAccepted, Errors: conflict,
		Summary: "Install the run task", Description: startsJob + "Repeat it to change the enforcement.",
	}, func(ctx context.Context, in *installRunTaskInput) (*reply[runTaskJSON], error) {
		return task.start(ctx, s.Install.Install, in.TargetParams, install.Request{Global: in.Global, Enforcement: in.Enforcement})
	})
	register(s, huma.Operation{
		OperationID: "remove-run-task", Method: http.MethodDelete, Path: runTaskPath, Tags: tags, DefaultStatus: http.StatusAccepted,
		Summary:     "Remove the run task",
		Description: startsJob + "Removing it from every workspace also deletes it from the organization, unless it is global. Other tasks are never touched.",
	}, func(ctx context.Context, in *TaskTargetParams) (*reply[runTaskJSON], error) {
		return task.start(ctx, s.Install.Remove, in.TargetParams, install.Request{Global: in.Global})
	})
}

func (r installRoute[T]) get(ctx context.Context, in *coverageInput) (*reply[T], error) {
	c, err := r.Install.Coverage(ctx, auth.From(ctx), in.Org, r.callback, install.Selection{Query: in.Select, Status: in.Status})
	if err != nil {
		return nil, err
	}
	list, err := listOf(c.Workspaces, in.PageParams, func(i install.Item) string { return i.Workspace.ID }, func(i install.Item) workspaceCoverageJSON {
		return workspaceCoverageJSON{newSubject(i.Workspace), newCallbackCoverage(i)}
	})
	return &reply[T]{r.body(InstallationFacts{
		URL: c.URL, Secret: orNull(c.Secret), Obstacle: orNull(c.Obstacle), Covered: c.Covered, Notes: c.Notes, List: list,
		Job: installJobJSON{Running: c.Job.Running(), Done: c.Job.Done, Failed: c.Job.Failed, Total: c.Job.Total},
	}, c)}, err
}

// start completes the request with the callback and the selection.
func (r installRoute[T]) start(
	ctx context.Context, job func(context.Context, rights.Principal, string, install.Request) error, in TargetParams, request install.Request,
) (*reply[T], error) {
	request.Callback, request.Selection = r.callback, install.Selection{Query: in.Select, Status: in.Status}
	if err := job(ctx, auth.From(ctx), in.Org, request); err != nil {
		return nil, err
	}
	return r.get(ctx, &coverageInput{OrgParams: in.OrgParams, SelectParams: SelectParams{in.Select}, PageParams: PageParams{Limit: 100}})
}

func newCallbackCoverage(i install.Item) CallbackCoverage {
	return CallbackCoverage{i.Status, orNull(i.Enforcement), orNull(string(i.Via)), orNull(i.Error), optionalTime(i.CheckedAt)}
}
