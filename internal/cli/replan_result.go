package cli

import (
	"slices"
	"strings"

	"github.com/weir/weir/client"
	"github.com/weir/weir/internal/domain/plan"
	"github.com/weir/weir/internal/domain/topology"
)

// replanOutcome is why a replan stopped.
type replanOutcome string

const (
	outcomeEnded       replanOutcome = "ended"
	outcomeDryRun      replanOutcome = "dry_run"
	outcomeInterrupted replanOutcome = "interrupted"
	outcomeTimedOut    replanOutcome = "timed_out"
	outcomeError       replanOutcome = "error"
)

// replanResult is what --json prints.
type replanResult struct {
	Outcome replanOutcome `json:"outcome"`
	// Finished says that nothing selected is stale, and that no run failed or is under way.
	Finished bool `json:"finished"`
	// Items has the workspaces that ran or are unfinished, producers first.
	Items []replanItem `json:"items"`
	Notes []string     `json:"notes"`
	Error *failure     `json:"error,omitempty"`
}

type replanItem struct {
	Workspace client.Ref          `json:"workspace"`
	Status    topology.TurnStatus `json:"status"`
	StaleFrom []string            `json:"stale_from"`
	Behind    []string            `json:"behind"`
	Reason    string              `json:"reason,omitempty"`
	Run       *replanRun          `json:"run"`
}

type replanRun struct {
	ID       string            `json:"id"`
	URL      string            `json:"url"`
	Status   string            `json:"status"`
	QueuedBy topology.QueuedBy `json:"queued_by"`
	Changes  *topology.Changes `json:"changes"`
}

func (v *replanView) item(t topology.Turn) replanItem {
	item := replanItem{Workspace: client.Ref{ID: &t.Workspace.ID, Name: t.Workspace.Name}, Status: t.Status, StaleFrom: []string{}, Behind: []string{}, Reason: t.Why}
	for _, stale := range t.Stale {
		item.StaleFrom = append(item.StaleFrom, stale.Producer.Name)
	}
	for _, w := range t.Behind {
		item.Behind = append(item.Behind, w.Name)
	}
	if t.Run != nil {
		item.Run = &replanRun{ID: t.Run.ID, URL: v.job.Link(t.Workspace, t.Run.ID), Status: t.Run.Status, QueuedBy: t.Run.QueuedBy, Changes: t.Run.Changes}
	}
	return item
}

// finish sums up, and returns the command's status. cause is set for outcomeError.
func (v *replanView) finish(turns []topology.Turn, outcome replanOutcome, cause error) error {
	result := replanResult{Outcome: outcome, Finished: !slices.ContainsFunc(turns, topology.Turn.Unfinished), Items: []replanItem{}}
	result.Notes = append([]string{}, v.job.Notes()...)
	for _, t := range turns {
		if t.Unfinished() || t.Run != nil {
			result.Items = append(result.Items, v.item(t))
		}
	}
	if outcome != outcomeDryRun || result.Finished {
		v.sumUp(turns, result)
	}
	var status error
	switch {
	case cause != nil:
		result.Error, status = newFailure(cause), ExitFailed
		v.out.failure(result.Error)
	case !result.Finished:
		status = ExitChanges
	}
	return v.out.finish(result, status)
}

func (v *replanView) sumUp(turns []topology.Turn, result replanResult) {
	groups := map[string][]*topology.Workspace{}
	for _, t := range turns {
		group := ""
		switch {
		case t.Status == topology.TurnDone:
			group = "Brought up to date"
		case t.Status == topology.TurnFailed:
			group = "Failed or discarded"
		case !t.Unfinished():
		case t.Status == topology.TurnCannotRun:
			group = "Cannot run"
		case t.Run != nil && t.Run.Active():
			group = "Still under way"
		default:
			group = "Not queued"
		}
		groups[group] = append(groups[group], t.Workspace)
	}
	v.out.gap(len(v.said))
	for _, group := range []string{"Brought up to date", "Failed or discarded", "Cannot run", "Still under way", "Not queued"} {
		if len(groups[group]) > 0 {
			v.out.line(plain, "%s: %s.", group, plan.Names(groups[group]))
		}
	}
	stopped := map[replanOutcome]string{outcomeInterrupted: "Interrupted.", outcomeTimedOut: "The time is up (--timeout)."}[result.Outcome]
	switch {
	case result.Finished:
		v.out.line(green, "Nothing selected is stale.")
	case result.Outcome == outcomeEnded:
		v.out.line(yellow, "Not all are up to date. Mend what stopped them, and run the same command again.")
	default:
		v.out.line(yellow, "%s", strings.TrimSpace(stopped+" The runs go on. Run the same command again to take them up: it queues none twice."))
	}
}
