package verdict

import (
	"time"

	"github.com/weir/weir/internal/domain/topology"
)

// Status is how a check of a run stands.
type Status string

// The statuses. Unjudged says that Weir could not judge; its verdict says whether the run was let through.
const (
	Running  Status = "running"
	Passed   Status = "passed"
	Failed   Status = "failed"
	Unjudged Status = "unjudged"
)

// Statuses lists them all.
func Statuses() []Status { return []Status{Passed, Failed, Unjudged, Running} }

// The stages of a run at which Weir's task is installed.
const (
	PrePlan  = "pre_plan"
	PostPlan = "post_plan"
)

// Run is what a check keeps of the run that asked for it. Any text after Stage may be empty.
type Run struct {
	Workspace topology.Ref
	Stage     string
	// Enforcement is advisory or mandatory.
	Enforcement            string
	RunID, RunURL          string
	Commit, PullRequestURL string
	Speculative            bool
}

// Check is the run task's answer to one request. Its ID is upstream's id of the task result.
type Check struct {
	ID, Org string
	Run     Run
	Status  Status
	// Verdict is nil while it is running. Failure says why it is Unjudged.
	Verdict *Verdict
	Failure string
	// Undelivered says why upstream did not take the verdict, or has yet to.
	Undelivered string
	CreatedAt   time.Time
	// FinishedAt is nil until the verdict is delivered or given up on.
	FinishedAt *time.Time
}

// Message is the check in a sentence or two, as the run shows it.
func (c *Check) Message() string {
	switch {
	case c.Verdict == nil:
		return "Weir is checking this run."
	case c.Status == Unjudged && c.Verdict.Passed:
		return "Weir could not check this run, and lets it through: " + c.Failure
	case c.Status == Unjudged:
		return "Weir could not check this run: " + c.Failure
	case len(c.Verdict.Problems) > 0 && c.Verdict.Problems[0].New:
		return c.Verdict.Headline() + " " + c.Verdict.Problems[0].Message + "."
	}
	return c.Verdict.Headline()
}
