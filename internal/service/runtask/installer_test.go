package runtask_test

import (
	"net/http"
	"testing"

	"github.com/weir/weir/internal/app"
	"github.com/weir/weir/internal/domain/rights"
	"github.com/weir/weir/internal/hcpsim"
	"github.com/weir/weir/internal/testkit/apptest"
)

const standing = "items.#.[name,status,enforcement]"

func TestInstallingAndRemovingTouchesOnlyWeirsTask(t *testing.T) {
	t.Parallel()
	w := start(t, apptest.Options{})
	w.Sim.AddTask(hcpsim.Task{Name: "weir", URL: w.Sim.URL + "/another-weir"}, hcpsim.Attachment{Enforcement: "advisory", Stages: []string{hcpsim.PostPlan}}, "app")

	says(t, w.job(http.MethodPut, "select=name:app,net").JSON(standing), `[["app","covered","advisory"],["net","covered","advisory"],["vault","uncovered",null]]`)
	says(t, w.Sim.Attachments("net"), "Enforcement:advisory Stages:[pre_plan post_plan]")
	says(t, w.run(planned, denied(t)).Tasks[0], "Status:failed")
	writes := w.Sim.Count(hcpsim.Writes)
	if w.job(http.MethodPut, "select=name:app,net"); w.Sim.Count("POST|PATCH|DELETE **tasks**") != 3 {
		t.Errorf("a repeat wrote: %d writes, then %d", writes, w.Sim.Count(hcpsim.Writes))
	}
	w.job(http.MethodPut, "select=name:app&enforcement=mandatory")
	w.job(http.MethodPut, "global=true")
	says(t, w.job(http.MethodDelete, "select=name:net").JSON(standing), `[["app","covered","mandatory"],["net","covered","advisory"],["vault","covered","advisory"]]`)
	says(t, w.job(http.MethodDelete, "global=true").JSON("covered"), "1")

	says(t, w.job(http.MethodDelete, "select=name:*").JSON("[covered,job.failed]"), "[0,0]")
	if tasks, left := w.Sim.Tasks(), w.Sim.Attachments("app"); len(tasks) != 1 || len(left) != 1 || left[0].TaskID != tasks[0].ID || tasks[0].Key != "" {
		t.Errorf("what is left is %+v and %+v", tasks, left)
	}
	says(t, w.History(), "weir run_task_installed app mandatory", "weir run_task_removed net")
}

func TestALostReplyMakesNoSecondTask(t *testing.T) {
	t.Parallel()
	w := start(t, apptest.Options{})
	w.Sim.Fail("POST /organizations/*/tasks", 1, hcpsim.AfterWrite(hcpsim.Status(http.StatusBadGateway)))
	w.Sim.Fail("POST /workspaces/*/tasks", 1, hcpsim.AfterWrite(hcpsim.Status(http.StatusBadGateway)))
	if covered := w.job(http.MethodPut, "select=name:*").JSON("covered").Int(); covered != 3 || len(w.Sim.Tasks()) != 1 {
		t.Errorf("%d are covered by %+v", covered, w.Sim.Tasks())
	}
}

func TestTheEditionsLimitsAreExplained(t *testing.T) {
	t.Parallel()
	sim := newSim(t, hcpsim.Options{FreeEdition: true})
	sim.AddNumbered("more", 9)
	w := start(t, apptest.Options{Sim: sim})
	says(t, w.job(http.MethodPut, "global=true").JSON("global"), `"status":"failed"`, "an edition with global run tasks")
	coverage := w.job(http.MethodPut, "select=name:*")
	says(t, coverage.JSON("[covered,job.failed]"), "[10,2]")
	says(t, coverage.JSON(`items.#(status=="failed").error`), "at most ten workspaces")

	sim.Configure(func(o *hcpsim.Options) { o.NoRunTasks = true })
	says(t, w.job(http.MethodPut, "select=name:app").JSON("items.0.error"), "may also lack run tasks")
}

func TestANewSecretIsInstalledAgain(t *testing.T) {
	t.Parallel()
	first := checking(t, apptest.Options{})
	first.Stop()
	w := start(t, apptest.Options{Sim: first.Sim, DatabaseURL: first.DatabaseURL, Configure: func(c *app.Config) { c.RunTaskSecret = "" }})
	says(t, w.Get("~/run-task").JSON("[global.status,covered]"), `["outdated",0]`)
	generated := w.job(http.MethodPut, "global=true").JSON("secret").String()
	if tasks := w.Sim.Tasks(); len(tasks) != 1 || tasks[0].Key != generated || len(generated) < 32 {
		t.Errorf("the tasks are %+v", tasks)
	}
	says(t, w.NewToken(rights.Role{Name: rights.Admin, Org: "acme"}).Get("~/run-task").Want(http.StatusOK).JSON("[secret]"), "[null]")
	w.Put("~/run-task", nil).Want(http.StatusUnprocessableEntity)
	w.Put("~/run-task?global=true&select=name:app", nil).Want(http.StatusUnprocessableEntity)
}
