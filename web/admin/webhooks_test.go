package admin_test

import (
	"net/http"
	"testing"

	"github.com/weir/weir/internal/app"
	"github.com/weir/weir/internal/domain/rights"
	"github.com/weir/weir/internal/hcpsim"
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
