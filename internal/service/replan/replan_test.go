package replan_test

import (
	"fmt"
	"math/rand/v2"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/weir/weir/internal/domain/topology"
	"github.com/weir/weir/internal/hcpsim"
)

const all = "name:*"

func TestADiamondRunsOnceAndInOrder(t *testing.T) {
	e := diamond(t)
	equal(t, "the turns", e.replan(all, nil).statuses(), map[string]string{"left": "done", "right": "done", "app": "done"})
	for _, producer := range []string{"left", "right"} {
		if e.queued("app")[0].CreatedAt.Before(e.queued(producer)[0].EndedAt) {
			t.Errorf("app was queued before %s had ended", producer)
		}
	}
	equal(t, "again", e.replan(all, nil).statuses(), map[string]string{})
	equal(t, "runs queued", len(e.Requests(hcpsim.CreateRun)), 3)
	equal(t, "run lists", e.Count(hcpsim.ListRuns), 0)
	for _, request := range e.Requests(hcpsim.CreateRun) {
		equal(t, "auto-apply is off", strings.Contains(request.Body, `"auto-apply":false`), true)
	}
}

func TestWithoutApplyAPersonDecides(t *testing.T) {
	e := diamond(t)
	e.apply = false
	got := e.replan(all, func(ts turns) bool {
		if ts.is("left", topology.TurnNeedsAPerson) && ts.is("right", topology.TurnNeedsAPerson) {
			e.ConfirmRun("left")
			e.DiscardRun("right")
		}
		return false
	})
	equal(t, "the turns", got.statuses(), map[string]string{"left": "done", "right": "failed", "app": "held"})
	equal(t, "confirmations and runs of app", e.Count(hcpsim.ConfirmRun)+len(e.queued("app")), 0)
}

func TestAFailureHoldsAStaleGrandchild(t *testing.T) {
	for name, plan := range map[string]hcpsim.Plan{"plan": {Fails: true}, "apply": {Change: 1, ApplyFails: true}} {
		t.Run(name, func(t *testing.T) {
			e := newEstate(t)
			e.AddFollower("parent", true, "net.id")
			e.AddFollower("child", true, "parent.id")
			e.AddFollower("grandchild", true, "child.id", "net.id")
			e.AddFollower("cousin", true, "net.id")
			e.change("id")
			e.plans("parent", plan)
			equal(t, "the turns", e.replan(all, nil).statuses(), map[string]string{"parent": "failed", "child": "held", "grandchild": "held", "cousin": "done"})
			equal(t, "runs queued", e.Count(hcpsim.CreateRun), 2)
		})
	}
}

func TestAMaskedSecretGetsOneRunAndNoMore(t *testing.T) {
	for name, value := range map[string]string{"changed": "second", "the same": "first"} {
		t.Run(name, func(t *testing.T) {
			e := newEstate(t)
			e.AddFollower("app", true, "net.password")
			e.ApplyOutputs("net", map[string]any{"password": hcpsim.Sensitive{Value: value}})
			equal(t, "the turns", e.replan(all, nil).statuses(), map[string]string{"app": "done"})
			equal(t, "again", e.replan(all, nil).statuses(), map[string]string{})
			equal(t, "runs queued", e.Count(hcpsim.CreateRun), 1)
		})
	}
}

func TestApplyLeavesTheseToAPerson(t *testing.T) {
	for why, arrange := range map[string]func(*estate){
		"It would destroy 1 resource": func(e *estate) { e.plans("app", hcpsim.Plan{Destroy: 1}) },
		"It needs an override":        func(e *estate) { e.plans("app", hcpsim.Plan{Add: 1, NeedsOverride: true}) },
		"It needed an override": func(e *estate) {
			e.plans("app", hcpsim.Plan{Add: 1, NeedsOverride: true})
			e.replan(all, until("app", topology.TurnNeedsAPerson))
			e.OverrideRun("app")
		},
		"Its code has not been applied before": func(e *estate) {
			e.PushCode("app", *e.CodeUsing("net.id"))
			e.SetRunStatus("app", "discarded")
		},
		"Somebody else queued it": func(e *estate) { e.QueueRun("app", hcpsim.RunRequest{Message: "Queued by weir replan"}) },
		"could not confirm":       func(e *estate) { e.Fail(hcpsim.ConfirmRun, hcpsim.Always, hcpsim.Status(http.StatusNotFound)) },
	} {
		t.Run(why, func(t *testing.T) {
			e := single(t)
			arrange(e)
			wantTurn(t, e.replan(all, until("app", topology.TurnNeedsAPerson))["app"], topology.TurnNeedsAPerson, why)
			equal(t, "the serial", e.StateSerial("app"), 1)
		})
	}
}

func TestCodeCountsAsAppliedAfterALaterRunFailed(t *testing.T) {
	e := single(t)
	e.AddRun("app", hcpsim.RunRequest{}, "errored", 0)
	wantTurn(t, e.replan(all, nil)["app"], topology.TurnDone, "")
}

