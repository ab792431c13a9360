package topology_test

import (
	"testing"

	"github.com/weir/weir/internal/domain/topology"
	tt "github.com/weir/weir/internal/testkit/topologytest"
)

func TestTags(t *testing.T) {
	b := tt.New().Add("a", tt.Tags("env=prod", "env", "pci=")).Add("b", tt.Tags("env=dev", "pci")).Add("c", tt.Tags("env=prod"))
	for _, name := range []string{"c", "d"} {
		w := b.Workspace(name)
		w.Tags = append(w.Tags, topology.Tag{Key: "env", Value: "prod", Source: topology.TagInherited})
	}
	equal(t, "tags", b.Graph().Tags(), []topology.TagCount{
		{Key: "env", Flat: true, Workspaces: 1},
		{Key: "env", Value: "dev", Workspaces: 1},
		{Key: "env", Value: "prod", Workspaces: 3},
		{Key: "pci", Workspaces: 1},
		{Key: "pci", Flat: true, Workspaces: 1},
	})
}

func TestProjects(t *testing.T) {
	b := tt.New().Add("a", tt.InProject("Unlisted")).Add("b").Add("c").Add("none")
	b.Workspace("none").Project = topology.Project{}
	org := b.Org
	org.Projects = []topology.Project{{ID: "prj-empty", Name: "empty"}, {ID: "prj-default", Name: "default"}}
	equal(t, "projects", topology.NewGraph(org, b.Graph().Workspaces()).Projects(), []topology.ProjectCount{
		{Project: org.Projects[1], Workspaces: 2},
		{Project: org.Projects[0]},
		{Project: topology.Project{ID: "prj-Unlisted", Name: "Unlisted"}, Workspaces: 1},
	})
}

func TestExposure(t *testing.T) {
	g := tt.New().Add("dns", tt.Global).Add("team", tt.ProjectShared).Add("far", tt.InProject("other"), tt.GrantsUnknown).
		Grant("net", "app", "far").Read("net", "app", "team").Read("dns", "far").Read("team", "far").Trigger("net", "app").Graph()
	equal(t, "exposure", g.Exposure(g.Workspaces()), topology.Exposure{
		Workspaces: 5, Explicit: 3, Project: 1, Global: 1, Allowed: 4 + 3 + 2, GrantsUnknown: 1, Seen: 2, Denied: 2,
		Grants: 2, Reads: 4, Triggers: 1, Coverage: topology.Coverage{Complete: true},
	})
}

func TestEdgesOfASelection(t *testing.T) {
	g := tt.New().Grant("net", "app").Read("net", "app", "db").Trigger("db", "app").Dangling("lost", "app").Read("db", "far").
		Add("dns", tt.Global, tt.InProject("other")).Add("team", tt.ProjectShared).Add("far", tt.ProjectShared, tt.InProject("other")).Graph()
	selected, reads := tt.Pick(g, "net", "app"), topology.Kinds{topology.KindRead}

	equal(t, "among", describeEdges(g.EdgesAmong(selected, nil)), []string{"grant net>app", "read net>app"})
	equal(t, "reads among", describeEdges(g.EdgesAmong(selected, reads)), []string{"read net>app"})
	equal(t, "touching", describeEdges(g.EdgesTouching(selected, nil)), []string{
		"grant net>app", "read lost>app", "read net>app", "trigger db>app", "read net>db",
	})
	equal(t, "broad", tt.Names(g.BroadTouching(selected, nil)), []string{"dns", "team"})
	equal(t, "broad without grants", tt.Names(g.BroadTouching(selected, reads)), nil)
	equal(t, "broad of nothing", tt.Names(g.BroadTouching(nil, nil)), nil)
}
