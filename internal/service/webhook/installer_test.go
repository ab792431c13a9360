package webhook_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/weir/weir/internal/app"
	"github.com/weir/weir/internal/domain/rights"
	"github.com/weir/weir/internal/hcpsim"
	"github.com/weir/weir/internal/testkit/apptest"
	"github.com/weir/weir/internal/testkit/hcpsimtest"
)

func contains(t *testing.T, text, want string) {
	t.Helper()
	if !strings.Contains(text, want) {
		t.Errorf("%q does not say %q", text, want)
	}
}

func TestInstallGoesByProjectWhereOneIsSelectedWhole(t *testing.T) {
	t.Parallel()
	s := start(t, apptest.Options{})
	before := s.coverage()
	equal(t, "the URL", before.JSON("url").String(), s.URL+"/webhooks/hcp")
	contains(t, before.JSON("notes").Raw, "at most 20")
	contains(t, before.JSON("notes").Raw, "Organization tokens cannot")

	c := s.install("name:dns,net,web")

	s.wantStatuses("uncovered", "uncovered", "covered", "covered", "covered")
	equal(t, "via", c.Strings("items.#.via"), []string{"", "", "project", "project", "workspace"})
	equal(t, "covered", c.JSON("covered").Int(), 3)
	equal(t, "covered in a selection", s.Get(selecting("project:shop")).JSON("[covered,total]").Raw, "[1,3]")
	equal(t, "configurations made", s.Sim.Count(createConfiguration), 2)
	s.wantNotified("dns", "net", "web")
	events := s.Get("~/events")
	equal(t, "the project's event", events.JSON(`items.#(after=="project platform").action`).String(), "webhook_installed")
	equal(t, "the workspace's actor", events.JSON(`items.#(producer.name=="web").actor`).String(), s.Get("/api/v1/me").JSON("name").String())
}

func TestInstallGoesByWorkspaceWhereProjectsCannotBeCovered(t *testing.T) {
	t.Parallel()
	for name, options := range map[string]hcpsim.Options{
		"no project notifications": {NoProjectNotifications: true},
		"no projects":              hcpsim.OlderEnterprise(),
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := start(t, apptest.Options{Sim: newSim(t, options)})

			c := s.install("name:*")
			equal(t, "done, failed and total", c.JSON("[job.done,job.failed,job.total]").Raw, "[5,0,5]")
			equal(t, "by workspace", c.JSON(`items.#(via=="workspace")#|#`).Int(), 5)
			s.wantNotified("api", "cart", "dns", "net", "web")

			equal(t, "failed removals", s.remove("name:*").JSON("job.failed").Int(), 0)
			s.wantNotified()
		})
	}
}

func TestAJobShowsItsProgress(t *testing.T) {
	t.Parallel()
	s := start(t, apptest.Options{})
	s.install("project:platform")
	held := s.Sim.PauseBefore("POST /workspaces/{cart}/notification-configurations")

	equal(t, "running", s.Put(selecting("name:api,cart"), nil).Want(http.StatusAccepted).JSON("job.running").Bool(), true)
	apptest.Eventually(t, "one of two is done", func() bool { return s.coverage().JSON("[job.done,job.total]").Raw == "[1,2]" })
	s.wantStatuses("covered", "installing", "covered", "covered", "uncovered")

	held.Release()
	equal(t, "the end", s.awaitJob().JSON("[job.done,job.total]").Raw, "[2,2]")
}

func TestARepeatWritesNothing(t *testing.T) {
	t.Parallel()
	s := start(t, apptest.Options{})
	s.install("name:dns,net,web")
	s.Sim.ResetRequests()
	s.install("name:dns,net,web")
	s.install("name:net")
	equal(t, "writes of repeated installs", s.Sim.Count(hcpsim.Writes), 0)
	equal(t, "events of installs", s.eventCount("webhook_installed"), 2)

	s.remove("name:*")
	s.remove("name:*")
	equal(t, "writes of two removals", s.Sim.Count(hcpsim.Writes), 2)
	equal(t, "events of removals", s.eventCount("webhook_removed"), 2)
	s.wantStatuses("uncovered", "uncovered", "uncovered", "uncovered", "uncovered")
}

