package hcpsim

import (
	"cmp"
	"context"
	"encoding/json"
	"net/http"
	"time"
)

// The stages at which a run calls its tasks.
const (
	PrePlan   = "pre_plan"
	PostPlan  = "post_plan"
	PreApply  = "pre_apply"
	PostApply = "post_apply"
)

// RunPath takes a RunSpec as JSON and answers with the RunResult. The real API has no such route.
const RunPath = "/simulator/runs"

const emptyPlan = `{"format_version":"1.2","terraform_version":"` + terraformVersion + `","planned_values":{"root_module":{}}}`

// RunSpec describes a run. The simulator executes no Terraform, so it is told what the code would do.
type RunSpec struct {
	Workspace string `json:"workspace"`
	// Archive is the configuration version, a tar.gz, which becomes the current one unless the run is speculative.
	// Without one the run has none to download.
	Archive []byte `json:"archive"`
	// Plan is what terraform show -json would print. By default it changes nothing.
	Plan []byte `json:"plan"`
	// Reads names the producers that the plan reads. If it is nil, they are those in the workspace's state.
	Reads       []string `json:"reads"`
	Speculative bool     `json:"speculative"`
	// Discard has someone discard the run once it is planned.
	Discard bool `json:"discard"`
	// Variables are the run's own, as from -var. Each value is HCL.
	Variables map[string]string `json:"variables"`
	// Commit and PullRequest, which is a number, are for a workspace that has a repository.
	Commit      string `json:"commit"`
	PullRequest string `json:"pull_request"`
}

// RunResult is how a run ended.
type RunResult struct {
	ID string `json:"id"`
	// Status is applied, planned_and_finished, discarded, or errored with the Error.
	Status string       `json:"status"`
	Error  string       `json:"error"`
	Tasks  []TaskResult `json:"tasks"`
}

// taskRun is a run in progress.
type taskRun struct {
	RunSpec
	id, configurationID, planID string
	workspace                   *workspace
	createdAt                   time.Time
}

// Run takes a run from its first task to its end. Its plan fails if sharing does not allow one of its reads.
// It writes a new state unless it is speculative.
func (s *Server) Run(ctx context.Context, spec RunSpec) RunResult {
	r := s.beginRun(spec)
	result := RunResult{ID: r.id, Status: "errored"}
	defer func() { s.endRun(r, result.Status) }()
	passes := func(stage string) bool {
		for _, t := range s.runStage(ctx, r, stage) {
			result.Tasks = append(result.Tasks, t)
			if t.Status != "passed" && t.Enforcement == "mandatory" {
				result.Error = "The mandatory task " + t.Task + " did not pass."
			}
		}
		return result.Error == ""
	}
	move := func(change func() []message) {
		if !spec.Speculative {
			s.announce(ctx, change)
		}
	}
	plans := func() bool {
		move(func() []message { return s.advance(r.workspace, "planning") })
		defer s.read()()
		result.Error = s.denial(r.workspace, r.Reads)
		return result.Error == ""
	}
	switch {
	case !passes(PrePlan) || !plans() || !passes(PostPlan) || !spec.Speculative && !spec.Discard && !passes(PreApply):
		move(func() []message { return s.advance(r.workspace, "errored") })
	case spec.Speculative:
		result.Status = "planned_and_finished"
	case spec.Discard:
		result.Status = "discarded"
		move(func() []message { return s.advance(r.workspace, result.Status) })
	default:
		move(func() []message {
			if spec.Reads == nil {
				return s.finish(r.workspace)
			}
			return s.apply(r.workspace, s.describedState(r.workspace, *Reading(spec.Reads...)))
		})
		result.Status, result.Tasks = "applied", append(result.Tasks, s.runStage(ctx, r, PostApply)...)
	}
	return result
}

