package hcp_test

import (
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"testing"

	"github.com/weir/weir/internal/domain/topology"
	"github.com/weir/weir/internal/hcp"
	"github.com/weir/weir/internal/hcpsim"
)

func consumerNames(t *testing.T, c *hcp.Client, producerID string) (names []string, pages int) {
	t.Helper()
	list, pages, err := c.Consumers(t.Context(), producerID)
	succeed(t, err)
	for _, consumer := range list {
		names = append(names, consumer.Name)
	}
	slices.Sort(names)
	return names, pages
}

func TestConsumerListsOfEverySize(t *testing.T) {
	t.Parallel()
	sim, c := start(t, hcpsim.Options{})
	all := sim.AddNumbered("app", 250)
	for count, wantPages := range map[int]int{0: 1, 20: 1, 21: 1, 100: 1, 101: 2, 250: 3} {
		producer := fmt.Sprint("producer-", count)
		sim.Add(hcpsim.Workspace{Name: producer, Consumers: all[:count]})
		names, pages := consumerNames(t, c, sim.ID(producer))
		equal(t, producer, names, sim.Consumers(producer))
		equal(t, "pages of "+producer, pages, wantPages)
	}
}

func TestBroadSharingListsOnlyTheConfiguredConsumers(t *testing.T) {
	t.Parallel()
	sim, c := start(t, hcpsim.Options{})
	sim.AddWorkspaces("other")
	sim.Grant("net", "app")
	sim.SetSharing("net", hcpsim.Global)
	names, _ := consumerNames(t, c, sim.ID("net"))
	equal(t, "consumers", names, []string{"app"})
}

func TestAListThatShiftsHasNoRepeats(t *testing.T) {
	t.Parallel()
	sim, c := start(t, hcpsim.Options{})
	sim.AddNumbered("app", 150)
	order := slices.DeleteFunc(sim.ListOrder("acme", ""), func(name string) bool { return name == "net" })
	sim.Grant("net", order[1:]...)
	sim.After(hcpsim.ListConsumers, hcpsim.Once(func() { sim.Grant("net", order[0]) }))
	names, _ := consumerNames(t, c, sim.ID("net"))
	equal(t, "consumers", names, slices.Sorted(slices.Values(order[1:])))
}

func TestPromiseNeverReplace(t *testing.T) {
	t.Parallel()
	sim, c := start(t, hcpsim.Options{})
	sim.AddWorkspaces("hidden", "old")
	sim.Grant("net", "hidden", "old")
	sim.Hide(sim.Token, "hidden")
	net, app := sim.ID("net"), sim.ID("app")

	succeed(t, c.AddConsumers(t.Context(), net, []string{app, app}))
	succeed(t, c.RemoveConsumers(t.Context(), net, []string{sim.ID("old")}))
	succeed(t, c.AddConsumers(t.Context(), net, nil))
	succeed(t, c.RemoveConsumers(t.Context(), net, []string{}))

	equal(t, "consumers", sim.Consumers("net"), []string{"app", "hidden"})
	var sent []string
	for _, r := range sim.Requests(hcpsim.Everything) {
		sent = append(sent, r.Method+" "+r.Body)
	}
	equal(t, "requests", sent, []string{
		`POST {"data":[{"type":"workspaces","id":"` + app + `"}]}`,
		`DELETE {"data":[{"type":"workspaces","id":"` + sim.ID("old") + `"}]}`,
	})
}

