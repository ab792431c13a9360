package runtask_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/weir/weir/internal/hcpsim"
	"github.com/weir/weir/internal/testkit/apptest"
	"github.com/weir/weir/internal/testkit/hcpsimtest"
)

func denied(t *testing.T) hcpsim.RunSpec {
	return hcpsim.RunSpec{Workspace: "app", Archive: archive(t, "app", reads("vault")), Speculative: true}
}

func TestARepeatedDeliveryMakesNoSecondVerdict(t *testing.T) {
	t.Parallel()
	w := checking(t, apptest.Options{Sim: newSim(t, hcpsim.Options{RepeatDeliveries: true})})
	w.finished(w.run(errored, denied(t)).Tasks[0].ID)
	if checks, callbacks := w.Get("~/checks").JSON("total").Int(), w.Sim.Count(hcpsim.TaskCallback); checks != 1 || callbacks != 1 {
		t.Errorf("%d checks and %d callbacks", checks, callbacks)
	}
}

func TestPassingFaultsDelayAVerdict(t *testing.T) {
	t.Parallel()
	w := checking(t, apptest.Options{})
	w.Sim.Fail(hcpsim.DownloadConfiguration, 3, hcpsim.Status(http.StatusBadGateway))
	w.Sim.Fail(hcpsim.TaskCallback, 1, hcpsim.Status(http.StatusServiceUnavailable))
	task := w.run(errored, denied(t)).Tasks[0]
	says(t, task, "Status:failed", "does not share its state")
	says(t, w.finished(task.ID).JSON("[status,undelivered]"), `["failed",null]`)
}

func TestPromiseAcceptedMeansDurableForACheck(t *testing.T) {
	t.Parallel()
	sim := newSim(t, hcpsim.Options{})
	o, env := apptest.Options{Sim: sim}, "WEIR_RUN_TASK_SECRET="+secret
	server := apptest.Exec(t, o, env)
	o.DatabaseURL = server.DatabaseURL
	sim.AddTask(hcpsim.Task{Name: "weir", URL: server.URL + "/webhooks/run-task", Key: secret, Enabled: true},
		hcpsim.Attachment{Enforcement: "mandatory", Stages: []string{hcpsim.PrePlan}}, "app")

	// It is killed while it judges, and again while it reports.
	judging, reporting := sim.PauseBefore(hcpsim.DownloadConfiguration), sim.PauseBefore(hcpsim.TaskCallback)
	ended, spec := make(chan hcpsim.RunResult, 1), denied(t)
	go func() { ended <- sim.Run(t.Context(), spec) }()
	for _, pause := range []*hcpsim.Pause{judging, reporting} {
		hcpsimtest.Await(t, pause)
		server.Kill()
		if pause.Abort(); pause == reporting {
			sim.Grant("vault", "app") // Judging again would now pass.
		}
		server = apptest.Exec(t, o, env)
	}
	task := (<-ended).Tasks[0]
	says(t, task, "Status:failed")
	says(t, weir{server.Weir, t}.finished(task.ID).JSON("[status,undelivered]"), `["failed",null]`)
	if downloads := sim.Count(hcpsim.DownloadConfiguration); downloads != 2 {
		t.Errorf("the configuration was asked for %d times", downloads)
	}
}

func request(upstream string, replace ...string) string {
	return strings.NewReplacer(replace...).Replace(fmt.Sprintf(`{"payload_version":1,"stage":"post_plan","access_token":"CANARY","organization_name":"acme",
		"workspace_id":"ws-1","workspace_name":"app","task_result_id":"taskrs-1","task_result_callback_url":"%s/api/v2/task-results/taskrs-1/callback",
		"plan_json_api_url":"%[1]s/api/v2/plans/plan-1/json-output"}`, upstream))
}

func TestBadRequestsAreRefusedAndNotStored(t *testing.T) {
	t.Parallel()
	w, other := start(t, apptest.Options{}), hcpsimtest.Start(t, hcpsim.Options{})
	home := w.Sim.URL
	for name, c := range map[string]struct {
		key, body string
		want      int
	}{
		"the test at creation":       {secret, `{"access_token":"test-token"}`, http.StatusOK},
		"a wrong signature":          {"another", request(home), http.StatusUnauthorized},
		"no JSON":                    {secret, "text", http.StatusBadRequest},
		"a later version":            {secret, request(home, `version":1`, `version":2`), http.StatusUnprocessableEntity},
		"a null byte":                {secret, request(home, `"app"`, `"a\u0000"`), http.StatusUnprocessableEntity},
		"a callback on another host": {secret, request(home, home+"/api/v2/task", other.URL+"/api/v2/task"), http.StatusUnprocessableEntity},
		"a plan on another host":     {secret, request(home, home+"/api/v2/plans", other.URL+"/api/v2/plans"), http.StatusUnprocessableEntity},
		"too large":                  {secret, request(home) + strings.Repeat(" ", 1<<20), http.StatusRequestEntityTooLarge},
	} {
		if got := w.deliver(c.key, c.body); got != c.want {
			t.Errorf("%s got %d, want %d", name, got, c.want)
		}
	}
	if stored := w.query(`SELECT count(*)::text FROM checks`); stored != "0" || other.Count(hcpsim.Everything) > 0 {
		t.Errorf("%s checks were stored, and %d requests sent", stored, other.Count(hcpsim.Everything))
	}
}

func TestAnExpiredTokenIsErased(t *testing.T) {
	t.Parallel()
	w := start(t, apptest.Options{})
	w.Sim.Fail(hcpsim.TaskCallback, 1000, hcpsim.Status(http.StatusBadGateway))
	w.deliver(secret, request(w.Sim.URL))
	apptest.Eventually(t, "a callback to fail", func() bool { return w.Get("~/checks/taskrs-1").JSON("undelivered").String() != "" })
	w.query(`UPDATE checks SET created_at = now() - interval '11 minutes' RETURNING id`)
	says(t, w.finished("taskrs-1").JSON("undelivered"), "stopped waiting")
	says(t, w.query(`SELECT (access IS NULL)::text FROM checks`), "true")
}
