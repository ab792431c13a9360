package reconcile_test

import (
	"net/http"
	"testing"

	"github.com/weir/weir/internal/app"
	"github.com/weir/weir/internal/domain/rights"
	"github.com/weir/weir/internal/hcpsim"
	"github.com/weir/weir/internal/testkit/apptest"
)

func TestAnAutomaticRuleRunsOnTheRightsThatItsAdminHasNow(t *testing.T) {
	t.Parallel()
	w := start(t, apptest.Options{})
	token := w.Post("/api/v1/tokens", object{"name": "ci", "roles": []rights.Role{{Name: rights.Admin, Org: "acme"}}})
	w.As(token.JSON("secret").String()).Put("~/rules", network(auto)+beacon).Want(http.StatusOK)
	says(t, w.await("applied grant app").Author, `rule "network", saved by ci`)

	w.Delete("/api/v1/tokens/" + token.JSON("id").String()).Want(http.StatusNoContent)
	w.add(service("job"))
	says(t, w.rests("applied grant app", "proposed grant job").Reason, "ci, who saved the rules, may no longer")

	// Another admin takes the same file over.
	w.save(network(auto))
	w.add(service("web"))
	w.await("applied grant app", "proposed grant job", "applied grant web")
	w.wantUpstream("app web")
}

func TestAGrantRevertedFromOutsideIsReportedAndNotMadeAgain(t *testing.T) {
	t.Parallel()
	w := start(t, apptest.Options{})
	w.save(network(auto))
	w.await("applied grant app")
	w.Sim.Revoke("net", "app")
	w.refresh("net")
	w.rests("applied grant app")
	w.wantUpstream("")
	if found := w.Get("~/findings?kind=reverted").JSON("items.0.consumer.name").String(); found != "app" {
		t.Errorf("the reverted finding names %q", found)
	}
}

func TestAGrantRevokedByHandIsNotMadeAgainUnasked(t *testing.T) {
	t.Parallel()
	w := start(t, apptest.Options{})
	w.save(network(auto))
	w.await("applied grant app")
	w.Delete("~/workspaces/net/consumers/app").Want(http.StatusOK)
	says(t, w.rests("applied grant app", "applied revoke app", "proposed grant app").Reason, "revoked it by hand")
	w.wantUpstream("")
}

func TestAFailedAutomaticGrantIsProposedAndNotRetried(t *testing.T) {
	t.Parallel()
	w := start(t, apptest.Options{})
	mend := w.Sim.Fail(hcpsim.AddConsumers, hcpsim.Always, hcpsim.Status(http.StatusUnprocessableEntity))
	w.save(network(auto))
	w.await("failed grant app", "proposed grant app")
	sent := w.Sim.Count(hcpsim.Writes)
	proposal := w.rests("failed grant app", "proposed grant app")
	if again := w.Sim.Count(hcpsim.Writes) - sent; again > 0 {
		t.Errorf("%d more writes were sent", again)
	}
	mend()
	w.decide(proposal, "approve", http.StatusOK)
	w.wantUpstream("app")
}

func TestAReadOnlyServerOnlyProposes(t *testing.T) {
	t.Parallel()
	w := start(t, apptest.Options{Configure: func(cfg *app.Config) { cfg.ReadOnly = true }})
	w.save(network(auto))
	says(t, w.rests("proposed grant app").Reason, "read-only")
	w.wantUpstream("")
}

func TestForbidWinsOverAnAutomaticRule(t *testing.T) {
	t.Parallel()
	w := start(t, apptest.Options{})
	w.add(service("job"))
	w.save(network(auto) + "forbid \"no-app\" {\nproducers { names = [\"net\"] }\nconsumers { names = [\"app\"] }\n}\n")
	w.rests("applied grant job")
	w.wantUpstream("job")
}
