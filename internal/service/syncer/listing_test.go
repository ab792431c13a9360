package syncer_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/weir/weir/internal/app"
	"github.com/weir/weir/internal/hcpsim"
	"github.com/weir/weir/internal/testkit/apptest"
	"github.com/weir/weir/internal/testkit/hcpsimtest"
)

const secondPage = hcpsim.ListWorkspaces + "?page[number]=2"

func TestAllThreeKindsOfTag(t *testing.T) {
	t.Parallel()
	sim := apptest.SimWith(t, hcpsim.Options{}, "other")
	sim.AddProject("shop", "env=prod")
	sim.Add(hcpsim.Workspace{Name: "web", Project: "shop", Tags: map[string]string{"app": "web"}, FlatTags: []string{"app", "a:b"}})
	w := start(t, sim)

	for _, selector := range []string{"tag:app", "tag:env=prod", "tag:a:b", "project:shop"} {
		equal(t, selector, w.Names(selector), "web")
	}
	equal(t, "tag:a", slices.Concat(w.Names("tag:a"), w.Names("tag:a=b")))
	wantFields(t, w.Get("~/workspaces/web"), "tags", `[{"key":"a:b","value":null,"source":"flat"},{"key":"app","value":"web","source":"direct"},`+
		`{"key":"app","value":null,"source":"flat"},{"key":"env","value":"prod","source":"inherited"}]`)
}

// bulk returns a simulator with two pages of workspaces that need no request of their own.
func bulk(t *testing.T) *hcpsimtest.Sim {
	sim := apptest.SimWith(t, hcpsim.Options{})
	for _, name := range sim.AddNumbered("app", 110) {
		sim.SetSharing(name, hcpsim.Global)
	}
	return sim
}

func TestWorkspaceThatSlipsBetweenPagesIsFound(t *testing.T) {
	t.Parallel()
	sim := bulk(t)
	order := sim.ListOrder("acme", "")
	sim.Before(secondPage, hcpsim.Once(func() { sim.Delete(order[0]) }))
	w := apptest.Start(t, apptest.Options{Sim: sim, Configure: noTriggers})
	equal(t, "workspaces", w.Names(""), slices.Sorted(slices.Values(order[1:]))...)
}

func TestPromiseAbsenceIsNotDeletion(t *testing.T) {
	t.Parallel()
	t.Run("of a workspace that every walk skips", func(t *testing.T) {
		t.Parallel()
		sim := bulk(t)
		w := apptest.Start(t, apptest.Options{Sim: sim, Configure: noTriggers})
		sim.Before(secondPage, func(hcpsim.Request) { sim.Delete(sim.ListOrder("acme", "")[0]) })
		w.Sync()
		for _, name := range sim.ListOrder("acme", "") {
			w.Get("~/workspaces/" + name).Want(200)
		}
		if sim.Count(hcpsim.ReadWorkspace) < 2 {
			t.Error("no workspace slipped, so nothing was shown")
		}
	})
	t.Run("of a page that fails", func(t *testing.T) {
		t.Parallel()
		sim := bulk(t)
		w := apptest.Start(t, apptest.Options{Sim: sim, Configure: noTriggers})
		mend := sim.Fail(secondPage, hcpsim.Always, hcpsim.HTMLPage(502))
		if cause := awaitFailing(t, w); !strings.Contains(cause, "502") {
			t.Errorf("the error is %q", cause)
		}
		wantFields(t, w.Get("~"), "workspaces", "110")
		mend()
		w.AwaitSync()
		equal(t, "history", w.History())
	})
	t.Run("of most of the organization", func(t *testing.T) {
		t.Parallel()
		sim := apptest.SimWith(t, hcpsim.Options{}, "a", "b", "c", "d", "e")
		sim.Grant("a", "b", "e")
		w := start(t, sim)
		sim.Hide(sim.Token, "b", "c", "d")
		if cause := awaitFailing(t, w); !strings.Contains(cause, "token problem") {
			t.Errorf("the error is %q", cause)
		}
		equal(t, "workspaces", w.Names(""), "a", "b", "c", "d", "e")
		equal(t, "consumers", w.Consumers("a"), "b", "e")

		w.Post("~/sync?confirm_missing=true", nil).Want(202)
		w.AwaitSync()
		equal(t, "workspaces once confirmed", w.Names(""), "a", "e")
	})
	t.Run("of one that is hidden and returns", func(t *testing.T) {
		t.Parallel()
		sim := apptest.SimWith(t, hcpsim.Options{}, "app", "net")
		sim.Grant("net", "app")
		w := start(t, sim)
		sim.Hide(sim.Token, "app")
		w.Sync()
		w.Get("~/workspaces/app").Want(404)
		sim.Show(sim.Token, "app")
		w.Sync()
		equal(t, "consumers", w.Consumers("net"), "app")
		equal(t, "history", w.History(), "outside workspace_gone app", "outside workspace_returned app")
	})
	t.Run("under a revoked token", func(t *testing.T) {
		t.Parallel()
		sim := apptest.SimWith(t, hcpsim.Options{}, "app", "net")
		sim.Grant("net", "app")
		w := start(t, sim)
		restore := sim.RevokeToken(sim.Token)
		if cause := awaitFailing(t, w); !strings.Contains(cause, "TFE_TOKEN") {
			t.Errorf("the error is %q", cause)
		}
		equal(t, "consumers", w.Consumers("net"), "app")
		restore()
		w.AwaitSync()
		equal(t, "history", w.History())
	})
}