func TestOtherConfigurationsAreNeverTouched(t *testing.T) {
	t.Parallel()
	s := start(t, apptest.Options{})
	ours := s.URL + "/webhooks/hcp"
	s.Sim.AddNotification("web", hcpsim.Notification{Name: "Weir", URL: "https://staging.example.com/webhooks/hcp"})
	s.Sim.AddNotification("web", hcpsim.Notification{Name: "by hand", URL: ours})
	s.Sim.AddNotification("web", hcpsim.Notification{Name: "Weir", URL: ours, Destination: "slack"})
	others := s.Sim.Notifications("web")

	s.install("name:web")
	equal(t, "the others after installing", s.Sim.Notifications("web")[:3], others)
	s.wantNotified("web")

	s.remove("name:*")
	equal(t, "all that is left", s.Sim.Notifications("web"), others)
}

func TestInstallMendsWhatAnotherDatabaseLeft(t *testing.T) {
	t.Parallel()
	s := start(t, apptest.Options{})
	for _, name := range []string{"web", "web", "cart"} {
		s.Sim.AddNotification(name, hcpsim.Notification{Name: "Weir", URL: s.URL + "/webhooks/hcp", Token: "lost"})
	}

	s.install("name:web")
	s.remove("name:cart")

	equal(t, "configurations of web", len(s.Sim.Notifications("web")), 1)
	equal(t, "configurations of cart", len(s.Sim.Notifications("cart")), 0)
	s.wantNotified("web")
}

func TestANewURLAndSecretShowAsOutdatedUntilInstalledAgain(t *testing.T) {
	t.Parallel()
	old := start(t, apptest.Options{})
	old.install("name:dns,net,web")
	old.Stop()
	s := start(t, apptest.Options{Sim: old.Sim, DatabaseURL: old.DatabaseURL, Configure: func(c *app.Config) { c.WebhookSecret = "rotated" }})
	s.wantStatuses("uncovered", "uncovered", "outdated", "outdated", "outdated")

	s.install("name:dns,net,web")

	s.wantStatuses("uncovered", "uncovered", "covered", "covered", "covered")
	s.wantNotified("dns", "net", "web")
	equal(t, "configurations ever made", s.Sim.Count(createConfiguration), 2)
}

func TestRemovingPartOfAProjectKeepsTheRestCovered(t *testing.T) {
	t.Parallel()
	s := start(t, apptest.Options{})
	s.install("project:shop")
	s.Sim.Before("DELETE", func(hcpsim.Request) {
		equal(t, "configurations in place before the project's goes", len(s.Sim.Notifications("api"))+len(s.Sim.Notifications("web")), 2)
	})

	s.remove("name:cart")

	s.wantStatuses("covered", "uncovered", "uncovered", "uncovered", "covered")
	s.wantNotified("api", "web")
}

func TestRemovingAllReachesAProjectThatWasEmptied(t *testing.T) {
	t.Parallel()
	s := start(t, apptest.Options{})
	s.install("project:platform")
	s.Sim.Move("dns", "shop")
	s.Sim.Move("net", "shop")
	s.Sync()
	s.wantStatuses("uncovered", "uncovered", "uncovered", "uncovered", "uncovered")

	s.remove("name:*")

	equal(t, "configurations left", len(s.Sim.ProjectNotifications("platform")), 0)
}

func TestInstallMendsWhatWasEditedUpstream(t *testing.T) {
	t.Parallel()
	s := start(t, apptest.Options{})
	s.install("name:api,cart")
	for name, edit := range map[string]string{"api": `{"enabled":false}`, "cart": `{"triggers":["run:errored"]}`} {
		upstream := s.As(s.Sim.Token)
		upstream.URL = s.Sim.URL
		upstream.Patch("/api/v2/notification-configurations/"+s.Sim.Notifications(name)[0].ID,
			json.RawMessage(`{"data":{"type":"notification-configurations","attributes":`+edit+`}}`)).Want(http.StatusOK)
	}
	s.wantNotified()

	s.install("name:api,cart")

	s.wantNotified("api", "cart")
}

