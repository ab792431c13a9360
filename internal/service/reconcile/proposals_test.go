package reconcile_test

import (
	"net/http"
	"testing"

	"github.com/jackc/pgx/v5"

	"github.com/weir/weir/internal/domain/rights"
	"github.com/weir/weir/internal/hcpsim"
	"github.com/weir/weir/internal/testkit/apptest"
	"github.com/weir/weir/internal/testkit/pgtest"
)

func TestAPairIsProposedOnceAndItsGrantNamesTheRule(t *testing.T) {
	t.Parallel()
	w := start(t, apptest.Options{})
	w.save(network())
	proposal := w.rests("proposed grant app")
	says(t, proposal.Author, `rule "network"`)
	w.wantUpstream("")

	editor := w.NewToken(rights.Role{Name: rights.Editor, Org: "acme", Scope: "name:net"})
	editor.Post("~/changes/"+proposal.ID+"/approve", object{}).Want(http.StatusOK)
	w.wantUpstream("app")
	if rule := w.Get("~/edges?kind=grant").JSON("items.0.rule").String(); rule != "network" {
		t.Errorf("the grant names the rule %q", rule)
	}
	w.add(service("job"))
	w.rests("applied grant app", "proposed grant job")
}

func TestARejectionIsRemembered(t *testing.T) {
	t.Parallel()
	database := pgtest.URL(t)
	w := start(t, apptest.Options{DatabaseURL: database})
	w.save(network())
	w.decide(w.await("proposed grant app"), "reject", http.StatusOK)
	w.Sim.Untag("app", "service")
	w.refresh("app")
	w.rests("rejected grant app")
	w.Stop()

	w.Sim.Tag("app", "service=again")
	w = start(t, apptest.Options{Sim: w.Sim, DatabaseURL: database})
	w.Sync()
	w.save(network(auto))
	w.rests("rejected grant app")
	says(t, w.Post("~/plans", object{"intent": "rules", "source": network()}).JSON("notes").Raw, "rejected")
}

func TestAProposalThatNoRuleWantsIsWithdrawn(t *testing.T) {
	t.Parallel()
	w := start(t, apptest.Options{})
	w.add(service("job"))
	w.save(network())
	first := w.await("proposed grant app job")

	// What is left of it still needs approval, although the rule has become automatic.
	w.save(network(auto))
	w.Sim.Untag("job", "service")
	w.refresh("job")
	w.await("withdrawn grant app job", "proposed grant app")
	w.decide(first, "approve", http.StatusConflict)

	w.save("")
	w.await("withdrawn grant app job", "withdrawn grant app")
	w.save(network())
	w.rests("withdrawn grant app job", "withdrawn grant app", "proposed grant app")
	w.wantUpstream("")
}

func TestAProposalThatCameTrueIsClosed(t *testing.T) {
	t.Parallel()
	w := start(t, apptest.Options{})
	w.save(network())
	w.await("proposed grant app")
	w.Sim.Grant("net", "app")
	w.refresh("net")
	w.rests("applied grant app")
}

func TestRemovalIsOnlyProposedAndOnlyOfARulesOwnGrants(t *testing.T) {
	t.Parallel()
	w := start(t, apptest.Options{})
	w.Put("~/workspaces/net/consumers/other", nil).Want(http.StatusOK)
	w.save(network(auto))
	w.await("applied grant other", "applied grant app")

	w.Sim.Untag("app", "service")
	w.refresh("app")
	removal := w.rests("applied grant other", "applied grant app", "proposed revoke app")
	w.wantUpstream("app other")
	w.decide(removal, "approve", http.StatusOK)
	w.wantUpstream("other")

	// A pair that matches again is a new match. When the rule goes, so may its grant.
	w.Sim.Tag("app", "service=again")
	w.refresh("app")
	history := []string{"applied grant other", "applied grant app", "applied revoke app", "applied grant app"}
	w.await(history...)
	w.save("")
	w.decide(w.await(append(history, "proposed revoke app")...), "reject", http.StatusOK)
	w.rests(append(history, "rejected revoke app")...)
	w.wantUpstream("app other")
}

func TestAnExclusiveRuleProposesToRemoveOtherGrants(t *testing.T) {
	t.Parallel()
	sim := newSim(t)
	sim.SetReads("other")
	sim.Add(hcpsim.Workspace{Name: "unborn"})
	sim.Grant("net", "app", "other", "unborn")
	w := start(t, apptest.Options{Sim: sim})
	w.save(network(auto))
	w.rests()
	w.save(network(auto, exclusive))
	w.rests("proposed revoke other")
	w.wantUpstream("app other unborn")
}

func TestNothingIsPlannedFromAPartialSync(t *testing.T) {
	t.Parallel()
	sim := newSim(t)
	sim.Grant("net", "app")
	sim.Add(service("job"))
	mend := sim.Fail(hcpsim.ListConsumers.For("other"), hcpsim.Always, hcpsim.Hang())
	w := start(t, apptest.Options{Sim: sim, NoWait: true})
	apptest.Eventually(t, "the grants of net are read", func() bool { return w.Get("~/workspaces/net").JSON("grants_known").Bool() })

	w.save(network(auto))
	if code := w.Post("~/plans", object{"intent": "rules", "source": network()}).Want(http.StatusConflict).Code(); code != "sync_incomplete" {
		t.Errorf("a plan is refused with %q", code)
	}
	w.await()
	mend()
	w.await("applied grant job")
}

func TestAnIdleOrganizationWithRulesWritesNothing(t *testing.T) {
	t.Parallel()
	database := pgtest.URL(t)
	w := start(t, apptest.Options{DatabaseURL: database})
	// The rule's proposal merges into this one, pass after pass.
	w.Put("~/workspaces/net/consumers/app?propose=true&reason=needed", nil).Want(http.StatusAccepted)
	w.save(network())
	w.rests("proposed grant app")

	conn, err := pgx.Connect(t.Context(), database)
	if err != nil {
		t.Fatal(err)
	}
	defer conn.Close(t.Context())
	apptest.Eventually(t, "the rules have not been woken for two seconds", func() (idle bool) {
		const query = `SELECT max(created_at) < now() - interval '2 s' FROM river_job WHERE queue = 'rules'`
		return conn.QueryRow(t.Context(), query).Scan(&idle) == nil && idle
	})
}
