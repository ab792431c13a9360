package cli_test

import (
	"context"
	"strings"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"github.com/weir/weir/internal/hcpsim"
	"github.com/weir/weir/internal/testkit/apptest"
	"github.com/weir/weir/internal/testkit/hcpsimtest"
)

// staleChain has db stale, and app behind it. The output that changed holds a secret.
func staleChain(t *testing.T) (*hcpsimtest.Sim, serverless) {
	t.Parallel()
	sim := hcpsimtest.Start(t, hcpsim.Options{})
	sim.AddProducer("net", time.Hour, map[string]any{"id": hcpsim.Canary + "-old"})
	sim.AddFollower("db", true, "net.id")
	sim.AddFollower("app", false, "db.id")
	sim.ApplyOutputs("net", map[string]any{"id": hcpsim.Canary + "-new"})
	return sim, withoutServer(t, sim)
}

func wantWrites(t *testing.T, sim *hcpsimtest.Sim, want int) {
	t.Helper()
	if got := sim.Requests(hcpsim.Writes); len(got) != want {
		t.Errorf("want %d writes, got %v", want, got)
	}
}

func TestReplanShowsAsksAndFollows(t *testing.T) {
	sim, cli := staleChain(t)
	cli.run(2, "replan", "name:*", "--dry-run").says("db         net: id  queue a run", "runs only if an output that it uses changes: app.")
	cli.run(1, "replan", "name:*").says("no answer came, so nothing was queued", "--auto-approve")
	cli.shell = cli.typing("y\n")
	cli.run(1, "replan", "name:*").says("replan canceled: nothing was queued")
	wantWrites(t, sim, 0)

	// A server that is given plays no part.
	cli.shell = cli.typing("yes\n")
	cli.as = apptest.Client{URL: sim.URL + "/not-weir", Token: "unused"}
	got := cli.run(0, "replan", "name:*", "--apply").says("Queue these runs in acme?", "Brought up to date: db and app.", "Nothing selected is stale.")
	got.says("app: applied. 0 to add, 1 to change, 0 to destroy. " + sim.URL + "/app/acme/workspaces/app/runs/" + sim.Runs("app")[1].ID)
	if text := got.out + got.err; strings.Contains(text, "\x1b") || strings.Contains(text, hcpsim.Canary) {
		t.Errorf("the output has a terminal's code or a value:\n%s", text)
	}
	cli.run(0, "replan", "name:*").says("Nothing selected is stale.")
}

func TestReplanSaysWhatStillWaitsWhenTheTimeIsUp(t *testing.T) {
	sim, cli := staleChain(t)
	sim.OnPlan("db", func(hcpsim.Reader) hcpsim.Plan { return hcpsim.Plan{Add: 1, Destroy: 2} })
	cli.run(2, "replan", "name:*", "--auto-approve", "--timeout=1ms").says("The time is up", "Run the same command again")
	cli.watch = func(line string) {
		if strings.Contains(line, "It would destroy 2 resources.") {
			sim.DiscardRun("db")
		}
	}
	cli.run(2, "replan", "name:*", "--auto-approve", "--apply").says("db: discarded. 1 to add, 0 to change, 2 to destroy.", "Failed or discarded: db.")
}

func TestCtrlCLeavesTheRunsAlone(t *testing.T) {
	sim, cli := staleChain(t)
	sim.HoldPlans("db")
	ctx, interrupt := context.WithCancel(t.Context())
	cli.ctx, cli.watch = ctx, func(line string) {
		if strings.Contains(line, "/runs/") {
			interrupt()
		}
	}
	cli.run(2, "replan", "name:*", "--auto-approve").says("Still under way: db.", "Interrupted. The runs go on. Run the same command again")
	sim.AwaitRuns(t, "db", "applied", "planning")
	wantWrites(t, sim, 1)
}

func TestReplanAsJSON(t *testing.T) {
	sim, cli := staleChain(t)
	sim.Lock("app")
	got := gjson.Parse(cli.run(2, "replan", "name:*", "--auto-approve", "--apply", "--json").out)
	want := `["ended",false,["db","app"],["done","cannot_run"],"this_replan",1,["db"],"It is locked. Unlock it, and replan it again."]`
	path := "[outcome,finished,items.#.workspace.name,items.#.status,items.0.run.queued_by,items.0.run.changes.change,items.1.stale_from,items.1.reason]|@ugly"
	apptest.Equal(t, "the document", []string{got.Get(path).Raw}, want)
}

func TestReplanNamesWorkspacesThatRunElsewhere(t *testing.T) {
	t.Parallel()
	sim := hcpsimtest.Start(t, hcpsim.Options{})
	sim.AddProducer("net", time.Hour, map[string]any{"id": 1})
	reads := func() *hcpsim.State { return &hcpsim.State{Age: time.Minute, Reads: hcpsim.Reading("net").Reads} }
	sim.Add(hcpsim.Workspace{Name: "laptop", ExecutionMode: "local", State: reads()}, hcpsim.Workspace{Name: "imported", State: reads()})
	sim.ApplyOutputs("net", map[string]any{"id": 2})
	withoutServer(t, sim).run(0, "replan", "name:*").says("may be stale unnoticed: imported and laptop")
	withoutServer(t, sim, "--read-state").run(2, "replan", "name:*").
		says("laptop: cannot run. It uses local execution", "imported: cannot run. Upstream has no configuration", "Cannot run: ")
}

func TestReplanRefusesMistakesBeforeAnyWrite(t *testing.T) {
	sim, cli := staleChain(t)
	for want, args := range map[string][]string{
		"--parallelism is 0":        {"name:db", "--parallelism=0"},
		"--parallelism is 101":      {"name:db", "--parallelism=101"},
		"--timeout is 0s":           {"name:db", "--timeout=0"},
		"add --auto-approve":        {"name:db", "--json"},
		"A bare word":               {"db"},
		"write name:*":              {" "},
		"no workspace matches tag:": {"tag:env=prdo", "--auto-approve"},
	} {
		cli.run(1, append([]string{"replan"}, args...)...).says(want)
	}
	wantWrites(t, sim, 0)
}

func TestReplanMendsTheDemosDiamond(t *testing.T) {
	t.Parallel()
	sim := demoSim(t)
	cli := withoutServer(t, sim, "--host-aliases=app.terraform.io")
	// The run that metrics-prod triggers may plan before logging-prod has applied.
	cli.watch = func(line string) {
		if strings.Contains(line, "alerts-prod: waits for a person") {
			sim.DiscardRun("alerts-prod")
		}
	}
	cli.run(0, "replan", "project:observability", "--apply", "--auto-approve").says("Nothing selected is stale.")
	cli.run(0, "stale", "project:observability")
}
