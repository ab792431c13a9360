package graph_test

import (
	"fmt"
	"testing"

	"github.com/weir/weir/internal/hcpsim"
	"github.com/weir/weir/internal/testkit/hcpsimtest"
	"github.com/weir/weir/internal/testkit/pagetest"
)

func TestTheTableOpensThePairsThatThePanelLeftOut(t *testing.T) {
	org := hcpsim.Org{Name: "acme", Projects: []hcpsim.Project{{Name: "apps"}, {Name: "core"}}}
	hub := hcpsim.Workspace{Name: "hub", Project: "core"}
	for i := range 36 {
		name := fmt.Sprintf("app-%02d", i)
		hub.Consumers, org.Workspaces = append(hub.Consumers, name), append(org.Workspaces, hcpsim.Workspace{Name: name, Project: "apps"})
	}
	org.Workspaces = append(org.Workspaces, hub)
	sim := hcpsimtest.Start(t, hcpsim.Options{})
	sim.Load(org)
	_, admin := pagetest.StartOn(t, sim, nil)

	table := admin.Open("~?fold=project&show=" + sim.ID("hub") + "&to=group:project/apps").Follow("6 more are in the table")
	table.Shows(200, "6 more pairs from hub to apps", "hub grant no read seen app-30", "hub grant no read seen app-35", "!no read seen app-29")
	table.Follow("List the whole view").Shows(200, "hub grant no read seen app-00")
}
