package provider_test

import (
	"net/http"
	"testing"

	"github.com/weir/weir/internal/domain/rights"
	"github.com/weir/weir/internal/hcpsim"
	"github.com/weir/weir/internal/testkit/apptest"
)

func start(t *testing.T) *apptest.Weir {
	sim := apptest.SimWith(t, hcpsim.Options{}, "net", "app", "web", "other")
	sim.Grant("net", "other")
	return apptest.Start(t, apptest.Options{Sim: sim})
}

func wantConsumers(t *testing.T, w *apptest.Weir, producer string, consumers ...string) {
	t.Helper()
	apptest.Equal(t, "the consumers of "+producer, w.Sim.Consumers(producer), consumers...)
}

func TestAGrantFollowsItsWorkspaces(t *testing.T) {
	t.Parallel()
	w := start(t)
	m := newModule(t, "terraform", w.Client)
	m.code(grant("a", "NET", w.Sim.ID("app"), `reason = "needs the VPC"`))
	m.apply(0).says("1 added", "!Warning")
	wantConsumers(t, w, "net", "app", "other")
	apptest.Equal(t, "the event", w.Get("~/events").Strings("items.0.[action,reason]"), "grant_added", "needs the VPC")

	w.Sim.ResetRequests()
	m.plan(0)
	if n := w.Sim.Count(hcpsim.Everything); n > 0 {
		t.Errorf("a refresh made %d upstream calls", n)
	}

	t.Log("A rename is no drift, and the new name writes nothing.")
	w.Sim.Rename("net", "network")
	w.Sync()
	m.plan(0)
	m.code(grant("a", "network", "app"))
	m.apply(0).says("0 added, 1 changed, 0 destroyed", "!Warning")
	if n := w.Sim.Count(hcpsim.Writes); n > 0 {
		t.Errorf("%d writes were sent", n)
	}

	t.Log("A grant that is removed outside is drift.")
	w.Sim.Revoke("network", "app")
	w.Sync()
	m.apply(0).says("1 added")

	t.Log("Another consumer takes the place of the first. Then the grant moves to another resource.")
	m.code(grant("a", "network", "web"))
	m.apply(0)
	wantConsumers(t, w, "network", "other", "web")
	m.code(grant("b", "network", "web"))
	m.apply(0).says("1 added, 0 changed, 1 destroyed")
	wantConsumers(t, w, "network", "other", "web")

	t.Log("A workspace that is deleted takes its grant with it, whether or not Weir has noticed.")
	w.Sim.Delete("web")
	m.code("")
	m.apply(0).says("1 destroyed")
	m.code(grant("c", "network", "app"))
	m.apply(0)
	w.Sim.Delete("app")
	w.Sim.AddWorkspaces("app")
	w.Sync()
	m.apply(0).says("1 added")
	wantConsumers(t, w, "network", "app", "other")
}

func TestAGrantIsAdoptedImportedAndDestroyed(t *testing.T) {
	t.Parallel()
	w := start(t)
	w.Sim.SetReads("other", "net")
	w.Sim.Grant("net", "web")
	w.Sync()
	m := newModule(t, "terraform", w.Client)
	m.code(grant("a", "net", "other") + grant("b", "net", "web"))
	m.run(1, "import", "weir_grant.b", "net").says("producer/consumer")
	m.run(1, "import", "weir_grant.b", "net/app").says("no such grant")
	m.run(0, "import", "weir_grant.b", "net/web")
	m.apply(0).says("Adopting the grant for other to read net", "1 added, 0 changed")
	if n := w.Sim.Count(hcpsim.Writes); n > 0 {
		t.Errorf("%d writes were sent", n)
	}
	m.code(grant("b", "net", "web"))
	m.with("TFC_WORKSPACE_NAME=app").apply(1).says("The apply will stop here", "other is still seen to read net")
	wantConsumers(t, w, "net", "other", "web")
	m.apply(0).says("This plan ends the grant for other to read net", "other reads net at data.terraform_remote_state.net", "1 destroyed")
	wantConsumers(t, w, "net", "web")
}

