package workspaces_test

import (
	"net/http"
	"strings"
	"testing"

	"github.com/weir/weir/internal/domain/rights"
	"github.com/weir/weir/internal/testkit/apptest"
	"github.com/weir/weir/internal/testkit/pagetest"
)

func TestOldNamesFindAWorkspaceButChangeNothing(t *testing.T) {
	weir, admin := pagetest.StartSmall(t, nil)
	weir.Sim.Rename("net", "network")
	weir.Sim.Rename("db", "store")
	weir.Sim.Delete("new")
	weir.Sync()

	admin.Open("~/workspaces/NET").Shows(200, "NET was renamed, and is now called network", "Its old name is still read by 1 workspace.",
		"app reads net, which has been renamed to network", "!nothing that depends on it", "!no known readers")
	admin.Open("~/workspaces/store").Shows(200, "app grant first seen just now reads its old name")
	for _, page := range []string{"~/workspaces?select=db", "~/workspaces?select=name:db", "~?view=table&select=name:db", "~?view=table&focus=db"} {
		admin.Open(page).Shows(200, "store", "!No workspace matches")
	}
	admin.Open("~/workspaces?select=name:db+-name:store").Shows(200, "No workspace matches")
	admin.Open("~/workspaces/new").Shows(404, "new was deleted")
	for query, want := range map[string]string{
		"workspace=new": "Workspace gone new", "select=name:new": "Workspace gone new",
		"workspace=db": "Workspace renamed store", "select=name:db": "Workspace renamed store",
	} {
		admin.Open("~/history?"+query).Shows(200, want, "!network")
		if n := weir.Get("~/events?" + query).Want(200).JSON("total").Int(); n != 1 {
			t.Errorf("the API has %d events for %s, want 1", n, query)
		}
	}
	admin.Open("~/history?workspace=never").Shows(404, `no workspace "never"`)

	refusal := weir.Put("~/workspaces/db/consumers/metrics", nil).Want(http.StatusNotFound)
	apptest.Equal(t, "the refusal", refusal.Strings("detail"), `There is no workspace "db" in acme any more. It was renamed to store.`)
	apptest.Equal(t, "what name:db picks in a question", weir.Names("name:db"), "store")
	planned := weir.Post("~/plans", map[string]any{"intent": "grant", "producers": "name:db", "consumers": "name:metrics"}).Want(http.StatusUnprocessableEntity)
	if detail := planned.JSON("detail").String(); !strings.Contains(detail, "db has been renamed to store") {
		t.Errorf("a plan is refused with %q", detail)
	}
}

func TestImpactIsDrawnAndOrderedWithoutUnusedGrants(t *testing.T) {
	weir, admin := pagetest.StartSmall(t, nil)
	page := admin.Open("~/workspaces/db").Shows(200, "Impact 1")
	page.Follow("Draw it").Shows(200, "2 workspaces,")
	admin.Open(page.All(`href="([^"]*order\?select=impact[^"]*)"`)[0]).Shows(200, "Wave 2 1 workspace app", "!old", "!ws-")
	apptest.Equal(t, "impact:db", weir.Names("impact:db"), "app", "db")
	apptest.Equal(t, "downstream:db", weir.Names("downstream:db"), "app", "db", "old")
}

func TestATokenDoesNotPassForAPerson(t *testing.T) {
	weir, admin := pagetest.StartSmall(t, nil)
	for name, want := range map[string]string{"alice@example.com": `token "alice@example.com"`, "alice (42)": `token "alice (42)"`, "Alice Smith": "Alice Smith"} {
		token := weir.Post("/api/v1/tokens", map[string]any{"name": name, "roles": []rights.Role{{Name: rights.Editor, Org: "acme"}}})
		change := weir.As(token.JSON("secret").String()).Put("~/workspaces/db/consumers/new", nil).Want(200)
		apptest.Equal(t, "the author in the API", []string{change.JSON("author").String()}, want)
		admin.Open("~/history").Shows(200, `token "`+name+`"`)
		admin.Open("~/changes").Shows(200, `token "`+name+`"`)
		weir.Delete("~/workspaces/db/consumers/new").Want(200)
	}
}