func (s *Server) beginRun(spec RunSpec) *taskRun {
	defer s.write()()
	w := s.must(spec.Workspace)
	r := &taskRun{RunSpec: spec, workspace: w, id: s.newID("run"), configurationID: s.newID("cv"), planID: s.newID("plan"), createdAt: time.Now()}
	if r.Plan == nil {
		r.Plan = []byte(emptyPlan)
	}
	if spec.Speculative {
		s.newRun(w, r.id, RunRequest{Speculative: true, Variables: spec.Variables}).reach("planning", r.createdAt)
	} else {
		if spec.Archive != nil {
			s.storeCode(w, Code{Archive: spec.Archive, Commit: spec.Commit})
			r.configurationID = w.code.id
		}
		s.setRunStatus(w, "pending")
		r.id, w.run.code, w.run.Variables = w.run.id, w.code, spec.Variables
	}
	s.downloads[r.configurationID], s.downloads[r.planID] = r, r
	return r
}

// endRun ends the downloads that only a run in progress has.
func (s *Server) endRun(r *taskRun, status string) {
	defer s.write()()
	if r.Speculative {
		s.runs[r.id].reach(status, time.Now())
	}
	delete(s.downloads, r.configurationID)
	delete(s.downloads, r.planID)
}

// denial is the error of a plan that may not make one of its reads, or "". If producers is nil, it reads what the state does.
func (s *Server) denial(w *workspace, producers []string) string {
	reads := Reading(producers...).Reads
	if producers == nil && w.state != nil {
		reads = w.state.reads
	}
	for _, read := range reads {
		producer := s.find(w.org.name + "/" + read.Workspace)
		switch {
		case read.Organization != "" || read.Host != "" || read.Outputs:
		case producer == nil:
			return "Unable to find remote state: there is no workspace '" + read.Workspace + "'."
		case !producer.admits(w, s.options.Load()):
			return "This Terraform run is not authorized to read the state of the workspace '" + producer.name + "'."
		}
	}
	return ""
}

func (c *call) runOnRequest() reply {
	var spec RunSpec
	if json.Unmarshal(c.body, &spec) != nil {
		return invalid("The request body is not the JSON description of a run")
	}
	c.mu.RLock()
	w := c.find(spec.Workspace)
	allowed := w != nil && c.token.administers(w)
	c.mu.RUnlock()
	if !allowed {
		return errorReply(http.StatusNotFound, "There is no workspace "+spec.Workspace)
	}
	spec.Workspace = w.id
	if c.address.Load() == nil {
		c.SetAddress(c.base().String())
	}
	out := jsonReply(http.StatusOK, c.Run(c.r.Context(), spec))
	out.contentType = "application/json"
	return out
}

func (c *call) downloadPlan() reply {
	return c.redirectToRunFile(c.r.PathValue("plan"), http.StatusTemporaryRedirect)
}

func (c *call) redirectToRunFile(id string, status int) reply {
	r := c.downloads[id]
	if r == nil || r.file(id) == nil || !c.token.administers(r.workspace) && (c.token.result == nil || c.token.result.run != r) {
		return notFound()
	}
	return reply{status: status, header: http.Header{"Location": {cmp.Or(c.opts.BlobURL, c.base().String()) + "/v1/object/" + blobPrefix + id}}}
}

func (r *taskRun) file(id string) []byte {
	if id == r.planID {
		return r.Plan
	}
	return r.Archive
}

// runStage calls the tasks of a stage, and waits for their results.
func (s *Server) runStage(ctx context.Context, r *taskRun, stage string) []TaskResult {
	var waiting []*taskResult
	s.mu.Lock()
	for _, t := range r.workspace.org.tasks {
		if level := t.enforcement(r.workspace, stage); level != "" {
			waiting = append(waiting, s.newTaskResult(r, t.Task, stage, level))
		}
	}
	s.mu.Unlock()
	ctx, cancel := context.WithTimeout(ctx, cmp.Or(s.options.Load().TaskTimeout, taskTimeout))
	defer cancel()
	defer context.AfterFunc(s.closed, cancel)()
	for _, result := range waiting {
		s.deliverTask(ctx, result)
	}
	return each(waiting, func(result *taskResult) TaskResult { return s.awaitResult(ctx, result) })
}
