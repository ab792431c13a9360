package hcp_test

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/weir/weir/internal/domain/topology"
	"github.com/weir/weir/internal/hcp"
	"github.com/weir/weir/internal/hcpsim"
)

func TestOrganizationsAndProjects(t *testing.T) {
	t.Parallel()
	sim, c := start(t, hcpsim.Options{})
	for i := range 120 {
		sim.AddOrganization(fmt.Sprint("org-", i))
		sim.AddProject(fmt.Sprint("project-", i))
	}
	equal(t, "organizations", len(must(c.Organizations(t.Context()))), 121)
	org := must(c.Organization(t.Context(), "ACME"))
	equal(t, "organization", org, hcp.Organization{Name: "acme", SeesAll: true, Owns: true, ExternalID: org.ExternalID})
	projects := must(c.Projects(t.Context(), "acme"))
	equal(t, "projects", len(projects), 121)
	equal(t, "last project", projects[120], topology.Project{ID: sim.ProjectID("project-119"), Name: "project-119"})

	sim.Hide(sim.Token, "net")
	equal(t, "sees all with one hidden", must(c.Organization(t.Context(), "acme")).SeesAll, false)
}

func TestAWorkspaceReadsTheSameEveryWay(t *testing.T) {
	simulated(t, hcpsim.Options{}, func(t *testing.T, sim *hcpsim.Server, c *hcp.Client) {
		sim.AddProject("shop", "env=prod", "app=overridden")
		sim.Add(hcpsim.Workspace{
			Name: "Web", Project: "shop", Sharing: hcpsim.InProject, ExecutionMode: "agent", RunStatus: "planning",
			Tags: map[string]string{"app": "web", "pci": ""}, FlatTags: []string{"app", "a:b"}, State: hcpsim.Reading("net"),
		})
		written := time.Now().UTC()
		byID := must(c.Workspace(t.Context(), sim.ID("web")))
		summary := hcp.StateSummary{Known: true, Reads: []hcp.SummarizedRead{{DataSource: topology.RemoteState, Module: "root", Name: "net", Instances: 1}}}
		equal(t, "by id", byID, hcp.Workspace{Organization: "acme", TerraformVersion: "1.11.4", Summary: summary, Settings: topology.Settings{
			ID: sim.ID("web"), Name: "Web", Sharing: topology.SharingProject,
			Project: topology.Project{ID: sim.ProjectID("shop"), Name: "shop"},
			Tags: []topology.Tag{
				{Key: "a:b", Source: topology.TagFlat},
				{Key: "app", Value: "web", Source: topology.TagDirect},
				{Key: "app", Source: topology.TagFlat},
				{Key: "env", Value: "prod", Source: topology.TagInherited},
				{Key: "pci", Source: topology.TagDirect},
			},
			BindingsKnown: true, ExecutionMode: "agent", OwnExecutionMode: true,
			Run:   topology.Run{ID: byID.Run.ID, Status: "planning", PlanBegan: written},
			State: topology.StateVersion{Types: "data.terraform_remote_state terraform_data", ID: must(c.CurrentState(t.Context(), byID.ID)).ID, Serial: 1, CreatedAt: written, RunID: sim.Runs("web")[0].ID},
		}})
		equal(t, "by name", must(c.WorkspaceByName(t.Context(), "acme", "wEB")), byID)
		listed := must(c.ListWorkspaces(t.Context(), "acme", 1)).Workspaces
		equal(t, "listed", listed[slices.Index(sim.ListOrder("acme", ""), "Web")], byID)

		bare := must(c.Workspace(t.Context(), sim.ID("net")))
		if !bare.BindingsKnown || bare.OwnExecutionMode || bare.StateUnlisted || bare.State.ID != "" || bare.Sharing != topology.SharingExplicit {
			t.Errorf("a workspace with nothing set: %+v", bare)
		}
	})
}

func TestTheListComesInPagesOf100(t *testing.T) {
	t.Parallel()
	sim, c := start(t, hcpsim.Options{RejectLargePages: true})
	sim.AddNumbered("ws", 199)
	var names []string
	for number := 1; number != 0; {
		page := must(c.ListWorkspaces(t.Context(), "acme", number))
		equal(t, "pages and total", []int{page.Pages, page.Total}, []int{3, 201})
		for _, w := range page.Workspaces {
			names = append(names, w.Name)
		}
		number = page.Next
	}
	equal(t, "names", names, sim.ListOrder("acme", ""))
	equal(t, "requests", sim.Count(hcpsim.Everything), 3)

	beyond := must(c.ListWorkspaces(t.Context(), "acme", 9))
	equal(t, "a page past the end", beyond, hcp.Page{Workspaces: []hcp.Workspace{}, Pages: 3, Total: 201})
}

