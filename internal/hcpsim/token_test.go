package hcpsim_test

import (
	"bytes"
	"strings"
	"testing"

	"github.com/hashicorp/go-tfe"

	"github.com/weir/weir/internal/hcpsim"
	"github.com/weir/weir/internal/terraform/tfstate"
)

func TestOnlyABadTokenGets401(t *testing.T) {
	t.Parallel()
	sim, c := start(t, hcpsim.Options{})
	failsWith(t, errorOf(client(t, sim, "wrong").Users.ReadCurrent(t.Context())), "unauthorized")
	restore := sim.RevokeToken(sim.Token)
	failsWith(t, errorOf(c.Users.ReadCurrent(t.Context())), "unauthorized")
	restore()
	equal(t, "user", must(c.Users.ReadCurrent(t.Context())).Username, "owner")
}

func TestWhatEachTokenMayDo(t *testing.T) {
	t.Parallel()
	all, net, app := []string{hcpsim.All}, []string{"net"}, []string{"app"}
	for name, tc := range map[string]struct {
		options hcpsim.Options
		token   hcpsim.Token
		want    string
	}{
		"nothing":                  {},
		"another organization":     {token: hcpsim.Token{Organization: "other", Admin: all}},
		"read":                     {token: hcpsim.Token{Read: net}, want: "read"},
		"read, flattered":          {hcpsim.Options{AlwaysCanUpdate: true}, hcpsim.Token{Read: net}, "read can-update"},
		"read all state":           {token: hcpsim.Token{ReadState: all}, want: "read explore state"},
		"the producer's admin":     {token: hcpsim.Token{Admin: net}, want: "read can-update state notify"},
		"who can see the consumer": {token: hcpsim.Token{Admin: net, Read: app}, want: "read can-update state add notify"},
		"admin of all":             {token: hcpsim.Token{Kind: hcpsim.TeamToken, Admin: all}, want: "read can-update explore state add replace notify"},
		"organization":             {token: hcpsim.Token{Kind: hcpsim.OrganizationToken}, want: "read can-update explore state add replace"},
		"organization, switched": {
			hcpsim.Options{OrgTokenCannotReadState: true, NoExplorer: true}, hcpsim.Token{Kind: hcpsim.OrganizationToken}, "read can-update add replace",
		},
	} {
		t.Run(name, func(t *testing.T) {
			sim, _ := start(t, tc.options)
			sim.AddOrganization("other")
			sim.SetReads("net")
			secret := sim.AddToken(tc.token)
			ctx, c, id, consumers := t.Context(), client(t, sim, secret), sim.ID("net"), []*tfe.Workspace{{ID: sim.ID("app")}}
			var got []string
			try := func(what string, err error) {
				if err == nil {
					got = append(got, what)
				} else {
					failsWith(t, err, notFound)
				}
			}
			w, err := c.Workspaces.ReadByID(ctx, id)
			if try("read", err); err == nil && w.Permissions.CanUpdate {
				got = append(got, "can-update")
			}
			if send(sim, secret, "GET /organizations/acme", "").Get("data.attributes.permissions.can-view-explorer").Bool() {
				got = append(got, "explore")
			}
			try("state", errorOf(c.StateVersions.ReadCurrent(ctx, id)))
			try("add", c.Workspaces.AddRemoteStateConsumers(ctx, id, tfe.WorkspaceAddRemoteStateConsumersOptions{Workspaces: consumers}))
			try("replace", c.Workspaces.UpdateRemoteStateConsumers(ctx, id, tfe.WorkspaceUpdateRemoteStateConsumersOptions{Workspaces: consumers}))
			try("notify", errorOf(c.NotificationConfigurations.List(ctx, id, nil)))
			equal(t, "allowed", strings.Join(got, " "), tc.want)
		})
	}
}

func TestARunTokenObeysSharing(t *testing.T) {
	t.Parallel()
	sim, owner := start(t, hcpsim.Options{})
	sim.SetReads("net")
	run := client(t, sim, sim.RunToken("app"))
	link := must(owner.StateVersions.ReadCurrent(t.Context(), sim.ID("net"))).DownloadURL
	for _, step := range []struct {
		change  func()
		allowed bool
	}{
		{func() {}, false},
		{func() { sim.Grant("net", "app") }, true},
		{func() { sim.Move("app", "shop"); sim.SetSharing("net", hcpsim.InProject) }, false},
		{func() { sim.Move("net", "shop") }, true},
		{func() { sim.Move("net", "core"); sim.SetSharing("net", hcpsim.Global) }, true},
		{func() { sim.Revoke("net", "app"); sim.SetSharing("net", hcpsim.Explicit) }, false},
	} {
		step.change()
		equal(t, "may read", sim.MayRead("app", "net"), step.allowed)
		for _, err := range []error{errorOf(run.StateVersions.ReadCurrent(t.Context(), sim.ID("net"))), errorOf(run.StateVersions.Download(t.Context(), link))} {
			if step.allowed {
				succeed(t, err)
			} else {
				failsWith(t, err, "not authorized to read the state of the workspace 'net'")
			}
		}
	}
}

func TestADescribedStateHoldsItsReadsAndSecrets(t *testing.T) {
	t.Parallel()
	for _, form := range []hcpsim.Download{hcpsim.DownloadHosted, hcpsim.DownloadRelative, hcpsim.DownloadRedirect, hcpsim.DownloadBlob} {
		sim, c := start(t, hcpsim.Options{Download: form})
		failsWith(t, errorOf(c.StateVersions.ReadCurrent(t.Context(), sim.ID("app"))), notFound)
		sim.SetState("app", hcpsim.State{Owns: []string{"net"}, Reads: []hcpsim.Read{
			{Workspace: "net"},
			{Workspace: "net", Organization: "other", Host: "app.terraform.io"},
			{Workspace: "net", Outputs: true, Module: "module.m"},
		}})
		sim.FinishRun("app")
		version := must(c.StateVersions.ReadCurrent(t.Context(), sim.ID("app")))
		content := must(c.StateVersions.Download(t.Context(), version.DownloadURL))
		state := must(tfstate.Parse(bytes.NewReader(content)))

		var got []string
		for _, r := range state.Reads {
			got = append(got, r.Address+" "+r.Host+"/"+r.Organization+"/"+r.Workspace)
		}
		equal(t, "reads", got, []string{
			"data.terraform_remote_state.net " + sim.Host + "/acme/net",
			"data.terraform_remote_state.net_2 app.terraform.io/other/net",
			"module.m.data.tfe_outputs.net /acme/net",
		})
		equal(t, "owned", state.Owns[0].ProducerID, sim.ID("net"))
		equal(t, "serials and size", []int64{version.Serial, state.Serial, version.Size}, []int64{2, 2, int64(len(content))})
		equal(t, "holds secrets", bytes.Contains(content, []byte(hcpsim.Canary)), true)
		// go-tfe sends the token to any host, which shows that the simulator notices.
		equal(t, "the blob got the token", sim.BlobGotToken(), sim.Count(hcpsim.ReadBlob) > 0)
	}
}
