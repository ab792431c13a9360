package api_test

import (
	"bytes"
	"fmt"
	"net/http"
	"slices"
	"testing"

	"github.com/weir/weir/internal/api"
	"github.com/weir/weir/internal/app"
	"github.com/weir/weir/internal/domain/rights"
	"github.com/weir/weir/internal/hcpsim"
	"github.com/weir/weir/internal/testkit/apptest"
)

func TestOrganizations(t *testing.T) {
	t.Parallel()
	c := start(t)
	if !bytes.Equal(c.get("/openapi.json").Body, must(api.Description())) {
		t.Error("the server serves another description")
	}
	c.with(rights.Editor, "project:payments").get("/me").
		has("[kind,read_only,roles]", `["token",false,[{"role":"editor","org":"acme","scope":"project:payments"}]]`)
	c.get("/orgs").has("[total,next_cursor,items.#.name]", `[1,null,["acme"]]`)
	before := c.get("/orgs/ACME").has("[name,workspaces]", `["acme",7]`).
		has("sync.[state,done,total,error,notes]", `["idle",7,7,null,[]]`).text("sync.completed_at")

	c.sim.Grant("net", "web")
	c.do("POST ~/sync", nil, http.StatusAccepted)
	apptest.Eventually(t, "the sync has ended", func() bool { return c.get("~").text("sync.completed_at") != before })
	c.get("~/workspaces/net/consumers/web").has("allowed", "true")
}

func TestWorkspaces(t *testing.T) {
	t.Parallel()
	c := start(t)
	c.get("~/workspaces").has("items.#.name", `["app","db","dns","idle","ledger","net","web"]`)
	c.get("~/workspaces?select=tag:env=prod project:payments").has("items.#.name", `["app","ledger"]`)
	c.get("~/workspaces?select=downstream:net&kind=trigger").has("items.#.name", `["app","net"]`)
	c.get("~/workspaces?select=name:none").has("@this", `{"items":[],"total":0,"next_cursor":null}`)
	for _, ref := range []string{"app", "APP", c.sim.ID("app")} {
		c.get("~/workspaces/"+ref).
			has("[id,name,project.name,sharing,grants_known,reads_known]", fmt.Sprintf(`[%q,"app","payments","explicit",true,true]`, c.sim.ID("app"))).
			has("tags.#.[key,value,source]", `[["env","prod","direct"],["service",null,"flat"],["team","pay","inherited"]]`)
	}
	c.get("~/tags").has("items.#.[key,value,workspaces]", `[["env","dev",1],["env","prod",3],["service",null,1],["team","pay",4]]`)
	c.get("~/projects").has(`items.#(workspaces>0)#.[name,workspaces]`, `[["payments",4],["platform",2],["shop",1]]`)
}

func TestRefresh(t *testing.T) {
	t.Parallel()
	c := start(t).with(rights.Viewer, "")
	c.sim.AddWorkspaces("new")
	c.do("POST ~/workspaces/new/refresh", nil, http.StatusOK).has("[name,grants_known]", `["new",true]`)
	c.sim.Rename("web", "site")
	c.do("POST ~/workspaces/web/refresh", nil, http.StatusOK).has("name", `"site"`)
	c.sim.Delete("idle")
	c.refused("POST ~/workspaces/idle/refresh", nil, http.StatusNotFound, "workspace_not_found", "idle")
	c.refused("POST ~/workspaces/never/refresh", nil, http.StatusNotFound, "workspace_not_found", "never")
}

func TestEdgesAndGraph(t *testing.T) {
	t.Parallel()
	c := start(t)
	const ends = ".#.[kind,producer.name,consumer.name]"
	c.get("~/edges?select=name:net").has("items"+ends, `[["grant","net","app"],["read","net","app"],["trigger","net","app"],["grant","net","idle"]]`)
	c.get("~/edges?kind=grant,trigger").has("total", "3")
	c.get("~/edges?kind=grant&kind=trigger").has("total", "3")
	c.get("~/edges?select=name:ledger").
		has(`items.#(producer.name=="mysql").[producer,addresses,state_serial]`, fmt.Sprintf(
			`[{"id":null,"name":"mysql","host":%q,"organization":"acme"},["data.terraform_remote_state.mysql"],%d]`, c.sim.Host, c.sim.StateSerial("ledger")))

	var kinds []string
	for _, row := range c.get("~/edges?format=csv&kind=grant&limit=1").rows() {
		kinds = append(kinds, row[0]+" "+row[1])
	}
	if want := []string{"grant net", "grant net", "project db", "global dns"}; !slices.Equal(kinds, want) {
		t.Errorf("the CSV has %q, want %q", kinds, want)
	}

	c.get("~/graph?select=name:app,ledger").has("workspaces.#.name", `["app","ledger"]`).has("edges"+ends, `[["read","app","ledger"]]`)
	c.get("~/graph?select=name:app,ledger&format=dot").contains("digraph", `"ledger"`, "->")
	c.get("~/graph?select=name:app,ledger&format=mermaid").contains("flowchart", `"ledger"`, "-->")
}