func TestOnlyAProcessedSummarySparesTheDownload(t *testing.T) {
	t.Parallel()
	for name, tc := range map[string]struct {
		options      hcpsim.Options
		state        hcpsim.State
		listed, read bool
	}{
		"nothing to find": {listed: true, read: true},
		"a remote state":  {state: *hcpsim.Reading("net")},
		"outputs":         {state: hcpsim.State{Reads: []hcpsim.Read{{Workspace: "net", Outputs: true}}}},
		"settings":        {state: hcpsim.State{Owns: []string{"net"}}},
		"unprocessed":     {options: hcpsim.Options{UnprocessedSummaries: true}},
		"not in the list": {options: hcpsim.Options{NoListedSummary: true}, read: true},
	} {
		t.Run(name, func(t *testing.T) {
			sim, c := start(t, tc.options)
			sim.SetState("app", tc.state)
			equal(t, "with the workspace", must(c.Workspace(t.Context(), sim.ID("app"))).NoReads, tc.listed)
			equal(t, "read directly", must(c.CurrentState(t.Context(), sim.ID("app"))).NoReads, tc.read)
		})
	}
}

func TestStateThatTheTokenMayNotRead(t *testing.T) {
	t.Parallel()
	sim, _ := start(t, hcpsim.Options{})
	sim.SetReads("app", "net")
	c := newClient(t, hcp.Config{Address: sim.URL, Token: sim.AddToken(hcpsim.Token{Read: []string{hcpsim.All}})})
	if w := must(c.Workspace(t.Context(), sim.ID("app"))); !w.StateDenied || w.NoReads || w.State.ID == "" {
		t.Errorf("got %+v", w)
	}
	_, err := c.CurrentState(t.Context(), sim.ID("app"))
	equal(t, "not found", hcp.IsNotFound(err), true)
}

func TestARejectedIncludeIsDroppedAloneAndTriedAgainLater(t *testing.T) {
	simulated(t, hcpsim.Options{RejectIncludes: []string{"effective_tag_bindings"}}, func(t *testing.T, sim *hcpsim.Server, c *hcp.Client) {
		sim.Tag("net", "env=prod")
		sim.FlatTag("net", "core")
		w := must(c.Workspace(t.Context(), sim.ID("net")))
		equal(t, "tags", w.Tags, []topology.Tag{{Key: "core", Source: topology.TagFlat}})
		equal(t, "bindings known", w.BindingsKnown, false)
		equal(t, "project", w.Project.Name, "Default Project")

		sim.ResetRequests()
		must(c.ListWorkspaces(t.Context(), "acme", 1))
		equal(t, "requests once it is known", sim.Count(hcpsim.Everything), 1)

		sim.Configure(func(o *hcpsim.Options) { o.RejectIncludes = nil })
		time.Sleep(time.Hour)
		equal(t, "bindings known after an upgrade", must(c.Workspace(t.Context(), sim.ID("net"))).BindingsKnown, true)
	})
}

func TestAFaultWhileProbingRejectsNoInclude(t *testing.T) {
	simulated(t, hcpsim.Options{RejectIncludes: []string{"current_run"}}, func(t *testing.T, sim *hcpsim.Server, c *hcp.Client) {
		remove := sim.Fail("GET ?include=effective_tag_bindings", hcpsim.Always, hcpsim.Status(http.StatusBadGateway))
		_, err := c.Workspace(t.Context(), sim.ID("net"))
		equal(t, "status", hcp.Status(err), http.StatusBadGateway)
		remove()
		equal(t, "bindings known", must(c.Workspace(t.Context(), sim.ID("net"))).BindingsKnown, true)
	})
}

