package hcpsim_test

import (
	"net/http"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/hashicorp/go-tfe"

	"github.com/weir/weir/internal/hcpsim"
)

func TestProductsNameThemselves(t *testing.T) {
	t.Parallel()
	for want, options := range map[string]hcpsim.Options{
		"HCP Terraform|2.6|":                 {},
		"Terraform Enterprise|2.7|v202507-1": {Product: hcpsim.ProductEnterprise, APIVersion: "2.7"},
		"|2.5|v202208-3":                     hcpsim.OlderEnterprise(),
		"|2.5|":                              hcpsim.OTF(),
	} {
		_, c := start(t, options)
		equal(t, "headers", c.AppName()+"|"+c.RemoteAPIVersion()+"|"+c.RemoteTFEVersion(), want)
	}
	equal(t, "ping", get(hcpsim.New(hcpsim.Options{}), "/ping").status, http.StatusNoContent)
	equal(t, "ping, switched", get(hcpsim.New(hcpsim.Options{PingStatus: http.StatusOK}), "/ping").status, http.StatusOK)
}

func TestPaging(t *testing.T) {
	t.Parallel()
	sim, c := start(t, hcpsim.Options{})
	sim.AddNumbered("ws", 135)
	page := func(number, size int) (*tfe.WorkspaceList, error) {
		return c.Workspaces.List(t.Context(), "acme", &tfe.WorkspaceListOptions{ListOptions: tfe.ListOptions{PageNumber: number, PageSize: size}})
	}
	equal(t, "the default size", len(must(page(0, 0)).Items), 20)
	equal(t, "a clamped size", len(must(page(1, 500)).Items), 100)
	last := must(page(2, 100))
	equal(t, "the last page", *last.Pagination, tfe.Pagination{CurrentPage: 2, PreviousPage: 1, TotalCount: 137, TotalPages: 2})
	equal(t, "its size", len(last.Items), 37)
	equal(t, "past the end", len(must(page(1<<62, 100)).Items), 0)

	sim.Configure(func(o *hcpsim.Options) { o.RejectLargePages = true })
	failsWith(t, errorOf(page(1, 101)), "at most 100")
}

func TestSorting(t *testing.T) {
	t.Parallel()
	sim, c := start(t, hcpsim.Options{})
	sim.AddNumbered("ws", 10)
	first := func(sort string) string {
		return must(c.Workspaces.List(t.Context(), "acme", &tfe.WorkspaceListOptions{Sort: sort})).Items[0].Name
	}
	equal(t, "by name", []string{first("name"), first("-name")}, []string{"app", "ws-010"})
	for _, applied := range []string{"ws-003", "net"} {
		sim.FinishRun(applied)
		equal(t, "the latest", []string{first("-latest-change-at"), first("-current-run.created-at")}, []string{applied, applied})
	}
	equal(t, "by id", get(sim, "/organizations/acme/workspaces?sort=id").status, http.StatusBadRequest)
}

func TestFilters(t *testing.T) {
	t.Parallel()
	type options = tfe.WorkspaceListOptions
	tagged := func(key, value string) options {
		return options{TagBindings: []*tfe.TagBinding{{Key: key, Value: value}}}
	}
	for name, tc := range map[string]struct {
		sim  hcpsim.Options
		list options
		want string
	}{
		"name":                     {list: options{Search: "E"}, want: "net web"},
		"wildcard":                 {list: options{WildcardName: "*b"}, want: "web"},
		"wildcard on OTF":          {hcpsim.OTF(), options{WildcardName: "*b"}, "app net web"},
		"flat tags":                {list: options{Tags: "a:b,core"}, want: "net"},
		"excluded tags":            {list: options{ExcludeTags: "core"}, want: "app web"},
		"a key as a tag":           {list: options{Tags: "env"}, want: "app web"},
		"a key as a tag, switched": {hcpsim.Options{SearchFlatTagsOnly: true}, options{Tags: "env"}, ""},
		"an inherited binding":     {list: tagged("env", "prod"), want: "web"},
		"any value":                {list: tagged("env", ""), want: "app web"},
		"another case":             {list: tagged("ENV", "QA")},
		"another case, switched":   {hcpsim.Options{FoldTagCase: true}, tagged("ENV", "QA"), "app"},
		"a flat tag as a key":      {list: tagged("core", "")},
		"a flat tag, mirrored":     {hcpsim.Options{MirrorTags: true}, tagged("core", ""), "net"},
		"run status":               {list: options{CurrentRunStatus: "errored"}, want: "web"},
	} {
		t.Run(name, func(t *testing.T) {
			sim, c := start(t, tc.sim)
			sim.AddProject("shop", "env=prod")
			sim.Add(hcpsim.Workspace{Name: "web", Project: "shop", RunStatus: "errored"})
			sim.Move("app", "shop")
			sim.Tag("app", "env=qa")
			sim.FlatTag("net", "core", "a:b")
			equal(t, "listed", strings.Join(names(must(c.Workspaces.List(t.Context(), "acme", &tc.list)).Items), " "), tc.want)
		})
	}
}

