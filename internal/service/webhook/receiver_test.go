package webhook_test

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/weir/weir/internal/app"
	"github.com/weir/weir/internal/hcpsim"
	"github.com/weir/weir/internal/testkit/apptest"
	"github.com/weir/weir/internal/testkit/hcpsimtest"
)

func runPayload(id, trigger, status string) string {
	return fmt.Sprintf(`{"payload_version":1,"workspace_id":%q,"workspace_name":"stale-name","organization_name":"ACME",
		"notifications":[{"trigger":%q,"run_status":%q}]}`, id, trigger, status)
}

func (s server) awaitRun(workspace, status string) {
	s.t.Helper()
	apptest.Eventually(s.t, workspace+"'s run is "+status, func() bool {
		return s.Get("~/workspaces/"+workspace).JSON("run.status").String() == status
	})
}

// wantOnlyReadOfDNS has dns refreshed, behind anything stored before, and checks that upstream was asked for nothing else.
func (s server) wantOnlyReadOfDNS() {
	s.t.Helper()
	s.Post("~/workspaces/dns/refresh", nil).Want(http.StatusOK)
	for _, r := range s.Sim.Requests(hcpsim.Everything) {
		if !strings.Contains(r.Path, s.Sim.ID("dns")) && !strings.HasSuffix(r.Path, "/dns") {
			s.t.Errorf("upstream got %s %s", r.Method, r.Path)
		}
	}
}

func TestABadSignatureCausesNoUpstreamRequest(t *testing.T) {
	t.Parallel()
	s := start(t, apptest.Options{})
	body := runPayload(s.Sim.ID("net"), "run:completed", "applied")
	good := hcpsim.Sign(s.secret(), []byte(body))
	s.Sim.ResetRequests()

	for name, signature := range map[string]string{
		"missing":          "",
		"another secret":   hcpsim.Sign("another", []byte(body)),
		"no secret":        hcpsim.Sign("", []byte(body)),
		"another body":     hcpsim.Sign(s.secret(), []byte(body+"\n")),
		"cut short":        good[:64],
		"followed by junk": good + "zz",
		"with a prefix":    "sha512=" + good,
	} {
		equal(t, name, s.post(body, signature), http.StatusUnauthorized)
	}
	equal(t, "an admin's token in its place", s.Post("/webhooks/hcp", body).Want(http.StatusUnauthorized).Code(), "bad_signature")
	s.wantOnlyReadOfDNS()
}

func TestDeliveriesThatNameNoWorkspaceOfOursCauseNoUpstreamRequest(t *testing.T) {
	t.Parallel()
	s := start(t, apptest.Options{})
	s.Sim.ResetRequests()

	for body, want := range map[string]int{
		`{"payload_version":1,"notification_configuration_id":"nc-new","run_id":null,"workspace_id":null,"workspace_name":null,
			"organization_name":null,"notifications":[{"trigger":"verification","run_status":null}]}`: http.StatusOK,
		`{"organization_name":"other","workspace_id":"ws-1"}`:       http.StatusOK,
		`{"organization_name":"acme","workspace_name":"../x"}`:      http.StatusOK,
		`{"organization_name":"acme","workspace_name":"a\u0000"}`:   http.StatusOK,
		`{"organization_name":7,"workspace_id":[],"details":"new"}`: http.StatusOK,
		`{"organization_name":"acme"`:                               http.StatusBadRequest,
		`null`:                                                      http.StatusBadRequest,
		``:                                                          http.StatusBadRequest,
		strings.Repeat(" ", 1<<20) + "{}":                           http.StatusRequestEntityTooLarge,
	} {
		equal(t, fmt.Sprintf("%.60s", body), s.deliver(body), want)
	}
	s.wantOnlyReadOfDNS()
}

func TestEveryFormOfPayloadHasItsWorkspaceReadAgain(t *testing.T) {
	t.Parallel()
	s := start(t, apptest.Options{})
	s.Sim.AddNotification("cart", hcpsim.Notification{
		Name: "by hand", URL: s.URL + "/webhooks/hcp", Token: s.secret(), Enabled: true, Triggers: []string{"assessment:drifted"},
	})
	s.Sim.AddNotification("dns", hcpsim.Notification{
		Name: "by hand", URL: s.URL + "/webhooks/hcp", Token: s.secret(), Enabled: true, Triggers: []string{"workspace:auto_destroy_reminder"},
	})
	names := []string{"api", "cart", "dns", "net", "web"}
	for _, name := range names {
		s.Sim.SetRunStatus(name, "planning")
	}

	// The payloads say applied, which is not believed.
	equal(t, "version 1", s.deliver(runPayload(s.Sim.ID("api"), "run:completed", "applied")), http.StatusOK)
	equal(t, "an unknown trigger", s.deliver(runPayload(s.Sim.ID("net"), "run:teleported", "applied")), http.StatusOK)
	equal(t, "version 2 with an id", s.Sim.Notify("cart", "assessment:drifted")[0].Status, http.StatusOK)
	equal(t, "version 2 with a name alone", s.Sim.Notify("dns", "workspace:auto_destroy_reminder")[0].Status, http.StatusOK)
	equal(t, "fields of new types", s.deliver(`{"payload_version":{},"details":[1],"workspace_name":"web","organization_name":"acme"}`), http.StatusOK)

	for _, name := range names {
		s.awaitRun(name, "planning")
	}
}

