package api_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/weir/weir/internal/app"
	"github.com/weir/weir/internal/domain/rights"
	"github.com/weir/weir/internal/domain/scan"
	"github.com/weir/weir/internal/hcpsim"
	"github.com/weir/weir/internal/testkit/topologytest"
)

func stateOff(cfg *app.Config) { cfg.ReadState = false }

// scanned records a scan that topologytest.Code describes.
func (c client) scanned(workspace string, facts ...string) reply {
	c.t.Helper()
	return c.do("PUT ~/workspaces/"+workspace+"/scan", topologytest.Code(facts...), http.StatusOK)
}

func TestScansAloneAnswerEveryQuestion(t *testing.T) {
	t.Parallel()
	c := start(t, stateOff)
	narrow := object{"intent": "narrow", "producers": "name:dns"}
	c.refused("POST ~/plans", narrow, http.StatusConflict, "reads_off", "weir scan")

	c.scanned("app", "net.vpc_id", "net.zone?", "dns", "output url")
	c.scanned("ledger", "app.gone", "mysql", "incomplete")
	c.scanned("net", "output vpc_id", "output zone", "output spare")
	c.get("~/edges?kind=read").has("items.#.[producer.name,consumer.name,sources,state_serial]",
		`[["dns","app",["code"]],["net","app",["code"]],["app","ledger",["code"]],["mysql","ledger",["code"]]]`).has("uninspected", "5")
	c.do("POST ~/plans", narrow, http.StatusOK).has("warnings.#.[code,workspaces.#.name]", `[["reads_unknown",["db","idle","ledger"]]]`)

	for _, name := range []string{"db", "dns", "idle"} {
		c.scanned(name)
	}
	c.scanned("web", "owns db")
	c.scanned("ledger", "app.gone", "mysql")
	c.get("~/workspaces/net/impact").has("[complete,items.#.workspace.name]", `[true,["app","ledger"]]`)
	c.get("~/order?select=name:net,app,ledger").has("waves.#.#.name", `[["net"],["app"],["ledger"]]`)
	c.get("~/workspaces?select=readers:1").has("items.#.[name,reads_known]", `[["dns",true],["net",true]]`)
	c.get("~/workspaces/net/consumers/idle").has("read_seen", "false")
	c.get("~/findings").has("items.#.[kind,producer.name]",
		`[["read_without_grant","app"],["dangling_read","mysql"],["broad_sharing","dns"],["broad_sharing","db"],["grant_without_read","net"],["read_without_use","dns"]]`).
		has("items.0.evidence.0.[text,state_serial]", `["The scanned code of ledger (commit 0123456) shows a read of app at data.terraform_remote_state.app, in main.tf:1.",null]`).has("items.2.fix.intent.intent", `"narrow"`)
	c.refused("DELETE ~/workspaces/net/consumers/app", nil, http.StatusConflict, "warnings", "").has("warnings.#.code", `["read_seen"]`)
	c.get("~/workspaces/db").has("managed_by.#.[workspace.name,file]", `[["web","main.tf"]]`)
	c.do("POST ~/plans", object{"intent": "narrow", "producers": "name:db"}, http.StatusOK).has("warnings.#.code", `["managed_elsewhere"]`)

	for _, intent := range []object{narrow, {"intent": "align", "producers": "name:net"}} {
		var p object
		c.do("POST ~/plans", intent, http.StatusOK).has("warnings", "[]").Decode(&p)
		c.do("POST ~/changes", object{"steps": p["steps"]}, http.StatusOK)
	}
	c.wantUpstream("dns", "app")
	c.wantUpstream("net", "app")
	if n := c.sim.Count(hcpsim.DownloadState); n > 0 {
		t.Errorf("%d requests asked for state", n)
	}
}

func TestWhoUsesAnOutput(t *testing.T) {
	t.Parallel()
	c := start(t)
	c.get("~/workspaces/net/readers?output=zone").has("items.#.[name,usage,all_outputs]", `[["app","no_scan",true]]`)
	c.scanned("app", "net.vpc_id", "net.zone?", "net.old")
	c.get("~/workspaces/net/outputs").has("items.#.declared", `[null,null,null]`)
	c.scanned("net", "output vpc_id", "output zone", "output spare")
	c.scanned("db", "net.*")
	c.scanned("web", "net.vpc_id", "incomplete")

	c.get("~/workspaces/net/outputs").
		has("items.#.[name,declared,used_by.#.[consumer.name,line,optional]]",
			`[["old",false,[["app",3,false]]],["spare",true,[]],["vpc_id",true,[["app",1,false],["web",1,false]]],["zone",true,[["app",2,true]]]]`).
		has("may_use_any.#.[consumer.name,usage]", `[["db","all_outputs"],["web","incomplete_scan"]]`)
	c.get("~/workspaces/net/readers?output=zone").has("items.#.[name,usage,uses.#.line]", `[["app","uses",[2]],["db","all_outputs",[]],["web","incomplete_scan",[]]]`)
	c.get("~/workspaces/net/readers?output=vpcid").contains(`Did you mean`)
	// app has a trigger on net too, which takes no output.
	c.get("~/workspaces/net/impact?output=spare").has("items.#.workspace.name", `["db","web"]`)
	c.get("~/workspaces/net/impact?output=zone").has("items.#.[workspace.name,depth]", `[["app",1],["db",1],["web",1],["ledger",2]]`)

	c.get("~/edges?kind=read&select=name:app,db").has("items.#.[producer.name,consumer.name,sources]|@flatten|@flatten",
		`["dns","app","state","net","app","state","code","net","db","code","app","ledger","state"]`).
		contains("The state has this read and the scanned code does not", "The code has this read and the state does not")
}

