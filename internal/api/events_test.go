package api_test

import (
	"net/http"
	"net/url"
	"testing"
	"time"
)

func TestEvents(t *testing.T) {
	t.Parallel()
	c := start(t)
	c.get("~/events").has("total", "0")
	id := c.do("PUT ~/workspaces/net/consumers/web?reason=launch", nil, http.StatusOK).text("id")
	c.sim.SetSharing("ledger", "global")
	c.weir.Sync()

	const fields = ".[action,source,actor,producer.name,before,after,change_id,reason,approver]"
	all := c.get("~/events").
		has("items.0"+fields, `["sharing_changed","outside",null,"ledger","explicit","global",null,null,null]`).
		has("items.1"+fields, `["grant_added","weir","admin","net",null,null,"`+id+`","launch",null]`)
	first, last := all.JSON("items.1.at").Time(), all.JSON("items.0.at").Time()
	for query, want := range map[string]string{
		"select=project:shop": `["grant_added"]`, "workspace=WEB": `["grant_added"]`, "select=name:none": `[]`,
		"source=outside": `["sharing_changed"]`, "action=grant_added": `["grant_added"]`,
		"until=" + first.Format(time.RFC3339Nano):                                              `["grant_added"]`,
		"since=" + url.QueryEscape(last.In(time.FixedZone("", 3600)).Format(time.RFC3339Nano)): `["sharing_changed"]`,
		"since=" + first.Format(time.DateOnly) + "&until=" + last.Format(time.DateOnly):        `["sharing_changed","grant_added"]`,
	} {
		c.get("~/events?"+query).has("items.#.action", want)
	}
	if rows := c.get("~/events?format=csv&limit=1").rows(); len(rows) != 2 || rows[1][1] != "grant_added" {
		t.Errorf("the CSV has %q", rows)
	}

	web := c.sim.ID("web")
	c.sim.Delete("web")
	c.weir.Sync()
	c.get("~/events?action=grant_added&workspace="+web).has("items.#.consumer.name", `["web"]`)
}