func TestIncludes(t *testing.T) {
	t.Parallel()
	sim, c := start(t, hcpsim.Options{})
	sim.AddProject("shop", "env=prod")
	sim.Add(hcpsim.Workspace{Name: "web", Project: "shop", Tags: map[string]string{"app": ""}, State: hcpsim.Reading("net"), RunStatus: "planning"})
	read := func(include ...tfe.WSIncludeOpt) (*tfe.Workspace, error) {
		return c.Workspaces.ReadWithOptions(t.Context(), "acme", "web", &tfe.WorkspaceReadOptions{Include: include})
	}
	w := must(read(tfe.WSProject, tfe.WSEffectiveTagBindings, tfe.WSCurrentRun, tfe.WSCurrentStateVer))
	equal(t, "project", w.Project.Name, "shop")
	equal(t, "run", w.CurrentRun.Status, tfe.RunPlanning)
	equal(t, "summary", w.CurrentStateVersion.Resources[1].Type, "data.terraform_remote_state")
	own, inherited := w.EffectiveTagBindings[0], w.EffectiveTagBindings[1]
	equal(t, "bindings", []any{own.Key, own.Links["inherited-from"], inherited.Value, inherited.Links["inherited-from"]},
		[]any{"app", nil, "prod", "/api/v2/projects/" + sim.ProjectID("shop")})

	failsWith(t, errorOf(read("nonsense")), tfe.ErrInvalidIncludeValue.Error())
	sim.Configure(func(o *hcpsim.Options) { *o = hcpsim.OlderEnterprise() })
	failsWith(t, errorOf(read(tfe.WSEffectiveTagBindings)), tfe.ErrInvalidIncludeValue.Error())
	failsWith(t, errorOf(c.Workspaces.ListTagBindings(t.Context(), w.ID)), notFound)
	sim.Configure(func(o *hcpsim.Options) { *o = hcpsim.OTF() })
	if w := must(read(tfe.WSProject, tfe.WSCurrentStateVer)); w.Project != nil || w.CurrentStateVersion != nil {
		t.Errorf("OTF gave %+v", w)
	}
	equal(t, "OTF's 404", get(sim, "/organizations/acme/projects").header.Get("Content-Type"), "text/plain; charset=utf-8")
}

func TestSparseFields(t *testing.T) {
	for _, honoured := range []bool{false, true} {
		sim := hcpsim.New(hcpsim.Options{SparseFields: honoured})
		sim.AddWorkspaces("net")
		attributes := get(sim, "/organizations/acme/workspaces/net?fields[workspaces]=name").Get("data.attributes")
		equal(t, "only the name", attributes.Raw == `{"name":"net"}`, honoured)
	}
}

func TestAWorkspaceFromCreationToDeletion(t *testing.T) {
	t.Parallel()
	sim, c := start(t, hcpsim.Options{})
	ctx := t.Context()
	sim.AddProject("shop")
	w := must(c.Workspaces.Create(ctx, "acme", tfe.WorkspaceCreateOptions{Name: new("web"), Project: &tfe.Project{ID: sim.ProjectID("shop")}}))
	equal(t, "in the project", names(must(c.Workspaces.List(ctx, "acme", &tfe.WorkspaceListOptions{ProjectID: w.Project.ID})).Items), []string{"web"})
	sim.Grant("net", "web")
	sim.AddTrigger("web", "app")

	failsWith(t, errorOf(c.Workspaces.UpdateByID(ctx, w.ID, tfe.WorkspaceUpdateOptions{Name: new("NET"), GlobalRemoteState: new(true)})), "already been taken")
	equal(t, "sharing after a refused update", sim.Sharing("web"), hcpsim.Explicit)
	must(c.Workspaces.UpdateByID(ctx, w.ID, tfe.WorkspaceUpdateOptions{Name: new("site")}))
	failsWith(t, errorOf(c.Workspaces.Read(ctx, "acme", "web")), notFound)
	equal(t, "consumers after a rename", sim.Consumers("net"), []string{"site"})

	succeed(t, c.Workspaces.DeleteByID(ctx, w.ID))
	failsWith(t, errorOf(c.Workspaces.ReadByID(ctx, w.ID)), notFound)
	equal(t, "consumers after a deletion", sim.Consumers("net"), nil)
	equal(t, "triggers after it", sim.Snapshot("acme").Workspaces[0].TriggeredBy, nil)
}

