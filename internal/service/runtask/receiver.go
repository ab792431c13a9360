package runtask

import (
	"context"
	"encoding/json"
	"net/url"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/weir/weir/internal/domain/problem"
	"github.com/weir/weir/internal/domain/scan"
	"github.com/weir/weir/internal/domain/topology"
	"github.com/weir/weir/internal/domain/verdict"
	"github.com/weir/weir/internal/hcp"
	"github.com/weir/weir/internal/service/webhook"
	"github.com/weir/weir/internal/store"
)

// SignatureHeader carries the hex HMAC-SHA512 of a request's body.
const SignatureHeader = "X-TFC-Task-Signature"

// testToken marks the request that upstream sends when the task is saved. It wants no callback.
const testToken = "test-token"

var (
	possibleToken = regexp.MustCompile(`^[!-~]+$`)
	commitAtEnd   = regexp.MustCompile(`/([0-9a-f]{7,64})/?$`)
)

type request struct {
	Version          int    `json:"payload_version"`
	Stage            string `json:"stage"`
	Token            string `json:"access_token"`
	Capabilities     struct{ Outcomes bool }
	ConfigurationURL string `json:"configuration_version_download_url"`
	PlanURL          string `json:"plan_json_api_url"`
	Speculative      bool   `json:"is_speculative"`
	Org              string `json:"organization_name"`
	WorkspaceID      string `json:"workspace_id"`
	WorkspaceName    string `json:"workspace_name"`
	WorkingDirectory string `json:"workspace_working_directory"`
	RunID            string `json:"run_id"`
	RunURL           string `json:"run_app_url"`
	CommitURL        string `json:"vcs_commit_url"`
	PullRequestURL   string `json:"vcs_pull_request_url"`
	ResultID         string `json:"task_result_id"`
	CallbackURL      string `json:"task_result_callback_url"`
	Enforcement      string `json:"task_result_enforcement_level"`
}

// Receive checks a request's signature and stores it with its job. It makes no upstream request.
func (s *Service) Receive(ctx context.Context, body []byte, signature string) error {
	if !webhook.Signed(s.options.Secret, body, signature) {
		return problem.New(problem.Unauthenticated, "bad_signature",
			"The header %s is missing, or is not the HMAC-SHA512 of the body. Give the run task Weir's run task secret as its HMAC key.", SignatureHeader)
	}
	var r request
	if json.Unmarshal(body, &r) != nil {
		return problem.New(problem.Malformed, "malformed_request", "The body is not the JSON request of a run task.")
	} else if r.Token == testToken {
		return nil
	}
	for _, link := range []*string{&r.CallbackURL, &r.ConfigurationURL, &r.PlanURL, &r.RunURL} {
		*link = hcp.AtHome(s.options.UpstreamURL, s.options.HostAliases, *link)
	}
	if err := r.validate(s.options.UpstreamURL); err != nil {
		return err
	}
	return s.store.AddCheck(ctx, r.ResultID, r.Org, r.run(s.options.UpstreamURL), store.RunAccess{
		Token: r.Token, CallbackURL: r.CallbackURL, ConfigurationURL: r.ConfigurationURL, PlanURL: r.PlanURL,
		// People type it: /a/b/, ./a/b and a/b are the same.
		WorkingDirectory: path.Clean("/" + strings.TrimSpace(r.WorkingDirectory))[1:], Outcomes: r.Capabilities.Outcomes,
	})
}

func (r *request) validate(upstream string) error {
	invalid := func(why string) error { return problem.New(problem.Invalid, "invalid_request", "%s", why) }
	switch {
	case r.Version != 1:
		return invalid("Weir knows only payload_version 1.")
	case slices.ContainsFunc([]string{r.ResultID, r.Org, r.WorkspaceID, r.Stage}, func(s string) bool { return !scan.IsName(s) }):
		return invalid("task_result_id, organization_name, workspace_id and stage must each be a name of at most 255 letters, digits, dashes and underscores.")
	case len(r.Token) > 8<<10 || !possibleToken.MatchString(r.Token):
		return invalid("access_token is missing, or is not a token.")
	case slices.ContainsFunc([]string{r.WorkspaceName, r.WorkingDirectory, r.RunID, r.Enforcement, r.CallbackURL, r.ConfigurationURL, r.PlanURL},
		func(s string) bool { return !scan.IsText(s) }):
		return invalid("Each name, path and URL must be one line of at most 1,024 bytes.")
	}
	for _, link := range [][2]string{
		{"task_result_callback_url", r.CallbackURL}, {"configuration_version_download_url", r.ConfigurationURL}, {"plan_json_api_url", r.PlanURL},
	} {
		if optional := link[0] != "task_result_callback_url"; !hcp.IsOn(upstream, link[1]) && (link[1] != "" || !optional) {
			return problem.New(problem.Invalid, "foreign_url", "%s is not on %s, the only server that Weir calls. Check TFE_ADDRESS, or add its secondary hostname to WEIR_HOST_ALIASES.", link[0], upstream)
		}
	}
	return nil
}

// run keeps only the links that are safe to show. Weir calls none of them.
func (r *request) run(upstream string) verdict.Run {
	run := verdict.Run{
		Workspace: topology.Ref{ID: r.WorkspaceID, Name: r.WorkspaceName}, Stage: r.Stage, Enforcement: r.Enforcement, RunID: r.RunID, Speculative: r.Speculative,
	}
	if hcp.IsOn(upstream, r.RunURL) && scan.IsText(r.RunURL) {
		run.RunURL = r.RunURL
	}
	if u, err := url.Parse(r.PullRequestURL); err == nil && (u.Scheme == "https" || u.Scheme == "http") && u.User == nil && scan.IsText(r.PullRequestURL) {
		run.PullRequestURL = r.PullRequestURL
	}
	if found := commitAtEnd.FindStringSubmatch(r.CommitURL); found != nil {
		run.Commit = found[1]
	}
	return run
}