func TestAPlanShowsWhatWeirWouldSay(t *testing.T) {
	t.Parallel()
	w := start(t)
	w.Sim.SetState("other", hcpsim.State{Owns: []string{"web"}})
	w.Sim.SetSharing("other", hcpsim.Global)
	w.Sync()
	w.Put("~/rules", "forbid \"no\" {\nproducers { names = [\"net\"] }\nconsumers { names = [\"app\"] }\n}\n").Want(http.StatusOK)
	m := newModule(t, "terraform", w.Client)

	m.code(grant("a", "acme/net", "", `approval_timeout = "5"`, `acknowledge = ["managed"]`) + grant("b", "net", "Net"))
	m.run(1, "validate").says("Invalid producer", "Invalid consumer", "Invalid approval_timeout", "Use managed_elsewhere", "can always read its own state")
	m.code(grant("a", "net", "app"))
	m.plan(1).says(`The rule "no" forbids app to read net`)
	m.code(grant("a", "nett", "app"))
	m.apply(1).says("A workspace does not exist yet", `Error: Cannot allow app to read nett`, `There is no workspace "nett"`)
	m.code(grant("a", "web", "app"))
	m.apply(1).says("Warning: Weir warns against", `add "managed_elsewhere" to the resource's acknowledge`)
	wantConsumers(t, w, "web")
	m.code(grant("a", "web", "app", `acknowledge = ["managed_elsewhere"]`) + grant("b", "other", "app"))
	m.apply(0).says("2 added", "through global sharing")
	wantConsumers(t, w, "web", "app")

	w.Sim.SetSharing("other", hcpsim.Explicit)
	w.Sync()
	m.apply(0).says("1 added")
	wantConsumers(t, w, "other", "app")
}

func TestAServerThatCannotAnswerDropsNothingFromState(t *testing.T) {
	t.Parallel()
	w := start(t)
	m := newModule(t, "terraform", w.Client).with("WEIR_ORG=acme")
	m.code(grant("a", "net", "app"))
	m.apply(0)

	stranger := w.NewToken(rights.Role{Name: rights.Viewer, Org: "elsewhere"})
	m.with("WEIR_TOKEN=weir_mistyped").apply(1).says("Weir refused the provider's token", "not known to Weir")
	m.with("WEIR_TOKEN=" + stranger.Token).apply(1).says("viewer role")
	m.with("WEIR_TOKEN=").apply(1).says("has no token")
	m.with("WEIR_ORG=acne").apply(1).says(`organization named "acne"`)
	m.with("WEIR_URL=" + w.Sim.URL).apply(1).says("not as Weir's API does")

	// A server on a new database knows no workspace until its first sync.
	mend := w.Sim.Fail(hcpsim.ListWorkspaces, hcpsim.Always, hcpsim.Status(http.StatusForbidden))
	fresh := apptest.Start(t, apptest.Options{Sim: w.Sim, NoWait: true})
	apptest.Eventually(t, "the organization", func() bool { return fresh.Get("~").Status == http.StatusOK })
	m.with("WEIR_URL=" + fresh.URL).plan(0)
	mend()
	fresh.Stop()
	m.with("WEIR_URL="+fresh.URL).apply(1).says("No answer from Weir at "+fresh.URL, "connection refused")
	m.plan(0)
}

func TestAViewerProposesAndWaits(t *testing.T) {
	t.Parallel()
	w := start(t)
	m := newModule(t, "terraform", w.NewToken(rights.Role{Name: rights.Viewer, Org: "acme"}))
	decide := func(verb string, body map[string]string) func() {
		done := make(chan struct{})
		go func() {
			defer close(done)
			var id string
			apptest.Eventually(t, "a proposal", func() bool {
				id = w.Get("~/changes?status=proposed").JSON("items.0.id").String()
				return id != "" || t.Failed()
			})
			w.Post("~/changes/"+id+"/"+verb, body)
		}()
		return func() { <-done }
	}
	m.code(grant("a", "net", "app", `approval_timeout = "2m"`))
	wait := decide("reject", map[string]string{"reason": "use the API"})
	m.apply(1).says(`rejected by admin with the reason "use the API"`)
	wait()
	wait = decide("approve", map[string]string{})
	m.apply(0)
	wait()
	wantConsumers(t, w, "net", "app", "other")

	m.code("")
	wait = decide("approve", map[string]string{})
	m.apply(0).says("1 destroyed")
	wait()
	wantConsumers(t, w, "net", "other")
}
