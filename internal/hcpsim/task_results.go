package hcpsim

import (
	"context"
	"net/http"
	"slices"
	"time"
	"unicode/utf8"
)

const (
	taskTimeout    = 10 * time.Minute
	taskAttempts   = 5
	taskRetryPause = 200 * time.Millisecond
	maxOutcomeBody = 1 << 20
)

// The requests of a run task.
const (
	DownloadConfiguration Pattern = "GET /configuration-versions/*/download"
	DownloadPlan          Pattern = "GET /plans/*/json-output"
	TaskCallback          Pattern = "PATCH /task-results/*/callback"
)

// TaskResult is what a task said at one stage of a run.
type TaskResult struct {
	ID          string `json:"id"`
	Task        string `json:"task"`
	Stage       string `json:"stage"`
	Enforcement string `json:"enforcement"`
	// Status is passed or failed; unreachable if no request got a 200; errored if no callback came in time.
	Status   string    `json:"status"`
	Message  string    `json:"message"`
	URL      string    `json:"url"`
	Outcomes []Outcome `json:"outcomes"`
	// Took is the time from the first request to the verdict.
	Took time.Duration `json:"-"`
}

// Outcome is one detail of a task's result.
type Outcome struct {
	ID          string `json:"outcome-id"`
	Description string `json:"description"`
	Body        string `json:"body"`
	URL         string `json:"url"`
	Tags        map[string][]struct {
		Label string `json:"label"`
		Level string `json:"level"`
	} `json:"tags"`
}

type taskResult struct {
	TaskResult
	run     *taskRun
	request message
	secret  string
	sentAt  time.Time
	// final is closed once the status is.
	final chan struct{}
}

func (s *Server) newTaskResult(r *taskRun, t Task, stage, enforcement string) *taskResult {
	result := &taskResult{
		TaskResult: TaskResult{ID: s.newID("taskrs"), Task: t.Name, Stage: stage, Enforcement: enforcement, Status: "running"},
		run:        r, sentAt: time.Now(), final: make(chan struct{}),
	}
	// Its token opens nothing but its callback and its run's files, and is marked as the secret that it is.
	w, base := r.workspace, s.publicAddress(s.address.Load().String())
	result.secret = Canary + "." + s.newID("task-token")
	s.tokens[result.secret] = &token{id: result.ID, user: result.ID, kind: TeamToken, org: w.org, result: result}
	page := base + "/app/" + w.org.name + "/" + w.name
	payload := object{
		"payload_version": 1, "stage": stage, "access_token": result.secret, "capabilities": object{"outcomes": !s.options.Load().NoOutcomes},
		"configuration_version_id": r.configurationID, "configuration_version_download_url": nil,
		"is_speculative": r.Speculative, "organization_name": w.org.name,
		"run_id": r.id, "run_app_url": page + "/runs/" + r.id, "run_created_at": timestamp(r.createdAt), "run_created_by": "owner", "run_message": runMessage,
		"task_result_id": result.ID, "task_result_enforcement_level": enforcement,
		"task_result_callback_url": base + apiPrefix + "/task-results/" + result.ID + "/callback",
		"vcs_repo_url":             nil, "vcs_branch": nil, "vcs_commit_url": nil, "vcs_pull_request_url": nil,
		"workspace_id": w.id, "workspace_name": w.name, "workspace_app_url": page, "workspace_working_directory": orNull(w.workingDirectory),
	}
	if r.Archive != nil {
		payload["configuration_version_download_url"] = base + apiPrefix + "/configuration-versions/" + r.configurationID + "/download"
	}
	if stage != PrePlan {
		payload["plan_json_api_url"] = base + apiPrefix + "/plans/" + r.planID + "/json-output"
	}
	if repository := "https://git.example.test/" + w.repository; w.repository != "" {
		payload["vcs_repo_url"], payload["vcs_branch"] = repository, "main"
		if r.Commit != "" {
			payload["vcs_commit_url"] = repository + "/commit/" + r.Commit
		}
		if r.PullRequest != "" {
			payload["vcs_pull_request_url"] = repository + "/pull/" + r.PullRequest
		}
	}
	result.request = taskRequest(t, payload)
	return result
}

func taskRequest(t Task, payload object) message {
	return message{to: Notification{URL: t.URL, Token: t.Key}, body: encode(payload), task: true}
}

// testRequest is what a task gets when it is saved. None of its URLs leads anywhere.
func testRequest(t Task) message {
	const nowhere = "https://example.test/test"
	return taskRequest(t, object{
		"payload_version": 1, "stage": "test", "access_token": "test-token", "is_speculative": false, "organization_name": "test-org",
		"run_id": "run-test", "run_app_url": nowhere, "task_result_id": "taskrs-test", "task_result_enforcement_level": "test",
		"task_result_callback_url": nowhere, "workspace_id": "ws-test", "workspace_name": "test-workspace",
	})
}

// deliverTask sends the request until it gets a 200.
func (s *Server) deliverTask(ctx context.Context, result *taskResult) {
	for attempt := range taskAttempts {
		if s.post(ctx, result.request).Status == http.StatusOK {
			if s.options.Load().RepeatDeliveries {
				s.post(ctx, result.request)
			}
			return
		}
		select {
		case <-ctx.Done():
		case <-time.After(taskRetryPause << attempt):
		}
	}
	defer s.write()()
	result.settle("unreachable")
}

func (r *taskResult) settle(status string) {
	if r.Status == "running" {
		r.Status, r.Took = status, time.Since(r.sentAt)
		close(r.final)
	}
}

func (s *Server) awaitResult(ctx context.Context, result *taskResult) TaskResult {
	select {
	case <-result.final:
	case <-ctx.Done():
	}
	defer s.write()()
	result.settle("errored")
	delete(s.tokens, result.secret)
	return result.TaskResult
}

func (c *call) callback() reply {
	result := c.token.result
	if result == nil || result.ID != c.r.PathValue("result") {
		return errorReply(http.StatusUnauthorized, "")
	}
	type outcome struct {
		Type       string
		Attributes Outcome
	}
	var body struct {
		Type          string
		Attributes    struct{ Status, Message, URL string }
		Relationships struct{ Outcomes struct{ Data []outcome } }
	}
	if refused := c.decode(&body); refused != nil {
		return *refused
	}
	a, outcomes := body.Attributes, body.Relationships.Outcomes.Data
	switch {
	case body.Type != "task-results" || !slices.Contains([]string{"passed", "failed", "running"}, a.Status):
		return invalid("Status must be passed, failed or running")
	case result.Status != "running":
		return errorReply(http.StatusConflict, "The task result already has a final status")
	case a.Message == "" || utf8.RuneCountInString(a.Message) > 1000 || len(a.URL) > 500:
		return invalid("Message must have 1 to 1000 characters, and URL at most 500")
	case len(outcomes) > 0 && c.opts.NoOutcomes, len(outcomes) > 250, slices.ContainsFunc(outcomes, func(o outcome) bool {
		return o.Type != "task-result-outcomes" || o.Attributes.ID == "" || o.Attributes.Description == "" || len(o.Attributes.Body) > maxOutcomeBody
	}):
		return invalid("Outcomes are invalid")
	}
	result.Message, result.URL = a.Message, a.URL
	result.Outcomes = append(result.Outcomes, each(outcomes, func(o outcome) Outcome { return o.Attributes })...)
	if a.Status != "running" {
		result.settle(a.Status)
	}
	return reply{status: http.StatusOK}
}
