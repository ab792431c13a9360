package reconcile_test

import (
	"net/http"
	"testing"

	"github.com/weir/weir/internal/hcpsim"
	"github.com/weir/weir/internal/testkit/apptest"
)

func TestAnAutomaticRuleLeavesAProducerToTheCodeThatOwnsIt(t *testing.T) {
	t.Parallel()
	sim := newSim(t)
	sim.Add(service("web"))
	sim.SetState("other", hcpsim.State{Owns: []string{"net"}})
	w := start(t, apptest.Options{Sim: sim})
	w.save(network(auto))
	w.rests("awaiting_code grant app web")
	w.wantUpstream("")

	sim.Grant("net", "app")
	w.refresh("net")
	w.rests("awaiting_code grant app web")
	sim.Grant("net", "web")
	w.refresh("net")
	w.rests("applied grant app web")

	w.add(service("late"))
	w.await("applied grant app web", "awaiting_code grant late")
	sim.Untag("late", "service")
	w.refresh("late")
	w.await("applied grant app web", "withdrawn grant late")
	sim.Tag("late", "service=yes")
	w.refresh("late")
	again := w.await("applied grant app web", "withdrawn grant late", "awaiting_code grant late")
	w.Post("~/changes/"+again.ID+"/approve?acknowledge=managed_elsewhere", nil).Want(http.StatusOK)
	w.wantUpstream("app late web")
}
