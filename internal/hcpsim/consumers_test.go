package hcpsim_test

import (
	"cmp"
	"net/http"
	"strings"
	"testing"

	"github.com/hashicorp/go-tfe"

	"github.com/weir/weir/internal/hcpsim"
)

func consumersPath(id string) string {
	return "/workspaces/" + id + "/relationships/remote-state-consumers"
}

func TestConsumersAreAddedRemovedAndReplaced(t *testing.T) {
	t.Parallel()
	sim, c := start(t, hcpsim.Options{})
	sim.AddWorkspaces("db", "web")
	ctx, net := t.Context(), sim.ID("net")
	app, db, web := &tfe.Workspace{ID: sim.ID("app")}, &tfe.Workspace{ID: sim.ID("db")}, &tfe.Workspace{ID: sim.ID("web")}
	listed := func() []string { return names(must(c.Workspaces.ListRemoteStateConsumers(ctx, net, nil)).Items) }

	for range 2 {
		succeed(t, c.Workspaces.AddRemoteStateConsumers(ctx, net, tfe.WorkspaceAddRemoteStateConsumersOptions{Workspaces: []*tfe.Workspace{app, db}}))
	}
	equal(t, "after adding twice", listed(), []string{"app", "db"})
	succeed(t, c.Workspaces.RemoveRemoteStateConsumers(ctx, net, tfe.WorkspaceRemoveRemoteStateConsumersOptions{Workspaces: []*tfe.Workspace{web, db}}))
	equal(t, "after removing one absent and one present", listed(), []string{"app"})
	sim.Hide(sim.Token, "app")
	equal(t, "with it hidden", listed(), nil)
	succeed(t, c.Workspaces.UpdateRemoteStateConsumers(ctx, net, tfe.WorkspaceUpdateRemoteStateConsumersOptions{Workspaces: []*tfe.Workspace{web}}))
	equal(t, "a replacement loses the hidden one", sim.Consumers("net"), []string{"web"})
}

func TestWhatABroadlySharedProducerLists(t *testing.T) {
	const only = "?show_only_configured=true"
	for name, tc := range map[string]struct {
		options     hcpsim.Options
		sharing     hcpsim.Sharing
		query, want string
	}{
		"global":                  {sharing: hcpsim.Global, want: "app far near"},
		"project":                 {sharing: hcpsim.InProject, want: "app near"},
		"configured":              {sharing: hcpsim.Global, query: only, want: "far"},
		"ignored":                 {hcpsim.Options{IgnoreOnlyConfigured: true}, hcpsim.Global, only, "app far near"},
		"ignored in project":      {hcpsim.Options{IgnoreOnlyConfiguredInProject: true}, hcpsim.InProject, only, "app near"},
		"ignored in project only": {hcpsim.Options{IgnoreOnlyConfiguredInProject: true}, hcpsim.Global, only, "far"},
	} {
		sim := hcpsim.New(tc.options)
		sim.AddWorkspaces("app", "near", "other/foreign")
		sim.Add(hcpsim.Workspace{Name: "net", Sharing: tc.sharing, Consumers: []string{"far"}}, hcpsim.Workspace{Name: "far", Project: "shop"})
		var got []*tfe.Workspace
		for _, name := range get(sim, consumersPath(sim.ID("net"))+tc.query).Get("data.#.attributes.name").Array() {
			got = append(got, &tfe.Workspace{Name: name.Str})
		}
		equal(t, name, strings.Join(names(got), " "), tc.want)
	}
}

func TestRefusedConsumerWrites(t *testing.T) {
	type options = hcpsim.Options
	for name, tc := range map[string]struct {
		options options
		sharing hcpsim.Sharing
		items   string
		status  int
		want    string
	}{
		"broad":              {options{}, hcpsim.InProject, "app", 422, ""},
		"broad, switched":    {options{BroadWriteStatus: 409}, hcpsim.Global, "app", 409, ""},
		"empty":              {options{}, "", "", 422, ""},
		"empty, accepted":    {options{EmptyListStatus: 204}, "", "", 204, ""},
		"self":               {options{}, "", "app net", 422, ""},
		"self, skipped":      {options{SelfConsumerStatus: 204}, "", "net app", 204, "app"},
		"unknown":            {options{}, "", "app ws-unknown", 404, ""},
		"unknown, skipped":   {options{UnknownConsumerStatus: 204}, "", "ws-unknown app", 204, "app"},
		"unknown, part done": {options{PartialBatches: true}, "", "app ws-unknown db", 404, "app"},
		"foreign":            {options{}, "", "foreign", 422, ""},
		"foreign, switched":  {options{ForeignConsumerStatus: 404}, "", "foreign", 404, ""},
		"no endpoint":        {options{NoConsumers: true}, "", "app", 404, ""},
	} {
		sim := hcpsim.New(tc.options)
		sim.AddWorkspaces("net", "app", "db", "other/foreign")
		sim.SetSharing("net", cmp.Or(tc.sharing, hcpsim.Explicit))
		var items []string
		for id := range strings.FieldsSeq(tc.items) {
			if sim.Exists(id) {
				id = sim.ID(id)
			}
			items = append(items, `{"type":"workspaces","id":"`+id+`"}`)
		}
		got := send(sim, hcpsim.OwnerToken, "POST "+consumersPath(sim.ID("net")), `{"data":[`+strings.Join(items, ",")+`]}`)
		equal(t, name, got.status, tc.status)
		equal(t, name, strings.Join(sim.Consumers("net"), " "), tc.want)
	}
}

func TestSharingModes(t *testing.T) {
	t.Parallel()
	sim, c := start(t, hcpsim.Options{})
	sim.Grant("net", "app")
	set := func(global, project *bool) (*tfe.Workspace, error) {
		return c.Workspaces.UpdateByID(t.Context(), sim.ID("net"), tfe.WorkspaceUpdateOptions{GlobalRemoteState: global, ProjectRemoteState: project})
	}
	equal(t, "global", must(set(new(true), nil)).GlobalRemoteState, true)
	failsWith(t, errorOf(set(nil, new(true))), tfe.ErrInvalidRemoteStateOptions.Error())
	equal(t, "project", must(set(new(false), new(true))).ProjectRemoteState, true)
	must(set(nil, new(false)))
	equal(t, "the dormant list", sim.Consumers("net"), []string{"app"})

	sim.Configure(func(o *hcpsim.Options) { o.ForgetDormant, o.BothFlagsStatus = true, http.StatusBadRequest })
	failsWith(t, errorOf(set(new(true), new(true))), "bad request")
	must(set(new(true), nil))
	must(set(new(false), nil))
	equal(t, "the dormant list, forgotten", sim.Consumers("net"), nil)

	sim.Configure(func(o *hcpsim.Options) { o.NoProjectSharing = true })
	must(set(nil, new(true)))
	equal(t, "on a server without project sharing", sim.Sharing("net"), hcpsim.Explicit)
	sim.Configure(func(o *hcpsim.Options) { o.NoConsumers = true })
	equal(t, "on one without consumers, anyone may read", sim.MayRead("app", "net"), true)
}
