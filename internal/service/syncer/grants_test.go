package syncer_test

import (
	"fmt"
	"testing"

	"github.com/weir/weir/internal/hcpsim"
	"github.com/weir/weir/internal/testkit/apptest"
	"github.com/weir/weir/internal/testkit/hcpsimtest"
)

func TestListsOfEverySizeSyncExactlyAndOnce(t *testing.T) {
	t.Parallel()
	sim := apptest.SimWith(t, hcpsim.Options{})
	consumers := sim.AddNumbered("app", 250)
	sizes := []int{0, 20, 21, 100, 101, 250}
	for _, n := range sizes {
		sim.AddWorkspaces(fmt.Sprint("hub-", n))
		sim.Grant(fmt.Sprint("hub-", n), consumers[:n]...)
	}
	w := apptest.Start(t, apptest.Options{Sim: sim, Configure: noTriggers})
	for _, n := range sizes {
		equal(t, fmt.Sprint("consumers of hub-", n), w.Consumers(fmt.Sprint("hub-", n)), consumers[:n]...)
	}
	wantFields(t, w.Get("~"), "workspaces", "256", "sync.done", "256", "sync.total", "256", "sync.notes", "[]")

	first := w.Get("~").JSON("sync.completed_at").Time()
	w.Sync()
	equal(t, "history", w.History())
	if second := w.Get("~").JSON("sync.completed_at").Time(); !second.After(first) {
		t.Errorf("completed_at went from %v to %v", first, second)
	}
}

func TestBroadSharingCostsNoRequestAndNoEdge(t *testing.T) {
	t.Parallel()
	sim := apptest.SimWith(t, hcpsim.Options{}, "app", "global", "project")
	sim.Grant("global", "app")
	sim.SetSharing("global", hcpsim.Global)
	sim.SetSharing("project", hcpsim.InProject)
	w := start(t, sim)
	w.Sync()
	if n := sim.Count(hcpsim.ListConsumers.For("global")) + sim.Count(hcpsim.ListConsumers.For("project")); n != 0 {
		t.Errorf("%d consumer requests for broadly shared producers", n)
	}
	wantFields(t, w.Get("~/edges"), "total", "0")
	wantFields(t, w.Get("~/workspaces/global/consumers/app"), "allowed", "true", "via", `"global"`)
}

func TestFlipBeforeTheConsumerReadInventsNoGrant(t *testing.T) {
	t.Parallel()
	for _, mode := range []hcpsim.Sharing{hcpsim.Global, hcpsim.InProject} {
		for _, when := range []string{"first", "later", "moved"} {
			t.Run(fmt.Sprint(mode, "/", when), func(t *testing.T) {
				t.Parallel()
				sim := apptest.SimWith(t, hcpsim.Options{IgnoreOnlyConfigured: true}, "net")
				for _, name := range sim.AddNumbered("app", 12)[:6] {
					sim.Move(name, "other")
				}
				flip := func() {
					sim.Before(hcpsim.ListConsumers.For("net"), hcpsim.Once(func() {
						if when == "moved" {
							sim.Move("net", "other")
						}
						sim.SetSharing("net", mode)
					}))
				}
				if when != "later" {
					flip()
				}
				w := start(t, sim)
				if when == "later" {
					flip()
					w.Sync()
				}
				wantFields(t, w.Get("~/edges"), "total", "0")
				wantFields(t, w.Get("~/workspaces/net"), "sharing", fmt.Sprintf("%q", mode))
				wantFields(t, w.Get("~/events?action=grant_added"), "total", "0")
			})
		}
	}
}

func TestConsumerThatSlipsBetweenPagesIsNotRemoved(t *testing.T) {
	t.Parallel()
	sim := apptest.SimWith(t, hcpsim.Options{}, "hub")
	sim.Grant("hub", sim.AddNumbered("app", 105)...)
	w := apptest.Start(t, apptest.Options{Sim: sim, Configure: noTriggers})

	// Any removal from the first page pulls a consumer of the second onto it.
	secondPage := hcpsim.ListConsumers.For("hub") + "?page[number]=2"
	sim.Before(secondPage, hcpsim.Once(func() { sim.Revoke("hub", sim.Consumers("hub")[:10]...) }))
	w.Post("~/workspaces/hub/refresh", nil).Want(200)
	for _, name := range sim.Consumers("hub") {
		wantFields(t, w.Get("~/workspaces/hub/consumers/"+name), "allowed", "true")
	}
	w.Post("~/workspaces/hub/refresh", nil).Want(200)
	equal(t, "consumers", w.Consumers("hub"), sim.Consumers("hub")...)
	wantFields(t, w.Get("~/events"), "total", "10")
}

func TestPromiseNewerWinsOverASlowRead(t *testing.T) {
	t.Parallel()
	for name, slow := range map[string]hcpsim.Pattern{"consumer list": hcpsim.ListConsumers, "workspace list": hcpsim.ListWorkspaces} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			sim := apptest.SimWith(t, hcpsim.Options{}, "app", "net", "dns")
			sim.SetSharing("app", hcpsim.Global)
			sim.SetSharing("dns", hcpsim.Global)
			w := start(t, sim)

			pause := sim.PauseAfter(slow)
			w.Post("~/sync", nil).Want(202)
			hcpsimtest.Await(t, pause)
			w.Put("~/workspaces/net/consumers/app", nil).Want(200)
			w.Patch("~/workspaces/dns/sharing", map[string]any{"sharing": "project"}).Want(200)
			pause.Release()
			w.AwaitSync()

			equal(t, "consumers", w.Consumers("net"), "app")
			equal(t, "history", w.History(), "weir grant_added net app", "weir sharing_changed dns project")
		})
	}
}

func TestPromiseEverythingIsInHistory(t *testing.T) {
	t.Parallel()
	sim := apptest.SimWith(t, hcpsim.Options{}, "app", "db", "net", "old")
	sim.Grant("net", "old", "db")
	w := start(t, sim)

	var want []string
	for _, edit := range []struct {
		do     func()
		events []string
	}{
		{func() { sim.Grant("net", "app") }, []string{"grant_added net app"}},
		{func() { sim.Revoke("net", "db") }, []string{"grant_removed net db"}},
		{func() { sim.AddTrigger("net", "app") }, []string{"trigger_added net app"}},
		{func() { sim.RemoveTrigger("net", "app") }, []string{"trigger_removed net app"}},
		{func() { sim.Rename("app", "shop") }, []string{"workspace_renamed shop shop"}},
		{func() { sim.Move("db", "data") }, []string{"project_moved db data"}},
		{func() { sim.Tag("db", "env=prod") }, []string{"tags_changed db env=prod"}},
		{func() { sim.SetSharing("db", hcpsim.Global) }, []string{"sharing_changed db global"}},
		{func() { sim.Delete("old") }, []string{"workspace_gone old"}},
		{func() { sim.Add(hcpsim.Workspace{Name: "new", Consumers: []string{"net"}}) }, []string{"workspace_added new explicit", "grant_added new net"}},
	} {
		edit.do()
		w.Sync()
		for _, e := range edit.events {
			want = append(want, "outside "+e)
		}
	}
	equal(t, "history", w.History(), want...)
	equal(t, "consumers after the rename and the deletion", w.Consumers("net"), "shop")
	equal(t, "history of what is gone", w.Get("~/events?select=name:old").Strings("items.#.action"), "workspace_gone")
}
