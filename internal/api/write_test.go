package api_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/weir/weir/internal/api"
	"github.com/weir/weir/internal/app"
	"github.com/weir/weir/internal/domain/rights"
	"github.com/weir/weir/internal/hcpsim"
	"github.com/weir/weir/internal/testkit/apptest"
)

func grant(producer, consumer string) object {
	return object{"action": "grant", "producer": producer, "consumer": consumer}
}

func steps(list ...object) object { return object{"steps": list} }

func TestGrantAndRevokeAreSafeToRepeat(t *testing.T) {
	t.Parallel()
	c := start(t)
	const pair = " ~/workspaces/net/consumers/web"
	r := c.do("PUT"+pair+"?reason=launch", nil, http.StatusOK).
		has("[status,author,approver,reason,acknowledged]", `["applied","admin",null,"launch",[]]`).
		has("steps.#.[action,producer,consumer,status,error]", fmt.Sprintf(`[["grant",%q,%q,"applied",null]]`, c.sim.ID("net"), c.sim.ID("web")))
	c.get(strings.TrimPrefix(r.Header.Get("Location"), api.Prefix)).has("@this", r.JSON("@ugly").Raw)
	c.wantUpstream("net", "app idle web")
	c.get(pair[1:]).has("allowed", "true")
	c.do("PUT"+pair, nil, http.StatusOK).has("steps.0.status", `"unchanged"`)
	c.do("DELETE"+pair, nil, http.StatusOK).has("steps.0.status", `"applied"`)
	c.do("DELETE"+pair, nil, http.StatusOK).has("steps.0.status", `"unchanged"`)
	c.wantUpstream("net", "app idle")

	c.sim.AddWorkspaces("new", "newer")
	c.do("PUT ~/workspaces/new/consumers/"+c.sim.ID("newer"), nil, http.StatusOK)
	c.wantUpstream("new", "newer")
}

func TestRefusedWritesSendNothing(t *testing.T) {
	t.Parallel()
	c := start(t)
	c.refused("PUT ~/workspaces/net/consumers/net", nil, http.StatusUnprocessableEntity, "self_consumer", "net")
	c.refused("PUT ~/workspaces/net/consumers/never", nil, http.StatusNotFound, "workspace_not_found", "never")
	c.refused("PUT ~/workspaces/dns/consumers/web", nil, http.StatusConflict, "sharing_broad", "dns")
	c.refused("DELETE ~/workspaces/db/consumers/app", nil, http.StatusConflict, "sharing_broad", "db")
	c.refused("PATCH ~/workspaces/net/sharing", object{"sharing": "global"}, http.StatusConflict, "warnings", "widens")
	c.refused("POST ~/changes", object{"steps": []object{}}, http.StatusUnprocessableEntity, "no_steps", "at least one")
	c.refused("POST ~/changes", steps(grant("net", "web"), grant("net", "never")), http.StatusNotFound, "workspace_not_found", "never")

	editor := c.with(rights.Editor, "project:payments")
	editor.refused("PUT ~/workspaces/net/consumers/ledger", nil, http.StatusForbidden, "forbidden", "propose")
	editor.refused("POST ~/changes", steps(grant("app", "web"), grant("net", "web")), http.StatusForbidden, "forbidden", "net")
	c.get("~/changes").has("total", "0")
	c.wantNoWrites()
}

func TestWarningsAreAcknowledgedByCodeOrID(t *testing.T) {
	t.Parallel()
	c := start(t)
	const revoke = "DELETE ~/workspaces/net/consumers/app"
	id := c.refused(revoke, nil, http.StatusConflict, "warnings", "read_seen").
		has("warnings.#.[code,workspaces.#.name]", `[["read_seen",["net","app"]]]`).text("warnings.0.id")
	c.refused(revoke+"?acknowledge=widens", nil, http.StatusConflict, "warnings", "read_seen")
	for _, query := range []string{id, "widens,read_seen", "widens&acknowledge=read_seen"} {
		c.do(revoke+"?acknowledge="+query, nil, http.StatusOK).has("steps.0.status", `"applied"`)
		c.do("PUT ~/workspaces/net/consumers/app", nil, http.StatusOK)
	}
}

func TestPromiseListsAreSetsInRequests(t *testing.T) {
	t.Parallel()
	c := start(t)
	const patch = "PATCH ~/workspaces/net/sharing"
	for _, body := range []object{{}, {"consumers": nil}, {"sharing": nil, "acknowledge": nil}, {"sharing": "explicit", "consumers": nil}} {
		c.do(patch, body, http.StatusOK).has("steps.#.[action,status]", `[["set_sharing","unchanged"]]`)
	}
	c.do("POST ~/changes", steps(object{"action": "set_sharing", "producer": "net", "consumers": nil}), http.StatusOK)
	c.wantNoWrites()
	c.do(patch, object{"consumers": []string{"web", "APP", c.sim.ID("web"), "web"}}, http.StatusOK).has("steps.0.consumers.#", "2")
	c.wantUpstream("net", "app web")
	c.do(patch, object{"consumers": []string{}, "acknowledge": []string{"read_seen"}}, http.StatusOK).has("steps.0.consumers", "[]")
	c.wantUpstream("net", "")
}

