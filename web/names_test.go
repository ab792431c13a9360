package web_test

import (
	"net/http"
	"testing"

	"github.com/weir/weir/internal/domain/rights"
	"github.com/weir/weir/internal/testkit/apptest"
)

func TestOldNamesFindAWorkspaceButChangeNothing(t *testing.T) {
	weir, admin := startSmall(t, nil)
	weir.Sim.Rename("net", "network")
	weir.Sim.Rename("db", "store")
	weir.Sim.Delete("new")
	weir.Sync()

	admin.open("~/workspaces/NET").shows(200, "NET was renamed, and is now called network", "Its old name is still read by 1 workspace.",
		"app reads net, which has been renamed to network", "!nothing that depends on it", "!no known readers")
	admin.open("~/workspaces/store").shows(200, "app grant first seen just now reads its old name")
	for _, page := range []string{"~/workspaces?select=db", "~/workspaces?select=name:db", "~?view=table&select=name:db", "~?view=table&focus=db"} {
		admin.open(page).shows(200, "store", "!No workspace matches")
	}
	admin.open("~/workspaces?select=name:db+-name:store").shows(200, "No workspace matches")
	admin.open("~/workspaces/new").shows(404, "new was deleted")
	for query, want := range map[string]string{
		"workspace=new": "Workspace gone new", "select=name:new": "Workspace gone new",
		"workspace=db": "Workspace renamed store", "select=name:db": "Workspace renamed store",
	} {
		admin.open("~/history?"+query).shows(200, want, "!network")
		if n := weir.Get("~/events?" + query).Want(200).JSON("total").Int(); n != 1 {
			t.Errorf("the API has %d events for %s, want 1", n, query)
		}
	}
	admin.open("~/history?workspace=never").shows(404, `no workspace "never"`)

	refusal := weir.Put("~/workspaces/db/consumers/metrics", nil).Want(http.StatusNotFound)
	apptest.Equal(t, "the refusal", refusal.Strings("detail"), `There is no workspace "db" in acme any more. It was renamed to store.`)
	apptest.Equal(t, "what name:db picks for a write", weir.Names("name:db"))
}

func TestImpactIsDrawnAndOrderedWithoutUnusedGrants(t *testing.T) {
	weir, admin := startSmall(t, nil)
	page := admin.open("~/workspaces/db").shows(200, "Impact 1")
	page.follow("Draw it").shows(200, "2 workspaces,")
	admin.open(page.all(`href="([^"]*order\?select=impact[^"]*)"`)[0]).shows(200, "Wave 2 1 workspace app", "!old", "!ws-")
	apptest.Equal(t, "impact:db", weir.Names("impact:db"), "app", "db")
	apptest.Equal(t, "downstream:db", weir.Names("downstream:db"), "app", "db", "old")
}

func TestATokenDoesNotPassForAPerson(t *testing.T) {
	weir, admin := startSmall(t, nil)
	for name, want := range map[string]string{"alice@example.com": `token "alice@example.com"`, "alice (42)": `token "alice (42)"`, "Alice Smith": "Alice Smith"} {
		token := weir.Post("/api/v1/tokens", map[string]any{"name": name, "roles": []rights.Role{{Name: rights.Editor, Org: "acme"}}})
		change := weir.As(token.JSON("secret").String()).Put("~/workspaces/db/consumers/new", nil).Want(200)
		apptest.Equal(t, "the author in the API", []string{change.JSON("author").String()}, want)
		admin.open("~/history").shows(200, `token "`+name+`"`)
		admin.open("~/changes").shows(200, `token "`+name+`"`)
		weir.Delete("~/workspaces/db/consumers/new").Want(200)
	}
}
