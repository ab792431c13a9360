package api

import (
	"context"
	"net/http"
	"time"

	"github.com/danielgtaylor/huma/v2"

	"github.com/weir/weir/internal/service/auth"
	"github.com/weir/weir/internal/service/runtask"
	"github.com/weir/weir/internal/service/webhook"
)

type runTaskJSON struct {
	URL      string         `json:"url" doc:"Where upstream is to send its requests."`
	Secret   *string        `json:"secret" doc:"The HMAC key. It signs for every organization, so only an admin of all gets it."`
	Strict   bool           `json:"strict" doc:"Whether a run that Weir cannot judge fails."`
	Obstacle *string        `json:"obstacle" doc:"Why installing would be refused."`
	Global   TaskCoverage   `json:"global" doc:"The task on every workspace, present and future."`
	Covered  int            `json:"covered" doc:"How many of the selected workspaces have their runs checked."`
	Job      webhookJobJSON `json:"job" doc:"The organization's latest job, whatever the selection."`
	Notes    []string       `json:"notes" doc:"Limits to know before installing."`
	List[runTaskWorkspaceJSON]
}

// TaskCoverage is how the run task stands on a workspace, or on the organization.
type TaskCoverage struct {
	Status      webhook.Status `json:"status" enum:"covered,uncovered,outdated,installing,removing,failed"`
	Enforcement *string        `json:"enforcement" doc:"advisory or mandatory. Null if runs are not checked."`
	Via         *string        `json:"via" doc:"What covers it: workspace or organization."`
	Error       *string        `json:"error" doc:"Why the latest request failed, or is being tried again."`
	CheckedAt   *time.Time     `json:"checked_at" doc:"When Weir last saw its run tasks upstream."`
}

type runTaskWorkspaceJSON struct {
	Subject
	TaskCoverage
}

type runTaskInput struct {
	OrgParams
	SelectParams
	PageParams
}

// TaskTargetParams says where to install or remove the run task.
type TaskTargetParams struct {
	OrgParams
	Select string `query:"select" doc:"A selector without bare words: name:* selects every workspace."`
	Global bool   `query:"global" doc:"In place of select: the global run task, which also covers workspaces that are created later."`
}

type installRunTaskInput struct {
	TaskTargetParams
	Enforcement string `query:"enforcement" enum:"advisory,mandatory" default:"advisory" doc:"Whether a failed check only warns, or stops the run."`
}

func (p TaskTargetParams) target() runtask.Target {
	return runtask.Target{Selection: webhook.Selection{Query: p.Select}, Global: p.Global}
}

func (s *server) runTaskRoutes() {
	const path = orgPath + "/run-task"
	tags := []string{tagServer}
	started := func(ctx context.Context, in TaskTargetParams, err error) (*reply[runTaskJSON], error) {
		if err != nil {
			return nil, err
		}
		return s.getRunTask(ctx, &runTaskInput{in.OrgParams, SelectParams{in.Select}, PageParams{Limit: 100}})
	}
	register(s, huma.Operation{
		OperationID: "get-run-task", Method: http.MethodGet, Path: path, Tags: tags,
		Summary: "Get the run task's URL and secret, and which workspaces it covers", Description: "For admins.",
	}, s.getRunTask)
	register(s, huma.Operation{
		OperationID: "install-run-task", Method: http.MethodPut, Path: path, Tags: tags,
		Summary: "Install the run task", DefaultStatus: http.StatusAccepted, Errors: []int{http.StatusConflict},
		Description: "For admins. Starts a job, and answers with the first page of the coverage. Repeat it to change the enforcement.",
	}, func(ctx context.Context, in *installRunTaskInput) (*reply[runTaskJSON], error) {
		return started(ctx, in.TaskTargetParams, s.RunTask.Install(ctx, auth.From(ctx), in.Org, in.target(), in.Enforcement))
	})
	register(s, huma.Operation{
		OperationID: "remove-run-task", Method: http.MethodDelete, Path: path, Tags: tags,
		Summary: "Remove the run task", DefaultStatus: http.StatusAccepted,
		Description: "For admins. Starts a job. Removing it from every workspace also deletes it from the organization. Other tasks are never touched.",
	}, func(ctx context.Context, in *TaskTargetParams) (*reply[runTaskJSON], error) {
		return started(ctx, *in, s.RunTask.Remove(ctx, auth.From(ctx), in.Org, in.target()))
	})
}

func (s *server) getRunTask(ctx context.Context, in *runTaskInput) (*reply[runTaskJSON], error) {
	c, err := s.RunTask.Coverage(ctx, auth.From(ctx), in.Org, webhook.Selection{Query: in.Select})
	if err != nil {
		return nil, err
	}
	list, err := listOf(c.Workspaces, in.PageParams, func(i runtask.Item) string { return i.Workspace.ID }, func(i runtask.Item) runTaskWorkspaceJSON {
		return runTaskWorkspaceJSON{newSubject(i.Workspace), newTaskCoverage(i)}
	})
	return &reply[runTaskJSON]{runTaskJSON{
		URL: c.URL, Secret: orNull(c.Secret), Strict: c.Strict, Obstacle: orNull(c.Obstacle), Global: newTaskCoverage(c.Global),
		Covered: c.Covered, Job: newWebhookJob(c.Job), Notes: c.Notes, List: list,
	}}, err
}

func newTaskCoverage(i runtask.Item) TaskCoverage {
	return TaskCoverage{i.Status, orNull(i.Enforcement), orNull(i.Via), orNull(i.Error), optionalTime(i.CheckedAt)}
}