func TestAFinishedApplyInANewWorkspaceBringsItAndItsReads(t *testing.T) {
	t.Parallel()
	s := start(t, apptest.Options{})
	s.install("name:*")
	s.Sim.Add(hcpsim.Workspace{Name: "search", Project: "shop", State: hcpsim.Reading("net")})
	s.Sim.ResetRequests()

	readsOf := func(producer string) func() bool {
		return func() bool {
			return slices.Contains(s.Get("~/edges?kind=read&select=name:"+producer).Strings("items.#.consumer.name"), "search")
		}
	}
	s.Sim.FinishRun("search")
	apptest.Eventually(t, "the new workspace's read shows", readsOf("net"))
	s.Sim.SetReads("search", "net", "dns")
	s.Sim.FinishRun("search")
	apptest.Eventually(t, "its next read shows", readsOf("dns"))

	equal(t, "walks of the workspace list", s.Sim.Count(hcpsim.ListWorkspaces), 0)
}

func TestTheAnswerDoesNotWaitForTheReadAndNoDeliveryDuringItIsLost(t *testing.T) {
	t.Parallel()
	s := start(t, apptest.Options{})
	s.install("name:*")
	s.Sim.ResetRequests()
	read := s.Sim.PauseAfter(hcpsim.ReadWorkspace.For("net"))

	equal(t, "the first answer", s.Sim.AdvanceRun("net", "applying")[0].Status, http.StatusOK)
	hcpsimtest.Await(t, read)
	for range 50 {
		equal(t, "an answer during the read", s.Sim.AdvanceRun("net", "applied")[0].Status, http.StatusOK)
	}
	read.Release()

	s.awaitRun("net", "applied")
	equal(t, "reads", s.Sim.Count(hcpsim.ReadWorkspace), 2)
}

func TestABurstMergesHoweverQuickUpstreamIs(t *testing.T) {
	t.Parallel()
	s := start(t, apptest.Options{})
	s.install("name:*")
	s.Sim.ResetRequests()

	began := time.Now()
	for range 49 {
		s.Sim.AdvanceRun("net", "applying")
	}
	s.Sim.AdvanceRun("net", "applied")
	s.awaitRun("net", "applied")

	if reads, most := s.Sim.Count(hcpsim.ReadWorkspace), 2+int(time.Since(began)/(300*time.Millisecond)); reads > most {
		t.Errorf("50 deliveries in %v made %d reads, want at most %d", time.Since(began), reads, most)
	}
}

func TestRepeatsAndReorderingAreHarmless(t *testing.T) {
	t.Parallel()
	s := start(t, apptest.Options{Sim: newSim(t, hcpsim.Options{RepeatDeliveries: true})})
	s.install("name:*")
	early := s.Sim.AdvanceRun("net", "planning")[0]
	s.Sim.Grant("net", "web")
	s.Sim.FinishRun("net")
	s.awaitRun("net", "applied")

	equal(t, "the late delivery", s.deliver(string(early.Payload)), http.StatusOK)

	equal(t, "the run", s.Post("~/workspaces/net/refresh", nil).JSON("run.status").String(), "applied")
	equal(t, "events of the grant", s.eventCount("grant_added"), 1)
}

func TestADiscardedRunIsNoFailure(t *testing.T) {
	t.Parallel()
	s := start(t, apptest.Options{})
	s.install("name:*")
	for name, status := range map[string]string{"net": "discarded", "dns": "canceled", "web": "errored"} {
		s.Sim.AdvanceRun(name, status)
		s.awaitRun(name, status)
		equal(t, status+" is a failure", s.Get("~/workspaces/"+name).JSON("run.failed").Raw, fmt.Sprint(status == "errored"))
	}
}

func TestAnAnsweredDeliveryOutlivesItsServer(t *testing.T) {
	t.Parallel()
	first := start(t, apptest.Options{})
	first.Sim.SetRunStatus("net", "errored")
	read := first.Sim.PauseBefore(hcpsim.ReadWorkspace.For("net"))
	equal(t, "the answer", first.deliver(runPayload(first.Sim.ID("net"), "run:errored", "errored")), http.StatusOK)
	hcpsimtest.Await(t, read)
	first.Stop()

	start(t, apptest.Options{Sim: first.Sim, DatabaseURL: first.DatabaseURL}).awaitRun("net", "errored")
}

func TestTheSecretIsGeneratedOnceUnlessItIsSet(t *testing.T) {
	t.Parallel()
	first := start(t, apptest.Options{})
	replica := apptest.Options{Sim: first.Sim, DatabaseURL: first.DatabaseURL}
	generated := first.secret()
	if len(generated) < 32 || generated == start(t, apptest.Options{}).secret() {
		t.Errorf("the secret %q is short, or another database has it too", generated)
	}
	equal(t, "a replica's secret", start(t, replica).secret(), generated)

	replica.Configure = func(c *app.Config) { c.WebhookSecret = "set-by-the-admin" }
	set := start(t, replica)
	equal(t, "signed with the setting", set.post("{}", hcpsim.Sign("set-by-the-admin", []byte("{}"))), http.StatusOK)
	equal(t, "signed with the stored secret", set.post("{}", hcpsim.Sign(generated, []byte("{}"))), http.StatusUnauthorized)
	if strings.Contains(first.Logs(), generated) || strings.Contains(set.Logs(), "set-by-the-admin") {
		t.Error("a secret is in the log")
	}
}