func TestOnlyAgentExecutionHasAPool(t *testing.T) {
	t.Parallel()
	sim, c := start(t, hcpsim.Options{})
	for mode, want := range map[string]string{"": "remote", "local": "local", "agent": "agent"} {
		sim.SetExecutionMode("net", mode)
		w := must(c.Workspaces.Read(t.Context(), "acme", "net"))
		equal(t, "mode, overwritten and pool", []any{w.ExecutionMode, *w.SettingOverwrites.ExecutionMode, w.AgentPool != nil}, []any{want, mode != "", mode == "agent"})
	}
}

func TestTags(t *testing.T) {
	t.Parallel()
	sim, c := start(t, hcpsim.Options{FlatTagCap: 2})
	ctx, id := t.Context(), sim.ID("net")
	add := func(name string) error {
		return c.Workspaces.AddTags(ctx, id, tfe.WorkspaceAddTagsOptions{Tags: []*tfe.Tag{{Name: name}}})
	}
	succeed(t, add("env:prod"))
	succeed(t, add("core"))
	failsWith(t, add("third"), "too many tags")
	failsWith(t, add("Upper"), "lowercase")
	first := must(c.Workspaces.ListTags(ctx, id, nil)).Items[0]
	succeed(t, c.Workspaces.RemoveTags(ctx, id, tfe.WorkspaceRemoveTagsOptions{Tags: []*tfe.Tag{{ID: first.ID}}}))
	equal(t, "flat tags", must(c.Workspaces.ReadByID(ctx, id)).TagNames, []string{"core"})

	bind := func(key, value string) ([]*tfe.TagBinding, error) {
		return c.Workspaces.AddTagBindings(ctx, id, tfe.WorkspaceAddTagBindingsOptions{TagBindings: []*tfe.TagBinding{{Key: key, Value: value}}})
	}
	must(bind("a=b", "c:d"))
	equal(t, "bindings after an addition", len(must(bind("env", "qa"))), 2)
	failsWith(t, errorOf(bind("hcp:x", "")), "invalid key")
	must(c.Workspaces.UpdateByID(ctx, id, tfe.WorkspaceUpdateOptions{TagBindings: []*tfe.TagBinding{{Key: "only"}}}))
	equal(t, "bindings after a replacement", len(must(c.Workspaces.ListEffectiveTagBindings(ctx, id))), 1)
}

func TestUpdatedAtMovesWithConsumersOnlyIfSwitched(t *testing.T) {
	for _, moves := range []bool{false, true} {
		synctest.Test(t, func(t *testing.T) {
			sim := hcpsim.New(hcpsim.Options{EditsMoveUpdatedAt: moves})
			sim.AddWorkspaces("net", "app")
			time.Sleep(time.Hour)
			sim.Grant("net", "app")
			equal(t, "moved", get(sim, "/workspaces/"+sim.ID("net")).Get("data.attributes.updated-at").Time().Equal(time.Now()), moves)
		})
	}
}

func TestRunTriggers(t *testing.T) {
	t.Parallel()
	sim, c := start(t, hcpsim.Options{})
	ctx, app := t.Context(), sim.ID("app")
	create := func(source string) (*tfe.RunTrigger, error) {
		return c.RunTriggers.Create(ctx, app, tfe.RunTriggerCreateOptions{Sourceable: &tfe.Workspace{ID: sim.ID(source)}})
	}
	list := func(name string, way tfe.RunTriggerFilterOp) []*tfe.RunTrigger {
		return must(c.RunTriggers.List(ctx, sim.ID(name), &tfe.RunTriggerListOptions{RunTriggerType: way})).Items
	}
	created := must(create("net"))
	equal(t, "source", list("app", tfe.RunTriggerInbound)[0].SourceableChoice.Workspace.ID, sim.ID("net"))
	equal(t, "target", list("net", tfe.RunTriggerOutbound)[0].WorkspaceName, "app")
	equal(t, "with no filter", get(sim, "/workspaces/"+app+"/run-triggers").status, http.StatusBadRequest)
	failsWith(t, errorOf(create("app")), "another workspace")

	sources := sim.AddNumbered("source", 20)
	for _, source := range sources[1:] {
		must(create(source))
	}
	failsWith(t, errorOf(create(sources[0])), "at most 20")
	succeed(t, c.RunTriggers.Delete(ctx, created.ID))
	failsWith(t, errorOf(c.RunTriggers.Read(ctx, created.ID)), notFound)
}