func TestAScanIsKeptUntilItIsReplacedOrDeleted(t *testing.T) {
	t.Parallel()
	c := start(t, stateOff)
	const path = "~/workspaces/APP/scan"
	c.refused("GET "+path, nil, http.StatusNotFound, "scan_not_found", "weir scan")
	c.with(rights.Viewer, "").refused("PUT "+path, topologytest.Code(), http.StatusForbidden, "forbidden", "reporter")
	c.with(rights.Reporter, "project:shop").refused("DELETE "+path, nil, http.StatusForbidden, "forbidden", "app")
	reporter := c.with(rights.Reporter, "project:payments")
	reporter.do("PUT ~/workspaces/app/consumers/web", nil, http.StatusForbidden)
	c.do("POST /bindings", object{"group": "ci", "role": "reporter", "org": "acme", "scope": "name:app"}, http.StatusCreated)

	var sent object
	reporter.scanned("app", "dns.zone").has("[workspace,possibly_behind]", `["app",false]`).Decode(&sent)
	firstSeen := c.get("~/edges?kind=read").text("items.0.first_seen")
	c.with(rights.Editor, "name:app").do("PUT "+path, sent, http.StatusOK)
	c.get("~/edges?kind=read").has("items.#.first_seen", `["`+firstSeen+`"]`)

	// The upstream API gives the time of an apply to the millisecond.
	c.sim.SetState("app", hcpsim.State{Age: -time.Second})
	c.do("POST ~/workspaces/app/refresh", nil, http.StatusOK).has("scan.[complete,possibly_behind]", "[true,true]")
	c.do("POST ~/plans", object{"intent": "revoke", "producers": "name:net", "consumers": "name:app"}, http.StatusOK).
		has("warnings.#.code", `["reads_unknown"]`)
	c.do("POST ~/plans", object{"intent": "narrow", "producers": "name:db"}, http.StatusOK).contains("app: Its scan is no proof. It is possibly behind")

	for field, spoil := range map[string]func(*scan.Scan){
		"another workspace": func(s *scan.Scan) { s.Workspace = "web" },
		"reads[0].file":     func(s *scan.Scan) { s.Reads[0].File = "../main.tf" },
		"complete":          func(s *scan.Scan) { s.Unresolved = []scan.Unresolved{{Reason: "Why."}} },
	} {
		s := topologytest.Code("net")
		spoil(&s)
		c.refused("PUT "+path, s, http.StatusUnprocessableEntity, "invalid_scan", field)
	}
	c.do("PUT "+path, object{"complete": true}, http.StatusUnprocessableEntity)
	c.do("PUT "+path, object{"complete": true, "reads": []object{}, "repository": strings.Repeat("x", 1<<20)}, http.StatusRequestEntityTooLarge)
	c.get(path).has("reads.#.workspace", `["dns"]`)

	for range 2 {
		reporter.do("DELETE "+path, nil, http.StatusNoContent)
	}
	c.get("~/edges?kind=read").has("total", "0")

	c.sim.Add(hcpsim.Workspace{Name: "new", Repository: "acme/infra", WorkingDirectory: "./live/new/"})
	c.scanned("new")
	c.get("~/workspaces/new").has("[repository,working_directory]", `["acme/infra","live/new"]`)
	c.refused("PUT ~/workspaces/absent/scan", topologytest.Code(), http.StatusNotFound, "workspace_not_found", "absent")
}

func TestAScanOfOverAMegabyteFits(t *testing.T) {
	t.Parallel()
	var reads []string
	for i := range 5000 {
		reads = append(reads, fmt.Sprint("producer-", i, ".id"))
	}
	start(t).weir.Put("~/workspaces/app/scan", topologytest.Code(reads...)).Want(http.StatusOK)
}