func TestAccess(t *testing.T) {
	t.Parallel()
	c := start(t)
	c.get("~/workspaces/net/consumers").has("items.#.[name,via]", `[["app","grant"],["idle","grant"]]`)
	c.get("~/workspaces/db/consumers").has("items.#.[name,via]", `[["app","project"],["idle","project"],["ledger","project"]]`)
	c.get("~/workspaces/dns/consumers").has("total", "6")
	c.get("~/workspaces/app/producers").has("items.#.[name,via]", `[["db","project"],["dns","global"],["net","grant"]]`)
	c.get("~/workspaces/app/readers").has("[items.#.[name,allowed],complete,uninspected]", `[[["ledger",false]],true,0]`)
	for pair, want := range map[string]string{
		"net/consumers/app": `[true,"grant",true]`, "net/consumers/idle": `[true,"grant",false]`, "net/consumers/net": `[true,"self",null]`,
		"db/consumers/app": `[true,"project",false]`, "db/consumers/net": `[false,null,false]`, "dns/consumers/app": `[true,"global",true]`,
		"app/consumers/ledger": `[false,null,true]`,
	} {
		if r := c.get("~/workspaces/"+pair).has("[allowed,via,read_seen]", want); r.text("checked_at") == "" || r.text("explanation") == "" {
			t.Errorf("%s: %s", pair, r.Body)
		}
	}
}

func TestImpactAndOrder(t *testing.T) {
	t.Parallel()
	c := start(t)
	c.get("~/workspaces/dns/impact").has("[items.#.[workspace.name,depth,via],complete]", `[[["app",1,"read"],["ledger",2,"read"]],true]`)
	c.get("~/order?select=name:net,ledger").has("[waves.#.#.name,cycles]", `[[["net"],["ledger"]],[]]`)
	c.get("~/order?select=name:net,ledger&direction=destroy").has("waves.#.#.name", `[["ledger"],["net"]]`)
	c.sim.SetReads("net", "ledger")
	c.weir.Sync()
	c.get("~/order").has("cycles.#.#.name", `[["app","ledger","net"]]`)
}

func TestPromiseUnknownIsUnknownInReplies(t *testing.T) {
	t.Parallel()
	c := start(t, func(cfg *app.Config) { cfg.ReadState = false })
	for _, path := range []string{"workspaces/net/readers", "workspaces/net/impact", "order", "findings", "edges", "graph"} {
		if r := c.get("~/"+path).has("complete", "false"); r.JSON("uninspected").Int() == 0 {
			t.Errorf("%s: %s", path, r.Body)
		}
	}
	c.get("~/workspaces/net/consumers/app").has("[allowed,read_seen]", "[true,null]")
	c.refused("POST ~/plans", object{"intent": "narrow", "producers": "name:dns"}, http.StatusConflict, "reads_off", "WEIR_READ_STATE")
	c.do("DELETE ~/workspaces/net/consumers/app", nil, http.StatusOK)

	c.sim.AddWorkspaces("locked")
	c.sim.Fail(hcpsim.ListConsumers.For("locked"), hcpsim.Always, hcpsim.Status(http.StatusNotFound))
	c.weir.Sync()
	c.get("~/workspaces/locked/consumers").has("[items,grants_known]", "[[],false]")
	c.get("~/workspaces/locked/consumers/app").has("[allowed,via]", "[null,null]")
	c.refused("GET ~/export/terraform", nil, http.StatusConflict, "grants_unknown", "locked")
}

func TestEveryListCanBeWalked(t *testing.T) {
	t.Parallel()
	c := start(t)
	for _, consumer := range []string{"db", "web", "ledger"} {
		c.do("PUT ~/workspaces/net/consumers/"+consumer, nil, http.StatusOK)
		c.with(rights.Viewer, "")
	}
	for _, path := range []string{
		"~/workspaces", "~/tags", "~/projects", "~/edges", "~/findings", "~/changes", "~/events", "/events", "/tokens",
		"~/workspaces/dns/consumers", "~/workspaces/app/producers", "~/workspaces/net/impact",
	} {
		whole := c.get(path)
		var walked []string
		for cursor, more := "", true; more; more = cursor != "" {
			page := c.get(path+"?limit=1&cursor="+cursor).has("total", whole.text("total"))
			walked, cursor = append(walked, page.Strings("items")...), page.text("next_cursor")
		}
		if len(walked) < 2 || !slices.Equal(walked, whole.Strings("items")) {
			t.Errorf("%s: the pages hold %s, the list %s", path, walked, whole.Body)
		}
		c.refused("GET "+path+"?cursor=nonsense", nil, http.StatusUnprocessableEntity, "invalid_cursor", "next_cursor")
	}
}

func TestAPageDoesNotShiftWhenEarlierItemsGo(t *testing.T) {
	t.Parallel()
	c := start(t)
	cursor := c.get("~/workspaces?limit=3").has("items.#.name", `["app","db","dns"]`).text("next_cursor")
	c.sim.Delete("db")
	c.weir.Sync()
	c.get("~/workspaces?limit=3&cursor="+cursor).has("items.#.name", `["idle","ledger","net"]`)
}