func TestOlderServers(t *testing.T) {
	t.Parallel()
	for name, options := range map[string]hcpsim.Options{"Terraform Enterprise": hcpsim.OlderEnterprise(), "OTF": hcpsim.OTF()} {
		t.Run(name, func(t *testing.T) {
			sim, c := start(t, options)
			sim.FlatTag("app", "service")
			sim.SetReads("app", "net")
			sim.AddTrigger("net", "app")
			ctx, otf := t.Context(), options.Product == hcpsim.ProductOTF

			equal(t, "sees all", must(c.Organization(ctx, "acme")).SeesAll, false)
			_, err := c.Projects(ctx, "acme")
			equal(t, "projects not found", hcp.IsNotFound(err), true)
			equal(t, "listed", len(must(c.ListWorkspaces(ctx, "acme", 1)).Workspaces), 2)
			w := must(c.WorkspaceByName(ctx, "acme", "app"))
			equal(t, "project", w.Project, topology.Project{})
			equal(t, "tags", w.Tags, []topology.Tag{{Key: "service", Source: topology.TagFlat}})
			equal(t, "bindings known", w.BindingsKnown, false)
			equal(t, "state unlisted", w.StateUnlisted, otf)
			_, _, err = c.Consumers(ctx, sim.ID("net"))
			equal(t, "consumers not found", hcp.IsNotFound(err), otf)
			equal(t, "triggers", must(c.Triggers(ctx, w.ID)), []string{sim.ID("net")})
			equal(t, "reads", must(inspect(ctx, c, w.ID)), []string{"net"})
		})
	}
}

func TestANameNeverLeadsToAnotherPath(t *testing.T) {
	t.Parallel()
	sim, c := start(t, hcpsim.Options{})
	for _, name := range []string{"", ".", "..", "x/../net", "../workspaces/net", "net?x=1", "net#x", "net%2F", "net\n", "net/"} {
		if w, err := c.WorkspaceByName(t.Context(), "acme", name); !hcp.IsNotFound(err) {
			t.Errorf("%q gave %q, %v", name, w.Name, err)
		}
	}
	for _, r := range sim.Requests(hcpsim.Everything) {
		if !strings.HasPrefix(r.Path, "/organizations/acme/workspaces/") || r.Query().Has("x") {
			t.Errorf("asked for %q?%s", r.Path, r.RawQuery)
		}
	}
}

func TestAReplyAboutAnotherWorkspaceIsRefused(t *testing.T) {
	t.Parallel()
	sim, c := start(t, hcpsim.Options{})
	sim.Fail(hcpsim.Everything, hcpsim.Always, hcpsim.Body(http.StatusOK, `{"data":{"type":"workspaces","id":"ws-1","attributes":{"name":"net"}}}`))
	_, err := c.Workspace(t.Context(), "ws-2")
	failsWith(t, err, "about another workspace")
	equal(t, "by id, not found", hcp.IsNotFound(err), false)
	_, err = c.WorkspaceByName(t.Context(), "acme", "net.json")
	equal(t, "by name, not found", hcp.IsNotFound(err), true)
}

func TestAnInheritedBindingIsKnownByEitherMark(t *testing.T) {
	t.Parallel()
	sim, c := start(t, hcpsim.Options{})
	for _, mark := range []string{
		`"links":{"inherited-from":"/api/v2/projects/prj-1"}`,
		`"relationships":{"inherited-from":{"data":{"type":"projects","id":"prj-1"}}}`,
	} {
		sim.Fail(hcpsim.Everything, 1, hcpsim.Body(http.StatusOK, `{"data":{"type":"workspaces","id":"ws-1","attributes":{"name":"a\u0000"},
			"relationships":{"effective-tag-bindings":{"data":[{"type":"effective-tag-bindings","id":"tb-1"}]}}},
			"included":[{"type":"effective-tag-bindings","id":"tb-1","attributes":{"key":"env","value":null},`+mark+`}]}`))
		w := must(c.Workspace(t.Context(), "ws-1"))
		equal(t, mark, w.Tags, []topology.Tag{{Key: "env", Source: topology.TagInherited}})
		equal(t, "a name that Postgres can hold", w.Name, "a\uFFFD")
	}
}

func TestTriggersAreTheInboundOnes(t *testing.T) {
	t.Parallel()
	sim, c := start(t, hcpsim.Options{})
	sim.AddWorkspaces("cdn")
	sim.AddTrigger("net", "app")
	sim.AddTrigger("app", "cdn")
	equal(t, "app", must(c.Triggers(t.Context(), sim.ID("app"))), []string{sim.ID("net")})
	equal(t, "net", must(c.Triggers(t.Context(), sim.ID("net"))), nil)
}
