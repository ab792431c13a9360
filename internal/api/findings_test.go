package api_test

import (
	"net/http"
	"testing"

	"github.com/weir/weir/internal/domain/rights"
)

func TestFindings(t *testing.T) {
	t.Parallel()
	c := start(t)
	c.get("~/findings").has("items.#.[kind,producer.name]",
		`[["read_without_grant","app"],["dangling_read","mysql"],["broad_sharing","dns"],["broad_sharing","db"],["grant_without_read","net"]]`)
	c.get("~/findings?kind=broad_sharing,cycle&select=project:platform").has("items.#.[producer.name,consumer]", `[["dns",null]]`)
	denied := c.get("~/findings?severity=high&kind=read_without_grant").
		has("items.0.[severity,consumer.name,evidence.0.address]", `["high","ledger","data.terraform_remote_state.app"]`)

	c.do("POST ~/changes", object{"steps": denied.JSON("items.0.fix.steps").Value()}, http.StatusOK)
	c.refused("GET ~/findings/"+denied.text("items.0.id"), nil, http.StatusNotFound, "finding_not_found", "")
	c.do("POST ~/plans", c.get("~/findings?select=name:dns").JSON("items.0.fix.intent").Value(), http.StatusOK).has("steps.#", "1")
}

func TestDismissAndReopen(t *testing.T) {
	t.Parallel()
	c := start(t)
	const list = "~/findings?kind=grant_without_read"
	path := "~/findings/" + c.get(list).text("items.0.id")
	editor := c.with(rights.Editor, "name:net")
	c.with(rights.Editor, "name:idle").do("POST "+path+"/dismiss", object{"reason": "mine"}, http.StatusForbidden)
	editor.do("POST "+path+"/dismiss", nil, http.StatusUnprocessableEntity).contains("reason")

	editor.do("POST "+path+"/dismiss", object{"reason": "standby"}, http.StatusOK).has("dismissal.reason", `"standby"`)
	c.weir.Sync()
	c.get(list).has("total", "0")
	c.get(list+"&status=dismissed").has("total", "1")
	c.get(path).has("dismissal.reason", `"standby"`)

	for range 2 {
		editor.do("POST "+path+"/reopen", nil, http.StatusOK).has("dismissal", "null")
	}
	c.get(list).has("total", "1")
	c.get("~/events").has("items.#.action", `["finding_reopened","finding_dismissed"]`)
}
