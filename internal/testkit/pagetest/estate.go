package pagetest

import (
	"slices"
	"testing"

	"github.com/weir/weir/internal/app"
	"github.com/weir/weir/internal/hcpsim"
	"github.com/weir/weir/internal/testkit/apptest"
	"github.com/weir/weir/internal/testkit/hcpsimtest"
)

// SmallEstate has one producer in each mode, a seen reader, a grant with no read, and a workspace with no access.
func SmallEstate(t *testing.T) *hcpsimtest.Sim {
	t.Helper()
	sim := hcpsimtest.Start(t, hcpsim.Options{})
	sim.Load(hcpsim.Org{Name: "acme", Workspaces: []hcpsim.Workspace{
		{Name: "net", Project: "core", Sharing: hcpsim.Global},
		{Name: "db", Project: "data", Consumers: []string{"app", "old"}},
		{Name: "metrics", Project: "data", Sharing: hcpsim.InProject},
		{Name: "app", Project: "apps", State: hcpsim.Reading("net", "db"), Tags: map[string]string{"env": "qa"}},
		{Name: "old", Project: "apps", State: hcpsim.Reading()},
		{Name: "new", Project: "apps"},
	}})
	return sim
}

// BroadEstate has four producers that share with everyone: one unread, one read, one whose reader is running, and one owned by code.
func BroadEstate(t *testing.T) *hcpsimtest.Sim {
	sim := apptest.SimWith(t, hcpsim.Options{}, "idle", "dns", "iam", "owned", "app", "busy", "admin")
	for _, name := range []string{"idle", "dns", "iam", "owned"} {
		sim.SetSharing(name, hcpsim.Global)
	}
	sim.SetReads("app", "dns", "owned")
	sim.SetReads("busy", "iam")
	sim.SetRunStatus("busy", "planning")
	sim.SetState("admin", hcpsim.State{Owns: []string{"owned"}})
	return sim
}

// StartSmall is StartOn for SmallEstate.
func StartSmall(t *testing.T, configure func(*app.Config)) (*apptest.Weir, Person) {
	t.Helper()
	return StartOn(t, SmallEstate(t), configure)
}

// StartOn makes the test parallel, starts Weir and returns its admin.
func StartOn(t *testing.T, sim *hcpsimtest.Sim, configure func(*app.Config)) (*apptest.Weir, Person) {
	t.Helper()
	t.Parallel()
	weir := apptest.Start(t, apptest.Options{Sim: sim, Configure: configure})
	return weir, By(t, weir.Client)
}

// WantConsumers fails the test unless the simulator has exactly these consumers, sorted by name.
func WantConsumers(t *testing.T, weir *apptest.Weir, producer string, want ...string) {
	t.Helper()
	if got := slices.Sorted(slices.Values(weir.Sim.Consumers(producer))); !slices.Equal(got, want) {
		t.Fatalf("upstream, the consumers of %s are %v, want %v", producer, got, want)
	}
}
