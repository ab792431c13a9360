package admin_test

import (
	"net/http"
	"net/url"
	"testing"

	"github.com/weir/weir/internal/app"
	"github.com/weir/weir/internal/domain/rights"
	"github.com/weir/weir/internal/hcpsim"
	"github.com/weir/weir/internal/testkit/apptest"
	"github.com/weir/weir/internal/testkit/pagetest"
)

func TestTheWebhookIsInstalledAndRemovedForASelection(t *testing.T) {
	const secret = "a-webhook-secret-that-only-admins-see"
	weir, admin := pagetest.StartSmall(t, func(cfg *app.Config) { cfg.WebhookSecret = secret })
	admin.As(weir, rights.Editor, "").Open("~/webhooks").Shows(403, "!"+secret)
	admin.As(weir, rights.Admin, "").Open("~/webhooks").Shows(200, "only an admin of all of them can see it", "!"+secret)
	if shown := weir.NewToken(rights.Role{Name: rights.Admin, Org: "acme"}).Get("~/webhooks").Want(200).JSON("secret").Raw; shown != "null" {
		t.Errorf("the admin of one organization gets the secret %s", shown)
	}
	admin.Open("~/webhooks").Shows(200, "0 of 6 workspaces covered", weir.URL+"/webhooks/hcp", secret, "at most 20")
	admin.Open("~/webhooks?select=ne").Shows(200, "0 of 2 workspaces", "To install or remove, search by", "!Install…")
	admin.Open("~/webhooks?select=colour:red").Shows(422, "Invalid selector", "!Install…")

	admin.Open("~/webhooks?select=project:apps").Press("install").Once("3 of 3 workspaces covered")
	admin.Open("~/webhooks?status=uncovered").Shows(200, "0 of 3 workspaces covered", "db uncovered", "!app covered")
	admin.Open("~/webhooks").Press("remove").Once("0 of 6 workspaces covered")
}

func TestAFailedInstallSaysWhy(t *testing.T) {
	weir, admin := pagetest.StartSmall(t, nil)
	weir.Sim.Fail(hcpsim.Writes, hcpsim.Always, hcpsim.Status(http.StatusForbidden))
	admin.Open("~/webhooks?select=name:db").Press("install").Once("The last job failed for 1").Follow("See why").Shows(200, "db failed", "token", "!uncovered")
}

func TestTheRunTaskPageSaysWhatAnInstallOrARemovalLeaves(t *testing.T) {
	_, admin := pagetest.StartSmall(t, nil)
	const page = "~/webhooks/run-task"
	admin.Open(page+"?select=name:db,net").Press("install", "enforcement", "mandatory").Once("2 of 2 workspaces checked")
	all := admin.Open(page).Shows(200, "Turn on…", "It is mandatory on 2 workspaces here", "Their runs are no longer checked")
	all.Press("install", "enforcement", "").Once("6 of 6 workspaces checked").Shows(200, "db covered mandatory", "app covered advisory")

	on := admin.Send(http.MethodPost, page, url.Values{"do": {"install"}, "global": {"true"}, "enforcement": {"mandatory"}}).Once("Update…")
	on.Shows(200, "Turn off…", "!Turn on", "The global run task stays on", "!no longer checked")
	apptest.Equal(t, "the level that the update offers", on.All(`<option value="(\w+)" selected`), "mandatory")
}