func TestARemovalDuringAnInstallWins(t *testing.T) {
	t.Parallel()
	s := start(t, apptest.Options{})
	held := s.Sim.PauseAfter(createConfiguration)
	s.Put(selecting("name:web"), nil).Want(http.StatusAccepted)
	hcpsimtest.Await(t, held)
	s.Delete(selecting("name:web")).Want(http.StatusAccepted)
	held.Release()

	s.awaitJob()
	s.wantNotified()
	equal(t, "history", s.Get("~/events").Strings("items.#.action"), []string{"webhook_removed", "webhook_installed"})
}

func TestALostReplyMakesNoSecondConfiguration(t *testing.T) {
	t.Parallel()
	s := start(t, apptest.Options{})
	s.Sim.Fail(createConfiguration, 1, hcpsim.AfterWrite(hcpsim.Status(http.StatusBadGateway)))

	equal(t, "failed", s.install("name:web").JSON("job.failed").Int(), 0)

	s.wantNotified("web")
	equal(t, "events", s.eventCount("webhook_installed"), 1)
}

func TestTheCapIsExplainedAndStopsNoOtherWorkspace(t *testing.T) {
	t.Parallel()
	s := start(t, apptest.Options{})
	for i := range 20 {
		s.Sim.AddNotification("cart", hcpsim.Notification{Name: fmt.Sprint("other ", i), URL: "https://chat.example.com"})
	}

	c := s.install("name:api,cart")
	s.wantStatuses("covered", "failed", "uncovered", "uncovered", "uncovered")
	equal(t, "failed", c.JSON("job.failed").Int(), 1)
	contains(t, c.JSON("items.1.error").String(), "already has 20 notification configurations")

	s.install("project:shop")
	s.wantStatuses("covered", "covered", "uncovered", "uncovered", "covered")
}

func TestAnOrganizationTokenIsExplained(t *testing.T) {
	t.Parallel()
	sim := newSim(t, hcpsim.Options{})
	sim.Token = sim.AddToken(hcpsim.Token{Kind: hcpsim.OrganizationToken})
	s := start(t, apptest.Options{Sim: sim})

	c := s.install("project:platform")

	s.wantStatuses("uncovered", "uncovered", "failed", "failed", "uncovered")
	contains(t, c.JSON("items.2.error").String(), "Organization tokens cannot manage notifications")
}

func TestAFailedVerificationIsExplained(t *testing.T) {
	t.Parallel()
	proxy := httptest.NewServer(http.NotFoundHandler())
	t.Cleanup(proxy.Close)
	s := start(t, apptest.Options{Configure: func(c *app.Config) { c.PublicURL = proxy.URL }})

	c := s.install("project:platform")

	s.wantStatuses("uncovered", "uncovered", "failed", "failed", "uncovered")
	contains(t, c.JSON("items.2.error").String(), "reach "+proxy.URL+"/webhooks/hcp: check WEIR_PUBLIC_URL")
	equal(t, "attempts", s.Sim.Count(createConfiguration), 1)
}

func TestRefusalsSendNothing(t *testing.T) {
	t.Parallel()
	s := start(t, apptest.Options{})
	readOnly := start(t, apptest.Options{Sim: s.Sim, Configure: func(c *app.Config) { c.ReadOnly = true }})
	outsiders := []apptest.Client{
		s.NewToken(rights.Role{Name: rights.Editor, Org: "acme"}),
		s.NewToken(rights.Role{Name: rights.Admin, Org: "other"}),
	}
	for _, who := range outsiders {
		who.Get("~/webhooks").Want(http.StatusForbidden)
	}
	for _, method := range []string{http.MethodPut, http.MethodDelete} {
		for _, who := range outsiders {
			who.Do(method, selecting("name:*"), nil).Want(http.StatusForbidden)
		}
		equal(t, "read-only", readOnly.Do(method, selecting("name:*"), nil).Want(http.StatusForbidden).Code(), "read_only")
		for _, query := range []string{"", "net", "name:absent"} {
			s.Do(method, selecting(query), nil).Want(http.StatusUnprocessableEntity)
		}
	}
	contains(t, readOnly.coverage().JSON("obstacle").String(), "WEIR_READ_ONLY")
	equal(t, "jobs", s.coverage().JSON("job.total").Int()+readOnly.coverage().JSON("job.total").Int(), 0)
	equal(t, "requests", s.Sim.Count(listConfigurations)+s.Sim.Count(hcpsim.Writes), 0)
}
