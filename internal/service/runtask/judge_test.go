package runtask_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/weir/weir/internal/app"
	"github.com/weir/weir/internal/hcpsim"
	"github.com/weir/weir/internal/testkit/apptest"
	"github.com/weir/weir/internal/testkit/hcpsimtest"
)

const (
	applied = "applied"
	planned = "planned_and_finished"
	errored = "errored"
)

func TestARunIsCheckedAndItsScanRecorded(t *testing.T) {
	t.Parallel()
	w := checking(t, apptest.Options{})
	main := archive(t, "net", offers("vpc"), "app", reads("net", "vpc"))
	w.run(planned, hcpsim.RunSpec{Workspace: "app", Archive: main, Speculative: true})
	w.Get("~/workspaces/app/scan").Want(http.StatusNotFound)
	w.run(applied, hcpsim.RunSpec{Workspace: "net", Archive: main})
	w.run(applied, hcpsim.RunSpec{Workspace: "app", Archive: main, Commit: commit})
	says(t, w.Get("~/workspaces/app/scan").Want(http.StatusOK).JSON("@this"), `"output":"vpc","file":"app/main.tf","line":5`, commit, "acme/infra")

	task := w.run(errored, hcpsim.RunSpec{Workspace: "net", Archive: archive(t, "net", offers("id"), "app", reads("net", "vpc")), PullRequest: "7"}).Tasks[0]
	says(t, task, "Status:failed", `net drops the output "vpc", which 1 workspace uses (app app/main.tf:5)`, "Level:error", w.URL+"/orgs/acme/checks/"+task.ID)
	says(t, w.finished(task.ID).JSON("@this"), `"status":"failed"`, "output_in_use", "/acme/infra/pull/7")
	says(t, string(w.Get("/orgs/acme/checks/"+task.ID).Want(http.StatusOK).Body), "app/main.tf:5", "this stops the run")
	apptest.Equal(t, "the outputs on record", w.Get("~/workspaces/net/scan").Strings("outputs.#.name"), "vpc")
	apptest.Equal(t, "the failed checks", w.Get("~/checks?status=failed&workspace=NET").Strings("items.#.id"), task.ID)

	// The archive holds the whole repository, so each side's run sees that the other changes too.
	renamed := archive(t, "net", offers("id"), "app", reads("net", "id"))
	for _, name := range []string{"net", "app"} {
		says(t, w.run(planned, hcpsim.RunSpec{Workspace: name, Archive: renamed, Speculative: true}).Tasks[0], "Apply net first and then app")
	}
}

func TestOnlyARunThatAppliesTakesAReadAway(t *testing.T) {
	t.Parallel()
	w := checking(t, apptest.Options{Configure: func(c *app.Config) { c.ReadState = false }})
	after := func(status string, spec hcpsim.RunSpec, standing string, steps ...string) {
		t.Helper()
		spec.Workspace = "app"
		w.run(status, spec)
		w.Sync()
		says(t, w.Get("~/workspaces/app/scan").JSON("[origin,proof,reads.#.workspace]"), standing)
		plan := w.Post("~/plans", map[string]any{"intent": "align", "producers": "name:net"}).Want(http.StatusOK)
		apptest.Equal(t, "the steps of align", plan.Strings("steps.#.action"), steps...)
	}
	withoutRead := archive(t, "app", offers("url"))
	after(applied, hcpsim.RunSpec{Archive: archive(t, "app", reads("net"))}, `["run",true,["net"]]`)
	after("discarded", hcpsim.RunSpec{Archive: withoutRead, Discard: true}, `["run",false,["net"]]`)
	after(applied, hcpsim.RunSpec{Archive: withoutRead}, `["run",true,[]]`, "revoke")
}

func TestAccessThatWasJustGrantedUpstreamCounts(t *testing.T) {
	t.Parallel()
	w := checking(t, apptest.Options{})
	spec := hcpsim.RunSpec{Workspace: "app", Archive: archive(t, "app", reads("vault")), Speculative: true}
	says(t, w.run(errored, spec).Tasks[0], "weir grant vault app --propose")
	w.Sim.Grant("vault", "app")
	w.run(planned, spec)
}

func TestAPlanThatCutsOffAReaderIsStopped(t *testing.T) {
	t.Parallel()
	sim := newSim(t, hcpsim.Options{})
	sim.SetReads("app", "net")
	w := checking(t, apptest.Options{Sim: sim})
	plan := fmt.Sprintf(`{"resource_changes":[{"address":"tfe_workspace_settings.net","mode":"managed","type":"tfe_workspace_settings",
		"change":{"actions":["delete"],"before":{"workspace_id":%q,"description":"CANARY"}}}]}`, w.Get("~/workspaces/net").JSON("id").String())
	result := w.run(errored, hcpsim.RunSpec{Workspace: "vault", Archive: archive(t, "vault", offers("a")), Plan: []byte(plan)})
	says(t, result.Tasks[1], "Stage:post_plan", "Status:failed", "destroys the settings of net, which cuts off 1 reader (app)")
}