func TestWhatCannotRunIsNamed(t *testing.T) {
	for why, arrange := range map[string]func(*estate){
		"It is locked":                   func(e *estate) { e.Lock("app") },
		"An organization token":          func(e *estate) { e.token = e.AddToken(hcpsim.Token{Kind: hcpsim.OrganizationToken}) },
		"may not queue runs":             func(e *estate) { e.token = e.AddToken(hcpsim.Token{ReadState: []string{hcpsim.All}}) },
		"could not queue a run":          func(e *estate) { e.Fail(hcpsim.CreateRun, 1, hcpsim.Status(http.StatusUnprocessableEntity)) },
		"workspace that is not selected": func(*estate) {},
	} {
		t.Run(why, func(t *testing.T) {
			e := newEstate(t)
			selector := all
			e.AddFollower("db", true, "net.zone")
			e.AddFollower("app", true, "net.id", "db.id")
			e.AddFollower("web", true, "app.id", "net.id")
			e.change("id")
			if strings.Contains(why, "not selected") {
				e.change("zone")
				selector = "name:app,web"
			}
			arrange(e)
			got := e.replan(selector, nil)
			wantTurn(t, got["app"], topology.TurnCannotRun, why)
			equal(t, "runs", len(e.queued("app"))+len(e.queued("web")), 0)
		})
	}
}

func TestStartedAgainItQueuesNoneTwice(t *testing.T) {
	e := diamond(t)
	release := e.HoldPlans("left")
	e.replan(all, until("right", topology.TurnDone))
	got := e.replan(all, once("left", topology.TurnRunning, func(turn topology.Turn) {
		equal(t, "whose run it is", turn.Run.QueuedBy, topology.ByEarlierReplan)
		release()
	}))
	equal(t, "the turns", got.statuses(), map[string]string{"left": "done", "app": "done"})
	equal(t, "runs queued", e.Count(hcpsim.CreateRun), 3)
}

func TestARunPendingBehindAnothersIsFound(t *testing.T) {
	e := single(t)
	e.plans("app", hcpsim.Plan{Change: 1})
	e.QueueRun("app", hcpsim.RunRequest{Targets: []string{"terraform_data.own"}})
	e.QueueRun("app", hcpsim.RunRequest{AutoApply: true})
	e.AwaitRuns(t, "app", "applied", "planned", "pending")
	discardFirst := once("app", topology.TurnNeedsAPerson, func(topology.Turn) {
		// The second run is not the workspace's current one until it starts.
		e.Configure(func(o *hcpsim.Options) { o.RunStep = time.Hour })
		e.DiscardRun("app")
	})
	got := e.replan(all, func(ts turns) bool {
		return discardFirst(ts) || ts["app"].Run != nil && ts["app"].Run.Status == "pending"
	})
	equal(t, "the run that it waits for", got["app"].Run.ID, e.Runs("app")[2].ID)
	equal(t, "runs queued", e.Count(hcpsim.CreateRun), 0)
}

func TestATriggersRunIsTakenUp(t *testing.T) {
	e := newEstate(t)
	e.AddFollower("db", true, "net.id")
	e.AddFollower("app", true, "db.id")
	e.AddFollower("web", true, "app.id")
	e.AddTrigger("db", "app")
	e.change("id")
	got := e.replan(all, nil)
	equal(t, "the turns", got.statuses(), map[string]string{"db": "done", "app": "done", "web": "done"})
	equal(t, "who ran app", got["app"].Run.QueuedBy, topology.ByTrigger)
	equal(t, "the runs of app", e.RunStatuses("app"), []string{"applied", "applied"})
}

func TestATriggersRunThatPlannedTooEarlyIsNotConfirmed(t *testing.T) {
	e := diamond(t)
	e.AddTrigger("left", "app")
	release, discarded := e.HoldPlans("right"), false
	got := e.replan(all, func(ts turns) bool {
		if run := ts["app"].Run; run != nil && run.Waits() {
			release()
		}
		if ts.is("app", topology.TurnNeedsAPerson) && !discarded {
			wantTurn(t, ts["app"], topology.TurnNeedsAPerson, "It planned before right finished")
			discarded = e.DiscardRun("app")
		}
		return false
	})
	wantTurn(t, got["app"], topology.TurnDone, "")
	equal(t, "the runs of app", e.RunStatuses("app"), []string{"applied", "discarded", "applied"})
}