func TestAChangeThatFailsIsA502(t *testing.T) {
	t.Parallel()
	c := start(t)
	c.sim.Fail(hcpsim.AddConsumers.For("net"), hcpsim.Always, hcpsim.Status(http.StatusUnprocessableEntity))
	if r := c.do("PUT ~/workspaces/net/consumers/web", nil, http.StatusBadGateway).has("status", `"failed"`); r.text("steps.0.error") == "" {
		t.Errorf("no error in %s", r.Body)
	}
	c.do("POST ~/changes", steps(grant("net", "web"), grant("app", "web")), http.StatusBadGateway).
		has("[status,steps.#.status]", `["partial",["failed","applied"]]`)
	c.get("~/changes?status=failed,partial").has("items.#.status", `["partial","failed"]`)
	c.get("~/changes?producer=app").has("items.#.status", `["partial"]`)
}

func TestASlowChangeIsA202(t *testing.T) {
	t.Parallel()
	c := start(t)
	pause := c.sim.PauseBefore(hcpsim.AddConsumers)
	id := c.do("PUT ~/workspaces/net/consumers/web", nil, http.StatusAccepted).has("steps.0.status", `"pending"`).text("id")
	pause.Release()
	apptest.Eventually(t, "it is applied", func() bool { return c.get("~/changes/"+id).text("status") == "applied" })
}

func TestProposals(t *testing.T) {
	t.Parallel()
	c := start(t)
	viewer, editor := c.with(rights.Viewer, ""), c.with(rights.Editor, "project:platform")
	viewer.do("PUT ~/workspaces/net/consumers/web?propose=true", nil, http.StatusUnprocessableEntity).contains("reason")
	const propose = "DELETE ~/workspaces/net/consumers/app?propose=true&reason=retired"
	id := viewer.do(propose, nil, http.StatusAccepted).has("status", `"proposed"`).text("id")
	viewer.do(propose, nil, http.StatusAccepted).has("id", `"`+id+`"`)
	other := viewer.do("POST ~/changes", object{"steps": []object{grant("net", "web")}, "propose": true, "reason": "why"}, http.StatusAccepted).text("id")
	editor.get("~/changes?status=proposed").has("total", "2")

	viewer.do("POST ~/changes/"+id+"/approve", nil, http.StatusForbidden)
	editor.refused("POST ~/changes/"+id+"/approve", nil, http.StatusConflict, "warnings", "read_seen")
	editor.do("POST ~/changes/"+other+"/reject", object{"reason": "no"}, http.StatusOK).has("[status,verdict]", `["rejected","no"]`)
	editor.do("POST ~/changes/"+other+"/approve", object{}, http.StatusConflict)
	c.wantNoWrites()

	editor.do("POST ~/changes/"+id+"/approve", object{"acknowledge": []string{"read_seen"}}, http.StatusOK).
		has("[status,approver]", `["applied",`+editor.get("/me").JSON("name").Raw+`]`)
	c.wantUpstream("net", "idle")
}

func TestAPlanIsSubmittedUnchangedAndUndone(t *testing.T) {
	t.Parallel()
	c := start(t)
	bulk := object{"intent": "grant", "producers": "name:net", "consumers": "name:*", "same_tags": []string{"env"}}
	c.do("POST ~/plans", bulk, http.StatusOK).
		has("[steps,warnings]", fmt.Sprintf(`[[{"action":"grant","producer":%q,"consumer":%q}],[]]`, c.sim.ID("net"), c.sim.ID("ledger")))
	c.do("POST ~/plans", object{"intent": "revoke", "producers": "name:net", "consumers": "project:payments"}, http.StatusOK).
		has("[steps.#,warnings.#.code]", `[2,["read_seen"]]`)
	narrow := object{"intent": "narrow", "producers": "sharing:global", "to": "explicit", "keep": "name:web"}
	c.do("POST ~/plans?format=tfvars", narrow, http.StatusOK).contains("remote_state_sharing", c.sim.ID("app"), c.sim.ID("web"))
	c.get("~/export/terraform?select=name:net").contains("tfe_workspace_settings", c.sim.ID("idle"))
	planned := c.do("POST ~/plans", narrow, http.StatusOK).JSON("steps").Value()
	c.wantNoWrites()

	id := c.do("POST ~/changes", object{"steps": planned}, http.StatusOK).text("id")
	c.wantUpstream("dns", "app web")
	c.refused("POST ~/changes/"+id+"/undo", nil, http.StatusConflict, "warnings", "widens")
	c.do("POST ~/changes/"+id+"/undo", object{"acknowledge": []string{"widens"}}, http.StatusOK).has("undo_of", `"`+id+`"`)
	c.get("~/workspaces/dns").has("sharing", `"global"`)
	c.refused("POST ~/changes/"+id+"/undo", object{"acknowledge": []string{"widens"}}, http.StatusConflict, "superseded", "dns")
}

func TestReadOnly(t *testing.T) {
	t.Parallel()
	c := start(t, func(cfg *app.Config) { cfg.ReadOnly = true })
	c.get("/me").has("read_only", "true")
	c.refused("PUT ~/workspaces/net/consumers/web", nil, http.StatusForbidden, "read_only", "WEIR_READ_ONLY")
	c.do("POST ~/plans?format=tfvars", object{"intent": "narrow", "producers": "name:dns"}, http.StatusOK)
	c.wantNoWrites()
}