func TestAnArchiveWithoutModulesKeepsTheReadsFoundInThem(t *testing.T) {
	t.Parallel()
	w := checking(t, apptest.Options{})
	w.Put("~/workspaces/app/scan", map[string]any{"complete": true, "current": true, "commit": commit, "reads": []any{
		map[string]any{"kind": "remote_state", "organization": "acme", "workspace": "net", "address": "module.m.data.terraform_remote_state.net"},
	}}).Want(http.StatusOK)
	spec := hcpsim.RunSpec{Workspace: "app", Commit: commit, Archive: archive(t, "app", "module \"m\" { source = \"acme/m/aws\" }\n"+offers("url"))}
	w.run(applied, spec)
	w.Sync()
	says(t, w.Get("~/workspaces/app/scan").JSON("[complete,reads.#.workspace]"), `[true,["net"]]`)
	spec.Commit = strings.Repeat("f", 40)
	w.run(applied, spec)
	w.Sync()
	says(t, w.Get("~/workspaces/app/scan").JSON("[complete,reads.#.workspace,outputs.#.name]"), `[false,["net"],["url"]]`)
}

func TestANewWorkspacesFirstPlanWorks(t *testing.T) {
	t.Parallel()
	w := checking(t, apptest.Options{})
	w.Put("~/rules", `share "previews" {
  producers { select = "name:net" }
  consumers { select = "name:pr-*" }
  apply = "auto"
}
share "secrets" {
  producers { select = "name:vault" }
  consumers { select = "name:pr-*" }
}`).Want(http.StatusOK)
	// The rules' own passes wait for a sync to end, and a run cannot.
	stalled := w.Sim.PauseBefore(hcpsim.ListWorkspaces)
	defer stalled.Release()
	w.Post("~/sync", nil).Want(http.StatusAccepted)
	hcpsimtest.Await(t, stalled)

	w.Sim.Add(hcpsim.Workspace{Name: "pr-1", WorkingDirectory: "app"})
	task := w.run(applied, hcpsim.RunSpec{Workspace: "pr-1", Archive: archive(t, "app", reads("net")), Reads: []string{"net"}}).Tasks[0]
	says(t, w.finished(task.ID).JSON("verdict.notes"), "Access to vault", "waits for approval")

	stalled.Release()
	w.AwaitSync()
	w.Post("~/workspaces/pr-1/ensure", nil).Want(http.StatusOK)
	apptest.Equal(t, "the changes", w.Get("~/changes").Strings("items.#.status"), "proposed", "applied")
}

func TestPromiseTheTokenStaysHomeInARunTask(t *testing.T) {
	t.Parallel()
	w := checking(t, apptest.Options{})
	w.Sim.SetVariables("app", hcpsim.Variable{Key: "producer", Value: "net"}, hcpsim.Variable{Key: "password", Value: hcpsim.Canary})
	code := "variable \"producer\" { default = \"vault\" }\nlocals { key = \"CANARY\" }\n" + reads("${var.producer}")
	// The simulator takes only the run's token at the callback.
	for _, task := range w.run(applied, hcpsim.RunSpec{Workspace: "app", Archive: archive(t, "app", code)}).Tasks {
		w.finished(task.ID)
	}
	apptest.Equal(t, "the reads", w.Get("~/workspaces/app/scan").Strings("reads.#.workspace"), "net")
	stored := w.query(`SELECT concat((SELECT json_agg(c) FROM checks c), (SELECT json_agg(s) FROM scans s), (SELECT json_agg(j) FROM river_job j))`)
	if strings.Contains(stored+w.Logs(), hcpsim.Canary) || w.Sim.BlobGotToken() {
		t.Errorf("a token or a value was kept, logged or sent on:\n%s", stored)
	}
}

func TestWhatWeirCannotJudgeFails(t *testing.T) {
	t.Parallel()
	w := start(t, apptest.Options{Sim: newSim(t, hcpsim.Options{NoOutcomes: true})})
	for enforcement, status := range map[string]string{"advisory": planned, "mandatory": errored} {
		w.job(http.MethodPut, "global=true&enforcement="+enforcement)
		for cause, spec := range map[string]hcpsim.RunSpec{
			"no configuration to download": {},
			"not a whole tar.gz":           {Archive: []byte("text")},
			"The folder does not exist":    {Archive: archive(t, "elsewhere", "")},
			"may be a state":               {Archive: archive(t, "app", reads("net", "unchecked")), Plan: []byte("{}")},
		} {
			spec.Workspace, spec.Speculative = "app", true
			says(t, w.run(status, spec).Tasks, "Status:failed Message:Weir could not check this run", cause)
		}
		incomplete := hcpsim.RunSpec{Workspace: "app", Speculative: true, Archive: archive(t, "app", `module "m" { source = "acme/m/aws" }`)}
		says(t, w.run(planned, incomplete).Tasks[0], "Status:passed")
	}
}