func TestALostReplyQueuesNoSecondRun(t *testing.T) {
	for name, c := range map[string]struct {
		fault hcpsim.Fault
		want  topology.TurnStatus
		posts int
	}{
		"dropped after the run was made": {hcpsim.AfterWrite(hcpsim.Drop()), topology.TurnDone, 1},
		"a 502 after it":                 {hcpsim.AfterWrite(hcpsim.HTMLPage(http.StatusBadGateway)), topology.TurnDone, 1},
		"cut short":                      {hcpsim.Truncate(), topology.TurnDone, 1},
		"no document":                    {hcpsim.AfterWrite(hcpsim.Body(http.StatusCreated, "{}")), topology.TurnDone, 1},
		"dropped before it":              {hcpsim.Drop(), topology.TurnCannotRun, 1},
		"a 429, which did nothing":       {hcpsim.TooManyRequests("0.01"), topology.TurnDone, 2},
	} {
		t.Run(name, func(t *testing.T) {
			e := single(t)
			e.Fail(hcpsim.CreateRun, 1, c.fault)
			wantTurn(t, e.replan(all, nil)["app"], c.want, "")
			equal(t, "requests to queue", e.Count(hcpsim.CreateRun), c.posts)
		})
	}
	t.Run("carried out late", func(t *testing.T) {
		e := single(t)
		late := e.Postpone(hcpsim.CreateRun, 1)
		wantTurn(t, e.replan(all, once("app", topology.TurnRunning, func(topology.Turn) { late.Land() }))["app"], topology.TurnDone, "")
		equal(t, "runs", len(e.queued("app")), 1)
	})
}

func TestPassingFaultsAreOutlasted(t *testing.T) {
	e := diamond(t)
	e.Fail(hcpsim.ConfirmRun, 1, hcpsim.AfterWrite(hcpsim.Drop()))
	e.Fail(hcpsim.ConfirmRun, 1, hcpsim.Status(http.StatusBadGateway))
	e.Fail(hcpsim.ReadRun, 4, hcpsim.Status(http.StatusServiceUnavailable))
	e.Fail(hcpsim.ReadWorkspace.For("left"), 4, hcpsim.Status(http.StatusServiceUnavailable))
	equal(t, "the turns", e.replan(all, nil).statuses(), map[string]string{"left": "done", "right": "done", "app": "done"})
	equal(t, "runs queued", e.Count(hcpsim.CreateRun), 3)
}

func TestAWorkspaceThatIsDeletedMeanwhileStopsOnlyWhatIsBehindIt(t *testing.T) {
	e := diamond(t)
	e.HoldPlans("left")
	got := e.replan(all, once("left", topology.TurnRunning, func(topology.Turn) { e.Delete("left") }))
	equal(t, "the turns", got.statuses(), map[string]string{"left": "failed", "right": "done", "app": "held"})
	wantTurn(t, got["left"], topology.TurnFailed, "could not read run")
}

func TestASmallSelectionFetchesOnlyWhatIsAboveIt(t *testing.T) {
	e := diamond(t)
	wantTurn(t, e.replan("name:left", nil)["left"], topology.TurnDone, "")
	equal(t, "lists of triggers", e.Count(hcpsim.ListTriggers), 2)
}

// The model of the domain's tests leaves out the service: this has the same estates go through it, with a restart.
func TestRandomEstatesEndCurrent(t *testing.T) {
	for seed := range uint64(8) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			e, random := newEstate(t), rand.New(rand.NewPCG(seed, 0))
			names := []string{"net"}
			for i := range 10 {
				name, first, second := fmt.Sprint("w", i), names[random.IntN(len(names))], names[random.IntN(len(names))]
				e.AddFollower(name, random.IntN(4) > 0, first+".id", second+".id")
				if random.IntN(3) == 0 {
					e.AddTrigger(first, name)
				}
				names = append(names, name)
			}
			e.change("id")
			discardEarly := func(ts turns) bool {
				for name, turn := range ts {
					if turn.Status == topology.TurnNeedsAPerson && e.isCurrentRun(name, turn.Run.ID) {
						wantTurn(t, turn, topology.TurnNeedsAPerson, "It planned before")
						e.DiscardRun(name)
					}
				}
				return false
			}
			stopAt := time.Now().Add(time.Duration(random.IntN(300)) * time.Millisecond)
			e.replan(all, func(ts turns) bool { return discardEarly(ts) || time.Now().After(stopAt) })
			for name, turn := range e.replan(all, discardEarly) {
				equal(t, name+" is unfinished", turn.Unfinished(), false)
			}
			for _, name := range names[1:] {
				if runs := e.queued(name); len(runs) > 1 || len(runs) == 1 && runs[0].Status != "applied" {
					t.Errorf("%s was queued twice, or for nothing: %+v", name, runs)
				}
				before := e.RunStatuses(name)
				e.QueueRun(name, hcpsim.RunRequest{})
				e.AwaitRuns(t, name, append(before, "planned_and_finished")...)
			}
		})
	}
}

func (e *estate) isCurrentRun(name, id string) bool {
	for _, run := range e.Runs(name) {
		if run.EndedAt.IsZero() {
			return run.ID == id
		}
	}
	return false
}
