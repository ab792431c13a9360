package topology_test

import (
	"testing"

	"github.com/weir/weir/internal/domain/problem"
	"github.com/weir/weir/internal/domain/topology"
	tt "github.com/weir/weir/internal/testkit/topologytest"
)

func TestFind(t *testing.T) {
	b := tt.New().Add("Shared-VPC").Add("app").Add("old", tt.Gone).Add("first", tt.RenamedTo("twin")).Add("second", tt.RenamedTo("twin"))
	b.Workspace("second").Revision = 2
	g := b.Graph()
	equal(t, "workspaces", tt.Names(g.Workspaces()), []string{"app", "Shared-VPC", "twin", "twin"})
	for query, id := range map[string]string{"shared-vpc": "ws-Shared-VPC", "ws-app": "ws-app", "twin": "ws-second"} {
		w, err := g.Workspace(query)
		if err != nil || w.ID != id {
			t.Errorf("Workspace(%q) = %v, %v; want %s", query, w, err, id)
		}
	}
	for _, query := range []string{"old", "ws-old", "first", "WS-APP", ""} {
		_, err := g.Workspace(query)
		equal(t, "code for "+query, problem.Code(err), "workspace_not_found")
	}
}

func TestEdgesAreOnePerKindAndPair(t *testing.T) {
	g := tt.New().
		Trigger("net", "app", "app", "net").Outputs("net", "app").Read("net", "app", "net").Grant("net", "app", "db", "app", "net").
		Dangling("NET", "app").Trigger("db", "app").
		Add("open", tt.Global).Grant("open", "app").
		Add("old", tt.Gone).Grant("old", "app").Grant("net", "old").Trigger("old", "app").Graph()

	equal(t, "edges", describeEdges(g.Edges()), []string{
		"grant net>app", "read net>app", "trigger db>app", "trigger net>app", "grant net>db",
	})
	net, app := tt.Get(g, "net"), tt.Get(g, "app")
	equal(t, "edges out", describeEdges(g.Out(net)), []string{"grant net>app", "read net>app", "trigger net>app", "grant net>db"})
	equal(t, "addresses", g.Edge(topology.KindRead, net, app).Addresses(), []string{
		"data.terraform_remote_state.NET", "data.terraform_remote_state.net", "data.tfe_outputs.net",
	})
	equal(t, "an edge the other way", g.Edge(topology.KindRead, app, net) == nil, true)
}

func TestReadsResolveOnlyWithinTheOrganization(t *testing.T) {
	b := tt.New().Add("net").Outside("ACME", "Net", "same").Outside("partner", "net", "other-org").
		Dangling("net", "other-host").Dangling("nothing", "dangling").Add("opaque", tt.OpaqueRead).
		Read("old", "of-gone").Add("old", tt.Gone)
	b.Workspace("other-host").Reads[0].Host = "tfe.example.test"
	g := b.Graph()

	type target struct {
		Ref     topology.Ref
		Outside bool
	}
	got := map[string]target{}
	for _, e := range g.Edges() {
		got[e.Consumer.Name] = target{e.ProducerRef(), e.Outside}
	}
	equal(t, "targets", got, map[string]target{
		"same":       {Ref: topology.Ref{ID: "ws-net", Name: "net"}},
		"other-org":  {topology.Ref{Name: "net", Host: topology.DefaultHost, Organization: "partner"}, true},
		"other-host": {topology.Ref{Name: "net", Host: "tfe.example.test", Organization: "acme"}, true},
		"dangling":   {Ref: topology.Ref{Name: "nothing", Host: topology.DefaultHost, Organization: "acme"}},
		"of-gone":    {Ref: topology.Ref{Name: "old", Host: topology.DefaultHost, Organization: "acme"}},
	})
	equal(t, "uninspected", tt.Names(g.Uninspected()), []string{"opaque"})
}

func TestOwners(t *testing.T) {
	g := tt.New().Owns("admin", "net").Owns("old", "net").Add("old", tt.Gone).Graph()
	equal(t, "owners", g.Owners(tt.Get(g, "net")), []topology.Owner{{Workspace: tt.Get(g, "admin"), Address: "tfe_workspace_settings.net"}})
}

func TestParseKinds(t *testing.T) {
	for list, want := range map[string]topology.Kinds{"": nil, " , ": nil, "read, trigger": {topology.KindRead, topology.KindTrigger}} {
		got, err := topology.ParseKinds(list)
		equal(t, "error", err, nil)
		equal(t, "kinds of "+list, got, want)
	}
	_, err := topology.ParseKinds("read,write")
	equal(t, "code", problem.Code(err), "invalid_kind")
}

func TestRunStatus(t *testing.T) {
	for status, want := range map[string][2]bool{
		"": {}, "applied": {}, "discarded": {}, "errored": {false, true}, "planning": {true, false}, "newly_invented": {true, false},
	} {
		run := topology.Run{Status: status}
		equal(t, "active and failed when "+status, [2]bool{run.Active(), run.Failed()}, want)
	}
}
