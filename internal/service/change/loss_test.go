package change_test

import (
	"encoding/json"
	"testing"

	"github.com/weir/weir/internal/domain/plan"
	"github.com/weir/weir/internal/hcpsim"
	"github.com/weir/weir/internal/testkit/apptest"
	"github.com/weir/weir/internal/testkit/hcpsimtest"
)

// planned returns the body that submits a plan as it was shown.
func planned(w *apptest.Weir, intent object) object {
	reply := w.Post("~/plans", intent).Want(200)
	return object{"steps": json.RawMessage(reply.JSON("steps").Raw), "acknowledge": append([]string{}, reply.Strings("warnings.#.id")...)}
}

func TestPromiseNoSilentLoss(t *testing.T) {
	t.Parallel()
	sim := broadEstate(t, hcpsim.Options{})
	w := start(t, sim)
	body := planned(w, object{"intent": "narrow", "producers": "name:net"})

	sim.SetSharing("net", hcpsim.Explicit)
	sim.Grant("net", "dns")
	change := ended(w.Client, w.Post("~/changes", body))
	wantOutcome(t, change, "failed", "failed")
	wantError(t, change, "dns and web would now lose access, which the plan did not show")
	wantProblem(t, w.Post("~/changes", body), 409, "plan_stale")
	equal(t, "writes", writes(sim))

	wantOutcome(t, submit(w.Client, narrow("net", "app", "db")), "applied", "applied")
	equal(t, "the list after a step written by hand", sim.Consumers("net"), "app", "db")
}

func TestPromiseNoSilentLossToAGrantMadeWhileTheStepRuns(t *testing.T) {
	t.Parallel()
	sim := estate(t, hcpsim.Options{})
	sim.Grant("net", "web")
	w := start(t, sim)
	sim.After(hcpsim.AddConsumers, hcpsim.Once(func() { sim.Grant("net", "dns") }))
	step := narrow("net", "app")
	step.Assumes = &plan.Assumption{Sharing: "explicit", Consumers: []string{"web"}}
	wantOutcome(t, submit(w.Client, step), "applied", "applied")
	equal(t, "upstream", sim.Consumers("net"), "app", "dns")
}

func TestPromiseNoSilentLossBetweenTwoProposals(t *testing.T) {
	t.Parallel()
	sim := estate(t, hcpsim.Options{})
	sim.SetSharing("net", hcpsim.InProject)
	sim.SetReads("app", "net")
	sim.SetReads("db", "net")
	w := start(t, sim)
	var approvals []string
	for _, steps := range w.Get("~/findings").JSON(`items.#(fix.steps.0.action=="set_sharing")#.fix.steps`).Array() {
		reply := w.Post("~/changes", object{"steps": json.RawMessage(steps.Raw), "propose": true, "reason": "It reads net."}).Want(202)
		approvals = append(approvals, "~/changes/"+reply.JSON("id").String()+"/approve")
	}
	if len(approvals) != 2 {
		t.Fatalf("want a fix for each of two readers in %s", w.Get("~/findings").Body)
	}
	wantOutcome(t, ended(w.Client, w.Post(approvals[0], nil)), "applied", "applied")
	granted := sim.Consumers("net")
	wantProblem(t, w.Post(approvals[1], object{"acknowledge": plan.Codes()}), 409, "plan_stale")
	equal(t, "upstream", sim.Consumers("net"), granted...)
}

func TestPromiseNoSilentLossInAnUndo(t *testing.T) {
	t.Parallel()
	sim := estate(t, hcpsim.Options{})
	sim.SetSharing("net", hcpsim.InProject)
	w := start(t, sim)
	id := submit(w.Client, narrow("net", "dns")).JSON("id").String()
	sim.Grant("net", "app")
	undo := ended(w.Client, w.Post("~/changes/"+id+"/undo?acknowledge=widens", nil))
	wantOutcome(t, undo, "failed", "failed")
	wantError(t, undo, "app would now lose access")
}

func TestPromiseNoSilentLossToAWarningThatArisesLater(t *testing.T) {
	t.Parallel()
	for code, arise := range map[string]func(*apptest.Weir){
		"": func(*apptest.Weir) {},
		"reads_unknown": func(w *apptest.Weir) {
			w.Sim.Add(hcpsim.Workspace{Name: "fresh"})
			w.Sim.SetReads("fresh", "net")
			w.Sim.Fail(hcpsim.CurrentState.For("fresh"), hcpsim.Always, hcpsim.Status(403))
			w.Sim.Fail(hcpsim.DownloadState, hcpsim.Always, hcpsim.Status(503))
			w.Post("~/workspaces/fresh/refresh", nil)
		},
		"run_active": func(w *apptest.Weir) {
			w.Sim.SetRunStatus("db", "planning")
			w.Post("~/workspaces/db/refresh", nil).Want(200)
		},
	} {
		t.Run(code, func(t *testing.T) {
			t.Parallel()
			sim := broadEstate(t, hcpsim.Options{})
			sim.SetSharing("dns", hcpsim.Global)
			sim.SetReads("web", "dns")
			// These two are in the plan's one warning, though each step has only one of them.
			sim.SetRunStatus("app", "planning")
			sim.SetRunStatus("web", "planning")
			w := start(t, sim)
			body := planned(w, object{"intent": "narrow", "producers": "sharing:global"})
			pause := sim.PauseBefore(hcpsim.ReadWorkspace.For("net"))
			go w.Try("POST", "~/changes", body) //nolint:errcheck // The list of changes tells.
			hcpsimtest.Await(t, pause)
			arise(w)
			pause.Release()
			change := w.AwaitChange(w.Get("~/changes").JSON("items.0.id").String())
			if code == "" {
				wantOutcome(t, change, "applied", "applied", "applied")
				return
			}
			wantOutcome(t, change, "partial", "applied", "failed")
			wantError(t, change, code)
			equal(t, "the mode of net", []string{string(sim.Sharing("net"))}, "global")
		})
	}
}
