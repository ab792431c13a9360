package reconcile_test

import (
	"net/http"
	"testing"

	"github.com/weir/weir/internal/app"
	"github.com/weir/weir/internal/domain/rights"
	"github.com/weir/weir/internal/hcpsim"
	"github.com/weir/weir/internal/testkit/apptest"
)

const onRequest = `apply = "request"`

func startForRuns(t *testing.T) *world {
	return start(t, apptest.Options{Configure: func(c *app.Config) { c.Auth.WorkloadAudience = "weir" }})
}

func (w *world) run(workspace string) apptest.Client {
	return w.As(w.Sim.IdentityToken(workspace, "weir", "apply", nil))
}

// asks has a run of consumer ask to read net.
func (w *world) asks(consumer string, status int) *apptest.Reply {
	w.t.Helper()
	return w.run(consumer).Put("~/workspaces/net/consumers/"+consumer+"?reason=please", nil).Want(status)
}

func TestARequestRuleGrantsOnlyWhenAsked(t *testing.T) {
	t.Parallel()
	w := startForRuns(t)
	w.save(network(onRequest))
	w.rests()

	w.Sim.SetRunStatus("app", "applying")
	w.asks("app", http.StatusOK)
	w.asks("app", http.StatusOK)
	event := w.Get("~/events?select=name:net").JSON("items.0")
	says(t, event.Get("actor").String(), "workspace app (run-")
	says(t, event.Get("approver").String(), `rule "network", saved by admin`)
	says(t, event.Get("reason").String(), "please")

	// A workspace that Weir has not seen yet, and one that the rule leaves out.
	w.Sim.Add(service("new"))
	w.asks("new", http.StatusOK)
	w.asks("other", http.StatusAccepted)
	w.wantUpstream("app new")

	// What a workspace gave up, it can have again.
	w.run("new").Delete("~/workspaces/net/consumers/new").Want(http.StatusOK)
	w.wantUpstream("app")
	w.asks("new", http.StatusOK)

	w.Sim.Untag("app", "service")
	w.refresh("app")
	w.rests("applied grant app", "applied grant app", "applied grant new", "proposed grant other", "applied revoke new", "applied grant new", "proposed revoke app")
}

func TestARequestRuleHasTheGuardrailsOfAnAutomaticOne(t *testing.T) {
	t.Parallel()
	w := startForRuns(t)
	w.Sim.Add(service("revoked"), service("reverted"), service("untagged"), service("barred"), service("late"))
	w.Sync()
	admin := w.Post("/api/v1/tokens", object{"name": "ops", "roles": []rights.Role{{Name: rights.Admin, Org: "acme"}}})
	const forbid = "forbid \"no\" {\nproducers { names = [\"net\"] }\nconsumers { names = [\"barred\"] }\n}\n"
	w.As(admin.JSON("secret").String()).Put("~/rules", network(onRequest)+forbid).Want(http.StatusOK)
	needsApproval := func(consumer, why string) {
		t.Helper()
		reply := w.asks(consumer, http.StatusAccepted)
		says(t, reply.JSON("status").String()+" "+reply.JSON("reason").String(), why)
	}

	w.asks("revoked", http.StatusOK)
	w.Delete("~/workspaces/net/consumers/revoked").Want(http.StatusOK)
	w.run("revoked").Delete("~/workspaces/net/consumers/revoked").Want(http.StatusOK)
	needsApproval("revoked", "revoked it by hand")

	w.asks("reverted", http.StatusOK)
	w.Sim.Revoke("net", "reverted")
	w.refresh("net")
	needsApproval("reverted", "did not last")

	w.Sim.Untag("untagged", "service")
	needsApproval("untagged", "proposed please")
	says(t, w.asks("barred", http.StatusUnprocessableEntity).Code(), "forbidden_by_rule")

	w.Sim.SetState("other", hcpsim.State{Owns: []string{"net"}})
	w.refresh("other")
	needsApproval("app", "awaiting_code")
	if first, again := w.asks("app", http.StatusAccepted), w.asks("app", http.StatusAccepted); first.JSON("id").String() != again.JSON("id").String() {
		t.Error("asking again made a second change")
	}

	w.Delete("/api/v1/tokens/" + admin.JSON("id").String())
	needsApproval("late", "may no longer change this producer")
	w.wantUpstream("")
}
