package install_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/weir/weir/internal/hcpsim"
	"github.com/weir/weir/internal/testkit/apptest"
)

// The tests in which runs reach Weir through what was installed are in packages webhook and runtask.

type weir struct {
	*apptest.Weir
	t *testing.T
}

func start(t *testing.T, options hcpsim.Options) weir {
	t.Parallel()
	return weir{apptest.Start(t, apptest.Options{Sim: apptest.SimWith(t, options, "app", "net")}), t}
}

// job installs or removes the run task, and returns the coverage once that is done.
func (w weir) job(method, query string) (coverage *apptest.Reply) {
	w.t.Helper()
	w.Do(method, "~/run-task?"+query, nil).Want(http.StatusAccepted)
	apptest.Eventually(w.t, "the job to end", func() bool {
		coverage = w.Get("~/run-task").Want(http.StatusOK)
		return !coverage.JSON("job.running").Bool()
	})
	return coverage
}

// upstream lists the attachments of app and net, as the simulator has them.
func (w weir) upstream() (list []string) {
	for _, name := range []string{"app", "net"} {
		for _, a := range w.Sim.Attachments(name) {
			list = append(list, fmt.Sprint(name, " ", a.Enforcement, " ", a.Stages))
		}
	}
	return list
}

func TestInstallingAgainChangesTheEnforcementOnlyWhenAsked(t *testing.T) {
	w := start(t, hcpsim.Options{})
	w.job(http.MethodPut, "select=name:net&enforcement=mandatory")

	apptest.Equal(t, "shown", w.job(http.MethodPut, "select=name:*").Strings("items.#.enforcement"), "advisory", "mandatory")
	apptest.Equal(t, "upstream", w.upstream(), "app advisory [pre_plan post_plan]", "net mandatory [pre_plan post_plan]")

	w.job(http.MethodPut, "select=name:*&enforcement=advisory")
	apptest.Equal(t, "when asked", w.upstream(), "app advisory [pre_plan post_plan]", "net advisory [pre_plan post_plan]")

	w.job(http.MethodPut, "global=true&enforcement=mandatory")
	apptest.Equal(t, "the global task", w.job(http.MethodPut, "global=true").Strings("global.enforcement"), "mandatory")
}

func TestATaskThatWasMadeMandatoryByHandStaysSo(t *testing.T) {
	w := start(t, hcpsim.Options{})
	w.Sim.AddTask(hcpsim.Task{Name: "ours", URL: w.URL + "/webhooks/run-task"}, hcpsim.Attachment{Enforcement: "mandatory", Stages: []string{hcpsim.PostPlan}}, "net")

	w.job(http.MethodPut, "select=name:*")

	apptest.Equal(t, "upstream", w.upstream(), "app advisory [pre_plan post_plan]", "net mandatory [pre_plan post_plan]")
}

func TestRemovingFromAllWorkspacesLeavesTheGlobalTask(t *testing.T) {
	w := start(t, hcpsim.Options{})
	w.job(http.MethodPut, "select=name:*")
	w.job(http.MethodPut, "global=true&enforcement=mandatory")

	apptest.Equal(t, "via", w.job(http.MethodDelete, "select=name:*").Strings("items.#.via"), "organization", "organization")
	apptest.Equal(t, "upstream", w.upstream())
	if tasks := w.Sim.Tasks(); len(tasks) != 1 || tasks[0].Global.Enforcement != "mandatory" {
		t.Fatalf("the tasks are %+v", tasks)
	}

	w.job(http.MethodDelete, "global=true")
	w.job(http.MethodDelete, "select=name:*")
	if tasks := w.Sim.Tasks(); len(tasks) != 0 {
		t.Errorf("the task outlasts its last use: %+v", tasks)
	}
}

func TestAServerWithOneStageCallsTheTaskBeforeThePlan(t *testing.T) {
	w := start(t, hcpsim.OlderEnterprise())

	coverage := w.job(http.MethodPut, "select=name:net&enforcement=mandatory")

	apptest.Equal(t, "upstream", w.upstream(), "net mandatory [pre_plan]")
	apptest.Equal(t, "statuses", coverage.Strings("items.#.status"), "uncovered", "covered")
	if notes := coverage.JSON("notes").Raw; !strings.Contains(notes, "one stage only") {
		t.Errorf("the notes are %s", notes)
	}
	w.Sim.ResetRequests()
	w.job(http.MethodPut, "select=name:net")
	if n := w.Sim.Count(hcpsim.Writes); n > 0 {
		t.Errorf("a repeat sent %d writes", n)
	}

	w.Sim.Configure(func(o *hcpsim.Options) { o.OneTaskStage = false })
	w.job(http.MethodPut, "select=name:net")
	apptest.Equal(t, "after the server's upgrade", w.upstream(), "net mandatory [pre_plan post_plan]")
}

func TestPromiseReadBackOfAnAttachment(t *testing.T) {
	w := start(t, hcpsim.Options{})
	w.Sim.Fail("POST /workspaces/*/tasks", hcpsim.Always, hcpsim.Ignore())

	net := w.job(http.MethodPut, "select=name:net").JSON("items.1")

	if net.Get("status").String() != "failed" || !strings.Contains(net.Get("error").String(), "does not show the task") {
		t.Errorf("a write that had no effect gives %s", net)
	}
}