func TestSetSharingGoesFromAnyModeToAnyAndTouchesNothingElse(t *testing.T) {
	t.Parallel()
	sim, c := start(t, hcpsim.Options{})
	modes := []topology.Sharing{topology.SharingExplicit, topology.SharingProject, topology.SharingGlobal}
	for _, from := range modes {
		for _, to := range modes {
			sim.SetSharing("net", hcpsim.Sharing(from))
			equal(t, "the reply", must(c.SetSharing(t.Context(), sim.ID("net"), to)), to)
			equal(t, "sharing", sim.Sharing("net"), hcpsim.Sharing(to))
		}
	}
	equal(t, "body", sim.Requests(hcpsim.Writes)[2].Body,
		`{"data":{"type":"workspaces","attributes":{"global-remote-state":true,"project-remote-state":false}}}`)
	_, err := c.SetSharing(t.Context(), sim.ID("net"), "public")
	failsWith(t, err, "not a sharing mode")
	equal(t, "writes", sim.Count(hcpsim.Writes), 9)
}

func TestAReadOnlyClientSendsNoWrite(t *testing.T) {
	t.Parallel()
	sim, _ := start(t, hcpsim.Options{})
	c := newClient(t, hcp.Config{Address: sim.URL, ReadOnly: true})
	ctx, net, app := t.Context(), sim.ID("net"), []string{sim.ID("app")}
	_, share := c.SetSharing(ctx, net, topology.SharingGlobal)
	_, create := c.CreateNotification(ctx, hcp.OfWorkspace(net), hcp.Notification{}, "")
	_, update := c.UpdateNotification(ctx, hcp.Notification{ID: "nc-1"}, "")
	for i, err := range []error{
		c.AddConsumers(ctx, net, app), c.RemoveConsumers(ctx, net, app), share,
		create, update, c.DeleteNotification(ctx, "nc-1"),
	} {
		if !errors.Is(err, hcp.ErrReadOnly) {
			t.Errorf("write %d: %v", i, err)
		}
	}
	equal(t, "requests", sim.Count(hcpsim.Everything), 0)
	succeed(t, ask(ctx, c))
}

func TestNotificationsFromCreationToDeletion(t *testing.T) {
	t.Parallel()
	sim, c := start(t, hcpsim.Options{})
	receiver := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {}))
	defer receiver.Close()
	ctx := t.Context()
	for of, stored := range map[hcp.Subject]func() []hcpsim.Notification{
		hcp.OfWorkspace(sim.ID("net")):                  func() []hcpsim.Notification { return sim.Notifications("net") },
		hcp.OfProject(sim.ProjectID("Default Project")): func() []hcpsim.Notification { return sim.ProjectNotifications("Default Project") },
	} {
		want := hcp.Notification{Name: "weir", Destination: "generic", URL: receiver.URL, Enabled: true, Triggers: []string{"run:completed"}}
		created := must(c.CreateNotification(ctx, of, want, "first-secret"))
		want.ID = stored()[0].ID
		equal(t, "created", created, want)

		want.Enabled, want.Triggers = false, []string{}
		equal(t, "updated", must(c.UpdateNotification(ctx, want, "")), want)
		equal(t, "secret", stored()[0].Token, "first-secret")
		equal(t, "listed", must(c.Notifications(ctx, of)), []hcp.Notification{want})

		succeed(t, c.DeleteNotification(ctx, want.ID))
		equal(t, "left", len(stored()), 0)
		equal(t, "deleted twice", hcp.IsNotFound(c.DeleteNotification(ctx, want.ID)), true)
	}
}

func TestARefusedNotificationSaysWhyWithoutItsSecret(t *testing.T) {
	t.Parallel()
	sim, c := start(t, hcpsim.Options{})
	receiver := httptest.NewServer(http.NotFoundHandler())
	defer receiver.Close()
	of, n := hcp.OfWorkspace(sim.ID("net")), hcp.Notification{Name: "weir", URL: receiver.URL, Enabled: true}
	_, err := c.CreateNotification(t.Context(), of, n, "s3cret")
	failsWith(t, err, "400", "Verification failed")

	sim.Fail(hcpsim.Writes, 1, hcpsim.Body(http.StatusUnprocessableEntity, `{"errors":["s3cret is too short"]}`))
	_, err = c.CreateNotification(t.Context(), of, n, "s3cret")
	failsWith(t, err, "([secret] is too short)")
}
