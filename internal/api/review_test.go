package api_test

import (
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/weir/weir/internal/domain/rights"
)

func TestAReviewListsEachGrantAndBroadShareWithItsStory(t *testing.T) {
	t.Parallel()
	c := start(t)
	end := time.Now().AddDate(1, 0, 0).Format(time.DateOnly)
	id := c.with(rights.Viewer, "").do("PUT ~/workspaces/net/consumers/web?propose=true&reason==launch&expires_at="+end, nil, http.StatusAccepted).text("id")
	c.do("POST ~/changes/"+id+"/approve", nil, http.StatusOK)

	c.get("~/review").
		has("items.#.[producer.name,via,read_seen]", `[["db","project",false],["dns","global",true],["net","grant",true],["net","grant",false],["net","grant",false]]`).
		has("items.2.[origin,kept,evidence]", `[null,null,"read at data.terraform_remote_state.net"]`).
		has("items.4.[origin.approver,origin.reason,origin.change_id,expires_at,age_days]", `["admin","=launch","`+id+`","`+end+`T23:59:59Z",0]`).
		contains("Teams and tokens")
	rows := c.get("~/review?format=csv&select=name:net&limit=1").rows()
	if len(rows) != 3 || rows[2][9] != "'=launch" || !strings.HasSuffix(rows[2][19], "/workspaces/net/settings/access") {
		t.Errorf("the CSV has %q", rows)
	}
	c.refused("GET ~/review?not_reviewed_since=spring", nil, 422, "invalid_request", "such as 2026-01-31")
}

func TestKeepsAreEventsAndRevokesBecomeOnePlan(t *testing.T) {
	t.Parallel()
	c := start(t)
	began := now()
	app, idle, db, dns := object{"producer": "net", "consumer": "app"}, object{"producer": "net", "consumer": "idle"}, object{"producer": "db"}, object{"producer": "dns"}

	c.with(rights.Editor, "project:platform").refused("POST ~/review", object{"keep": []any{app, db}}, 403, "forbidden", "editor of db")
	c.refused("POST ~/review", object{"keep": []any{app}, "revoke": []any{app}}, 422, "invalid_request", "both")
	c.refused("POST ~/review", object{"keep": []any{app, object{"producer": "net", "consumer": "web"}}}, 409, "not_in_review", "web has no grant")
	c.get("~/events").has("total", "0")

	result := c.do("POST ~/review", object{"keep": []any{app, db, app}, "revoke": []any{idle, dns}, "reason": "Q1"}, http.StatusOK).
		has("kept", "2").has("plan.steps.#.action", `["revoke","set_sharing"]`).has("plan.steps.1.consumers", `["`+c.sim.ID("app")+`"]`)
	c.wantNoWrites()
	c.get("~/events").has("items.#.[action,actor,reason]", `[["access_kept","admin","Q1"],["access_kept","admin","Q1"]]`)
	c.get("~/review?not_reviewed_since="+began).has("items.#.producer.name", `["dns","net"]`)
	c.get("~/review?not_reviewed_since="+now()).has("total", "4")
	c.do("POST ~/changes", object{"steps": result.JSON("plan.steps").Value()}, http.StatusOK)
	c.wantUpstream("net", "app")
	c.wantUpstream("dns", "app")

	// A grant that is taken away and given again needs a new review.
	c.get("~/review?select=name:net").has("items.0.kept.actor", `"admin"`)
	c.do("DELETE ~/workspaces/net/consumers/app?acknowledge=read_seen", nil, http.StatusOK)
	c.do("PUT ~/workspaces/net/consumers/app", nil, http.StatusOK)
	c.get("~/review?select=name:net").has("items.0.kept", "null")
}