func TestNameTakenOverByAnotherWorkspace(t *testing.T) {
	t.Parallel()
	sim := apptest.SimWith(t, hcpsim.Options{}, "app", "net")
	sim.Grant("net", "app")
	w := start(t, sim)
	sim.Delete("net")
	sim.AddWorkspaces("NET")
	wantFields(t, w.Post("~/workspaces/net/refresh", nil).Want(200), "id", `"`+sim.ID("NET")+`"`)
	apptest.Eventually(t, "the old one to go", func() bool { return slices.Equal(w.Names(""), []string{"app", "NET"}) })
	equal(t, "consumers", w.Consumers("net"))
}

func TestEveryOrganizationOrThoseNamed(t *testing.T) {
	t.Parallel()
	sim := apptest.SimWith(t, hcpsim.Options{}, "app")
	sim.AddWorkspaces("Globex/app")
	w := start(t, sim)
	equal(t, "organizations", w.Get("/api/v1/orgs").Strings("items.#.name"), "acme", "Globex")
	w.Post("~/workspaces/"+sim.ID("Globex/app")+"/refresh", nil).Want(404)
	w.Stop()

	w = apptest.Start(t, apptest.Options{Sim: sim, DatabaseURL: w.DatabaseURL, Configure: func(cfg *app.Config) { cfg.Orgs = []string{" globex ", ""} }})
	apptest.Eventually(t, "acme to be hidden", func() bool {
		return slices.Equal(w.Get("/api/v1/orgs").Strings("items.#.name"), []string{"Globex"})
	})
	w.Get("~/workspaces").Want(404)
}

func TestOlderServersSyncWithWhatTheyLackUnknown(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		options hcpsim.Options
		fields  []string
		notes   []string
	}{
		"no tag include": {hcpsim.Options{NoTagBindings: true}, []string{"tags_known", "false", "grants_known", "true"}, []string{"tags"}},
		"older":          {hcpsim.OlderEnterprise(), []string{"project", "null", "grants_known", "true"}, []string{"tags", "no projects"}},
		"OTF":            {hcpsim.OTF(), []string{"project", "null", "grants_known", "false"}, []string{"no projects", "404 for consumer lists"}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			sim := apptest.SimWith(t, c.options, "app", "net")
			sim.FlatTag("net", "core")
			sim.SetReads("app", "net")
			sim.AddTrigger("net", "app")
			w := start(t, sim)
			equal(t, "tag:core", w.Names("tag:core"), "net")
			wantFields(t, w.Get("~/workspaces/net"), append(c.fields, "reads_known", "true")...)
			equal(t, "edges", w.Get("~/edges").Strings("items.#.kind"), "read", "trigger")
			for _, note := range c.notes {
				wantNote(t, w, note)
			}
		})
	}
}
