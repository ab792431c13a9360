package hcpsim_test

import (
	"net/http"
	"testing"
	"time"

	"github.com/hashicorp/go-tfe"

	"github.com/weir/weir/internal/hcpsim"
	"github.com/weir/weir/internal/testkit/hcpsimtest"
)

// startRunnable serves vpc, and cluster, which a run trigger ties to it. Both have code and have been applied.
func startRunnable(t *testing.T, options hcpsim.Options) (*hcpsimtest.Sim, *tfe.Client) {
	t.Helper()
	sim, api := start(t, options)
	code := &hcpsim.Code{Files: hcpsim.Files(nil)}
	sim.Add(
		hcpsim.Workspace{Name: "vpc", Code: code, State: &hcpsim.State{Age: time.Hour}, RunStatus: "applied"},
		hcpsim.Workspace{Name: "cluster", Code: code, State: &hcpsim.State{Age: time.Hour}, RunStatus: "applied", TriggeredBy: []string{"vpc"}},
	)
	return sim, api
}

func runIn(sim *hcpsimtest.Sim, name string) tfe.RunCreateOptions {
	return tfe.RunCreateOptions{Workspace: &tfe.Workspace{ID: sim.ID(name)}}
}

func TestRunsQueueInOrderAndAnApplyFiresTriggers(t *testing.T) {
	t.Parallel()
	sim, api := startRunnable(t, hcpsim.Options{})
	sim.OnPlan("vpc", func(hcpsim.Reader) hcpsim.Plan { return hcpsim.Plan{Add: 1, Change: 2, Destroy: 3} })
	first, second := must(api.Runs.Create(t.Context(), runIn(sim, "vpc"))), must(api.Runs.Create(t.Context(), runIn(sim, "vpc")))
	sim.AwaitRuns(t, "vpc", "applied", "planned", "pending")
	planned := must(api.Runs.ReadWithOptions(t.Context(), first.ID, &tfe.RunReadOptions{Include: []tfe.RunIncludeOpt{tfe.RunPlan}}))
	equal(t, "the plan", []int{planned.Plan.ResourceAdditions, planned.Plan.ResourceChanges, planned.Plan.ResourceDestructions}, []int{1, 2, 3})
	equal(t, "confirmable, with the time of its plan", planned.Actions.IsConfirmable && !planned.StatusTimestamps.PlanningAt.IsZero(), true)
	equal(t, "what holds the lock", get(sim, "/workspaces/"+sim.ID("vpc")).Get("data.relationships.locked-by.data.id").Str, first.ID)
	equal(t, "confirming a pending run", send(sim, sim.Token, "POST /runs/"+second.ID+"/actions/apply", "").status, http.StatusConflict)

	succeed(t, api.Runs.Apply(t.Context(), first.ID, tfe.RunApplyOptions{}))
	sim.AwaitRuns(t, "vpc", "applied", "applied", "planned")
	sim.AwaitRuns(t, "cluster", "applied", "planned")
	equal(t, "the source", sim.Runs("cluster")[1].Source, "tfe-run-trigger")

	succeed(t, api.Runs.Discard(t.Context(), second.ID, tfe.RunDiscardOptions{}))
	sim.AwaitRuns(t, "vpc", "applied", "applied", "discarded")
	equal(t, "the serial", sim.StateSerial("vpc"), 2)
}

func TestARunInheritsAutoApplyAndWaitsForALock(t *testing.T) {
	t.Parallel()
	sim, api := startRunnable(t, hcpsim.Options{})
	must(api.Workspaces.UpdateByID(t.Context(), sim.ID("cluster"), tfe.WorkspaceUpdateOptions{AutoApply: new(true)}))
	unlock := sim.Lock("cluster")
	must(api.Runs.Create(t.Context(), runIn(sim, "cluster")))
	sim.QueueRun("cluster", hcpsim.RunRequest{Speculative: true})
	sim.AwaitRuns(t, "cluster", "applied", "pending", "planned_and_finished")
	equal(t, "runs listed", len(must(api.Runs.List(t.Context(), sim.ID("cluster"), nil)).Items), 2)
	unlock()
	manual := runIn(sim, "cluster")
	manual.AutoApply = new(false)
	must(api.Runs.Create(t.Context(), manual))
	sim.AwaitRuns(t, "cluster", "applied", "applied", "planned_and_finished", "planned")
}

func TestRunsThatAreRefused(t *testing.T) {
	t.Parallel()
	sim, api := startRunnable(t, hcpsim.Options{RateLimit: 1000})
	failsWith(t, errorOf(api.Runs.Create(t.Context(), runIn(sim, "net"))), "Configuration version is missing")
	ofOrganization := client(t, sim, sim.AddToken(hcpsim.Token{Kind: hcpsim.OrganizationToken}))
	failsWith(t, errorOf(ofOrganization.Runs.Create(t.Context(), runIn(sim, "vpc"))), notFound)
	for range 30 {
		equal(t, "a list of runs", get(sim, "/workspaces/"+sim.ID("vpc")+"/runs").status, http.StatusOK)
	}
	equal(t, "the 31st in a minute", get(sim, "/workspaces/"+sim.ID("vpc")+"/runs").status, http.StatusTooManyRequests)
}
