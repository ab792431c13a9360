package api_test

import (
	"fmt"
	"math/rand/v2"
	"net/http"
	"slices"
	"testing"
	"time"

	"github.com/weir/weir/internal/hcpsim"
)

func now() string { return time.Now().UTC().Format(time.RFC3339Nano) }

// The model: after each random step upstream, note what the simulator allows and what Weir answers about the present.
// At the end, every one of those moments must give the same answers again.
func TestEveryPastMomentMatchesItsSnapshot(t *testing.T) {
	t.Parallel()
	c, random := start(t), rand.New(rand.NewPCG(18, 1)) //nolint:gosec // Seeded on purpose.
	var ids []string
	for _, w := range estate().Workspaces {
		ids = append(ids, c.sim.ID(w.Name))
	}
	const peers, edges = "items.#.[id,name,via]", "items.#.[producer,consumer]"
	type answer struct{ path, fields, want string }
	moments := map[string][]answer{}
	for step := range 36 {
		a, b := ids[random.IntN(len(ids))], ids[random.IntN(len(ids))]
		explicit := c.sim.Sharing(a) == hcpsim.Explicit && a != b
		switch action := step % 9; {
		case action == 0:
			c.sim.SetSharing(a, []hcpsim.Sharing{hcpsim.Explicit, hcpsim.InProject, hcpsim.Global}[random.IntN(3)])
		case action == 1:
			c.sim.Move(a, []string{"platform", "payments", "shop"}[random.IntN(3)])
		case action == 2:
			c.sim.Rename(a, fmt.Sprint("renamed-", step))
		case action == 3:
			c.sim.AddWorkspaces(fmt.Sprint("new-", step))
			ids = append(ids, c.sim.ID(fmt.Sprint("new-", step)))
		case action == 4:
			c.sim.Delete(a)
			ids = slices.DeleteFunc(ids, func(id string) bool { return id == a })
		case !explicit:
			c.sim.SetSharing(a, hcpsim.Explicit)
		case action == 5:
			c.do("PUT ~/workspaces/"+a+"/consumers/"+b, nil, http.StatusOK)
		case c.sim.MayRead(b, a):
			c.sim.Revoke(a, b)
		default:
			c.sim.Grant(a, b)
		}
		c.weir.Sync()
		at := now()
		note := func(path, fields string) {
			moments[at] = append(moments[at], answer{path, fields, c.get(path).JSON(fields + "|@ugly").Raw})
		}
		note("~/edges?kind=grant&select=project:payments", edges)
		for _, id := range ids {
			note("~/workspaces/"+id+"/consumers?", peers)
			note("~/workspaces/"+id+"/producers?", peers)
			other := ids[random.IntN(len(ids))]
			moments[at] = append(moments[at], answer{"~/workspaces/" + id + "/consumers/" + other + "?", "allowed", fmt.Sprint(c.sim.MayRead(other, id))})
		}
	}
	for at, answers := range moments {
		for _, a := range answers {
			c.get(a.path+"&at="+at).has(a.fields, a.want)
		}
	}
}

func TestAPastAnswerSaysWhatItRestsOn(t *testing.T) {
	t.Parallel()
	c := start(t)
	before := now()
	c.sim.Revoke("net", "app")
	c.sim.Rename("net", "network")
	c.sim.Delete("idle")
	c.sim.AddWorkspaces("late")
	c.weir.Sync()

	// By the name of the time, and by today's.
	for _, name := range []string{"NET", "network"} {
		c.get("~/workspaces/"+name+"/consumers?at="+before).has("items.#.name", `["app","idle"]`).
			contains(`"recorded_since":"20`, "when Weir saw it", "Teams and tokens", "/app/acme/workspaces/net/settings/access")
	}
	c.get("~/workspaces/net/consumers/app?at="+before).has("[allowed,via,read_seen]", `[true,"grant",null]`).contains("app could read net")
	c.get("~/workspaces/network/consumers/app?at="+time.Now().UTC().Format(time.DateOnly)).has("allowed", "false")
	c.get("~/workspaces/network/consumers/app").has("recorded_since", "").contains("Teams and tokens")
	if rows := c.get("~/edges?kind=grant&format=csv&at=" + before).rows(); len(rows) != 4 {
		t.Errorf("the CSV has %q, want two grants and two broad producers", rows)
	}

	c.refused("GET ~/workspaces/late/consumers?at="+before, nil, 404, "workspace_not_found", `knew no workspace "late"`)
	c.refused("GET ~/workspaces/app/producers?at=2020-01-01", nil, 422, "before_records", "records of acme begin at 20")
	c.refused("GET ~/edges?at="+before, nil, 422, "invalid_request", "Add kind=grant")
	for _, date := range []string{"03/04/2026", "2026-01-31T09:00:00", "yesterday", "2026-02-30", "2999-01-01"} {
		c.refused("GET ~/workspaces/app/consumers?at="+date, nil, 422, "invalid_request", "such as 2026-01-31, or a time with its zone")
	}
}

func TestAQuestionWithAnUnknownParameterIsRefused(t *testing.T) {
	t.Parallel()
	c := start(t)
	c.refused("GET ~/workspaces/net/consumers?as_of=2026-01-31", nil, 422, "invalid_request", `no query parameter "as_of"`)
	c.refused("GET ~/workspaces?selct=name:net", nil, 422, "invalid_request", `Did you mean "select"?`)
}

func TestAChangeToAListThatCodeOwnsNamesItsLikelySource(t *testing.T) {
	t.Parallel()
	c := start(t)
	c.sim.SetState("dns", hcpsim.State{Owns: []string{"net"}})
	c.sim.SetRunStatus("dns", "applied")
	c.do("PUT ~/workspaces/db/scan", object{"complete": true, "reads": []any{},
		"owns": []object{{"workspace": "Ledger", "address": "module.ledger", "file": "main.tf", "line": 1}}}, http.StatusOK)
	c.weir.Sync()
	for _, producer := range []string{"net", "ledger", "app"} {
		c.sim.Grant(producer, "web")
	}
	c.weir.Sync()
	c.do("PUT ~/workspaces/net/consumers/db?acknowledge=managed_elsewhere", nil, http.StatusOK)

	outside := c.get("~/events?source=outside")
	for producer, want := range map[string]string{"net": `["dns",true]`, "ledger": `["db",true]`, "app": "[]"} {
		outside.has(`items.#(producer.name=="`+producer+`").likely_source.[workspace.name,inferred]`, want)
	}
	outside.contains(`"run_id":"run-`)
	c.get("~/events?source=weir").has("items.0.likely_source", "")
	c.get("~/events?format=csv").contains("likely dns, run-")
}
