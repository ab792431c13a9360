package runtask_test

import (
	"net/http"
	"strings"
	"sync"
	"testing"

	"github.com/weir/weir/internal/app"
	"github.com/weir/weir/internal/hcpsim"
	"github.com/weir/weir/internal/testkit/apptest"
)

func TestARunsOwnVariablesCount(t *testing.T) {
	t.Parallel()
	w := checking(t, apptest.Options{})
	w.Sim.SetVariables("app", hcpsim.Variable{Key: "producer", Value: "vault"})
	spec := hcpsim.RunSpec{Workspace: "app", Archive: archive(t, "app", "variable \"producer\" {}\n"+reads("${var.producer}"))}
	says(t, w.run(errored, spec).Tasks[0], "vault")

	spec.Variables = map[string]string{"producer": `"net"`}
	w.run(applied, spec)
	// The next run may lack them, so this scan must not show that app has no need of vault.
	says(t, w.Get("~/workspaces/app/scan").JSON("[complete,reads.#.workspace,unresolved.0.reason]"), `[false,["net"]`, "without them this reads vault")

	w.Sim.AddVariableSet(hcpsim.VariableSet{Name: "first", Priority: true, Workspaces: []string{"app"}, Variables: []hcpsim.Variable{{Key: "producer", Value: "vault"}}})
	says(t, w.run(errored, spec).Tasks[0], "vault")
}

func TestAWorkspacesOwnTokenNeedsNoGrant(t *testing.T) {
	t.Parallel()
	w := checking(t, apptest.Options{})
	w.Sim.SetVariables("app", hcpsim.Variable{Key: "TFE_TOKEN", Value: hcpsim.Canary, Env: true, Sensitive: true})
	w.run(applied, hcpsim.RunSpec{Workspace: "app", Archive: archive(t, "app", "data \"tfe_outputs\" \"it\" {\n organization = \"acme\"\n workspace = \"vault\"\n}")})
	says(t, w.Get("~/workspaces/app/scan").JSON("reads.#.own_token"), "[true]")
}

func TestSlowDownloadsHoldUpNoOtherRun(t *testing.T) {
	t.Parallel()
	const slow = 8
	w := checking(t, apptest.Options{})
	spec := hcpsim.RunSpec{Workspace: "app", Archive: archive(t, "app", reads("net")), Speculative: true}
	started, release := make(chan struct{}, slow), make(chan struct{})
	remove := w.Sim.Before(hcpsim.DownloadConfiguration, func(hcpsim.Request) {
		started <- struct{}{}
		<-release
	})
	var runs sync.WaitGroup
	defer runs.Wait()
	defer close(release)
	for range slow {
		runs.Go(func() { w.Sim.Run(t.Context(), spec) })
		<-started
	}
	remove()
	w.run(planned, spec)
}

func TestASecondaryHostnameIsAnAlias(t *testing.T) {
	t.Parallel()
	const host = "secondary.example.test"
	spec := hcpsim.RunSpec{Workspace: "app", Archive: archive(t, "app", reads("net")), Speculative: true}
	w := checking(t, apptest.Options{Sim: newSim(t, hcpsim.Options{SecondaryHost: host}), Configure: func(c *app.Config) {
		c.HostAliases, c.Auth.WorkloadAudience = []string{host}, "weir"
	}})
	w.run(planned, spec)
	w.As(w.Sim.IdentityToken("app", "weir", "plan", nil)).Get("~/workspaces").Want(http.StatusOK)
	other := w.As(w.Sim.IdentityToken("app", "weir", "plan", map[string]any{"iss": "https://third.example.test"})).Get("~/workspaces")
	says(t, string(other.Want(http.StatusUnauthorized).Body), "WEIR_HOST_ALIASES")
}

func TestAVerdictKeepsToTheLimitsOfTheCallback(t *testing.T) {
	t.Parallel()
	w := checking(t, apptest.Options{})
	w.run(applied, hcpsim.RunSpec{Workspace: "net", Archive: archive(t, "net", offers("id"))})
	long := strings.Repeat("ä", 120)
	spec := hcpsim.RunSpec{Workspace: "app", Speculative: true, Archive: archive(t, "app", `module "m" { source = "../`+strings.Repeat(long+"/", 4)+`" }`,
		strings.Repeat(long+"/", 3)+long, reads("net", strings.Repeat("n", 250)))}
	task := w.run(errored, spec).Tasks[0]
	if task.Status != "failed" || len(task.Message) > 1000 || len(task.Outcomes) == 0 || len(task.Outcomes[0].Description) > 1000 {
		t.Errorf("the task ended as %+v", task)
	}

	// If its details are refused, the verdict is sent without them.
	w.Sim.Fail(hcpsim.TaskCallback, 1, hcpsim.Status(http.StatusUnprocessableEntity))
	if task = w.run(errored, spec).Tasks[0]; task.Status != "failed" || len(task.Outcomes) > 0 {
		t.Errorf("the task ended as %+v", task)
	}
}
