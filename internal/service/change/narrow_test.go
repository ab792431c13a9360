package change_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/weir/weir/internal/domain/plan"
	"github.com/weir/weir/internal/hcpsim"
	"github.com/weir/weir/internal/testkit/apptest"
	"github.com/weir/weir/internal/testkit/hcpsimtest"
	"github.com/weir/weir/internal/testkit/pgtest"
)

// switches lists the changes of mode in history.
func switches(w *apptest.Weir) []string {
	return slices.DeleteFunc(w.History(), func(line string) bool { return !strings.Contains(line, "sharing_changed") })
}

func setSharing(w *apptest.Weir, body object) *apptest.Reply {
	body["acknowledge"] = plan.Codes()
	return w.Patch("~/workspaces/net/sharing", body)
}

func TestNarrowThatTheServerCannotDoIsRefusedBeforehand(t *testing.T) {
	t.Parallel()
	t.Run("no project sharing", func(t *testing.T) {
		t.Parallel()
		sim := broadEstate(t, hcpsim.Options{NoProjectSharing: true})
		w := start(t, sim)
		wantProblem(t, w.Post("~/plans", object{"intent": "narrow", "producers": "name:net", "to": "project"}), 422, "no_projects")
		wantProblem(t, setSharing(w, object{"sharing": "project"}), 422, "no_projects")
		equal(t, "writes", writes(sim))
	})
	for name, options := range map[string]hcpsim.Options{"OTF": hcpsim.OTF(), "no sharing settings": {NoConsumers: true}} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			sim := broadEstate(t, options)
			w := start(t, sim)
			change := ended(w.Client, setSharing(w, object{"sharing": "explicit", "consumers": []string{"app", "db"}}))
			wantOutcome(t, change, "failed", "failed")
			wantError(t, change, "net keeps its global sharing")
			equal(t, "writes", writes(sim))
		})
	}
}

func TestSwitchThatIsHalfHonouredIsRolledBack(t *testing.T) {
	t.Parallel()
	sim := broadEstate(t, hcpsim.Options{})
	w := start(t, sim)
	// The last fetch before the call is the last to show the attribute.
	sim.After(hcpsim.ReadWorkspace, hcpsim.Once(func() { sim.Configure(func(o *hcpsim.Options) { o.NoProjectSharing = true }) }))
	change := ended(w.Client, setSharing(w, object{"sharing": "project"}))
	wantOutcome(t, change, "failed", "rolled_back")
	wantError(t, change, "did not turn project sharing on")
	equal(t, "the mode", []string{string(sim.Sharing("net"))}, "global")
	equal(t, "history", switches(w), "weir sharing_changed net explicit", "weir sharing_changed net global")
}

func TestNarrowStaysExplicitWhenADormantConsumerCannotBeRemoved(t *testing.T) {
	t.Parallel()
	sim := broadEstate(t, hcpsim.Options{})
	sim.Grant("net", "dns")
	w := start(t, sim)
	sim.Before(hcpsim.RemoveConsumers, func(r hcpsim.Request) {
		if strings.Contains(r.Body, sim.ID("web")) {
			sim.Fail(hcpsim.RemoveConsumers, 1, hcpsim.Status(403))
		}
	})
	change := submit(w.Client, narrow("net", "app", "db"))
	wantOutcome(t, change, "partial", "failed")
	wantError(t, change, "could not remove web from its list: could not remove consumers from net")
	equal(t, "upstream", append(sim.Consumers("net"), string(sim.Sharing("net"))), "app", "db", "web", "explicit")
	equal(t, "the mirror", w.Consumers("net"), "app", "db", "web")
}

func TestReadersAreLetInWhileTheDatabaseIsDown(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		refusals int
		mode     hcpsim.Sharing
	}{"by their grants": {0, hcpsim.Explicit}, "by the old mode": {1, hcpsim.Global}} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			sim, postgres := broadEstate(t, hcpsim.Options{}), pgtest.Private(t)
			w := apptest.Start(t, apptest.Options{Sim: sim, DatabaseURL: postgres.URL})
			sim.Fail(hcpsim.AddConsumers, c.refusals, hcpsim.Status(422))
			// The call is never answered. By the time that Weir repeats it, it has noticed that the database is gone.
			pause := sim.PauseAfter(hcpsim.UpdateWorkspace)
			change := inBackground(t, w, w.Client, narrow("net", "app", "db"))
			hcpsimtest.Await(t, pause)
			postgres.Stop()
			apptest.Eventually(t, "the readers to be let in", func() bool { return sim.MayRead("app", "net") && sim.MayRead("db", "net") })
			equal(t, "the mode", []string{string(sim.Sharing("net"))}, string(c.mode))

			postgres.Start()
			apptest.Eventually(t, "the step to be resumed", func() bool { return w.Get("~/changes?status=applied").JSON("total").Int() == 1 })
			wantOutcome(t, change(), "applied", "applied")
			equal(t, "upstream", sim.Consumers("net"), "app", "db")
		})
	}
}

func TestLongNarrowDoesNotHoldUpALargerGrant(t *testing.T) {
	t.Parallel()
	sim := estate(t, hcpsim.Options{})
	var narrows, grants []plan.Step
	// There are more producers than the store lists at a time.
	for _, name := range sim.AddNumbered("svc", 34) {
		sim.SetSharing(name, hcpsim.Global)
		narrows, grants = append(narrows, narrow(name)), append(grants, grant("net", name))
	}
	w := start(t, sim)
	sim.Fail(hcpsim.ReadWorkspace.For("svc-001"), hcpsim.Always, hcpsim.Hang())
	defer sim.ClearFaults()
	go w.Try("POST", "~/changes", object{"steps": narrows}) //nolint:errcheck // The list of changes tells.
	apptest.Eventually(t, "the narrow to start", func() bool { return sim.Count(hcpsim.ReadWorkspace.For("svc-001")) > 0 })

	equal(t, "the grant", submit(w.Client, append(grants, grant("net", "app"))...).Strings("status"), "applied")
	equal(t, "the narrow", w.Get("~/changes").Strings("items.1.steps.1.status"), "pending")
}
